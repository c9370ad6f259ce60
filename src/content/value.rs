//! Helpers for the template values that hold content.

use minijinja::Value;
use minijinja::value::ValueKind;
use serde_json::Value as Json;

pub fn to_value(json: Json) -> Value {
    match json {
        Json::Null => Value::from(()),
        Json::Bool(value) => value.into(),
        Json::Number(number) => number
            .as_i64()
            .map_or_else(|| number.as_f64().into(), Value::from),
        Json::String(text) => text.into(),
        Json::Array(items) => list(items.into_iter().map(to_value)),
        Json::Object(map) => {
            Value::from_pairs(map.into_iter().map(|(key, value)| (key, to_value(value))))
        }
    }
}

pub(super) fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Vec::from_iter(items).into()
}

/// The keys and values of a map. Any other value has none.
pub(super) fn entries(map: &Value) -> impl Iterator<Item = (Value, Value)> + use<> {
    let pairs = map
        .as_object()
        .filter(|_| map.kind() == ValueKind::Map)
        .and_then(|map| map.try_iter_pairs());
    pairs.into_iter().flatten()
}

/// The items of a list. Any other value has none.
pub(super) fn items(list: &Value) -> impl Iterator<Item = Value> + use<> {
    let items = (list.kind() == ValueKind::Seq)
        .then(|| list.try_iter().ok())
        .flatten();
    items.into_iter().flatten()
}

/// A scalar as a caller would type it. Lists, maps and null give an empty string.
pub(super) fn text_of(value: &Value) -> String {
    match value.kind() {
        ValueKind::Bool => value.is_true().to_string(),
        ValueKind::String | ValueKind::Number => value.to_string(),
        _ => String::new(),
    }
}

/// `value` with only the listed fields, in the listed order. Dots name nested fields.
pub(super) fn select_fields(value: &Value, fields: &[impl AsRef<str>]) -> Value {
    if value.kind() == ValueKind::Seq {
        return list(items(value).map(|item| select_fields(&item, fields)));
    }
    let names = || fields.iter().map(AsRef::as_ref);
    let get = |key| value.get_attr(key).ok().filter(|it| !it.is_undefined());
    Value::from_pairs(names().filter_map(|field| {
        let Some((key, _)) = field.split_once('.').filter(|_| get(field).is_none()) else {
            return Some((field, get(field)?));
        };
        let nested: Vec<&str> = names()
            .filter_map(|name| name.strip_prefix(key)?.strip_prefix('.'))
            .collect();
        Some((key, select_fields(&get(key)?, &nested)))
    }))
}
