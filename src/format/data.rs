//! Our own files that are not prompts: settings, collections, views and objects.

use std::path::Path;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::document::Document;
use super::layout::Layout;
use super::naming::stem;
use super::notation::{Keys, Reading, typed};
use super::{Problems, given};
use crate::access::Persona;
use crate::content::{CollectionSettings, Hidden, Object, Query, Rows, Standing, to_value};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::settings::{Rule, Settings};
use crate::template::query::{Filter, SortKey};

const MAX_RULES: usize = 5_000;
const LONGEST_GLOB: usize = 1_000;

fn read<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Problems> {
    typed(
        &Document::parse(path, text)
            .map_err(|problem| vec![problem])?
            .tree,
        Keys::Known,
    )
}

fn bad_value(message: impl Into<String>, field: FieldPath) -> Diagnostic {
    Diagnostic::new(Code::BadValue, message).at(field)
}

pub fn settings(path: &Path, text: &str) -> Result<Settings, Problems> {
    let settings: Settings = read(path, text)?;
    let too_long = |rule: &Rule| rule.path.len() > LONGEST_GLOB;
    if settings.rules.len() > MAX_RULES || settings.rules.iter().any(too_long) {
        let message = format!(
            "`rules` passes its limit of {MAX_RULES} rules, each path of {LONGEST_GLOB} bytes"
        );
        return Err(vec![Diagnostic::new(Code::Limit, message).at("rules")]);
    }
    let rules = settings.rules.iter().enumerate();
    let globs = rules.filter_map(|(n, rule)| {
        Some(bad_value(
            rule.matcher().err()?.to_string(),
            FieldPath::from("rules").index(n).key("path"),
        ))
    });
    let zone = Settings::zone_of(&settings.site)
        .err()
        .map(|message| bad_value(message, FieldPath::from("site").key("timezone")));
    let problems: Problems = globs.chain(zone).collect();
    if problems.is_empty() {
        Ok(settings)
    } else {
        Err(problems)
    }
}

/// The settings of the collection in the same folder.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "cuedeck collection")]
pub struct CollectionFile {
    /// What one object is called.
    label: Option<String>,
    label_plural: Option<String>,
    description: Option<String>,
    /// Who may read it. `authenticated` also needs a group that grants it. Omitted: admin.
    access: Option<Persona>,
    /// Fields that never reach a template, a completion or a view. Dots lead into maps.
    hidden_fields: Vec<String>,
}

pub fn collection(path: &Path, text: &str) -> Result<CollectionSettings, Problems> {
    if path.iter().count() > 3 {
        let problem = Diagnostic::new(Code::BadValue, "a subfolder can't have settings of its own");
        return Err(vec![
            problem.hint("move the subfolder up, to make it a collection"),
        ]);
    }
    // An editor empties a file before it writes it, and what it is about to write may hide fields.
    if text.trim().is_empty() {
        return Ok(CollectionSettings::default());
    }
    let CollectionFile {
        label,
        label_plural,
        description: _,
        access,
        hidden_fields,
    } = read(path, text)?;
    Ok(CollectionSettings {
        standing: Standing::Configured,
        label: given(label),
        label_plural: given(label_plural),
        access,
        hidden: Hidden {
            fields: hidden_fields
                .iter()
                .flat_map(|entry| readings(entry))
                .collect(),
            secrets_except: None,
        },
    })
}

/// `- a, b` and a dash that is indented too far both make one entry of two fields.
fn readings(entry: &str) -> Vec<String> {
    let parts = entry
        .split(',')
        .flat_map(|part| part.split(" - "))
        .map(str::trim);
    let mut all: Vec<String> = [entry]
        .into_iter()
        .chain(parts)
        .map(str::to_owned)
        .collect();
    all.dedup();
    all
}

/// A query over one collection. It never gives drafts or hidden fields.
#[derive(Deserialize, JsonSchema)]
#[schemars(title = "cuedeck view")]
pub struct ViewFile {
    label: Option<String>,
    #[expect(dead_code, reason = "it is for people who read the file")]
    description: Option<String>,
    /// Who may read it, whatever the collection's own access. Omitted: admin.
    access: Option<Persona>,
    collection: String,
    /// For each field: a value, a list of values, or a map of operators to values.
    #[serde(default, rename = "where")]
    conditions: IndexMap<String, Value>,
    /// Fields to sort by. A leading `-` reverses one.
    #[serde(default)]
    #[schemars(extend("type" = ["array", "string"]))]
    sort: Vec<String>,
    limit: Option<u64>,
    /// The fields that each row keeps. Omitted: all.
    fields: Option<Vec<String>>,
}

