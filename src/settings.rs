//! `cuedeck.yaml` as plain data.

use std::borrow::Cow;
use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSet};
use jiff::tz::TimeZone;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use crate::access::{Grant, Grants, Persona};

/// A library's settings.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "cuedeck settings")]
pub struct Settings {
    /// All that `cms.config()` can see. `timezone` sets the zone of dates.
    pub site: serde_json::Map<String, Value>,
    /// For each group, the collections that it may read, or `all`.
    pub groups: Grants,
    /// Access for prompts that name neither `access` nor `target`. The first match wins.
    pub rules: Vec<Rule>,
    /// Values for the completion providers that prompts name.
    pub providers: BTreeMap<String, Provider>,
    /// Read when a server starts. Each key has a flag, which wins.
    pub server: ServerSettings,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Rule {
    /// A glob over paths from the library's root: `*` stays in one folder, `**` crosses folders.
    pub path: String,
    pub access: Persona,
}

impl Settings {
    /// The zone that `site.timezone` names, or else UTC.
    pub fn zone_of(site: &serde_json::Map<String, Value>) -> Result<TimeZone, String> {
        let name = site
            .get("timezone")
            .filter(|name| !name.is_null() && *name != "");
        name.map_or(Ok(TimeZone::UTC), |name| {
            TimeZone::get(name.as_str().unwrap_or_default().trim()).map_err(|_| {
                format!("{name} is not a time zone; use a name such as Europe/Paris or UTC")
            })
        })
    }
}

impl Rule {
    pub fn matcher(&self) -> Result<GlobSet, globset::Error> {
        let path = self
            .path
            .trim()
            .trim_start_matches("./")
            .trim_start_matches('/');
        let below = if path.ends_with('/') { "**" } else { "" };
        let glob = GlobBuilder::new(&format!("{path}{below}"))
            .literal_separator(true)
            .build()?;
        // A lone glob's matcher panics where a set's gives an error.
        GlobSet::new([glob])
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Provider {
    pub values: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ServerSettings {
    /// Where HTTP listens. Omitted: 127.0.0.1:7411.
    pub address: Option<String>,
    /// Behind a proxy: the allowed Host and Origin, and the audience of tokens.
    pub public_url: Option<String>,
    pub oauth: Option<OAuthSettings>,
    /// Whether anonymous callers get 401.
    pub require_auth: bool,
    /// Whether to offer the tools `list_prompts` and `get_prompt` too.
    pub tools: bool,
    /// The origins of browser clients that may call the server, such as `https://app.example.org`.
    pub allowed_origins: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
pub struct OAuthSettings {
    /// The authorization server whose access tokens make a caller authenticated.
    pub issuer: String,
    /// The claim that holds a caller's groups. Omitted: `groups`.
    pub groups_claim: Option<String>,
    /// The scopes that clients should ask the issuer for.
    #[serde(default)]
    pub scopes: Vec<String>,
    /// Another audience to accept besides the server's URL, such as an Entra ID client id.
    pub audience: Option<String>,
}

impl<'de> Deserialize<'de> for Grant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = |value| match value {
            Value::String(id) => Ok(id),
            Value::Number(id) => Ok(id.to_string()),
            _ => Err(de::Error::custom(
                "a group takes a list of collections, or `all`",
            )),
        };
        match Value::deserialize(deserializer)? {
            Value::Null => Ok(Self::Only(Vec::new())),
            Value::String(word) if word.eq_ignore_ascii_case("all") => Ok(Self::All),
            Value::Array(ids) => ids
                .into_iter()
                .map(id)
                .collect::<Result<_, _>>()
                .map(Self::Only),
            one => Ok(Self::Only(vec![id(one)?])),
        }
    }
}

impl JsonSchema for Grant {
    fn schema_name() -> Cow<'static, str> {
        "Grant".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["array", "string"], "items": {"type": "string"}, "examples": ["all"]})
    }
}
