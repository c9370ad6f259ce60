//! Which fields a collection's objects have, so that a slip in naming one can be told.

use std::collections::BTreeSet;

use minijinja::Value;

use super::object::{entries, items};

/// Every field of any object, with dots for those inside maps.
pub struct Fields(BTreeSet<String>);

impl Fields {
    pub(super) fn of<'a>(objects: impl Iterator<Item = &'a Value>) -> Self {
        let mut fields = Self(BTreeSet::new());
        objects.for_each(|object| fields.gather(&mut String::new(), object));
        fields
    }

    fn gather(&mut self, path: &mut String, value: &Value) {
        items(value).for_each(|item| self.gather(path, &item));
        let length = path.len();
        for (key, inner) in entries(value) {
            path.push_str(key.as_str().unwrap_or_default());
            if !self.0.contains(path.as_str()) {
                self.0.insert(path.clone());
            }
            path.push('.');
            self.gather(path, &inner);
            path.truncate(length);
        }
    }

    /// The field that `name` is one slip away from, if no object has `name` itself.
    pub fn meant_by(&self, name: &str) -> Option<&str> {
        if self.0.contains(name) {
            return None;
        }
        let lower = name.to_lowercase();
        let is_near = |field: &&str| {
            field.len().abs_diff(name.len()) <= 1
                && strsim::osa_distance(&field.to_lowercase(), &lower)
                    <= usize::from(name.len() > 3)
        };
        self.0.iter().map(String::as_str).find(is_near)
    }
}
