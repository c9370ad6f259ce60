//! Parses and edits TOML. `toml_edit` keeps the file's layout.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;
use toml_edit::{Document, DocumentMut, Item};

use super::change::Change;
use super::outline::{Child, Outline, Shape};
use crate::diagnostic::{Code, Diagnostic};

pub fn parse(text: &str) -> Result<Value, Diagnostic> {
    super::parse::refuse_many_values(text)?;
    toml_edit::de::from_str(text).map_err(|error| {
        Diagnostic::new(Code::Syntax, error.message().trim_end())
            .spanning(text, error.span().unwrap_or_default())
    })
}

/// Covers only the top-level keys.
pub fn outline(text: &str) -> Option<Outline> {
    let document = Document::parse(text).ok()?;
    let child = |(key, item): (&str, &Item)| {
        let head = document.key(key)?.span()?;
        let value = Outline::scalar(item.span().unwrap_or(head.clone()));
        Some(Child {
            key: Some(key.to_owned()),
            head,
            value,
        })
    };
    let children = document.iter().filter_map(child).collect();
    Some(Outline {
        span: 0..text.len(),
        shape: Shape::Block,
        children,
    })
}

pub fn change(change: &Change, is_fallback: bool) -> Option<String> {
    let mut document: DocumentMut = change.text.parse().ok()?;
    let (old, new) = (change.old.as_object(), change.new.as_object()?);
    let removed = document.iter().filter(|(key, _)| !new.contains_key(*key));
    let comments = removed
        .filter_map(|(key, _)| document.key(key)?.leaf_decor().prefix()?.as_str())
        .filter(|above| above.contains('#'));
    let trailing: String = comments.chain(document.trailing().as_str()).collect();
    document.set_trailing(trailing);
    document.retain(|key, _| new.contains_key(key));
    for (key, value) in new
        .iter()
        .filter(|&(key, value)| old.and_then(|old| old.get(key)) != Some(value))
    {
        let mut written = value
            .serialize(toml_edit::ser::ValueSerializer::new())
            .ok()?;
        match document.get_mut(key).and_then(Item::as_value_mut) {
            Some(before) => {
                if !is_fallback
                    && let Some(quoted) = value.as_str().and_then(|text| quoted_like(before, text))
                {
                    written = quoted;
                }
                *written.decor_mut() = before.decor().clone();
                *before = written;
            }
            None => drop(document.insert(key, written.into())),
        }
    }
    Some(document.to_string())
}

/// `text` in the same triple quotes as the value that it replaces. Unchanged lines keep their escapes.
fn quoted_like(before: &toml_edit::Value, text: &str) -> Option<toml_edit::Value> {
    let raw = before.clone().decorated("", "").to_string();
    let quotes = ["\"\"\"", "'''"]
        .into_iter()
        .find(|quotes| raw.starts_with(quotes))?;
    let inner = raw.strip_prefix(quotes)?.strip_suffix(quotes)?;
    let lines = inner.strip_prefix('\n').unwrap_or(inner);
    let lead = &inner[..inner.len() - lines.len()];
    let (read, written) = (before.as_str()?.split('\n'), lines.split('\n'));
    let lines_match = read.clone().count() == written.clone().count();
    let old_spellings: HashMap<&str, &str> = read.zip(written).filter(|_| lines_match).collect();
    let spell = |line: &str| match old_spellings.get(line) {
        Some(written) => (*written).to_owned(),
        None if quotes.starts_with('"') => line.replace('\\', r"\\").replace(quotes, r#"""\""#),
        None => line.to_owned(),
    };
    let lines: Vec<String> = text.split('\n').map(spell).collect();
    let value = format!("{quotes}{lead}{}{quotes}", lines.join("\n"));
    value.parse().ok().filter(|_| !text.contains('\r'))
}
