//! The on-disk formats: text to model and back, without loss. No I/O happens here, and text is
//! already decoded, with LF line ends.

mod conflict;
pub mod data;
mod document;
mod drupal;
pub mod encoding;
mod export;
mod field;
mod front_matter;
pub mod layout;
mod locate;
mod markdown;
mod messages;
mod naming;
mod native;
mod notation;
pub mod totalcms;

#[cfg(test)]
mod tests;

use std::fmt;
use std::path::Path;

use serde_json::Value;

pub use self::conflict::refuse_conflict_markers;
use self::document::Document;
pub use self::export::{Destination, Exported, export};
pub use self::field::Field;
pub use self::locate::locate;
pub use self::markdown::Family;
pub use self::native::File as PromptFile;
pub use self::notation::Notation;
use self::notation::{Map, merge};
use crate::access::Persona;
use crate::diagnostic::{Code, Diagnostic};
use crate::prompt::Prompt;

pub type Problems = Vec<Diagnostic>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Native(Notation),
    /// A native prompt whose keys are front matter and whose body is the text after it.
    NativeMarkdown,
    Drupal,
    TotalCms,
    Markdown(Family),
    Gemini,
}

impl Format {
    pub const YAML: Self = Self::Native(Notation::Yaml);
    pub const DRUPAL: Self = Self::Drupal;
    pub const TOTAL_CMS: Self = Self::TotalCms;
    pub const SKILL: Self = Self::Markdown(Family::Skill);

    pub fn label(self) -> &'static str {
        match self {
            Self::Native(Notation::Yaml) => "cuedeck YAML",
            Self::Native(Notation::Json) => "cuedeck JSON",
            Self::Native(Notation::Toml) => "cuedeck TOML",
            Self::NativeMarkdown => "cuedeck Markdown",
            Self::Drupal => "Drupal",
            Self::TotalCms => "Total CMS",
            Self::Markdown(Family::Command) => "Markdown command",
            Self::Markdown(Family::Skill) => "skill",
            Self::Markdown(Family::Copilot) => "Copilot prompt",
            Self::Markdown(Family::Fabric) => "Fabric pattern",
            Self::Gemini => "Gemini CLI command",
        }
    }

    fn read(self, path: &Path, document: &Document) -> Result<Prompt, Problems> {
        match self {
            Self::Native(_) => native::read(path, document),
            Self::NativeMarkdown => native::read_markdown(path, document),
            Self::Drupal => drupal::read(&document.tree),
            Self::TotalCms => totalcms::prompt::read(path, &document.tree),
            Self::Markdown(_) | Self::Gemini => markdown::read(self, path, document),
        }
    }

    /// `prompt` as this format has it, in the spelling of `file`, which now reads as `old`.
    fn tree(self, path: &Path, prompt: &Prompt, old: &Prompt, file: &Value) -> Value {
        match self {
            Self::Native(_) | Self::NativeMarkdown => native::tree(self, path, prompt, old, file),
            Self::Drupal => drupal::tree(prompt, file),
            Self::TotalCms => totalcms::prompt::tree(prompt, file),
            Self::Markdown(_) | Self::Gemini => markdown::tree(self, prompt, file),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.label())
    }
}

/// A prompt file, sound or not.
pub struct Found {
    pub format: Format,
    /// The name that it claims. A broken file claims one too, so that nothing takes its place.
    pub name: String,
    pub prompt: Result<Prompt, Problems>,
}

/// Why a file is not a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skip(pub &'static str);

const PROMPT_KEYS: [&str; 5] = ["body", "messages", "arguments", "args", "prompt"];
const NO_PROMPT_KEYS: Skip =
    Skip("it has none of the keys body, messages, arguments, args and prompt");

pub fn read(path: &Path, text: &str) -> Result<Found, Skip> {
    let (format, prompt) = match Document::parse(path, text) {
        Ok(document) => {
            let format = recognise(path, &document)?;
            (format, format.read(path, &document))
        }
        Err(problem) if is_other_data(path, text, &problem) => return Err(NO_PROMPT_KEYS),
        Err(problem) => return Ok(broken(path, text, problem)),
    };
    let name = match &prompt {
        Ok(prompt) => prompt.name.to_string(),
        Err(_) => format.claimed_name(path, text),
    };
    Ok(Found {
        format,
        name,
        prompt,
    })
}

/// A prompt file that can't be parsed, or whose text can't even be had.
pub fn broken(path: &Path, text: &str, problem: Diagnostic) -> Found {
    let format = Format::by_path(path);
    Found {
        format,
        name: format.claimed_name(path, text),
        prompt: Err(vec![problem]),
    }
}

