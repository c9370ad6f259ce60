// Command files and typed lines for each tool, generated from a seed.

const TYPED = [
  ...["kiln", "glaze", "7", "é日", "a_b", "-x", " ", " ", " ", " ", "  ", "\t", "\n", "\u00a0"],
  ...['"', '"', "'", "'", '"two words"', "'it is'", "\\", "\\ ", '\\"', "\\\\", "C:\\pots"],
  ...[";", "|", "#", "*", "(", "!", "$1", "$HOME"],
];
const PROSE = [" ", " ", " ", "\n", "fire", "é", ".", ",", "-", "/", "_", "'", '"', "[0]", "\\", "\\\\"];
const NUMBERED = ["$1", "$1", "$2", "$3", "$12", "$01", "$ARGUMENTS", "$1.25", "$2,400", "$2,40"];
const CLAUDE = [
  ...["$0", "$0", "$ARGUMENTS[0]", "$ARGUMENTS[2]", "$clay", "$clay-body", "$", "NZ", "K", "EUR", "5", "!"],
  ...["awk '{print $1}'", "gawk -F, '{ print $0, $2 }'", "awk -F ';' '{print $1$2}'", "awk '{n += $1}'"],
];

/** For each tool: where its commands are, and the pieces of their texts and of typed lines. */
export const DIALECTS = {
  "claude-code": {
    folder: ".claude/commands",
    count: 400,
    text: [...PROSE, ...NUMBERED, ...CLAUDE],
    // In the other tools a backtick could make a typed word run as a command.
    typed: [...TYPED, "`"],
    keys: ["", "", "arguments: [clay, clay-body]\n", "arguments: clay\n"],
  },
  opencode: { folder: ".opencode/commands", count: 60, text: [...PROSE, ...NUMBERED, "$0", "$ARGUMENTS[1]"], typed: TYPED, keys: [""] },
  gemini: { folder: ".gemini/commands", count: 12, text: [" ", "\n", "fire", "{{args}}", "{{ args }}", "$1"], typed: TYPED },
};

/** Gives `count` cases of {file, source, typed}. */
export function generate(tool, seed) {
  const { folder, count, text, typed, keys } = DIALECTS[tool];
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = (list) => list[below(list.length)];
  const some = (list, most) => Array.from({ length: below(most + 1) }, () => pick(list)).join("");
  return Array.from({ length: count }, (_, number) => {
    // Every third text shows the words plainly, which tests the splitting alone.
    const body = keys && number % 3 === 0 ? "<$1|$2|$3|$0>\n" : `${some(text, 8)}.\n`;
    const [extension, source] = keys
      ? ["md", `---\ndescription: A case\n${pick(keys)}---\n${body}`]
      : ["toml", `prompt = ${JSON.stringify(body)}\n`];
    return { file: `${folder}/case${number}.${extension}`, source, typed: some(typed, 12) };
  });
}
