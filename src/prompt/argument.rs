//! A declared argument, and how a caller's text becomes its typed value.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The type of an argument's value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ArgumentKind {
    /// Any text.
    #[default]
    String,
    /// A whole number.
    Integer,
    /// Any finite number.
    Number,
    /// `true` or `false`; also `yes`, `no`, `on`, `off`, `1` and `0`.
    Boolean,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Typed<'a> {
    String(&'a str),
    Integer(i64),
    Number(f64),
    Boolean(bool),
}

impl ArgumentKind {
    pub(crate) const ALL: [Self; 4] = [Self::String, Self::Integer, Self::Number, Self::Boolean];

    /// `None` where the text is not of this type.
    pub(crate) fn parse(self, text: &str) -> Option<Typed<'_>> {
        let word = text.trim();
        match self {
            Self::String => Some(Typed::String(text)),
            Self::Integer => word.parse().ok().map(Typed::Integer),
            // A whole number stays whole, so that 3 does not print as 3.0.
            Self::Number => Self::Integer.parse(word).or_else(|| {
                word.parse()
                    .ok()
                    .filter(|number: &f64| number.is_finite())
                    .map(Typed::Number)
            }),
            Self::Boolean => match word.to_ascii_lowercase().as_str() {
                "true" | "yes" | "on" | "1" => Some(Typed::Boolean(true)),
                "false" | "no" | "off" | "0" => Some(Typed::Boolean(false)),
                _ => None,
            },
        }
    }

    /// The type in words, to follow "must be" in an error.
    pub(crate) fn expectation(self) -> &'static str {
        match self {
            Self::String => "text",
            Self::Integer => "an integer",
            Self::Number => "a number",
            Self::Boolean => "a boolean (true or false)",
        }
    }
}

impl fmt::Display for ArgumentKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A source of choices that is read at each request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChoiceSource {
    Collection { id: String, field: String },
    View { id: String, field: String },
    Provider { id: String },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Argument {
    pub name: String,
    pub label: Option<String>,
    pub description: Option<String>,
    pub required: bool,
    pub kind: ArgumentKind,
    pub default: Option<String>,
    /// `Some` of an empty list matches nothing. The values of `sources` add to these.
    pub choices: Option<Vec<String>>,
    pub sources: Vec<ChoiceSource>,
}

impl Argument {
    /// The default, unless it is blank.
    pub fn given_default(&self) -> Option<&str> {
        self.default
            .as_deref()
            .filter(|text| !text.trim().is_empty())
    }

    /// An optional argument that takes any text.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }
}
