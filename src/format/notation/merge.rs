//! Applies a change in the model to a file's tree, which may hold more than the model does.

use serde_json::Value;

pub type Map = serde_json::Map<String, Value>;

/// Applies the differences between `old` and `new` to `file`, and changes nothing else.
pub fn merge(file: &Value, old: &Value, new: &Value) -> Value {
    match (file, old, new) {
        _ if is_identical(old, new) => file.clone(),
        (Value::Object(file), Value::Object(old), Value::Object(new)) => {
            Value::Object(merge_maps(file, old, new))
        }
        (Value::Array(file), Value::Array(old), Value::Array(new)) if file.len() == old.len() => {
            let item = |(new, from): (&Value, Option<usize>)| match from {
                Some(n) => merge(&file[n], &old[n], new),
                None => new.clone(),
            };
            new.iter().zip(match_items(old, new)).map(item).collect()
        }
        _ => new.clone(),
    }
}

/// Whether the values are equal and have their keys in the same order. Order matters because Total
/// CMS lists arguments as a map.
pub fn is_identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .zip(b)
                    .all(|(a, b)| a.0 == b.0 && is_identical(a.1, b.1))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_identical(a, b))
        }
        _ => a == b,
    }
}

fn merge_maps(file: &Map, old: &Map, new: &Map) -> Map {
    let mut merged = file.clone();
    merged.retain(|key, _| new.contains_key(key) || !old.contains_key(key));
    // A new key goes after the one that it follows in the model.
    let mut position = 0;
    for (key, value) in new {
        match (file.get(key), old.get(key)) {
            (Some(file), Some(old)) => merged[key] = merge(file, old, value),
            (Some(_), None) => merged[key] = value.clone(),
            (None, Some(old)) if old == value => continue,
            (None, _) => drop(merged.shift_insert(position, key.clone(), value.clone())),
        }
        position = merged
            .keys()
            .position(|other| other == key)
            .map_or(position, |at| at + 1);
    }
    let kept_order = old.keys().filter(|key| new.contains_key(*key));
    if !kept_order.eq(new.keys().filter(|key| old.contains_key(*key))) {
        for key in new.keys().rev() {
            if let Some(value) = merged.shift_remove(key) {
                merged.shift_insert(0, key.clone(), value);
            }
        }
    }
    merged
}

/// For each new item, the index of the old item that it is, or is an edited version of.
pub fn match_items(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    fn name(item: &Value) -> Option<&Value> {
        item.get("name")
            .or_else(|| item.get("machine_name"))
            .or_else(|| item.get("plugin_id"))
    }
    let tests: [fn(&Value, &Value) -> bool; 3] = [
        |a, b| a == b,
        |a, b| name(a).is_some() && name(a) == name(b),
        |_, _| true,
    ];
    let mut unmatched: Vec<usize> = (0..old.len()).collect();
    let mut pairs = vec![None; new.len()];
    for is_match in tests {
        for (item, from) in new
            .iter()
            .zip(&mut pairs)
            .filter(|(_, from)| from.is_none())
        {
            *from = unmatched
                .iter()
                .position(|&n| is_match(&old[n], item))
                .map(|at| unmatched.remove(at));
        }
    }
    pairs
}
