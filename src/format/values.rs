//! Small helpers for reading and building a file's tree of keys and values.

use serde_json::Value;

use crate::diagnostic::{Code, Diagnostic, FieldPath};

pub type Problems = Vec<Diagnostic>;

/// `value` if there are no problems.
pub fn unless_problems<T>(value: T, problems: Problems) -> Result<T, Problems> {
    problems.is_empty().then_some(value).ok_or(problems)
}

pub fn bad_value(message: impl Into<String>, field: impl Into<FieldPath>) -> Diagnostic {
    Diagnostic::new(Code::BadValue, message).at(field)
}

/// Treats blank text as not set.
pub fn non_blank(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

/// The text of a string, a number or a boolean.
pub fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

/// The items of a list. Any other value has none.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The entries of a map. Any other value has none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Whether a map has one of `keys`, in any letter case.
pub fn has_any_key(tree: &Value, keys: &[&str]) -> bool {
    entries(tree).any(|(key, _)| keys.iter().any(|wanted| key.eq_ignore_ascii_case(wanted)))
}

/// The first of a key's spellings that `file` uses, or else the first in the list.
pub fn key_in<'a, const N: usize>(file: &Value, spellings: [&'a str; N]) -> &'a str {
    let used = spellings.into_iter().find(|key| file.get(key).is_some());
    used.unwrap_or(spellings[0])
}

/// A map of the entries that are not null.
pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let entries = entries.into_iter();
    entries.filter(|(_, value)| !value.is_null()).collect()
}

/// Null in place of an empty list, so that [`map`] leaves it out.
pub fn unless_empty(list: Value) -> Value {
    match list {
        Value::Array(items) if items.is_empty() => Value::Null,
        list => list,
    }
}
