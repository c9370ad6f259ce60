//! The content as one caller sees it: whatever that caller may not read appears not to exist.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use minijinja::Value;

use super::choices::{Choices, distinct};
use super::collection::{CollectionState, VisibleObjects};
use super::search;
use super::store::{Content, TargetKind};
use super::value::{list, text_of};
use super::view::VisibleRows;
use crate::access::{Caller, decide};
use crate::mutex::lock;
use crate::template::{Lookup, Site};

/// The most failed lookups that one request records.
const MAX_MISSES: usize = 32;

/// A lookup that gave nothing. It is for the library's owner: the caller is never told why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Miss {
    /// Such as "object summer-light of collection blog".
    pub what: String,
    /// Why it was kept from the caller. `None` if there is no such thing.
    pub withheld: Option<String>,
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.withheld {
            Some(why) => write!(f, "withheld: {} ({why})", self.what),
            None => write!(f, "not found: {}", self.what),
        }
    }
}

pub struct Reader {
    content: Arc<Content>,
    caller: Caller,
    misses: Mutex<Vec<Miss>>,
}

/// Why something can't be read. `None` if it does not exist.
type Withheld = Option<String>;

impl Reader {
    pub fn new(content: Arc<Content>, caller: Caller) -> Self {
        Self {
            content,
            caller,
            misses: Mutex::default(),
        }
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn take_misses(&self) -> Vec<Miss> {
        std::mem::take(&mut lock(&self.misses))
    }

    /// Whether the caller may read it. Nobody may read the CMS's own records.
    pub fn admits(&self, kind: TargetKind, id: &str) -> Result<(), Withheld> {
        let decision = decide(
            &self.content.gate(kind, id).ok_or(None)?,
            &self.caller,
            &self.content.grants,
        );
        let collection = self
            .content
            .collections
            .get(id)
            .filter(|_| kind == TargetKind::Collection);
        match collection.map(|it| it.settings.state) {
            Some(CollectionState::Internal) => Err(Some("no template may read it".to_owned())),
            _ if decision.allowed => Ok(()),
            _ => Err(Some(decision.reason.to_string())),
        }
    }

    /// A field's values, or `None` if finding them would scan more than `max_objects`.
    pub fn choices(
        &self,
        kind: TargetKind,
        id: &str,
        field: &str,
        max_objects: usize,
    ) -> Option<Arc<Choices>> {
        let found = match kind {
            TargetKind::Collection => self
                .read_collection(id)
                .map(|it| it.choices(field, max_objects)),
            TargetKind::View => self.read_view(id).map(|it| it.choices(field, max_objects)),
        };
        found.unwrap_or_else(|| Some(Arc::default()))
    }

    fn collection(&self, id: &str) -> Result<VisibleObjects<'_>, Withheld> {
        self.admits(TargetKind::Collection, id)?;
        let collection = self.content.collections.get(id).ok_or(None)?;
        Ok(collection.seen_by(self.caller.persona()))
    }

    fn view(&self, id: &str) -> Result<VisibleRows<'_>, Withheld> {
        self.admits(TargetKind::View, id)?;
        let content = &*self.content;
        let view = content.views.get(id).ok_or(None)?;
        Ok(view.seen_by(self.caller.persona(), &content.collections, &content.zone))
    }

    /// Like [`Self::collection`], but records a miss on failure.
    fn read_collection(&self, id: &str) -> Option<VisibleObjects<'_>> {
        self.collection(id)
            .map_err(|why| self.record_miss(format_args!("collection {id:.80}"), why))
            .ok()
    }

    /// Like [`Self::view`], but records a miss on failure.
    fn read_view(&self, id: &str) -> Option<VisibleRows<'_>> {
        self.view(id)
            .map_err(|why| self.record_miss(format_args!("view {id:.80}"), why))
            .ok()
    }

    fn record_miss(&self, what: fmt::Arguments, withheld: Withheld) {
        let mut misses = lock(&self.misses);
        if misses.len() < MAX_MISSES {
            let miss = Miss {
                what: what.to_string(),
                withheld,
            };
            if !misses.contains(&miss) {
                misses.push(miss);
            }
        }
    }

    fn object(&self, collection: &str, id: &str) -> Option<Value> {
        let objects = self.read_collection(collection)?;
        let found = objects.object(id);
        if found.is_none() {
            let why = objects.collection.visibility(id).map(|it| match it.draft {
                true => "it is a draft".to_owned(),
                false => format!("its access is {}", it.access),
            });
            self.record_miss(
                format_args!("object {id:.80} of collection {collection}"),
                why,
            );
        }
        found
    }

    /// The list that `find` takes from a collection. An empty one is recorded as a miss.
    fn find_in(
        &self,
        id: &str,
        what: fmt::Arguments,
        find: impl FnOnce(VisibleObjects) -> Value,
    ) -> Value {
        let found = self.read_collection(id).map(find);
        self.list_or_miss(found, format_args!("{what} in collection {id}"))
    }

    fn list_or_miss(&self, found: Option<Value>, what: fmt::Arguments) -> Value {
        if found.as_ref().is_some_and(|list| list.len() == Some(0)) {
            self.record_miss(what, None);
        }
        found.unwrap_or_else(|| list([]))
    }

    /// The summary of each collection that the caller may read.
    fn summaries(&self) -> impl Iterator<Item = Value> {
        let ids = self.content.collections.keys();
        ids.filter_map(|id| Some(summary(id, self.collection(id).ok()?)))
    }

    /// Categories are in name order, and the collections that have none come last.
    fn summaries_by_category(&self) -> Value {
        const DEFAULT: &str = "Collections";
        let mut categories = BTreeMap::<_, Vec<Value>>::new();
        for summary in self.summaries() {
            let category = text_of(&summary.get_attr("category").unwrap_or_default());
            let name = Some(category.trim())
                .filter(|it| !it.is_empty())
                .unwrap_or(DEFAULT);
            categories
                .entry((name == DEFAULT, name.to_owned()))
                .or_default()
                .push(summary);
        }
        Value::from_pairs(
            categories
                .into_iter()
                .map(|((_, name), members)| (name, members)),
        )
    }

    /// `object` is an object or its id.
    fn object_url(&self, collection: &str, object: &Value, absolute: bool) -> Option<String> {
        let objects = self.read_collection(collection)?;
        let object = match text_of(object).as_str() {
            "" => object.clone(),
            id => objects
                .object(id)
                .unwrap_or_else(|| Value::from_pairs([("id", id)])),
        };
        let url = objects
            .collection
            .settings
            .cms
            .as_ref()?
            .object_url(&object);
        Some(
            match absolute && !url.is_empty() && !url.starts_with("http") {
                true => format!("https://{}{url}", text_of(&self.config("domain", None))),
                false => url,
            },
        )
    }

    fn views(&self) -> Value {
        list(self.content.views.keys().filter_map(|id| {
            let label = self.view(id).ok()?.view.label.as_deref().unwrap_or(id);
            Some(Value::from_pairs([("id", &**id), ("label", label)]))
        }))
    }

    fn config(&self, key: &str, sub: Option<&str>) -> Value {
        let inner = |value: Value, key| value.get_attr(key).unwrap_or_default();
        let value = [key]
            .into_iter()
            .chain(sub)
            .fold(self.content.site.clone(), inner);
        if value.is_undefined() {
            let sub = sub.map(|sub| format!(".{sub:.80}")).unwrap_or_default();
            self.record_miss(format_args!("site value {key:.80}{sub}"), None);
        }
        value
    }
}