#[derive(Clone, Debug)]
pub struct ViewDefinition {
    pub label: Option<String>,
    pub access: Option<Persona>,
    pub rows: Rows,
}

impl ViewDefinition {
    pub fn broken() -> Self {
        Self {
            label: None,
            access: None,
            rows: Rows::none(),
        }
    }
}

pub fn view(path: &Path, text: &str) -> Result<ViewDefinition, Problems> {
    let ViewFile {
        label,
        description: _,
        access,
        collection,
        conditions,
        sort,
        limit,
        fields,
    } = read(path, text)?;
    let (mut filters, mut problems, mut timed) = (Vec::new(), Problems::new(), false);
    for (property, condition) in conditions {
        for (operator, value) in tests_of(condition) {
            timed |= ["past", "future", "after", "before"]
                .iter()
                .any(|word| operator.ends_with(word));
            match filter(&property, &operator, value) {
                Ok(filter) => filters.push(filter),
                Err(message) => {
                    problems.push(bad_value(message, FieldPath::from("where").key(&property)))
                }
            }
        }
    }
    let key = |word: &String| SortKey {
        property: word.trim_start_matches(['-', '+']).to_owned(),
        reverse: word.starts_with('-'),
        natural: false,
    };
    let limit = limit.map(|limit| usize::try_from(limit).unwrap_or(usize::MAX));
    let query = Query {
        collection,
        filters,
        timed,
        sort: sort.iter().map(key).collect(),
        limit,
        fields,
    };
    if problems.is_empty() {
        Ok(ViewDefinition {
            label: given(label),
            access,
            rows: Rows::Query(query),
        })
    } else {
        Err(problems)
    }
}

fn tests_of(condition: Value) -> Vec<(String, Value)> {
    let switch = condition
        .as_bool()
        .or_else(|| condition.as_str()?.to_ascii_lowercase().parse().ok());
    match (condition, switch) {
        (Value::Object(tests), _) if !tests.is_empty() => tests.into_iter().collect(),
        (_, Some(wanted)) => vec![("istrue".to_owned(), wanted.into())],
        (value, None) => vec![("equal".to_owned(), value)],
    }
}

/// A blank value would skip the rule and so publish everything. Here it is an error.
fn filter(property: &str, operator: &str, value: Value) -> Result<Filter, String> {
    fn is_blank(value: &Value) -> bool {
        match value {
            Value::String(text) => text.trim().is_empty(),
            Value::Array(items) => items.iter().all(is_blank),
            other => other.is_null() || other.is_object(),
        }
    }
    let plain = operator.trim_start_matches("not-");
    if plain.starts_with("is") || matches!(plain, "past" | "future") {
        let wanted: bool =
            typed(&value, Keys::Any).map_err(|_| format!("`{operator}` takes true or false"))?;
        let negation = if wanted == (plain == operator) {
            ""
        } else {
            "not-"
        };
        return Filter::new(property, &format!("{negation}{plain}"), ().into());
    }
    let blank = is_blank(&value);
    let filter = Filter::new(property, operator, to_value(value))?;
    if blank {
        Err(format!(
            "`{property}` needs a value; to ask for none, write `{{isempty: true}}`"
        ))
    } else {
        Ok(filter)
    }
}

pub fn object(layout: Layout, path: &Path, text: &str) -> Result<Object, Problems> {
    let document =
        Document::parse_as(path, text, Reading::Data).map_err(|problem| vec![problem])?;
    let body = document.body();
    let Value::Object(mut fields) = document.tree else {
        return Err(vec![Diagnostic::new(
            Code::BadValue,
            "an object must be a map of fields",
        )]);
    };
    if let Some(body) = body {
        fields.insert(
            if layout == Layout::TotalCms {
                "content"
            } else {
                "body"
            }
            .to_owned(),
            body.into(),
        );
    }
    Ok(Object::new(&id_of(path), fields))
}

/// Some file systems hand back an accent as two characters, and nobody types it so.
pub fn id_of(path: &Path) -> String {
    unicode_normalization::UnicodeNormalization::nfc(&*stem(path)).collect()
}
