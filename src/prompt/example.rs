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
    #[serde(skip_serializing_if = "Expect::is_empty")]
    pub expect: Expect,
}

impl Example {
    pub fn caller(&self) -> Caller {
        let implied = if self.groups.is_empty() {
            Persona::Admin
        } else {
            Persona::Authenticated
        };
        Caller::new(self.persona.unwrap_or(implied), self.groups.iter().cloned())
    }

    /// The arguments as a client would send them.
    pub fn values(&self) -> serde_json::Map<String, serde_json::Value> {
        self.args
            .iter()
            .map(|(name, value)| (name.clone(), value.as_str().into()))
            .collect()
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
