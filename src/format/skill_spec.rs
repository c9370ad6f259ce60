//! The Agent Skills specification: what it forbids in a `SKILL.md`, and front matter that meets it.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::document::Document;
use super::formats::skill::{is_our_key, is_our_metadata, to_text};
use super::notation::{Map, Notation, Reading, Style, yaml_lines};
use super::restricting_keys::METADATA;
use super::restrictions::{DISABLE_MODEL_INVOCATION, USER_INVOCABLE, invocation};
use super::values::{entries, items, scalar_text};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::prompt::{MAX_NAME_LENGTH, Prompt, PromptName};

const ALLOWED_TOOLS: &str = "allowed-tools";
/// The specification's keys that hold text, each with the most characters that it may have.
const TEXT_KEYS: [(&str, usize); 5] = [
    ("name", usize::MAX),
    ("description", 1024),
    ("license", usize::MAX),
    ("compatibility", 500),
    (ALLOWED_TOOLS, usize::MAX),
];
/// Claude Code reads these only at the top level, so its skills can't move them.
const CLAUDE_CODE_KEYS: [&str; 12] = [
    DISABLE_MODEL_INVOCATION,
    USER_INVOCABLE,
    "agent",
    "argument-hint",
    "arguments",
    "context",
    "effort",
    "hooks",
    "model",
    "paths",
    "shell",
    "when_to_use",
];

/// YAML that the reference validator can't read: flow style, anchors and tags.
static UNREADABLE_YAML: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[ ]*(- +|[^\n:]+: +)?[\[{&*!]").expect("a valid pattern"));

fn max_length(key: &str) -> Option<usize> {
    let found = TEXT_KEYS.iter().find(|(known, _)| *known == key);
    found.map(|(_, limit)| *limit)
}

fn violation(message: String, field: impl Into<FieldPath>, hint: &str) -> Diagnostic {
    Diagnostic::new(Code::SkillSpec, message)
        .at(field)
        .hint(hint)
}

/// What the specification forbids in the `SKILL.md` at `path`, which is in a folder called `folder`.
pub fn violations(path: &Path, text: &str, folder: &str) -> Vec<Diagnostic> {
    let Ok(document) = Document::parse(path, text) else {
        return Vec::new();
    };
    let mut found = key_violations(&document, folder);
    let is_unknown = |(key, value): &(&String, &Value)| {
        *key != METADATA
            && max_length(key).is_none()
            && !is_our_key(key, value)
            && !CLAUDE_CODE_KEYS.contains(&key.as_str())
    };
    found.extend(entries(&document.tree).filter(is_unknown).map(|(key, _)| {
        let message = format!("the Agent Skills specification has no key `{key}`");
        violation(message, key.as_str(), "move it under `metadata`, as text")
    }));
    if !path.ends_with("SKILL.md") {
        let message = "a skill's file must be called SKILL.md, in capitals".to_owned();
        found.push(violation(message, FieldPath::default(), "rename it"));
    }
    found
}

/// The violations in the specification's own keys.
fn key_violations(document: &Document, folder: &str) -> Vec<Diagnostic> {
    let tree = &document.tree;
    let mut found = Vec::from_iter(name_violation(tree, folder));
    if scalar_text(&tree["description"]).is_none_or(|it| it.trim().is_empty()) {
        let message = "a skill needs a `description`".to_owned();
        let hint = "say what it does and when to use it; agents choose a skill by this text";
        found.push(violation(message, "description", hint));
    }
    for (key, limit) in TEXT_KEYS {
        let length = tree[key].as_str().map_or(0, |text| text.chars().count());
        if length > limit {
            let message = format!("`{key}` has {length} characters, and the limit is {limit}");
            found.push(violation(message, key, "move the details into the text"));
        } else if tree[key].is_array() || tree[key].is_object() {
            let message = format!("`{key}` must be text");
            found.push(violation(message, key, "write it on one line"));
        }
    }
    if !tree[METADATA].is_null() && !tree[METADATA].is_object() {
        let message = "`metadata` must be a map".to_owned();
        found.push(violation(message, METADATA, "write `key: value` lines"));
    }
    for (key, _) in entries(&tree[METADATA]).filter(|(_, it)| it.is_array() || it.is_object()) {
        let message = format!("`metadata.{key}` must be text");
        let hint = "write a list as `a, b`, and anything longer as a `|` block";
        found.push(violation(message, FieldPath::from(METADATA).key(key), hint));
    }
    if document.text[document.keys.clone()].contains("---") {
        let message = "some tools take `---` inside the front matter for its end".to_owned();
        found.push(violation(message, FieldPath::default(), "use another dash"));
    }
    if document.parsed != document.text[document.keys.clone()] {
        let message = "the front matter is not valid YAML, so other tools may refuse it".to_owned();
        let hint = "put `description` and `argument-hint` in quotes";
        found.push(violation(message, "description", hint));
    }
    found
}

fn name_violation(tree: &Value, folder: &str) -> Option<Diagnostic> {
    let is_lower_case = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_alphanumeric() && !c.is_uppercase())
    };
    let message = match scalar_text(&tree["name"]) {
        None => "a skill needs a `name`".to_owned(),
        Some(name) if name.chars().count() > MAX_NAME_LENGTH => {
            format!("the name `{name}` is longer than {MAX_NAME_LENGTH} characters")
        }
        Some(name) if !name.split('-').all(is_lower_case) => {
            format!("the name `{name}` must be lower-case letters and digits, with single hyphens")
        }
        Some(name) if name.nfkc().ne(folder.nfkc()) => {
            format!("the name `{name}` differs from the folder's name, `{folder}`")
        }
        Some(_) => return None,
    };
    let hint = match PromptName::for_skill(folder) {
        valid if valid == folder => format!("write `name: {valid}`"),
        valid => format!("call both the folder and the skill `{valid}`"),
    };
    Some(violation(message, "name", &hint))
}

