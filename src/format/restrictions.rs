//! Reads and writes the keys that decide who gets a prompt. They are the same in every format.

use serde::Deserialize;
use serde_json::{Value, json};

use super::document::Document;
use super::notation::{Keys, Notation, typed};
use super::restricting_keys::{KEYS, METADATA, METADATA_KEYS};
use super::values::{
    Problems, entries, map, non_blank, scalar_text, unless_empty, unless_problems,
};
use crate::access::Persona;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::prompt::{ArgumentKind, Invocation, Prompt, Typed};

pub const DISABLE_MODEL_INVOCATION: &str = "disable-model-invocation";
pub const USER_INVOCABLE: &str = "user-invocable";

#[derive(Default, Deserialize)]
#[serde(default)]
struct RestrictingKeys {
    access: Option<Persona>,
    groups: Option<Vec<String>>,
    target: Option<String>,
    enabled: Option<bool>,
    draft: bool,
    disabled: bool,
    metadata: Option<Box<RestrictingKeys>>,
}

/// `prompt` with the restrictions in `tree`, which holds `document`'s keys. Where the top level
/// and `metadata` both have a key, the stricter one applies.
pub fn apply(mut prompt: Prompt, tree: &Value, document: &Document) -> Result<Prompt, Problems> {
    let only =
        |tree: &Value, keys: &[&'static str]| map(keys.iter().map(|&key| (key, tree[key].clone())));
    let mut ours = only(tree, &KEYS);
    ours[METADATA] = only(&tree[METADATA], &METADATA_KEYS);
    let mut top: RestrictingKeys = typed(&ours, Keys::Known)?;
    let metadata = *top.metadata.take().unwrap_or_default();
    prompt.target = non_blank(top.target.take()).map(|id| id.trim().to_owned());
    prompt.invocation = invocation(tree);
    for keys in [metadata, top] {
        prompt.enabled &= keys.enabled != Some(false) && !keys.draft && !keys.disabled;
        prompt.access = prompt.access.max(keys.access);
        match keys.groups {
            Some(groups) if prompt.groups.is_empty() => prompt.groups = groups,
            Some(groups) => prompt.groups.retain(|group| groups.contains(group)),
            None => continue,
        }
        if prompt.groups.is_empty() {
            let problem = Diagnostic::new(Code::BadValue, "`groups` admits no group");
            return Err(vec![
                problem
                    .at("groups")
                    .hint("list them once, as in `[eng]`, or remove the key"),
            ]);
        }
    }
    let mut problems = Problems::new();
    // Total CMS writes an empty string for no target, so in JSON that is not a mistake.
    let is_empty_target = tree["target"].is_string() && prompt.target.is_none();
    if is_empty_target && prompt.access.is_none() && document.notation != Notation::Json {
        problems.push(left_blank("target".into()));
    }
    let places = [
        (tree, FieldPath::default()),
        (&tree[METADATA], METADATA.into()),
    ];
    for (keys, place) in places {
        for (key, _) in entries(keys).filter(|(_, value)| value.is_null()) {
            let is_needed = METADATA_KEYS.contains(&key.as_str())
                || (key == "target" && place.0.is_empty() && prompt.access.is_none());
            let field = place.clone().key(key);
            match key.as_str() {
                // Formatters write a blank as `null`, and a switch has nothing to inherit.
                "enabled" | "draft" | "disabled" => problems.push(left_blank(field)),
                _ if !is_needed || !document.is_left_blank(&field) => {}
                "access" if prompt.target.is_some() || !prompt.groups.is_empty() => {}
                // The author meant to set a level, so fall back to admin and don't let a rule
                // choose one.
                "access" => prompt.access = Some(Persona::Admin),
                _ => problems.push(left_blank(field)),
            }
        }
    }
    unless_problems(prompt, problems)
}

/// Reads Claude Code's two invocation flags. Any value but the default counts as a restriction.
pub fn invocation(tree: &Value) -> Invocation {
    let is_default = |key: &str, default: bool| {
        let values = [&tree[key], &tree[METADATA][key]].into_iter();
        values.filter_map(scalar_text).all(|text| {
            matches!(ArgumentKind::Boolean.parse(&text), Some(Typed::Boolean(it)) if it == default)
        })
    };
    Invocation {
        by_user: is_default(USER_INVOCABLE, true),
        by_model: is_default(DISABLE_MODEL_INVOCATION, false),
    }
}

pub fn left_blank(field: FieldPath) -> Diagnostic {
    let problem = Diagnostic::new(Code::BadValue, format!("`{field}` is left blank"));
    problem.at(field).hint("give it a value, or remove the key")
}

/// The entries that say who gets `prompt`. Each goes wherever `file` already states it, or else
/// at the top level.
pub fn to_entries(prompt: &Prompt, file: &Value) -> Vec<(&'static str, Value)> {
    let values = [
        ("enabled", json!(prompt.enabled)),
        ("draft", json!(!prompt.enabled)),
        ("disabled", json!(!prompt.enabled)),
        ("access", json!(prompt.access)),
        ("groups", unless_empty(json!(prompt.groups))),
    ];
    let in_metadata = |key: &str| file[METADATA].get(key).is_some();
    let is_stated = |key: &str| file.get(key).is_some() || in_metadata(key);
    let is_new = |key: &str| match key {
        "enabled" => {
            !prompt.enabled && !["enabled", "draft", "disabled"].into_iter().any(is_stated)
        }
        "draft" | "disabled" => false,
        _ => !is_stated(key),
    };
    let metadata = map(values
        .clone()
        .into_iter()
        .filter(|(key, _)| in_metadata(key)));
    let has_metadata = METADATA_KEYS.into_iter().any(in_metadata);
    let top = values.into_iter();
    top.filter(|(key, _)| file.get(key).is_some() || is_new(key))
        .chain([("target", json!(prompt.target))])
        .chain(has_metadata.then_some((METADATA, metadata)))
        .collect()
}
