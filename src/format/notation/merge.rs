//! Carries a change in the model over to a file's tree, which may hold more than the model does.

use serde_json::Value;

use super::Map;

/// `file` with the differences between `old` and `new` made in it, and nothing else.
pub fn merge(file: &Value, old: &Value, new: &Value) -> Value {
    match (file, old, new) {
        _ if same(old, new) => file.clone(),
        (Value::Object(file), Value::Object(old), Value::Object(new)) => {
            Value::Object(merge_maps(file, old, new))
        }
        (Value::Array(file), Value::Array(old), Value::Array(new)) if file.len() == old.len() => {
            let item = |(new, from): (&Value, Option<usize>)| match from {
                Some(n) => merge(&file[n], &old[n], new),
                None => new.clone(),
            };
            new.iter().zip(pair(old, new)).map(item).collect()
        }
        _ => new.clone(),
    }
}

/// Equal, and with keys in the same order: one format lists arguments as a map.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && same(a.1, b.1))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        _ => a == b,
    }
}

fn merge_maps(file: &Map, old: &Map, new: &Map) -> Map {
    let mut merged = file.clone();
    merged.retain(|key, _| new.contains_key(key) || !old.contains_key(key));
    // A new key goes after the one that it follows in the model.
    let mut place = 0;
    for (key, value) in new {
        match (file.get(key), old.get(key)) {
            (Some(file), Some(old)) => merged[key] = merge(file, old, value),
            (Some(_), None) => merged[key] = value.clone(),
            (None, Some(old)) if old == value => continue,
            (None, _) => drop(merged.shift_insert(place, key.clone(), value.clone())),
        }
        place = merged
            .keys()
            .position(|other| other == key)
            .map_or(place, |at| at + 1);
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

/// For each new item, the old item that it is or grew from.
pub fn pair(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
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
    let mut free: Vec<usize> = (0..old.len()).collect();
    let mut pairs = vec![None; new.len()];
    for alike in tests {
        for (item, from) in new
            .iter()
            .zip(&mut pairs)
            .filter(|(_, from)| from.is_none())
        {
            *from = free
                .iter()
                .position(|&n| alike(&old[n], item))
                .map(|at| free.remove(at));
        }
    }
    pairs
}