/// Fails if `new` breaks the specification at a key where `old` did not.
pub(super) fn refuse_new_violation(path: &Path, old: &str, new: &str) -> Result<(), Diagnostic> {
    let folder = folder_name(path);
    let known = violations(path, old, &folder);
    let is_new = |it: &Diagnostic| old.is_empty() || known.iter().all(|old| old.field != it.field);
    let added = violations(path, new, &folder).into_iter().find(is_new);
    added.map_or(Ok(()), |problem| {
        Err(Diagnostic {
            hint: problem.hint,
            ..Diagnostic::new(Code::Unwritable, problem.message).at(problem.field)
        })
    })
}

fn folder_name(path: &Path) -> String {
    let name = path.parent().and_then(Path::file_name);
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// `text` with its `name` set to that of the folder that `path` is in.
pub fn with_folder_name(path: &Path, text: &str) -> Result<String, Diagnostic> {
    let document = Document::parse(path, text)?;
    let mut keys = document.tree.as_object().cloned().unwrap_or_default();
    let at = keys.keys().position(|key| key == "name").unwrap_or(0);
    keys.shift_insert(at, "name".to_owned(), folder_name(path).into());
    document.rewrite(&keys.into(), document.body(), Style::Plain)
}

/// The start of a `SKILL.md` as callers get it.
#[derive(Debug)]
pub struct ServedFrontMatter {
    /// Everything before the body, including the `---` lines.
    pub text: String,
    /// The keys in that text, as any YAML parser reads them.
    pub keys: Map,
}

impl ServedFrontMatter {
    /// Uses the file's own front matter if it is valid for a skill called `name` and has none of
    /// cuedeck's keys. Otherwise generates new front matter.
    pub fn new(path: &Path, text: &str, prompt: &Prompt, name: &str) -> Self {
        let document = Document::parse(path, text).unwrap_or_else(|_| Document::blank(path));
        Self::as_written(&document, name).unwrap_or_else(|| {
            let keys = served_keys(&document.tree, prompt, name);
            let has_gap = document.text[..document.body_start.unwrap_or(0)].ends_with("\n\n");
            let gap = if has_gap { "\n" } else { "" };
            Self {
                text: format!("---\n{}---\n{gap}", yaml_lines(&keys.clone().into())),
                keys,
            }
        })
    }

    /// The front matter for a prompt that is not a skill. Keys that mean nothing in a skill are
    /// left out.
    pub fn of_prompt(prompt: &Prompt, name: &str) -> Self {
        let tree = serde_json::json!({
            DISABLE_MODEL_INVOCATION: !prompt.invocation.by_model,
            USER_INVOCABLE: prompt.invocation.by_user,
        });
        let keys = served_keys(&tree, prompt, name);
        let text = format!("---\n{}---\n\n", yaml_lines(&keys.clone().into()));
        Self { text, keys }
    }

    fn as_written(document: &Document, name: &str) -> Option<Self> {
        let (tree, yaml) = (&document.tree, &document.text[document.keys.clone()]);
        let is_known = |key: &String| key == METADATA || max_length(key).is_some();
        let is_valid = document.text.starts_with("---\n")
            && document.text[document.keys.end..].starts_with("---\n")
            && tree["name"] == name
            && entries(tree).all(|(key, value)| is_known(key) && !value.is_null())
            && !entries(&tree[METADATA]).any(|(key, value)| is_our_metadata(key, value))
            && key_violations(document, name).is_empty()
            && !UNREADABLE_YAML.is_match(yaml);
        let keys = is_valid.then(|| Notation::Yaml.parse(yaml, Reading::Data).ok())??;
        (keys["name"].is_string() && keys["description"].is_string()).then_some(Self {
            text: document.text[..document.body_start?].to_owned(),
            keys: keys.as_object()?.clone(),
        })
    }
}

/// The file's keys without cuedeck's. Keys that the specification doesn't define move under
/// `metadata`.
fn served_keys(tree: &Value, prompt: &Prompt, name: &str) -> Map {
    let shortened = |key: &str, text: &str| {
        let kept = text.chars().take(max_length(key).unwrap_or(usize::MAX));
        (key.to_owned(), Value::from(kept.collect::<String>()))
    };
    let description = prompt.description.as_deref().unwrap_or(name);
    let mut keys = Map::from_iter([
        shortened("name", name),
        shortened("description", description),
    ]);
    let theirs = entries(&tree[METADATA]).filter(|(key, value)| !is_our_metadata(key, value));
    let mut metadata: Map = theirs
        .map(|(key, it)| shortened(key, &to_text(it)))
        .collect();
    for (key, value) in entries(tree) {
        match key.as_str() {
            "name" | "description" | METADATA | DISABLE_MODEL_INVOCATION | USER_INVOCABLE => {}
            _ if value.is_null() || is_our_key(key, value) => {}
            ALLOWED_TOOLS => keys.extend([shortened(key, &tools_as_text(value))]),
            _ if max_length(key).is_some() => keys.extend([shortened(key, &to_text(value))]),
            _ => drop(metadata.entry(key).or_insert(to_text(value).into())),
        }
    }
    // Under `metadata`, these two would no longer restrict anything.
    let invocation = invocation(tree);
    keys.extend((!invocation.by_model).then(|| (DISABLE_MODEL_INVOCATION.to_owned(), true.into())));
    keys.extend((!invocation.by_user).then(|| (USER_INVOCABLE.to_owned(), false.into())));
    keys.extend((!metadata.is_empty()).then(|| (METADATA.to_owned(), metadata.into())));
    keys
}

/// Spaces separate the tools, unless one has a space in its name.
fn tools_as_text(tools: &Value) -> String {
    let names: Vec<String> = items(tools).filter_map(scalar_text).collect();
    match names.is_empty() || names.iter().any(|name| name.contains(' ')) {
        true => to_text(tools),
        false => names.join(" "),
    }
}
