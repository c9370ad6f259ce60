//! Reads cuedeck's own files other than prompts: settings, collections, views and objects.

use std::path::Path;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::document::Document;
use super::indented::refuse_indented_keys;
use super::layout::Layout;
use super::naming::stem;
use super::notation::{Keys, Notation, Reading, typed};
use super::values::{Problems, bad_value, non_blank, unless_problems};
use crate::access::Persona;
use crate::content::{
    CollectionSettings, CollectionState, Hidden, MarkerMode, Object, Query, RowSource,
    ViewDefinition, to_value,
};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::settings::{Rule, Settings};
use crate::template::query::{Filter, SortKey};

const MAX_RULES: usize = 5_000;
const MAX_GLOB_BYTES: usize = 1_000;

/// Reads a file of type `T`. Each key in `restrictions` must have a value if it is present, because
/// ignoring a blank one would publish what the author was about to restrict.
fn read<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    restrictions: &[&str],
) -> Result<T, Problems> {
    let tree = Document::parse(path, text)
        .map_err(|problem| vec![problem])?
        .tree;
    let file = typed(&tree, Keys::Known)?;
    let blanks = restrictions
        .iter()
        .flat_map(|keys| blanks_at(&tree, keys, FieldPath::default()));
    let problems = blanks.map(|field| {
        bad_value(format!("`{field}` is blank, or has a blank item"), field)
            .hint("fill it in, or remove it")
    });
    unless_problems(file, problems.collect())
}

/// The blank values at the dotted path `keys` below `value`, through any lists on the way.
fn blanks_at(value: &Value, keys: &str, field: FieldPath) -> Vec<FieldPath> {
    let (key, below) = keys.split_once('.').unwrap_or((keys, ""));
    match (value, key) {
        (Value::Array(items), "") => Vec::from_iter(items.iter().any(is_blank).then_some(field)),
        (_, "") => Vec::from_iter((is_blank(value) && !value.is_object()).then_some(field)),
        (Value::Array(items), _) => (items.iter().enumerate())
            .flat_map(|(n, item)| blanks_at(item, keys, field.clone().index(n)))
            .collect(),
        _ => (value.get(key)).map_or(Vec::new(), |it| blanks_at(it, below, field.key(key))),
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        other => other.is_null() || other.is_object(),
    }
}

