//! The fields that a collection's objects have, used to recognise a misspelt field name.

use std::collections::BTreeSet;

use minijinja::Value;

use super::pattern::Pattern;
use super::value::{entries, items};

/// The dotted path of every field of any object. A list adds nothing to a path.
pub(super) struct Fields(BTreeSet<String>);

impl Fields {
    pub fn of<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut fields = Self(BTreeSet::new());
        for object in objects {
            fields.add(&mut String::new(), object);
        }
        fields
    }

    fn add(&mut self, path: &mut String, value: &Value) {
        items(value).for_each(|item| self.add(path, &item));
        let length = path.len();
        for (key, inner) in entries(value) {
            path.push_str(key.as_str().unwrap_or_default());
            if !self.contains(path) {
                self.0.insert(path.clone());
            }
            path.push('.');
            self.add(path, &inner);
            path.truncate(length);
        }
    }

    pub fn contains(&self, path: &str) -> bool {
        self.0.contains(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// The fields that `name` may be a mistake for: those at another depth or one typo away, or
    /// failing that, both at once. `id` is ignored, since every object has one.
    pub fn resembling(&self, name: &str) -> Vec<&str> {
        let pattern = Pattern::new(name);
        let matching = |allow_both: bool| -> Vec<&str> {
            let resembles = |path: &&str| {
                pattern.is_typo_for(path) || pattern.matches_at_any_depth(path, allow_both)
            };
            let paths = self.paths().filter(|&path| path != "id");
            paths.filter(resembles).collect()
        };
        Some(matching(false))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| matching(true))
    }
}
