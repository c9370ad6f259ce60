//! Reads Total CMS's records about its content: collections, schemas, views, groups and site settings.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::access::{Grant, Grants, Persona};
use crate::content::{
    CmsDetails, CollectionSettings, CollectionState, Hidden, MarkerMode, RowSource, ViewDefinition,
    to_value,
};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::notation::{Keys, Map, Notation, Reading, typed};
use crate::format::values::{Problems, non_blank};
use crate::settings::Settings;

/// Collections and schemas that hold the CMS's internal records.
const RESERVED: [&str; 6] = [
    "auth",
    "mailer",
    "automations",
    "playground",
    super::VIEWS,
    super::PROMPTS,
];

/// How many linked schemas deep hidden fields are followed. A field that goes deeper is hidden whole.
const MAX_SCHEMA_DEPTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Meta,
    Schema,
    View,
    Rows,
    Groups,
    Settings,
}

#[derive(Clone, Debug)]
pub enum Record {
    Meta(Box<Meta>),
    Schema(Schema),
    View(DataView),
    Rows(Value),
    Groups(Grants),
    Settings(Map),
}

pub fn read(kind: Kind, text: &str) -> Result<Record, Problems> {
    fn parse<T: DeserializeOwned>(tree: &Value) -> Result<T, Problems> {
        typed(tree, Keys::Any)
    }
    let tree = Notation::Json
        .parse(text, Reading::Data)
        .map_err(|problem| vec![problem])?;
    Ok(match kind {
        Kind::Meta => Record::Meta(Box::new(Meta {
            // These keys only describe the collection, so an invalid value must not make it
            // unreadable.
            details: parse(&tree).unwrap_or_default(),
            ..parse(&tree)?
        })),
        Kind::Schema => Record::Schema(parse(&tree)?),
        Kind::View => Record::View(parse(&tree)?),
        Kind::Rows => Record::Rows(tree),
        Kind::Groups => Record::Groups(
            parse::<GroupsFile>(&tree)?
                .groups
                .into_iter()
                .map(Group::grant)
                .collect(),
        ),
        Kind::Settings => Record::Settings(site_values(&tree)?),
    })
}

/// The warning for a library that is the `mcp-prompt` folder itself, where no content is found.
pub fn opened_too_deep(prompts: &Path) -> Diagnostic {
    let message = "this is only the prompts folder of a Total CMS site, so no content is found";
    let data_folder = prompts.parent().unwrap_or(prompts).display();
    Diagnostic::new(Code::MissingContent, message).hint(format!("use `--dir {data_folder}`"))
}

/// The id of the view whose rows are at `path`.
pub fn view_of_rows(path: &Path) -> &str {
    path.parent()
        .and_then(Path::file_name)
        .and_then(|id| id.to_str())
        .unwrap_or_default()
}

