//! Saving loses nothing: seeded edits in every format, and exact diffs for the usual ones.

mod diffs;
mod mistakes;
mod round_trip;

use std::path::Path;

use crate::format::{self, Format};
use crate::prompt::Prompt;

fn load(path: &str, text: &str) -> (Format, Prompt) {
    let found = format::read(Path::new(path), text).expect("a prompt's file");
    (
        found.format,
        found
            .prompt
            .unwrap_or_else(|problems| panic!("{problems:?} in\n{text}")),
    )
}

fn edited(path: &str, text: &str, edit: impl FnOnce(&mut Prompt)) -> String {
    let (format, mut prompt) = load(path, text);
    edit(&mut prompt);
    format::write(format, Path::new(path), text, &prompt)
        .unwrap_or_else(|problem| panic!("{problem} in\n{text}\nfor {prompt:#?}"))
}

const NATIVE: &str = "\
# KEEP head
name: greet
description: 'Say hello'  # KEEP beside

x-owner: {team: KEEP}
args:
    # About who
    - name: who
      required: yes
    - {name: tone, choices: [warm, dry]}

# KEEP above the body
body: |
    Hello {{ args.who }}

    Goodbye
# KEEP foot
";

const MERGED: &str = "\
x-defaults: &defaults {access: public, x-a: x}
<<: *defaults
x-b: KEEP
body: &text |
  Hello
";

const TURNS: &str = "\
x-shared: &shared {role: user, content: KEEP}
messages:
- *shared
- role: assistant
  content: >-
    Folded
    text
- role: user
  content:
  - {type: image, file: a.png}
  - type: text
    text: \"Quoted\"
";

const DRUPAL: &str = "\
uuid: KEEP
langcode: en
status: true
dependencies: {  }
id: greet
label: Greet
title: 'Say hello'
description: ''
arguments:
  -
    label: Who
    machine_name: who
    description: 'Who comes'
    required: true
    completion_providers: {  }
messages:
  -
    role: user
    content:
      -
        type: text
        text: 'Hello {{who}}'
";

const CMS: &str = r#"{
    "id": "greet",
    "description": "Caf\u00e9 a/b",
    "target": "",
    "access": "",
    "args": {
        "who": {
            "id": "who",
            "description": "",
            "required": true
        }
    },
    "body": "Hello {{ args.who }}",
    "updated": "KEEP"
}
"#;

const COMMAND: &str = "\
---
allowed-tools: KEEP(git:*)
argument-hint: [KEEP] [mode]
description: Review: fast
---

Hello $ARGUMENTS
";

const SAMPLES: [(&str, &str); 18] = [
    ("merged.yaml", MERGED),
    (
        "commented.yaml",
        "description: # KEEP\n  Say it\nbody:\n  # KEEP\n  Hello\n",
    ),
    (
        "explicit.yaml",
        "? description\n: Say it\n? args\n: - name: a\n? body # KEEP\n: |\n  Hello\nx-a: KEEP\n",
    ),
    (
        "generated.md",
        "<!-- KEEP -->\n---\ndescription: d\ndraft: true\n---\nHello\n",
    ),
    (
        "sow/SKILL.md",
        "---\ndescription: d\nmetadata:\n  author: KEEP\n  access: admin\n---\nHello\n",
    ),
    ("greet.yaml", NATIVE),
    ("turns.yaml", TURNS),
    ("flow.yaml", "{body: Hello, x-a: KEEP}\n"),
    (
        "greet.json",
        "{\"messages\": [{\"role\": \"user\", \"content\": \"Hello\"}], \"x-a\": \"KEEP\"}\n",
    ),
    ("greet.toml", "# KEEP\nbody = \"Hello\"\n"),
    ("native.md", "---\nsyntax: jinja\nmodel: KEEP\n---\nHello\n"),
    ("mcp_server.mcp_prompt_config.greet.yml", DRUPAL),
    ("mcp-prompt/greet.json", CMS),
    (
        "mcp-prompt/older.json",
        "{\"id\": \"older\", \"name\": \"older\", \"body\": \"x\", \"targetCollection\": \"a\", \"args\": [{\"name\": \"a\"}], \"b\": \"KEEP\"}\n",
    ),
    ("greet.md", COMMAND),
    ("greet.prompt.md", "Hello ${input:who}\n"),
    ("greet/system.md", "# Purpose\n\nHello {{input}}\n"),
    (
        "gemini.toml",
        "description = \"Say hello\" # a note\n# KEEP\nprompt = '''\nHello {{args}}\n'''\nx = \"KEEP\"\n",
    ),
];
