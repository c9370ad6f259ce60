//! One object of a collection.

use std::path::Path;
use std::sync::Arc;

use minijinja::Value;
use serde_json::Value as Json;

use super::markers::Markers;
use super::value::to_value;

/// An object as its file has it, including hidden fields.
#[derive(Clone, Debug)]
pub struct Object {
    pub(super) file: Arc<Path>,
    pub(super) id: Arc<str>,
    pub(super) value: Value,
    pub(super) markers: Markers,
    /// Keys at the top of a Markdown body that look like front matter without its opening `---`.
    pub(super) stray_keys: Option<Value>,
}

impl Object {
    pub fn new(
        file: &Path,
        id: &str,
        mut fields: serde_json::Map<String, Json>,
        stray_keys: Option<Json>,
    ) -> Self {
        match fields.get_mut("id") {
            Some(stated) => *stated = id.into(),
            None => drop(fields.shift_insert(0, "id".to_owned(), id.into())),
        }
        let value = to_value(Json::Object(fields));
        Self {
            file: file.into(),
            id: id.into(),
            markers: Markers::of(&value),
            value,
            stray_keys: stray_keys.map(to_value),
        }
    }
}
