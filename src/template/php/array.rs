//! PHP's ordered array. An array with the keys 0, 1, 2 and so on is stored as a list.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use minijinja::Value;
use minijinja::value::ValueKind;

pub use super::value::is_array;
use super::{Number, expected, is_markup, is_null};
use crate::template::error::{Result, render_error};
use crate::template::limits::{BYTES_PER_STEP, Meter};

pub type Entry = (Value, Value);
type Map = IndexMap<Value, Value>;

/// Keys and values in order. Any other value has none.
pub fn iter(value: &Value) -> impl Iterator<Item = Entry> + use<> {
    let object = value.as_object().filter(|_| is_array(value));
    let pairs = object.and_then(|object| object.try_iter_pairs());
    pairs.into_iter().flatten().map(|(key, item)| {
        let index = key.as_str().and_then(parse_index);
        (index.map_or(key, Value::from), item)
    })
}

pub fn entries(value: &Value, meter: &mut dyn Meter) -> Result<Vec<Entry>> {
    meter.spend(len(value)?)?;
    Ok(iter(value).collect())
}

pub fn values(value: &Value, meter: &mut dyn Meter) -> Result<Vec<Value>> {
    meter.spend(len(value)? / 2)?;
    Ok(match value.downcast_object_ref::<Vec<Value>>() {
        Some(list) => list.clone(),
        None => iter(value).map(|(_, item)| item).collect(),
    })
}

pub fn len(value: &Value) -> Result<usize> {
    if !is_array(value) {
        return Err(expected("a list or a map", value));
    }
    Ok(value.len().unwrap_or_else(|| iter(value).count()))
}

pub fn is_list(value: &Value) -> bool {
    value.kind() != ValueKind::Map || are_sequential(iter(value).map(|(key, _)| key))
}

fn are_sequential(keys: impl Iterator<Item = Value>) -> bool {
    let mut keys = keys.enumerate();
    keys.all(|(at, key)| key.is_integer() && key.as_usize() == Some(at))
}

/// When a key repeats, the later value replaces the earlier one and keeps its position.
pub fn from_entries(entries: Vec<Entry>, meter: &mut dyn Meter) -> Result<Value> {
    if are_sequential(entries.iter().map(|(key, _)| key.clone())) {
        return Ok(entries.into_iter().map(|(_, item)| item).collect());
    }
    let mut map = Map::with_capacity(entries.len());
    insert(&mut map, entries, meter)?;
    Ok(Value::from_object(map))
}

fn insert(map: &mut Map, entries: Vec<Entry>, meter: &mut dyn Meter) -> Result<()> {
    for (key, item) in entries {
        meter.spend(1 + key.as_str().map_or(0, str::len) / BYTES_PER_STEP)?;
        map.insert(key, item);
    }
    Ok(())
}

/// Gives each undefined key the integer after the highest so far.
pub fn fill_missing_keys(mut entries: Vec<Entry>) -> Result<Vec<Entry>> {
    let mut highest = -1;
    for (key, _) in &mut entries {
        if key.is_undefined() {
            let next = i64::checked_add(highest, 1).ok_or_else(|| render_error("no key is left"));
            *key = next?.into();
        }
        highest = highest.max(key.as_i64().filter(|_| key.is_integer()).unwrap_or(-1));
    }
    Ok(entries)
}

/// The entries at these positions.
pub fn slice(array: &Value, positions: Range<usize>, meter: &mut dyn Meter) -> Result<Vec<Entry>> {
    if array.kind() == ValueKind::Seq {
        meter.spend(positions.len())?;
        let item = |at| array.get_item_by_index(at).unwrap_or_default();
        return Ok(positions.map(|at| (at.into(), item(at))).collect());
    }
    meter.spend(positions.end)?;
    Ok(iter(array)
        .take(positions.end)
        .skip(positions.start)
        .collect())
}

/// `array_merge`. It extends `array` in place if nothing else refers to it.
pub fn merge(array: Value, more: &Value, meter: &mut dyn Meter) -> Result<Value> {
    fn owned<T: Clone>(shared: Arc<T>, length: usize, meter: &mut dyn Meter) -> Result<T> {
        if Arc::strong_count(&shared) > 1 {
            meter.spend(length)?;
        }
        Ok(Arc::unwrap_or_clone(shared))
    }
    let (length, added) = (len(&array)?, entries(more, meter)?);
    let is_named = |key: &Value| key.as_str().is_some_and(|text| parse_index(text).is_none());
    if let Some(list) = array.downcast_object::<Vec<Value>>()
        && added.iter().all(|(key, _)| key.is_integer())
    {
        drop(array);
        let mut list = owned(list, length, meter)?;
        list.extend(added.into_iter().map(|(_, item)| item));
        return Ok(list.into());
    }
    meter.spend(length / 32)?;
    if let Some(map) = array.downcast_object::<Map>()
        && map
            .keys()
            .chain(added.iter().map(|(key, _)| key))
            .all(is_named)
    {
        drop(array);
        let mut map = owned(map, length, meter)?;
        insert(&mut map, added, meter)?;
        return Ok(Value::from_object(map));
    }
    let mut all = entries(&array, meter)?;
    all.extend(added);
    renumber(all, meter)
}

/// Integer keys start again from 0, and text keys stay.
pub fn renumber(mut entries: Vec<Entry>, meter: &mut dyn Meter) -> Result<Value> {
    let numbered = entries.iter_mut().filter(|(key, _)| key.is_integer());
    for (at, (key, _)) in numbered.enumerate() {
        *key = Value::from(at);
    }
    from_entries(entries, meter)
}

/// Converts a value to an array key. As in PHP, the string `"7"` becomes the integer 7.
pub fn key(value: &Value) -> Result<Value> {
    match value.as_str() {
        Some(text) if !is_markup(value) => {
            Ok(parse_index(text).map_or_else(|| value.clone(), Value::from))
        }
        _ if is_null(value) => Ok("".into()),
        None if value.as_object().is_none() => Number::integer(value).map(Value::from),
        _ => Err(expected("text or a number as a key", value)),
    }
}

fn parse_index(text: &str) -> Option<i64> {
    let is_canonical = matches!(
        text.as_bytes(),
        [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]
    );
    is_canonical.then(|| text.parse().ok()).flatten()
}

/// `key` must come from [`key`].
pub fn get(array: &Value, key: &Value) -> Option<Value> {
    let object = array.as_object()?;
    match array.kind() {
        // A map from a content file stores its integer keys as strings.
        ValueKind::Map => object.get_value(key).or_else(|| {
            let as_text = key.is_integer().then(|| key.to_string())?;
            object.get_value_by_str(&as_text)
        }),
        ValueKind::Seq => object.get_value(&key.as_usize()?.into()),
        ValueKind::Iterable => object.try_iter()?.nth(key.as_usize()?),
        _ => None,
    }
}
