//! YAML, JSON and TOML as trees of values: parsing them, finding where a value is written, and
//! changing values without disturbing the rest of the text.

mod block_scalars;
mod change;
mod deserialize;
mod emit;
mod hints;
mod merge;
mod outline;
mod parse;
mod splice;
mod toml;

use std::path::Path;

use serde_json::Value;

pub use self::change::Change;
pub use self::deserialize::{Keys, typed};
pub use self::emit::{Style, yaml_lines};
pub use self::merge::{Map, merge};
pub use self::outline::{Child, Outline};
pub use self::parse::Reading;
use crate::diagnostic::{Code, Diagnostic};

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

    pub fn parse(self, text: &str, reading: Reading) -> Result<Value, Diagnostic> {
        let tree = match self {
            Self::Yaml => parse::yaml(text, reading),
            Self::Json => parse::json(text),
            Self::Toml => toml::parse(text),
        };
        tree.map_err(|problem| match self {
            Self::Yaml => hints::add(text, problem, hints::yaml),
            Self::Json => hints::add(text, problem, hints::json),
            Self::Toml => hints::add(text, problem, |_, _| None),
        })
    }

    pub fn outline(self, text: &str) -> Option<Outline> {
        match self {
            Self::Yaml => Outline::yaml(text),
            Self::Json => Outline::json(text),
            Self::Toml => toml::outline(text),
        }
    }

    /// Applies `change` to its text. Fails unless `read` parses the result as the new tree.
    pub fn change(
        self,
        change: &Change,
        read: impl Fn(&str) -> Option<Value>,
    ) -> Result<String, Diagnostic> {
        if merge::is_identical(change.old, change.new) {
            return Ok(change.text.to_owned());
        }
        let attempt = |is_fallback| match self {
            Self::Yaml => splice::yaml(change, is_fallback),
            Self::Json => splice::json(change),
            Self::Toml => toml::change(change, is_fallback),
        };
        // The fallback quotes each new string and expands aliases. It keeps less of the file's
        // style, but the lines around a value can't change its meaning.
        [false, true]
            .into_iter()
            .filter_map(attempt)
            .find(|text| read(text).is_some_and(|tree| is_equivalent(&tree, change.new)))
            .ok_or_else(|| {
                Diagnostic::new(
                    Code::Unwritable,
                    "this change does not fit the file's layout",
                )
                .hint("make it in the file's own text")
            })
    }
}

/// PHP has one kind of array, so Drupal writes an empty list as an empty map.
fn is_equivalent(read: &Value, meant: &Value) -> bool {
    match (read, meant) {
        (Value::Object(read), Value::Array(meant)) => read.is_empty() && meant.is_empty(),
        (Value::Object(read), Value::Object(meant)) => {
            read.len() == meant.len()
                && read.iter().all(|(key, value)| {
                    meant
                        .get(key)
                        .is_some_and(|meant| is_equivalent(value, meant))
                })
        }
        (Value::Array(read), Value::Array(meant)) => {
            read.len() == meant.len() && read.iter().zip(meant).all(|(a, b)| is_equivalent(a, b))
        }
        _ => read == meant,
    }
}
