// How to run each client once, headless, against the mock model. The ids are those of `cuedeck connect`.

import path from "node:path";

const MODULES = path.join(import.meta.dirname, "node_modules");
const PLATFORM = `linux-${process.arch}`;
const quoted = (value) => (/\s/.test(value) ? JSON.stringify(value) : value);
const pairs = (values, format) => Object.entries(values).map(([name, value]) => format(name, value));

/**
 * Each driver has:
 * - `program`: the client's executable;
 * - `env(url)` and `files(url, project)`: its settings, for a model at `url`. Files are in the home folder;
 * - `prepare(url)`: arguments to run it with once, first;
 * - `run(line)`: the arguments that send one line of input;
 * - `ask(name, values)`: the arguments that use a prompt of the server `cuedeck`. A client without it has only tools;
 * - `skill(name)`: the arguments, and the model's tool calls, that load a skill;
 * - `skillEntry(name)`: matches a skill's entry in a request, where that has no description;
 * - `needsTools`: an HTTP server must have `--tools`;
 * - `typable(values)`: the nearest values that it can take, headless;
 * - `unwrap(text)`: the server's text, from what the client sent its model.
 */
export const DRIVERS = {
  "claude-code": {
    program: `${MODULES}/@anthropic-ai/claude-code-${PLATFORM}/claude`,
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: "made-up",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    run: (line) => ["-p", line, "--allowedTools", "mcp__cuedeck"],
    skill: (name) => [["-p", `/${name} Ada`, "--allowedTools", "Bash(touch:*)"]],
    ask(name, values) {
      return this.run([`/mcp__cuedeck__${name}`, ...Object.values(values).map(quoted)].join(" "));
    },
  },
  gemini: {
    program: `${MODULES}/.bin/gemini`,
    env: (url) => ({ GEMINI_API_KEY: "made-up", GOOGLE_GEMINI_BASE_URL: url, GEMINI_MODEL: "gemini-2.5-flash", GEMINI_CLI_NO_RELAUNCH: "true" }),
    files: (_, project) => ({
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      },
      ".gemini/trustedFolders.json": { [project]: "TRUST_FOLDER" },
    }),
    run: (line) => ["-p", line],
    skill: (name) => [["-p", "Use a skill.", "--allowed-tools", "activate_skill"], [{ tool: "activate_skill", input: { name } }]],
    ask(name, values) {
      const flag = (key, value) => (key === "arguments" ? value : `--${key}="${value}"`);
      return this.run([`/${name}`, ...pairs(values, flag)].join(" "));
    },
    unwrap: (text) => (text.startsWith('"') ? JSON.parse(text) : text),
  },
  opencode: {
    program: `${MODULES}/opencode-${PLATFORM}/bin/opencode`,
    env: () => ({
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      npm_config_offline: "true",
    }),
    files: (url) => ({
      ".config/opencode/opencode.json": {
        model: "mock/mock",
        provider: {
          mock: { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${url}/v1`, apiKey: "made-up" }, models: { mock: {} } },
        },
      },
    }),
    needsTools: true,
    run: (line) => ["run", "--title", "test", line],
    skill: (name) => [["run", "--title", "test", "--command", name, "Ada"]],
    ask: (name, values) => ["run", "--title", "test", "--command", `cuedeck:${name}`, ...Object.values(values)],
  },
  goose: {
    program: `${MODULES}/.bin/goose`,
    env: (url) => ({
      GOOSE_PROVIDER: "openai",
      GOOSE_MODEL: "mock",
      OPENAI_HOST: url,
      OPENAI_API_KEY: "made-up",
      GOOSE_DISABLE_KEYRING: "1",
      GOOSE_TELEMETRY_OFF: "1",
    }),
    run: (line) => ["run", "-t", line],
    skill: (name) => [["run", "-t", "Use a skill."], [{ tool: "load_skill", input: { name } }]],
    typable: (values) => Object.fromEntries(pairs(values, (key, value) => [key, value.replaceAll(" ", "-")])),
    ask(name, values) {
      return this.run([`/prompt ${name}`, ...pairs(values, (key, value) => `${key}=${value}`)].join(" "));
    },
  },
  codex: {
    program: `${MODULES}/.bin/codex`,
    env: () => ({ MOCK_KEY: "made-up" }),
    files: (url, project) => ({
      ".codex/config.toml": `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics = { enabled = false }
model_providers.mock = { name = "mock", base_url = "${url}/v1", wire_api = "responses", env_key = "MOCK_KEY" }
projects."${project}".trust_level = "trusted"
`,
    }),
    needsTools: true,
    run: (line) => ["exec", "--skip-git-repo-check", line],
    skill: (name) => [["exec", "--skip-git-repo-check", `$${name} Ada`]],
    skillEntry: (name) => new RegExp(`- ${name}: `, "g"),
  },
  copilot: {
    program: `${MODULES}/@github/copilot-${PLATFORM}/copilot`,
    env: (url) => ({
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: "made-up",
      COPILOT_MODEL: "mock",
    }),
    files: (_, project) => ({ ".copilot/config.json": { trustedFolders: [project] } }),
    needsTools: true,
    run: (line) => ["-p", line, "--allow-tool", "cuedeck"],
    skill: (skill) => [["-p", "Use a skill."], [{ tool: "skill", input: { skill } }]],
  },
  cline: {
    program: `${MODULES}/.bin/cline`,
    env: () => ({ CLINE_NO_AUTO_UPDATE: "1", CLINE_TELEMETRY_DISABLED: "1" }),
    prepare: (url) => ["auth", "-p", "openai-compatible", "-k", "made-up", "-m", "mock", "-b", `${url}/v1`],
    needsTools: true,
    run: (line) => ["--act", line],
    skill: (skill) => [["--act", "Use a skill."], [{ tool: "skills", input: { skill } }]],
    skillEntry: (name) => new RegExp(`(?<=Available skills:[^"]*) ${name}[,.]`, "g"),
    unwrap: (text) => JSON.parse(text).content.map((part) => part.text ?? part.resource.text).join("\n"),
  },
};