/// The collection's metadata, as templates see it.
fn summary(id: &str, objects: VisibleObjects) -> Value {
    let settings = &objects.collection.settings;
    let (label, plural) = (settings.label.as_deref(), settings.label_plural.as_deref());
    let mut entries = vec![
        ("id", Value::from(id)),
        ("label", label.or(plural).unwrap_or(id).into()),
        ("labelPlural", plural.or(label).unwrap_or(id).into()),
        ("count", objects.count().into()),
    ];
    if let Some(cms) = &settings.cms {
        entries.push(("totalObjects", objects.count().into()));
        entries.extend(cms.entries());
    }
    Value::from_pairs(entries)
}

fn empty_map() -> Value {
    Value::from_pairs::<_, Value, Value>([])
}

impl Site for Reader {
    fn cost(&self, lookup: &Lookup) -> usize {
        match *lookup {
            Lookup::Objects { collection }
            | Lookup::Search { collection, .. }
            | Lookup::Property { collection, .. } => {
                self.collection(collection).map_or(0, VisibleObjects::count)
            }
            Lookup::View { id } => self.view(id).map_or(0, VisibleRows::cost),
            Lookup::Collections | Lookup::Categories | Lookup::Views => {
                self.content.collections.len() + self.content.views.len()
            }
            Lookup::Object { .. }
            | Lookup::Count { .. }
            | Lookup::Collection { .. }
            | Lookup::Url { .. }
            | Lookup::Config { .. } => 0,
        }
    }

    fn look_up(&self, lookup: &Lookup) -> Value {
        match *lookup {
            Lookup::Object { collection, id } => {
                self.object(collection, id).unwrap_or_else(empty_map)
            }
            Lookup::Objects { collection } => {
                self.find_in(collection, format_args!("objects"), |it| it.list())
            }
            Lookup::Search {
                collection,
                words,
                rank_by,
            } => self.find_in(
                collection,
                format_args!("matches for \"{words:.80}\""),
                |objects| match rank_by {
                    Some(fields) => search::ranked(objects.with_text(), words, fields),
                    None => search::plain(objects.with_text(), words),
                },
            ),
            Lookup::Property { collection, field } => {
                self.find_in(collection, format_args!("values of {field:.80}"), |it| {
                    list(distinct(it.objects(), field).into_values())
                })
            }
            Lookup::Count { collection } => self
                .read_collection(collection)
                .map_or(0, VisibleObjects::count)
                .into(),
            Lookup::Collection { id } => self
                .read_collection(id)
                .map_or_else(empty_map, |it| summary(id, it)),
            Lookup::Collections => list(self.summaries()),
            Lookup::Categories => self.summaries_by_category(),
            Lookup::Url {
                collection,
                object,
                absolute,
            } => self
                .object_url(collection, object, absolute)
                .unwrap_or_default()
                .into(),
            Lookup::View { id } => {
                let rows = self.read_view(id).map(VisibleRows::list);
                self.list_or_miss(rows, format_args!("rows in view {id}"))
            }
            Lookup::Views => self.views(),
            Lookup::Config { key, sub } => self.config(key, sub),
        }
    }
}