pub fn settings(path: &Path, text: &str) -> Result<Settings, Problems> {
    let restrictions = [
        "rules.path",
        "rules.access",
        "rules.groups",
        "server.require_auth",
    ];
    let settings: Settings = read(path, text, &restrictions)?;
    let too_long = |rule: &Rule| rule.path.len() > MAX_GLOB_BYTES;
    if settings.rules.len() > MAX_RULES || settings.rules.iter().any(too_long) {
        let message = format!(
            "`rules` exceeds its limit of {MAX_RULES} rules, each path of {MAX_GLOB_BYTES} bytes"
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
    let problems = globs.chain(zone).collect();
    unless_problems(settings, problems)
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
    /// The only fields that objects keep; list `id` to keep it. Dots name nested fields. Omitted: all.
    #[schemars(with = "Vec<String>", skip_serializing_if = "Option::is_none")]
    fields: Option<Vec<String>>,
    /// Fields that never reach a template, a completion or a view. Dots name nested fields, and `*`
    /// stands for any characters.
    hidden_fields: Vec<String>,
    /// Whether `published: false`, `status: draft` and near misses of `draft: true` also make an
    /// object a draft. Omitted: true.
    extra_draft_markers: Option<bool>,
}

pub fn collection(path: &Path, text: &str) -> Result<CollectionSettings, Problems> {
    if path.iter().count() > 3 {
        let problem = Diagnostic::new(Code::BadValue, "a subfolder can't have settings of its own");
        return Err(vec![
            problem.hint("move the subfolder up, to make it a collection"),
        ]);
    }
    // Editors empty a file before writing it, so an empty one must not count as "hide nothing".
    if text.trim().is_empty() {
        return Ok(CollectionSettings::default());
    }
    let file: CollectionFile = read(path, text, &["fields", "hidden_fields"])?;
    let mut names = file
        .hidden_fields
        .iter()
        .chain(file.fields.iter().flatten());
    if names.any(|name| name.len() > MAX_GLOB_BYTES) {
        let message = format!("a field's name exceeds the limit of {MAX_GLOB_BYTES} bytes");
        return Err(vec![Diagnostic::new(Code::Limit, message)]);
    }
    Ok(CollectionSettings {
        file: Some(path.to_owned()),
        state: CollectionState::Configured,
        label: non_blank(file.label),
        label_plural: non_blank(file.label_plural),
        access: file.access,
        fields: file.fields,
        hidden: Hidden::new(file.hidden_fields),
        markers: match file.extra_draft_markers {
            Some(false) => MarkerMode::NoExtraDrafts,
            _ => MarkerMode::All,
        },
        cms: None,
    })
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
    #[schemars(with = "Vec<String>", default, skip_serializing_if = "Option::is_none")]
    fields: Option<Vec<String>>,
}

pub fn view(path: &Path, text: &str) -> Result<ViewDefinition, Problems> {
    let file: ViewFile = read(path, text, &["fields", "where"])?;
    let (mut filters, mut problems) = (Vec::new(), Problems::new());
    for (property, condition) in file.conditions {
        for (operator, value) in operators_of(condition) {
            match filter(&property, &operator, value) {
                Ok(filter) => filters.push(filter),
                Err(message) => {
                    problems.push(bad_value(message, FieldPath::from("where").key(&property)))
                }
            }
        }
    }
    let sort_key = |word: &String| SortKey {
        property: word.trim_start_matches(['-', '+']).to_owned(),
        reverse: word.starts_with('-'),
        natural: false,
    };
    let query = Query {
        file: path.to_owned(),
        collection: file.collection,
        filters,
        sort: file.sort.iter().map(sort_key).collect(),
        limit: file
            .limit
            .map(|limit| usize::try_from(limit).unwrap_or(usize::MAX)),
        fields: file.fields,
    };
    let view = ViewDefinition {
        label: non_blank(file.label),
        access: file.access,
        source: RowSource::Query(query),
    };
    unless_problems(view, problems)
}

/// The operators and values of one `where` entry, with the short forms written out.
fn operators_of(condition: Value) -> Vec<(String, Value)> {
    let boolean = condition
        .as_bool()
        .or_else(|| condition.as_str()?.to_ascii_lowercase().parse().ok());
    match (condition, boolean) {
        (Value::Object(tests), _) if !tests.is_empty() => tests.into_iter().collect(),
        (_, Some(wanted)) => vec![("istrue".to_owned(), wanted.into())],
        (value, None) => vec![("equal".to_owned(), value)],
    }
}

/// `filterCollection` skips a test with a blank value. In a view that would publish every row, so
/// it is an error.
fn filter(property: &str, operator: &str, value: Value) -> Result<Filter, String> {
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
    if layout == Layout::Native {
        refuse_indented_keys(&document, &["access", "draft"]).map_err(|problem| vec![problem])?;
    }
    let body = document.body();
    let stray_keys = body
        .filter(|_| document.keys.is_empty())
        .and_then(keys_before_fence);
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
    Ok(Object::new(path, &id_of(path), fields, stray_keys))
}

/// The YAML map that stands before the first `---` line of `body`, if there is one.
fn keys_before_fence(body: &str) -> Option<Value> {
    let (head, _) = body[..body.floor_char_boundary(16 << 10)].split_once("\n---")?;
    let tree = Notation::Yaml.parse(head, Reading::Data).ok();
    tree.filter(Value::is_object)
}

/// The file's name without its extension, in NFC, because some file systems decompose accents.
pub fn id_of(path: &Path) -> String {
    unicode_normalization::UnicodeNormalization::nfc(&*stem(path)).collect()
}