/// Other tools keep JSON with comments and YAML of several documents. We can parse neither.
fn is_other_data(path: &Path, text: &str, problem: &Diagnostic) -> bool {
    let dialect = match Format::by_path(path) {
        Format::YAML => problem.message.contains("more than one document"),
        format => matches!(format, Format::Native(_) | Format::Gemini),
    };
    let lower = text.to_lowercase();
    dialect && !PROMPT_KEYS.iter().any(|key| lower.contains(key))
}

fn recognise(path: &Path, document: &Document) -> Result<Format, Skip> {
    let tree = &document.tree;
    let has = |wanted: &str| {
        tree.as_object()
            .is_some_and(|map| map.keys().any(|key| key.eq_ignore_ascii_case(wanted)))
    };
    match Format::by_path(path) {
        Format::Markdown(family) => markdown::recognise(family, path, document),
        Format::Drupal | Format::YAML if drupal::is_translation(path, tree) => {
            Err(Skip("it is a Drupal translation"))
        }
        format @ (Format::Drupal | Format::TotalCms) => Ok(format),
        _ if !PROMPT_KEYS.iter().any(|key| has(key)) => Err(NO_PROMPT_KEYS),
        Format::YAML if has("id") && has("messages") => Ok(Format::Drupal),
        Format::YAML if drupal::is_config(path, tree) => {
            Err(Skip("it is other Drupal configuration"))
        }
        Format::Native(Notation::Json) if has("body") && !native::has_own_keys(tree) => {
            Ok(Format::TotalCms)
        }
        Format::Gemini if !has("prompt") => Ok(Format::Native(Notation::Toml)),
        format => Ok(format),
    }
}

/// Puts `prompt` into the text of its file. Only what differs is touched.
pub fn write(
    format: Format,
    path: &Path,
    text: &str,
    prompt: &Prompt,
) -> Result<String, Diagnostic> {
    let write = || {
        let document = Document::parse(path, text)?;
        let old = format.read(path, &document).map_err(first)?;
        format.refuse_changes_it_lacks(&old, prompt)?;
        let file = &document.tree;
        let tree = |prompt| format.tree(path, prompt, &old, file);
        document.change(
            format,
            &merge(file, &tree(&old), &tree(prompt)),
            prompt.body(),
        )
    };
    write().map_err(|problem| problem.in_file(path))
}

/// The text of a new file for `prompt`, less whatever the format lacks.
pub fn create(format: Format, path: &Path, prompt: &Prompt) -> Result<String, Diagnostic> {
    let tree = format.tree(path, prompt, prompt, &Value::Null);
    let text = Document::blank(path).change(format, &tree, prompt.body());
    text.map_err(|problem| problem.in_file(path))
}

fn first(problems: Problems) -> Diagnostic {
    let unreadable = || Diagnostic::new(Code::Unreadable, "the file can't be read");
    problems.into_iter().next().unwrap_or_else(unreadable)
}

/// Blank text says no more than no text.
fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

/// An id, without the spaces that a form lets slip in.
fn given_id(text: Option<String>) -> Option<String> {
    given(text).map(|text| text.trim().to_owned())
}

/// Whoever left `access:` blank had a level in mind, so no rule may pick one for them.
fn blank_access(Document { tree, parsed, .. }: &Document) -> Option<Persona> {
    let is_blank = |line: &str| line.split('#').next().map(str::trim_end) == Some("access:");
    let is_unset = tree.get("access").is_some_and(Value::is_null) && tree["target"].is_null();
    (is_unset && parsed.lines().any(is_blank)).then_some(Persona::Admin)
}

/// A map of the entries that are not null.
fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    let present = entries.into_iter().filter(|(_, value)| !value.is_null());
    Value::Object(
        present
            .map(|(key, value)| (key.to_owned(), value))
            .collect(),
    )
}

/// The first of a key's spellings that `file` uses, or else the first.
fn spelling<'a, const N: usize>(file: &Value, keys: [&'a str; N]) -> &'a str {
    keys.into_iter()
        .find(|key| file.get(key).is_some())
        .unwrap_or(keys[0])
}

/// Other tools' files may hold keys that we ignore, but a slip in a key that closes a prompt
/// must not leave it open.
fn refuse_near_misses(tree: &Value, guarding: &[&str]) -> Result<(), Problems> {
    let near_miss = |key: &String| {
        let near = |ours: &&&str| strsim::osa_distance(&key.to_lowercase(), ours) <= 2;
        let meant = guarding
            .iter()
            .find(near)
            .filter(|ours| **ours != key && !key.starts_with("x-"))?;
        let problem = Diagnostic::new(Code::UnknownKey, format!("unknown key `{key}`"));
        Some(
            problem
                .at(key.as_str())
                .hint(format!("did you mean `{meant}`?")),
        )
    };
    let problems: Problems = tree
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .filter_map(near_miss)
        .collect();
    if problems.is_empty() {
        Ok(())
    } else {
        Err(problems)
    }
}

/// The keys that decide who gets a prompt.
const GUARDING: [&str; 3] = ["access", "target", "enabled"];
