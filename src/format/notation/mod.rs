//! YAML, JSON and TOML as trees: reading them, finding a place in them, and changing them
//! without disturbing the rest of the text.

mod advice;
mod blocks;
mod emit;
mod merge;
mod outline;
mod splice;
mod toml;
mod tree;
mod typed;

use std::path::Path;

use serde_json::Value;

pub use self::emit::Style;
pub use self::merge::merge;
pub use self::outline::Outline;
pub use self::tree::Reading;
pub use self::typed::{Keys, typed};
use crate::diagnostic::{Code, Diagnostic};

pub type Map = serde_json::Map<String, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Notation {
    Yaml,
    Json,
    Toml,
}

impl Notation {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "yaml" | "yml" => Some(Self::Yaml),
            "json" => Some(Self::Json),
            "toml" => Some(Self::Toml),
            _ => None,
        }
    }

    #[allow(dead_code)]
    pub fn ending(self) -> &'static str {
        match self {
            Self::Yaml => "yaml",
            Self::Json => "json",
            Self::Toml => "toml",
        }
    }

    pub fn parse(self, text: &str, reading: Reading) -> Result<Value, Diagnostic> {
        let tree = match self {
            Self::Yaml => tree::yaml(text, reading),
            Self::Json => tree::json(text),
            Self::Toml => toml::parse(text),
        };
        tree.map_err(|problem| advice::advise(self, text, problem))
    }

    pub fn outline(self, text: &str) -> Option<Outline> {
        match self {
            Self::Yaml => Outline::yaml(text),
            Self::Json => Outline::json(text),
            Self::Toml => toml::outline(text),
        }
    }

    /// Changes `text`, which reads as `old`, to read as `new`. `read` must agree that it does.
    pub fn change(
        self,
        change: &Change,
        read: impl Fn(&str) -> Option<Value>,
    ) -> Result<String, Diagnostic> {
        if merge::same(change.old, change.new) {
            return Ok(change.text.to_owned());
        }
        let attempt = |cautious| match self {
            Self::Toml => toml::change(change, cautious),
            _ => splice::splice(self, change, cautious),
        };
        // The cautious way quotes each new string and expands aliases: plainer, but it cannot
        // take on meaning from the lines around it.
        [false, true]
            .into_iter()
            .filter_map(attempt)
            .find(|text| read(text).is_some_and(|tree| means_the_same(&tree, change.new)))
            .ok_or_else(|| {
                Diagnostic::new(
                    Code::Unwritable,
                    "this change does not fit the file's layout",
                )
                .hint("make it in the file's own text")
            })
    }
}

pub struct Change<'a> {
    pub text: &'a str,
    /// `text` as it was parsed. It may differ in bytes, but not in length.
    pub parsed: &'a str,
    pub old: &'a Value,
    pub new: &'a Value,
    pub style: Style,
}

/// PHP has one kind of array, so Drupal writes an empty list as an empty map.
fn means_the_same(read: &Value, meant: &Value) -> bool {
    match (read, meant) {
        (Value::Object(read), Value::Array(meant)) => read.is_empty() && meant.is_empty(),
        (Value::Object(read), Value::Object(meant)) => {
            read.len() == meant.len()
                && read.iter().all(|(key, value)| {
                    meant
                        .get(key)
                        .is_some_and(|meant| means_the_same(value, meant))
                })
        }
        (Value::Array(read), Value::Array(meant)) => {
            read.len() == meant.len() && read.iter().zip(meant).all(|(a, b)| means_the_same(a, b))
        }
        _ => read == meant,
    }
}
