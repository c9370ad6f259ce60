//! Saved inputs, which fill the preview and run as tests.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::{Caller, Persona};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Example {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Who asks. Omitted: authenticated if there are groups, else admin.
    #[serde(rename = "as", skip_serializing_if = "Option::is_none")]
    pub persona: Option<Persona>,
    /// The groups of an authenticated caller.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    /// Argument values, by name.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    #[schemars(extend("additionalProperties" = {"type": ["string", "number", "boolean", "null"]}))]
    pub args: IndexMap<String, String>,
    /// Argument values that are read from files, by name. Each file is in `_examples/`.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub files: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Expect::is_empty")]
    pub expect: Expect,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<AnswerExpect>,
}

impl Example {
    /// Its name, or else its number, given its index in the prompt.
    pub fn label(&self, index: usize) -> String {
        match self.name.is_empty() {
            true => (index + 1).to_string(),
            false => self.name.clone(),
        }
    }

    pub fn caller(&self) -> Caller {
        let implied = if self.groups.is_empty() {
            Persona::Admin
        } else {
            Persona::Authenticated
        };
        Caller::new(self.persona.unwrap_or(implied), self.groups.iter().cloned())
    }
}

/// What `cuedeck check` expects of the result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Expect {
    /// Text that the result must have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contains: Vec<String>,
    /// Text that the result must not have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_contains: Vec<String>,
    /// The request must be refused, with this text in the error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Expect {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// What `cuedeck eval` expects of a model's answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Answer")]
pub struct AnswerExpect {
    /// Text that the answer must have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contains: Vec<String>,
    /// Text that the answer must not have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_contains: Vec<String>,
    /// Regular expressions that the answer must match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<String>,
    /// The whole answer must be valid JSON.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub json: bool,
    /// The most words that the answer may have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_words: Option<u64>,
    /// Statements about the answer, each of which a model must find true.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub judge: Vec<String>,
}
