//! PHP's one container, the ordered array. One keyed 0, 1, 2 and so on is held as a list.

use indexmap::IndexMap;
use minijinja::Value;
use minijinja::value::ValueKind;

use super::{Number, expected, is_markup, is_null};
use crate::template::error::Outcome;
use crate::template::limits::Meter;

pub type Entry = (Value, Value);

pub fn is_array(value: &Value) -> bool {
    matches!(
        value.kind(),
        ValueKind::Seq | ValueKind::Map | ValueKind::Iterable
    )
}

/// Keys and values in order. What is not an array has none.
pub fn iter(value: &Value) -> impl Iterator<Item = Entry> + use<> {
    let object = value.as_object().filter(|_| is_array(value));
    let pairs = object.and_then(|object| object.try_iter_pairs());
    pairs.into_iter().flatten().map(|(key, item)| {
        let index = key.as_str().and_then(index);
        (index.map_or(key, Value::from), item)
    })
}

pub fn entries(value: &Value, meter: &mut dyn Meter) -> Outcome<Vec<Entry>> {
    meter.spend(len(value)?)?;
    Ok(iter(value).collect())
}

pub fn values(value: &Value, meter: &mut dyn Meter) -> Outcome<Vec<Value>> {
    meter.spend(len(value)? / 2)?;
    Ok(match value.downcast_object_ref::<Vec<Value>>() {
        Some(list) => list.clone(),
        None => iter(value).map(|(_, item)| item).collect(),
    })
}

pub fn len(value: &Value) -> Outcome<usize> {
    if !is_array(value) {
        return Err(expected("a list or a map", value));
    }
    Ok(value.len().unwrap_or_else(|| iter(value).count()))
}

pub fn is_list(value: &Value) -> bool {
    value.kind() != ValueKind::Map || in_order(iter(value).map(|(key, _)| key))
}

fn in_order(keys: impl Iterator<Item = Value>) -> bool {
    let mut keys = keys.enumerate();
    keys.all(|(at, key)| key.is_integer() && key.as_usize() == Some(at))
}

/// A later entry replaces an earlier one with its key, in that one's place.
pub fn from_entries(entries: Vec<Entry>) -> Value {
    if in_order(entries.iter().map(|(key, _)| key.clone())) {
        return entries.into_iter().map(|(_, item)| item).collect();
    }
    Value::from_object(entries.into_iter().collect::<IndexMap<_, _>>())
}

/// Integer keys start again from 0, and text keys stay.
pub fn renumbered(mut entries: Vec<Entry>) -> Value {
    let numbered = entries.iter_mut().filter(|(key, _)| key.is_integer());
    for (at, (key, _)) in numbered.enumerate() {
        *key = Value::from(at);
    }
    from_entries(entries)
}

/// What a value becomes as a key: an integer where it is one or spells one, else text.
pub fn key(value: &Value) -> Outcome<Value> {
    match value.as_str() {
        Some(text) if !is_markup(value) => {
            Ok(index(text).map_or_else(|| value.clone(), Value::from))
        }
        _ if is_null(value) => Ok("".into()),
        None if value.as_object().is_none() => Number::integer(value).map(Value::from),
        _ => Err(expected("text or a number as a key", value)),
    }
}

fn index(text: &str) -> Option<i64> {
    let is_canonical = matches!(
        text.as_bytes(),
        [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]
    );
    is_canonical.then(|| text.parse().ok()).flatten()
}

/// `key` is as [`key`] gives it.
pub fn get(array: &Value, key: &Value) -> Option<Value> {
    let object = array.as_object()?;
    match array.kind() {
        // A map from a content file spells its integer keys as text.
        ValueKind::Map => object.get_value(key).or_else(|| {
            let spelt = key.is_integer().then(|| key.to_string())?;
            object.get_value_by_str(&spelt)
        }),
        ValueKind::Seq => object.get_value(&key.as_usize()?.into()),
        ValueKind::Iterable => object.try_iter()?.nth(key.as_usize()?),
        _ => None,
    }
}
