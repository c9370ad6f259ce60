//! Recognises an attempt to restrict a prompt, even one that is misspelt or in the wrong place.
//!
//! Other tools' files may hold keys that we ignore. If a mistyped restriction were ignored too, a
//! public rule would serve the prompt.

use serde_json::Value;

use super::values::{Problems, entries, items, scalar_text, unless_problems};
use crate::diagnostic::{Code, Diagnostic, FieldPath, MAX_FINDINGS};
use crate::prompt::{ArgumentKind, Typed};
use crate::spelling::{near, nearest, normalize, same, suggestion};

/// The keys that decide who gets a prompt.
pub const KEYS: [&str; 6] = ["access", "target", "enabled", "groups", "draft", "disabled"];
/// The Agent Skills specification keeps other programs' keys under this one.
pub const METADATA: &str = "metadata";
/// The keys that also count under [`METADATA`].
pub const METADATA_KEYS: [&str; 5] = ["access", "enabled", "groups", "draft", "disabled"];

pub const COMMON_KEYS: [&str; 8] = [
    "id",
    "name",
    "title",
    "description",
    "argument-hint",
    "arguments",
    "body",
    "messages",
];

/// Whether the key and value clearly try to restrict access, however they are spelt.
pub fn restricts(key: &str, value: &str) -> bool {
    intended_key(key, value).is_some()
}

/// The cuedeck key that the author meant, if this key and value try to restrict access.
fn intended_key(key: &str, value: &str) -> Option<&'static str> {
    let key = normalize(key);
    let key = key.strip_prefix("is").unwrap_or(&key);
    let is_any = |names: &[&str]| nearest(key, names.iter().copied()).is_some();
    let is_switched = |on: bool| {
        let parsed = ArgumentKind::Boolean.parse(value);
        matches!(parsed, Some(Typed::Boolean(it)) if it == on) || near(value, &on.to_string())
    };
    let levels = ["admin", "authenticated", "private", "internal"];
    let is_level = || same(value, "auth") || nearest(value, levels).is_some();
    let is_access = ((key.contains("access") || is_any(&["access", "visibility"])) && is_level())
        || (is_any(&["private"]) && is_switched(true))
        || (is_any(&["public"]) && is_switched(false));
    match () {
        () if is_access => Some("access"),
        () if is_any(&["draft"]) && is_switched(true) => Some("draft"),
        () if is_any(&["disabled"]) && is_switched(true) => Some("disabled"),
        () if is_any(&["enabled", "published"]) && is_switched(false) => Some("enabled"),
        () => None,
    }
}

/// Fails for each key that is nearly a restricting one, or is one at the wrong depth.
/// `more_keys` are a format's own restricting keys.
pub fn refuse_near_misses(tree: &Value, more_keys: &[&str]) -> Result<(), Problems> {
    let mut problems = Problems::new();
    // Comparing spellings is slow, and most files have only these keys.
    let is_common = |key: &str| COMMON_KEYS.contains(&key) || KEYS.contains(&key);
    let others = entries(tree).filter(|(key, value)| !is_common(key) || value.is_object());
    for (key, value) in others.filter(|(key, _)| !key.starts_with("x-")) {
        let field = FieldPath::from(key.as_str());
        // These names are unlike other tools' keys, so up to two typos are recognized.
        let distinctive = ["access", "target", "enabled"].iter().chain(more_keys);
        let meant = suggestion(key, distinctive.copied()).or_else(|| meant_key(key, value));
        problems.extend(near_miss(key, meant, &field));
        if near(key, METADATA) {
            problems.extend(metadata_problems(key, value, &field));
        }
        if key != METADATA && problems.len() <= MAX_FINDINGS {
            nested_access(value, &field, &mut problems);
        }
    }
    unless_problems((), problems)
}

fn meant_key(key: &str, value: &Value) -> Option<&'static str> {
    let by_value = || intended_key(key, &scalar_text(value)?);
    nearest(key, ["access", "enabled", "groups"]).or_else(by_value)
}

fn near_miss(key: &str, meant: Option<&str>, field: &FieldPath) -> Option<Diagnostic> {
    let meant = meant.filter(|meant| *meant != key)?;
    let problem = Diagnostic::new(Code::UnknownKey, format!("unknown key `{key}`"));
    let hint = format!("did you mean `{meant}`? If not, start the key with `x-`");
    Some(problem.at(field.clone()).hint(hint))
}

fn metadata_problems(key: &str, metadata: &Value, field: &FieldPath) -> Problems {
    let mut problems = Problems::new();
    // Without the space after its colon, a lone `access:admin` is text and not a key.
    let pair = metadata
        .as_str()
        .and_then(|it| it.split_once([':', '=', ' ']));
    let in_list = items(metadata)
        .flat_map(entries)
        .map(|(key, _)| key.as_str());
    let mut stray_keys = in_list.chain(pair.map(|(key, _)| key));
    if stray_keys.any(|key| nearest(key, METADATA_KEYS).is_some()) {
        let problem = Diagnostic::new(Code::BadValue, format!("`{key}` must be a map"));
        let hint = "write `key: value` lines, with no dash and a space after the colon";
        problems.push(problem.at(field.clone()).hint(hint));
    }
    for (inner, value) in entries(metadata).filter(|(key, _)| !key.starts_with("x-")) {
        let (meant, inner_field) = (meant_key(inner, value), field.clone().key(inner));
        problems.extend(near_miss(key, meant.and(Some(METADATA)), field));
        problems.extend(near_miss(inner, meant, &inner_field));
        nested_access(value, &inner_field, &mut problems);
    }
    problems
}

/// Finds `access: admin` that was indented under another key, or put below a TOML table's header.
fn nested_access(parent: &Value, field: &FieldPath, problems: &mut Problems) {
    for (key, value) in entries(parent) {
        if near(key, "access") && value.as_str().is_some_and(|level| restricts(key, level)) {
            let message = format!("`{key}` has no effect inside `{field}`");
            let problem = Diagnostic::new(Code::UnknownKey, message).at(field.clone().key(key));
            problems.push(problem.hint("make `access` a top-level key"));
        } else if value.is_object() {
            nested_access(value, &field.clone().key(key), problems);
        }
    }
}
