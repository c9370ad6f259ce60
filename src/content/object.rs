//! One object of a collection, and the values that a field takes across many.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use minijinja::Value;
use minijinja::value::ValueKind;
use serde_json::Value as Json;

use crate::prompt::{ArgumentKind, Typed};

/// An object as its file has it, hidden fields and all.
#[derive(Clone, Debug)]
pub struct Object {
    pub(super) id: Arc<str>,
    pub(super) draft: bool,
    pub(super) value: Value,
}

impl Object {
    pub fn new(id: &str, mut fields: serde_json::Map<String, Json>) -> Self {
        match fields.get_mut("id") {
            Some(stated) => *stated = id.into(),
            None => drop(fields.shift_insert(0, "id".to_owned(), id.into())),
        }
        let value = to_value(Json::Object(fields));
        Self {
            id: id.into(),
            draft: is_draft(&value),
            value,
        }
    }
}

pub fn to_value(json: Json) -> Value {
    match json {
        Json::Null => Value::from(()),
        Json::Bool(value) => value.into(),
        Json::Number(number) => number
            .as_i64()
            .map_or_else(|| number.as_f64().into(), Value::from),
        Json::String(text) => text.into(),
        Json::Array(items) => items.into_iter().map(to_value).collect::<Vec<_>>().into(),
        Json::Object(map) => {
            Value::from_pairs(map.into_iter().map(|(key, value)| (key, to_value(value))))
        }
    }
}

pub(super) fn entries(map: &Value) -> impl Iterator<Item = (Value, Value)> + use<> {
    let pairs = map
        .as_object()
        .filter(|_| map.kind() == ValueKind::Map)
        .and_then(|map| map.try_iter_pairs());
    pairs.into_iter().flatten()
}

pub(super) fn items(list: &Value) -> impl Iterator<Item = Value> + use<> {
    let items = (list.kind() == ValueKind::Seq)
        .then(|| list.try_iter().ok())
        .flatten();
    items.into_iter().flatten()
}

/// Anything under `draft` but a plain "no" makes a draft, so that a slip never publishes one.
pub(super) fn is_draft(object: &Value) -> bool {
    entries(object).any(|(key, value)| {
        key.as_str()
            .is_some_and(|key| key.trim().eq_ignore_ascii_case("draft"))
            && ArgumentKind::Boolean.parse(&text_of(&value)) != Some(Typed::Boolean(false))
    })
}

/// A scalar as a caller would type it.
pub(super) fn text_of(value: &Value) -> String {
    match value.kind() {
        ValueKind::Bool => value.is_true().to_string(),
        ValueKind::String | ValueKind::Number => value.to_string(),
        _ => String::new(),
    }
}

/// The distinct values of a field, by their text, in the order of their first use.
pub type Choices = IndexMap<String, Value>;

/// A field that is a list gives each of its items. Dots in `field` lead into maps.
pub(super) fn distinct(objects: impl Iterator<Item = Value>, field: &str) -> Choices {
    let mut found = Choices::new();
    for object in objects {
        let inner = |value: Value, key| value.get_attr(key).unwrap_or_default();
        let whole = Some(inner(object.clone(), field)).filter(|value| !value.is_undefined());
        let value = whole.unwrap_or_else(|| field.split('.').fold(object, inner));
        for value in items(&value).chain([value]) {
            let text = text_of(&value);
            if !text.trim().is_empty() {
                found.entry(text).or_insert(value);
            }
        }
    }
    found
}

/// Keeps the choices that prompts ask for, so that checking one value scans nothing.
#[derive(Default)]
pub(super) struct KnownChoices(Mutex<HashMap<String, Arc<Choices>>>);

impl KnownChoices {
    pub fn get(&self, field: &str) -> Option<Arc<Choices>> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(field)
            .cloned()
    }

    pub fn keep(&self, field: &str, choices: Choices) -> Arc<Choices> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known
            .entry(field.to_owned())
            .or_insert_with(|| choices.into())
            .clone()
    }
}
