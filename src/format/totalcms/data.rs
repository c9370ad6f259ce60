//! The CMS's records about its content: collections, schemas, views, groups and site settings.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::access::{Grant, Grants, Persona};
use crate::content::{CollectionSettings, Hidden, Rows, Standing, to_value};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::data::ViewDefinition;
use crate::format::notation::{Keys, Map, Notation, Reading, typed};
use crate::format::{Problems, given};
use crate::settings::Settings;

/// Collections and schemas that hold the CMS's own workings.
const RESERVED: [&str; 6] = [
    "auth",
    "mailer",
    "automations",
    "playground",
    super::VIEWS,
    super::PROMPTS,
];

/// Decks within decks, each of which multiplies the paths to hide.
const DEEPEST_SCHEMA: usize = 3;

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
    Meta(Meta),
    Schema(Schema),
    View(ViewDefinition),
    Rows(Rows),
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
        Kind::Meta => Record::Meta(parse(&tree)?),
        Kind::Schema => Record::Schema(parse(&tree)?),
        Kind::View => {
            let Meta { name, mcp, .. } = parse(&tree)?;
            Record::View(ViewDefinition {
                label: given(name),
                access: super::access(mcp.access.as_deref()),
                rows: Rows::none(),
            })
        }
        Kind::Rows => Record::Rows(Rows::computed_elsewhere(&to_value(tree))),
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
    properties: BTreeMap<String, Property>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Schema {
    inherit_from: Vec<String>,
    properties: BTreeMap<String, Property>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Property {
    field: Value,
    #[serde(rename = "type")]
    kind: Value,
    #[serde(rename = "$ref")]
    reference: Value,
    mcp: Mcp,
    properties: BTreeMap<String, Property>,
    /// A deck's items and a card have a schema of their own, named here or under `settings`.
    deckref: Value,
    schemaref: Value,
    settings: Value,
    items: Value,
}

impl Property {
    /// The ids of the schemas that its value follows.
    fn schemas(&self) -> impl Iterator<Item = &str> {
        let Self {
            settings, items, ..
        } = self;
        let links = [
            &self.reference,
            &self.deckref,
            &self.schemaref,
            &settings["deckref"],
            &settings["schemaref"],
            &items["$ref"],
        ];
        let files = links
            .into_iter()
            .filter_map(|link| link.as_str()?.rsplit('/').next());
        files.map(|file| file.trim_end_matches(".json"))
    }

    fn is_hidden(&self) -> bool {
        let kinds =
            [&self.field, &self.kind, &self.reference].map(|word| word.to_string().to_lowercase());
        self.mcp.expose == Some(false)
            || kinds
                .iter()
                .any(|kind| kind.contains("password") || kind.contains("secret"))
    }
}

/// `within` holds the schemas that lead here. A property whose own can't be followed is hidden whole.
fn hidden_paths(
    properties: &BTreeMap<String, Property>,
    schemas: &Schemas,
    within: &[&str],
) -> Vec<String> {
    let mut paths = Vec::new();
    for (name, property) in properties {
        let item: Property = typed(&property.items, Keys::Any).unwrap_or_default();
        let mut below = [&property.properties, &item.properties]
            .map(|inner| hidden_paths(inner, schemas, within))
            .concat();
        let mut whole = property.is_hidden();
        for id in property.schemas() {
            let lineage = Lineage::of(id, schemas);
            if lineage.standing != Standing::Configured
                || within.contains(&id)
                || within.len() >= DEEPEST_SCHEMA
            {
                whole |= schemas.contains_key(id);
                continue;
            }
            let within = [within, &[id]].concat();
            let inner = lineage
                .properties
                .iter()
                .flat_map(|each| hidden_paths(each, schemas, &within));
            // A deck is a map of its items by their ids.
            below.extend(inner.flat_map(|path| [format!("*.{path}"), path]));
        }
        paths.extend(below.iter().map(|path| format!("{name}.{path}")));
        paths.extend(whole.then(|| name.clone()));
    }
    paths
}

/// A schema with all that it inherits.
struct Lineage<'a> {
    properties: Vec<&'a BTreeMap<String, Property>>,
    standing: Standing,
}

impl<'a> Lineage<'a> {
    fn of(id: &str, schemas: &Schemas<'a>) -> Self {
        let (mut names, mut properties, mut standing) =
            (vec![id], Vec::new(), Standing::Configured);
        let mut next = 0;
        while let Some(&name) = names.get(next) {
            next += 1;
            match schemas.get(name) {
                Some(Some(schema)) => {
                    properties.push(&schema.properties);
                    let parents = schema.inherit_from.iter().map(String::as_str);
                    names.extend(Vec::from_iter(parents.filter(|it| !names.contains(it))));
                }
                Some(None) => standing = Standing::Broken,
                None => {}
            }
        }
        if names.into_iter().any(is_reserved) {
            standing = Standing::Sealed;
        }
        Self {
            properties,
            standing,
        }
    }
}

fn is_reserved(id: &str) -> bool {
    RESERVED.iter().any(|it| it.eq_ignore_ascii_case(id.trim()))
}

/// The custom schemas by id; `None` for one that can't be read. Any other id is a built-in one.
pub type Schemas<'a> = BTreeMap<String, Option<&'a Schema>>;

impl Meta {
    pub fn settings(&self, id: &str, schemas: &Schemas) -> CollectionSettings {
        let Lineage {
            mut properties,
            mut standing,
        } = Lineage::of(self.schema.as_deref().unwrap_or(id), schemas);
        properties.push(&self.properties);
        if is_reserved(id) {
            standing = Standing::Sealed;
        }
        let owned = given(self.owner_property.clone()).map(|_| Persona::Admin);
        let declared = properties
            .iter()
            .flat_map(|each| each.iter())
            .filter(|(_, property)| !property.field.is_null());
        CollectionSettings {
            standing,
            label: given(self.label_singular.clone()).or_else(|| given(self.name.clone())),
            label_plural: given(self.label_plural.clone()).or_else(|| given(self.name.clone())),
            access: owned.or_else(|| super::access(self.mcp.access.as_deref())),
            hidden: Hidden {
                fields: properties
                    .iter()
                    .flat_map(|each| hidden_paths(each, schemas, &[]))
                    .collect(),
                secrets_except: Some(declared.map(|(name, _)| name.clone()).collect()),
            },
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
