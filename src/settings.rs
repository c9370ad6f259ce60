//! `cuedeck.yaml` as plain data.

use std::borrow::Cow;
use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSet};
use jiff::tz::TimeZone;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use crate::access::{Audience, Grant, Grants, Persona};

/// A library's settings.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "cuedeck settings")]
pub struct Settings {
    /// All that `cms.config()` can see. `timezone` sets the zone of dates.
    pub site: serde_json::Map<String, Value>,
    /// For each group, the collections that it may read, or `all`.
    pub groups: Grants,
    /// Access for prompts that set no `access`, `groups` or `target`. The first match wins.
    #[schemars(with = "Vec<RuleKeys>")]
    pub rules: Vec<Rule>,
    /// Values for the completion providers that prompts name.
    pub providers: BTreeMap<String, Provider>,
    /// Read when a server starts. Each key has a flag, which wins.
    pub server: ServerSettings,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "RuleKeys")]
pub struct Rule {
    pub path: String,
    pub audience: Audience,
}

/// Who gets the prompts at some paths. It needs `access` or `groups`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Rule")]
struct RuleKeys {
    /// A glob over paths from the library's root: `*` stays in one folder, `**` crosses folders.
    path: String,
    /// The lowest persona that gets the prompts.
    access: Option<Persona>,
    /// Only admin, and authenticated callers in one of these groups, get the prompts.
    #[serde(default)]
    groups: Vec<String>,
}

impl TryFrom<RuleKeys> for Rule {
    type Error = String;

    fn try_from(keys: RuleKeys) -> Result<Self, String> {
        let audience = Audience::new(keys.access, &keys.groups)?;
        Ok(Self {
            path: keys.path,
            audience: audience.ok_or("a rule needs `access` or `groups`")?,
        })
    }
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
        compile_glob(&self.glob())
    }

    /// The path as a plain glob: `./team/` is `team/**`.
    pub fn glob(&self) -> String {
        let path = self
            .path
            .trim()
            .trim_start_matches("./")
            .trim_start_matches('/');
        let below = if path.ends_with('/') { "**" } else { "" };
        format!("{path}{below}")
    }
}

pub fn compile_glob(glob: &str) -> Result<GlobSet, globset::Error> {
    // A single glob's matcher panics on a pattern that is too large, but a set returns an error.
    GlobSet::new([GlobBuilder::new(glob).literal_separator(true).build()?])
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
