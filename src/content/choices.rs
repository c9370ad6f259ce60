//! The distinct values of a field, which become an argument's choices.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use minijinja::Value;

use super::value::{items, text_of};
use crate::mutex::lock;
use crate::template::query;

/// The distinct values of a field, keyed by their text, in order of first use.
pub type Choices = IndexMap<String, Value>;

/// A field that is a list gives each of its items. Dots in `field` name nested fields.
pub(super) fn distinct(objects: impl Iterator<Item = Value>, field: &str) -> Choices {
    let mut found = Choices::new();
    for object in objects {
        let value = query::field(&object, field);
        for value in items(&value).chain([value]) {
            let text = text_of(&value);
            if !text.trim().is_empty() {
                found.entry(text).or_insert(value);
            }
        }
    }
    found
}

/// Caches choices by field, so that validating an argument does not scan every object again.
#[derive(Default)]
pub(super) struct ChoiceCache(Mutex<HashMap<String, Arc<Choices>>>);

impl ChoiceCache {
    pub fn get(&self, field: &str) -> Option<Arc<Choices>> {
        let cache = lock(&self.0);
        cache.get(field).cloned()
    }

    pub fn get_or_scan(&self, field: &str, objects: impl Iterator<Item = Value>) -> Arc<Choices> {
        self.get(field).unwrap_or_else(|| {
            let choices = Arc::new(distinct(objects, field));
            let mut cache = lock(&self.0);
            cache.insert(field.to_owned(), choices.clone());
            choices
        })
    }
}
