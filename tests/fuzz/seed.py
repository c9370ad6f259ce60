#!/usr/bin/env python3
"""Writes a first corpus for each fuzz target, and a dictionary, into the given folder."""

import json
import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

JINJA = [
    "{% for k, v in args|items if v %}{{ loop.index }}{{ v[1:]|indent(2) }}{% else %}-{% endfor %}",
    "{% set n = namespace(a=1) %}{% set n.a = n.a * 2 ** 3 %}{{ '%5.2f'|format(n.a) }}",
    "{% from 'p' import m %}{% call m(1) %}a{% endcall %}{% include ['q', 'p'] ignore missing %}",
    "{{ cms.collection('a')|groupby('id')|batch(2, 0)|map('tojson')|join(',') if a else 1 }}",
    "{% filter upper %}{% raw %}{{{% endraw %}{% endfilter %}{% with a = range(1, 9, 2) %}{% endwith %}",
]
PLACEHOLDERS = ["{{ t }} {{input}} {{args}}", "$ARGUMENTS[0] $1 $t ${input:t:hint} ${input:n|5}"]
# Each starts with the digit that picks its path in src/fuzzing.rs.
FILES = [
    "0x-a: &a {role: user, content: b} # c\nmessages:\n- *a\n- role: user\n  content: >-\n    d\n",
    "0{body: 'a', args: [{name: b}, {name: c}], description: \"d\"}\n",
    "1---\ndescription: a: b\nargument-hint: [a] [b]\narguments: [a, b]\n---\n\n$0 $ARGUMENTS\n",
    "1---\nsyntax: twig\narguments:\n  - name: a # b\n---\nc\n",
    '2{"messages": [{"role": "user", "content": [{"type": "text", "text": "a"}]}]}\n',
    "3# a\ndescription = \"b\"\nprompt = '''\n{{args}}\n'''\n",
    '3body = "a"\n[[arguments]]\nname = "b"\n',
    "4---\nname: a\n---\n${input:b}\n",
    "5---\nname: a\ndescription: b\n---\nc\n",
    '6{\n    "id": "a",\n    "body": "b",\n    "access": "",\n    "args": [{"name": "c"}]\n}\n',
    "7id: a\nstatus: true\narguments: {  }\nmessages:\n  -\n    role: user\n    content:\n"
    "      -\n        type: text\n        text: 'b'\n",
]
MARKS = ["{{ ", " }}", "{% ", " %}", "{#", "#}", "#{", "=>", "é", "¶", "\u2028", "\n  - ", "\n---\n"]
NUMBERS = [str(2**63 - 1), str(-(2**63)), str(2**32), "-1", "1.0e308"]


def main() -> None:
    folder = Path(sys.argv[1])
    with (ROOT / "tests/twig/answers.jsonl").open() as answers:
        templates = [json.loads(line)["template"] for line in answers]
    files = FILES + ["0" + path.read_text() for path in ROOT.glob("prompts/[a-z]*/*.yaml")]
    corpora = {
        "twig": templates,
        "jinja": JINJA + templates,
        "placeholders": PLACEHOLDERS,
        "typed_lines": ["$0 \\$1 $t US$2 awk '{print $1}' $ARGUMENTS[1]¶a \"b c\" it's !`d`"],
        "editing": JINJA + templates,
        "files": files,
        "saving": ["a: b¶ c\n" + text for text in files],
    }
    for target, inputs in corpora.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(inputs):
            (folder / target / f"seed{number}").write_text(text)

    manual = "".join((ROOT / "docs" / page).read_text() for page in ["templates.md", "prompts.md"])
    words = sorted({*re.findall(r"`([\w. ]+)`", manual), *MARKS, *NUMBERS})
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))


if __name__ == "__main__":
    main()
