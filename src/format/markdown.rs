//! Other tools' prompt files: Markdown commands, skills, Copilot prompts, Fabric patterns, and
//! Gemini CLI's TOML. They are literal text apart from their own placeholders.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::document::Document;
use super::naming::stem;
use super::native::unless_empty;
use super::notation::{Keys, typed};
use super::{
    Format, GUARDING, Problems, Skip, blank_access, given, given_id, map, refuse_near_misses,
    spelling,
};
use crate::access::Persona;
use crate::diagnostic::{Code, Diagnostic};
use crate::prompt::{Argument, Example, Prompt, Syntax};
use crate::template;

const COPILOT_MARK: &str = ".prompt";
/// The one free-text argument of a command or a skill.
const ARGUMENTS: &str = "arguments";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// Claude Code's and Cursor's.
    Command,
    Skill,
    Copilot,
    Fabric,
}

impl Family {
    pub fn of(path: &Path) -> Self {
        let in_folder = path
            .parent()
            .is_some_and(|folder| folder.file_name().is_some());
        // `skill.md` is also a good name for a command.
        let is_marked = || stem(path) != "skill" || path.iter().any(|part| part == "skills");
        match stem(path).to_ascii_lowercase().as_str() {
            "skill" if (in_folder && is_marked()) || stem(path) == "SKILL" => Self::Skill,
            "system" if in_folder => Self::Fabric,
            stem if stem.ends_with(COPILOT_MARK) => Self::Copilot,
            _ => Self::Command,
        }
    }

    /// Whether the prompt is its whole folder, in which no other file is a prompt.
    pub fn owns_folder(self) -> bool {
        matches!(self, Self::Skill | Self::Fabric)
    }

    pub(super) fn syntax(self) -> Syntax {
        match self {
            Self::Command | Self::Skill => Syntax::Claude,
            Self::Copilot => Syntax::Copilot,
            Self::Fabric => Syntax::Fabric,
        }
    }

    /// The part of a path that names the prompt.
    pub(super) fn named_part(self, path: &Path) -> PathBuf {
        match (
            self,
            path.parent().filter(|folder| folder.file_name().is_some()),
        ) {
            (Self::Skill | Self::Fabric, Some(folder)) => folder.to_owned(),
            (Self::Copilot, _) => path.with_extension("").with_extension(""),
            _ => path.with_extension(""),
        }
    }
}

pub fn recognise(family: Family, path: &Path, document: &Document) -> Result<Format, Skip> {
    let tree = &document.tree;
    let stem = stem(path);
    let first_word = stem.split('.').next().unwrap_or_default();
    // As in `README_zh` and `LICENSE-MIT`.
    let tagged = first_word
        .split_once(['-', '_'])
        .filter(|(word, tag)| tag.len() <= 6 && *word == word.to_uppercase());
    let first_word = tagged.map_or(first_word, |(word, _)| word);
    let about_folder = ["README", "LICENSE", "LICENCE", "CHANGELOG", "CONTRIBUTING"]
        .into_iter()
        .find(|name| name.eq_ignore_ascii_case(first_word));
    // `changelog.md` is also a good name for a command.
    let like_command = family != Family::Command
        || !document.keys.is_empty()
        || document.text.contains("$ARGUMENTS");
    if about_folder.is_some_and(|name| {
        !like_command || (name == first_word && tagged.is_none() && family == Family::Command)
    }) {
        return Err(Skip("it is about the folder"));
    }
    let arguments = tree[ARGUMENTS].as_array();
    let native = tree.get("syntax").is_some()
        || arguments.is_some_and(|items| items.iter().any(Value::is_object));
    Ok(if native {
        Format::NativeMarkdown
    } else {
        Format::Markdown(family)
    })
}

#[derive(Deserialize)]
struct File {
    name: Option<String>,
    title: Option<String>,
    description: Option<String>,
    enabled: Option<bool>,
    access: Option<Persona>,
    target: Option<String>,
    #[serde(default)]
    examples: Vec<Example>,
    #[serde(default)]
    allow: Vec<Code>,
}

