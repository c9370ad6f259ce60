//! Finds a restriction that became part of a YAML text, because an editor indented it.

use super::document::Document;
use super::misplaced::key_and_value;
use super::notation::Notation;
use super::restricting_keys::{COMMON_KEYS, restricts};
use crate::diagnostic::{Code, Diagnostic};

/// The keys that hold text even without a `|` or a `>`.
const TEXT_KEYS: [&str; 4] = ["title", "description", "body", "messages"];

/// Fails if a top-level text ends with one of `keys`, which the file does not otherwise have.
pub fn refuse_indented_keys(document: &Document, keys: &[&str]) -> Result<(), Diagnostic> {
    let yaml = &document.text[document.keys.clone()];
    if document.notation != Notation::Yaml {
        return Ok(());
    }
    let is_missing = |key: &str| {
        let is_stated = |key: &str| document.tree.get(key).is_some();
        // A file that states its access is not left to the rules.
        !(is_stated(key) || (key == "groups" && is_stated("access")))
    };
    let is_restriction = |line: &&str| {
        pair(line).is_some_and(|(key, value)| {
            let is_list = key == "groups" && value.starts_with('[');
            keys.contains(&key) && is_missing(key) && (is_list || restricts(key, value))
        })
    };
    let lines: Vec<&str> = (yaml.lines().filter(|line| !line.trim().is_empty())).collect();
    for entry in lines.chunk_by(|_, line| line.starts_with([' ', '-'])) {
        if let Some(line) = last_keys(entry, keys).iter().copied().find(is_restriction) {
            let line = line.trim();
            let start = line.as_ptr().addr() - document.text.as_ptr().addr();
            let message = format!("`{line}` is indented, so it is part of the text above it");
            let hint =
                "make it a top-level `key: value` line; to keep it as text, put it in backticks";
            return Err(Diagnostic::new(Code::BadValue, message)
                .spanning(document.text, start..start + line.len())
                .hint(hint));
        }
    }
    Ok(())
}

/// The lines at the end of a text that look like keys of the file. `entry` starts with its key.
fn last_keys<'a>(entry: &'a [&'a str], keys: &[&str]) -> &'a [&'a str] {
    let is_text = entry.len() > 1
        && key_and_value(entry[0])
            .is_some_and(|(key, value)| TEXT_KEYS.contains(&key) || value.starts_with(['|', '>']));
    if !is_text {
        return &[];
    }
    let is_key = |line: &&str| {
        pair(line).is_some_and(|(key, _)| keys.contains(&key) || COMMON_KEYS.contains(&key))
    };
    let count = entry[1..].iter().copied().rev().take_while(is_key).count();
    let (text, last) = entry.split_at(entry.len() - count);
    // After `Explain this:` or `port: 80`, they belong to an example.
    let is_example = text[1..].last().is_some_and(|line| {
        let is_setting = |(key, value): (&str, &str)| {
            key.starts_with(char::is_lowercase) && key != "content" && !value.contains(' ')
        };
        line.trim_end().ends_with(':') || key_and_value(line).is_some_and(is_setting)
    });
    if is_example { &[] } else { last }
}

/// Splits `key: value`, even if it lacks its colon.
fn pair(line: &str) -> Option<(&str, &str)> {
    let without_colon = || line.trim().split_once(' ').filter(|it| !it.1.contains(' '));
    key_and_value(line).or_else(without_colon)
}
