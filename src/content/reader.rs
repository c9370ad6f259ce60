//! The content as one caller sees it: what is closed to that caller does not exist.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use minijinja::Value;

use super::collection::Opened;
use super::object::{Choices, distinct};
use super::{Content, Standing, TargetKind, View};
use crate::access::{Caller, decide};
use crate::template::{Lookup, Site};

/// More would only bury the first few.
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
type Closed = Option<String>;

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
        std::mem::take(&mut self.misses.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Whether the caller may read it; a sealed collection is closed to all.
    pub fn admits(&self, kind: TargetKind, id: &str) -> Result<(), Closed> {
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
        match collection.map(|it| it.settings.standing) {
            Some(Standing::Sealed) => Err(Some("no template may read it".to_owned())),
            _ if decision.allowed => Ok(()),
            _ => Err(Some(decision.reason.to_string())),
        }
    }

    /// A field's values. `None` where finding them would scan more than `most` objects.
    pub fn choices(
        &self,
        kind: TargetKind,
        id: &str,
        field: &str,
        most: usize,
    ) -> Option<Arc<Choices>> {
        let found = match kind {
            TargetKind::Collection => (self.noted_collection(id)).map(|it| {
                it.known_choices(field)
                    .or_else(|| (it.count() <= most).then(|| it.choices(field)))
            }),
            TargetKind::View => (self.noted_view(id)).map(|it| {
                it.known_choices(field).or_else(|| {
                    (it.cost(&self.content) <= most).then(|| it.choices(&self.content, field))
                })
            }),
        };
        found.unwrap_or_else(|| Some(Arc::default()))
    }

    fn collection(&self, id: &str) -> Result<Opened<'_>, Closed> {
        self.admits(TargetKind::Collection, id)?;
        Ok(self
            .content
            .collections
            .get(id)
            .ok_or(None)?
            .open(self.caller.is_admin()))
    }

    fn view(&self, id: &str) -> Result<&View, Closed> {
        self.admits(TargetKind::View, id)?;
        self.content.views.get(id).ok_or(None)
    }

    fn noted_collection(&self, id: &str) -> Option<Opened<'_>> {
        self.collection(id)
            .map_err(|closed| self.note(format_args!("collection {id:.80}"), closed))
            .ok()
    }

    fn noted_view(&self, id: &str) -> Option<&View> {
        self.view(id)
            .map_err(|closed| self.note(format_args!("view {id:.80}"), closed))
            .ok()
    }

    fn note(&self, what: fmt::Arguments, withheld: Closed) {
        let mut misses = self.misses.lock().unwrap_or_else(PoisonError::into_inner);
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
        let found = self.noted_collection(collection)?.object(id);
        if found.is_none() {
            let draft = self
                .content
                .collections
                .get(collection)?
                .open(true)
                .object(id);
            self.note(
                format_args!("object {id:.80} of collection {collection}"),
                draft.map(|_| "it is a draft".to_owned()),
            );
        }
        found
    }

    /// A list from one collection, noted if it is empty.
    fn scan(&self, id: &str, what: fmt::Arguments, find: impl FnOnce(Opened) -> Value) -> Value {
        let found = self.noted_collection(id).map(find);
        if found.as_ref().is_some_and(|list| list.len() == Some(0)) {
            self.note(format_args!("{what} in collection {id}"), None);
        }
        found.unwrap_or_else(empty_list)
    }

    fn collections(&self) -> Value {
        let summaries = self
            .content
            .collections
            .iter()
            .filter_map(|(id, collection)| {
                let count = self.collection(id).ok()?.count();
                let (label, plural) = (
                    collection.settings.label.as_deref(),
                    collection.settings.label_plural.as_deref(),
                );
                Some(Value::from_pairs([
                    ("id", Value::from(&**id)),
                    ("label", label.or(plural).unwrap_or(id).into()),
                    ("labelPlural", plural.or(label).unwrap_or(id).into()),
                    ("count", count.into()),
                ]))
            });
        summaries.collect::<Vec<_>>().into()
    }

    fn views(&self) -> Value {
        let summaries = self.content.views.keys().filter_map(|id| {
            let label = self.view(id).ok()?.label.as_deref().unwrap_or(id);
            Some(Value::from_pairs([("id", &**id), ("label", label)]))
        });
        summaries.collect::<Vec<_>>().into()
    }

    fn rows(&self, id: &str) -> Value {
        let rows = self.noted_view(id).map(|view| view.rows(&self.content));
        if rows.as_ref().is_some_and(|rows| rows.len() == Some(0)) {
            self.note(format_args!("rows in view {id}"), None);
        }
        rows.unwrap_or_else(empty_list)
    }

    fn config(&self, key: &str, sub: Option<&str>) -> Value {
        let inner = |value: Value, key| value.get_attr(key).unwrap_or_default();
        let value = [key]
            .into_iter()
            .chain(sub)
            .fold(self.content.site.clone(), inner);
        if value.is_undefined() {
            let sub = sub.map(|sub| format!(".{sub:.80}")).unwrap_or_default();
            self.note(format_args!("site value {key:.80}{sub}"), None);
        }
        value
    }
}

fn empty_list() -> Value {
    Vec::<Value>::new().into()
}

impl Site for Reader {
    fn cost(&self, lookup: &Lookup) -> usize {
        match *lookup {
            Lookup::Objects { collection }
            | Lookup::Search { collection, .. }
            | Lookup::Property { collection, .. } => {
                self.collection(collection).map_or(0, Opened::count)
            }
            Lookup::View { id } => self.view(id).map_or(0, |view| view.cost(&self.content)),
            Lookup::Collections | Lookup::Views => {
                self.content.collections.len() + self.content.views.len()
            }
            Lookup::Object { .. } | Lookup::Count { .. } | Lookup::Config { .. } => 0,
        }
    }

    fn look_up(&self, lookup: &Lookup) -> Value {
        match *lookup {
            Lookup::Object { collection, id } => self
                .object(collection, id)
                .unwrap_or_else(|| Value::from_pairs::<_, Value, Value>([])),
            Lookup::Objects { collection } => {
                self.scan(collection, format_args!("objects"), |it| it.list())
            }
            Lookup::Search { collection, words } => self.scan(
                collection,
                format_args!("matches for \"{words:.80}\""),
                |it| it.search(words).into(),
            ),
            Lookup::Property { collection, field } => {
                self.scan(collection, format_args!("values of {field:.80}"), |it| {
                    distinct(it.objects(), field)
                        .into_values()
                        .collect::<Vec<_>>()
                        .into()
                })
            }
            Lookup::Count { collection } => self
                .noted_collection(collection)
                .map_or(0, Opened::count)
                .into(),
            Lookup::Collections => self.collections(),
            Lookup::View { id } => self.rows(id),
            Lookup::Views => self.views(),
            Lookup::Config { key, sub } => self.config(key, sub),
        }
    }
}