/// An allow-list, since the rest of the file holds credentials.
fn site_values(settings: &Value) -> Result<Map, Problems> {
    const ALLOWED: [(&str, &str); 5] = [
        ("siteName", "siteName"),
        ("displayName", "siteName"),
        ("env", "env"),
        ("timezone", "timezone"),
        ("domain", "domain"),
    ];
    let site = ALLOWED
        .iter()
        .filter_map(|&(ours, theirs)| Some((ours.to_owned(), settings[theirs].as_str()?.into())))
        .collect();
    match Settings::zone_of(&site) {
        Ok(_) => Ok(site),
        Err(message) => Err(vec![
            Diagnostic::new(Code::BadValue, message).at("timezone"),
        ]),
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Mcp {
    access: Option<String>,
    expose: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    schema: Option<String>,
    name: Option<String>,
    label_plural: Option<String>,
    label_singular: Option<String>,
    owner_property: Option<String>,
    mcp: Mcp,
    /// A collection can override its schema's properties.
    properties: Properties,
    #[serde(skip)]
    details: CmsDetails,
}

/// A file in `dataviews/`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct DataView {
    name: Option<String>,
    definition: String,
    mcp: Mcp,
}

impl DataView {
    /// The view, with the rows that the CMS computed for it, if it has any yet.
    pub fn with_rows(&self, rows: Option<&Value>) -> ViewDefinition {
        ViewDefinition {
            label: non_blank(self.name.clone()),
            access: super::access(self.mcp.access.as_deref()),
            source: rows.map_or(RowSource::None, |rows| RowSource::Precomputed {
                definition: self.definition.clone(),
                rows: to_value(rows.clone()),
            }),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Schema {
    inherit_from: Vec<String>,
    properties: Properties,
}

type Properties = BTreeMap<String, Property>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Property {
    field: Value,
    #[serde(rename = "type")]
    kind: Value,
    #[serde(rename = "$ref")]
    reference: Value,
    mcp: Mcp,
    properties: Properties,
    /// A deck's items and a card have a schema of their own, named here or under `settings`.
    deckref: Value,
    schemaref: Value,
    settings: Value,
    /// JSON Schema's ways to describe what a value holds.
    items: Value,
    pattern_properties: Value,
    additional_properties: Value,
    all_of: Value,
    any_of: Value,
    one_of: Value,
}

impl Property {
    /// The URLs or ids of the schemas that its value follows.
    fn links(&self) -> impl Iterator<Item = &str> {
        let links = [
            &self.reference,
            &self.deckref,
            &self.schemaref,
            &self.settings["deckref"],
            &self.settings["schemaref"],
        ];
        links.into_iter().filter_map(Value::as_str)
    }

    /// The schemas that are written in place for its items or its alternatives.
    fn inner_schemas(&self) -> impl Iterator<Item = &Value> {
        let by_pattern = self
            .pattern_properties
            .as_object()
            .into_iter()
            .flat_map(Map::values);
        let lists = [&self.items, &self.all_of, &self.any_of, &self.one_of];
        [&self.items, &self.additional_properties]
            .into_iter()
            .chain(by_pattern)
            .chain(lists.into_iter().filter_map(Value::as_array).flatten())
            .filter(|schema| schema.is_object())
    }

    fn is_hidden(&self) -> bool {
        let kinds =
            [&self.field, &self.kind, &self.reference].map(|word| word.to_string().to_lowercase());
        self.mcp.expose == Some(false)
            || kinds
                .iter()
                .any(|kind| kind.contains("password") || kind.contains("secret"))
    }

    /// The paths to hide inside its value, or `None` to hide all of it, as when its schema can't be
    /// read. `visited` holds the ids of the schemas that lead here.
    fn hidden_inside(&self, schemas: &Schemas, visited: &[&str]) -> Option<Vec<String>> {
        if self.is_hidden() {
            return None;
        }
        let mut paths = hidden_paths(&self.properties, schemas, visited);
        for inner in self.inner_schemas() {
            let inner: Self = typed(inner, Keys::Any).ok()?;
            paths.extend(inner.hidden_inside(schemas, visited)?);
        }
        for link in self.links() {
            let id = link
                .rsplit('/')
                .next()?
                .trim_end_matches('#')
                .trim_end_matches(".json");
            let is_custom = schemas.contains_key(id) || link.contains("/custom/");
            let schema = InheritedSchema::of(id, schemas);
            let can_follow = schemas.contains_key(id)
                && schema.state == CollectionState::Configured
                && !visited.contains(&id)
                && visited.len() < MAX_SCHEMA_DEPTH;
            if can_follow {
                let visited = [visited, &[id]].concat();
                let inherited = schema.properties.iter();
                paths.extend(inherited.flat_map(|it| hidden_paths(it, schemas, &visited)));
            } else if is_custom || link.starts_with('#') {
                return None;
            }
        }
        Some(paths)
    }
}

/// The paths of the fields to hide, written as for `hidden_fields`.
fn hidden_paths(properties: &Properties, schemas: &Schemas, visited: &[&str]) -> Vec<String> {
    let mut paths = Vec::new();
    for (name, property) in properties {
        // A deck is a map of items by id, which `*` steps over. It matches a card's own fields too.
        let has_items =
            property.links().next().is_some() || property.inner_schemas().next().is_some();
        let step = if has_items { ".*." } else { "." };
        match property.hidden_inside(schemas, visited) {
            Some(inside) => paths.extend(inside.iter().map(|path| [name, step, path].concat())),
            None => paths.push(name.clone()),
        }
    }
    paths
}

/// A schema together with all the schemas that it inherits from.
struct InheritedSchema<'a> {
    properties: Vec<&'a Properties>,
    state: CollectionState,
}

impl<'a> InheritedSchema<'a> {
    fn of(id: &str, schemas: &Schemas<'a>) -> Self {
        let (mut names, mut properties, mut state) =
            (vec![id], Vec::new(), CollectionState::Configured);
        let mut next = 0;
        while let Some(&name) = names.get(next) {
            next += 1;
            match schemas.get(name) {
                Some(Some(schema)) => {
                    properties.push(&schema.properties);
                    let parents = schema.inherit_from.iter().map(String::as_str);
                    names.extend(Vec::from_iter(parents.filter(|it| !names.contains(it))));
                }
                Some(None) => state = CollectionState::Broken,
                None => {}
            }
        }
        if names.into_iter().any(is_reserved) {
            state = CollectionState::Internal;
        }
        Self { properties, state }
    }
}

fn is_reserved(id: &str) -> bool {
    RESERVED.iter().any(|it| it.eq_ignore_ascii_case(id.trim()))
}

/// The custom schemas by id; `None` for one that can't be read. Any other id is a built-in one.
pub type Schemas<'a> = BTreeMap<String, Option<&'a Schema>>;

impl Meta {
    pub fn settings(&self, id: &str, schemas: &Schemas) -> CollectionSettings {
        let InheritedSchema {
            mut properties,
            mut state,
        } = InheritedSchema::of(self.schema.as_deref().unwrap_or(id), schemas);
        properties.push(&self.properties);
        if is_reserved(id) {
            state = CollectionState::Internal;
        }
        let owned = non_blank(self.owner_property.clone()).map(|_| Persona::Admin);
        let declared = properties
            .iter()
            .flat_map(|each| each.iter())
            .filter(|(_, property)| !property.field.is_null());
        let hidden = properties
            .iter()
            .flat_map(|each| hidden_paths(each, schemas, &[]));
        CollectionSettings {
            file: None,
            state,
            label: non_blank(self.label_singular.clone()).or_else(|| non_blank(self.name.clone())),
            label_plural: non_blank(self.label_plural.clone())
                .or_else(|| non_blank(self.name.clone())),
            access: owned.or_else(|| super::access(self.mcp.access.as_deref())),
            fields: None,
            hidden: Hidden::new(hidden.collect())
                .with_secrets_except(declared.map(|(name, _)| name.clone()).collect()),
            markers: MarkerMode::NoTypos,
            cms: Some(self.details.clone()),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GroupsFile {
    groups: Vec<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Group {
    id: String,
    permissions: Permissions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Permissions {
    collections: CollectionPermissions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CollectionPermissions {
    operations: Vec<String>,
    all: bool,
    allowed: Vec<String>,
}

impl Group {
    fn grant(self) -> (String, Grant) {
        let CollectionPermissions {
            operations,
            all,
            allowed,
        } = self.permissions.collections;
        let grant = match (operations.iter().any(|operation| operation == "read"), all) {
            (false, _) => Grant::Only(Vec::new()),
            (true, true) => Grant::All,
            (true, false) => Grant::Only(allowed),
        };
        (self.id, grant)
    }
}