pub fn read(format: Format, path: &Path, document: &Document) -> Result<Prompt, Problems> {
    let tree = &document.tree;
    refuse_near_misses(tree, &GUARDING)?;
    let file: File = typed(&ours(tree), Keys::Known)?;
    let problem = |code, message: &str| vec![Diagnostic::new(code, message).at("prompt")];
    let body = (document.body().or(tree["prompt"].as_str()))
        .ok_or_else(|| problem(Code::BadValue, "`prompt` must be text"))?;
    let name = format
        .name_by_path(path)
        .map_err(|error| problem(Code::BadName, &error.to_string()))?;
    Ok(Prompt {
        title: given(file.title).or(given(file.name)),
        description: given(file.description).or_else(|| first_line_of_text(body)),
        enabled: file.enabled.unwrap_or(true),
        access: file.access.or(blank_access(document)),
        target: given_id(file.target),
        syntax: format.syntax(),
        arguments: arguments(format.syntax(), tree, body),
        examples: file.examples,
        allow: file.allow,
        ..Prompt::new(name, body)
    })
}

/// The keys that are ours. Other tools use some of the same words for other things.
fn ours(tree: &Value) -> Value {
    let is_ours = |key: &str, value: &Value| {
        let items = || value.as_array().into_iter().flatten();
        match key {
            "name" | "title" | "description" => !value.is_array() && !value.is_object(),
            "examples" => {
                items().any(|item| {
                    item["args"].is_object()
                        || ["expect", "as", "groups"]
                            .iter()
                            .any(|key| item.get(key).is_some())
                }) || items().all(|item| {
                    item.as_object()
                        .is_some_and(|keys| keys.keys().all(|key| key == "name"))
                }) && value.is_array()
            }
            "allow" => items().any(|item| Code::deserialize(item).is_ok()),
            _ => GUARDING.contains(&key),
        }
    };
    let entries = tree
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, value)| is_ours(key, value));
    entries
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

fn words(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(words).collect(),
        Value::Bool(_) | Value::Number(_) => vec![value.to_string()],
        Value::Null | Value::Object(_) => Vec::new(),
    }
}

fn arguments(syntax: Syntax, tree: &Value, body: &str) -> Vec<Argument> {
    let mut found = template::arguments_in(syntax, body);
    if syntax != Syntax::Claude {
        return found;
    }
    let hint = given(Some(words(&tree["argument-hint"]).join(" ")));
    let mut named: Vec<Argument> = Vec::new();
    for name in words(&tree[ARGUMENTS])
        .into_iter()
        .filter(|_| tree[ARGUMENTS].is_array())
    {
        if !name.trim().is_empty() && named.iter().all(|earlier| earlier.name != name) {
            named.push(Argument::new(name));
        }
    }
    if found.is_empty() && named.is_empty() && hint.is_some() {
        found.push(Argument::new(ARGUMENTS));
    }
    found.retain(|argument| named.iter().all(|other| other.name != argument.name));
    named.extend(found.into_iter().map(|argument| Argument {
        description: hint.clone(),
        ..argument
    }));
    named
}

/// Headings, code, comments and lone tags are not text.
fn first_line_of_text(body: &str) -> Option<String> {
    let mut lines = body.lines().map(str::trim).peekable();
    let underlines = |next: &&str| {
        next.len() > 2 && (next.bytes().all(|b| b == b'=') || next.bytes().all(|b| b == b'-'))
    };
    while let Some(line) = lines.next() {
        let is_tag = line.starts_with('<') && line.find('>') == Some(line.len() - 1);
        if line.starts_with("```") {
            lines.find(|line| line.starts_with("```"));
        } else if line.starts_with("<!--") && !line.contains("-->") {
            lines.find(|line| line.contains("-->"));
        } else if line.contains(char::is_alphanumeric)
            && !line.starts_with('#')
            && !is_tag
            && !lines.peek().is_some_and(underlines)
        {
            return Some(line.to_owned());
        }
    }
    None
}

pub fn tree(format: Format, prompt: &Prompt, file: &Value) -> Value {
    let skill_name = (format == Format::SKILL && file.is_null()).then(|| prompt.name.to_string());
    let stated = file.get("enabled").is_some();
    map([
        (spelling(file, ["title", "name"]), json!(prompt.title)),
        ("name", json!(skill_name)),
        ("description", json!(prompt.description)),
        (
            "enabled",
            json!((stated || !prompt.enabled).then_some(prompt.enabled)),
        ),
        ("access", json!(prompt.access)),
        ("target", json!(prompt.target)),
        ("allow", unless_empty(json!(prompt.allow))),
        (
            "prompt",
            json!(prompt.body().filter(|_| format == Format::Gemini)),
        ),
        ("examples", unless_empty(json!(prompt.examples))),
    ])
}
