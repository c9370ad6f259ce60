//! Recognizes a value that a template read earlier, in a time that doesn't grow with its size.

use std::hash::{DefaultHasher, Hash, Hasher};

use minijinja::Value;
use minijinja::value::ValueKind;

const SAMPLED_BYTES: usize = 128;
const SAMPLED_ITEMS: usize = 4;
const SAMPLED_LEVELS: usize = 3;

/// A cheap hash of a value. A collision only causes a wrong colour in the preview.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(value: &Value) -> Self {
        let mut hasher = DefaultHasher::new();
        sample(value, SAMPLED_LEVELS, &mut hasher);
        Self(hasher.finish())
    }
}

fn sample(value: &Value, levels: usize, hasher: &mut DefaultHasher) {
    (value.kind() as u8).hash(hasher);
    if let Some(bytes) = value.as_str().map(str::as_bytes) {
        let count = bytes.len().min(SAMPLED_BYTES);
        (bytes.len(), &bytes[..count], &bytes[bytes.len() - count..]).hash(hasher);
    } else if is_container(value) {
        value.len().hash(hasher);
        let count = if levels > 1 { SAMPLED_ITEMS } else { 0 };
        members(value)
            .take(count)
            .for_each(|member| sample(&member, levels - 1, hasher));
    } else if value.as_object().is_none() {
        value.to_string().hash(hasher);
    }
}

pub fn is_container(value: &Value) -> bool {
    use ValueKind::{Iterable, Map, Seq};
    matches!(value.kind(), Seq | Map | Iterable)
}

/// The items of a list, or the values of a map.
pub fn members(value: &Value) -> impl Iterator<Item = Value> {
    let is_map = value.kind() == ValueKind::Map;
    let items = value.as_object().and_then(|object| object.try_iter());
    items.into_iter().flatten().map(move |item| match is_map {
        true => value.get_item(&item).unwrap_or_default(),
        false => item,
    })
}
