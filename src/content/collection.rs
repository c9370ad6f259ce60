//! A collection's objects, with their hidden fields gone.

use std::sync::{Arc, OnceLock};

use minijinja::Value;

use super::fields::Fields;
use super::hidden::Hidden;
use super::object::{Choices, KnownChoices, Object, distinct, entries, items, text_of};
use crate::access::Persona;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    Configured,
    /// It has no settings file, which might have hidden fields, so it feeds no view.
    #[default]
    Unconfigured,
    /// Its settings can't be read, so it gives no objects.
    Broken,
    /// The CMS's own records: a target for prompts, but to a template it does not exist.
    Sealed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CollectionSettings {
    pub standing: Standing,
    pub label: Option<String>,
    pub label_plural: Option<String>,
    pub access: Option<Persona>,
    pub hidden: Hidden,
}

impl CollectionSettings {
    pub fn broken() -> Self {
        Self {
            standing: Standing::Broken,
            ..Self::default()
        }
    }
}

pub enum FieldFault<'a> {
    Hidden,
    SlipFor(&'a str),
}

struct StoredObject {
    object: Object,
    shown: OnceLock<Value>,
    words: OnceLock<String>,
}

/// What is worked out once for those who see drafts, and once for those who don't.
#[derive(Default)]
struct Derived {
    list: OnceLock<Value>,
    choices: KnownChoices,
}

pub struct Collection {
    pub settings: CollectionSettings,
    /// In order of id.
    stored: Vec<StoredObject>,
    published: usize,
    derived: [Derived; 2],
    fields: OnceLock<Fields>,
}

impl Collection {
    pub fn new(settings: CollectionSettings, mut objects: Vec<Object>) -> Self {
        if matches!(settings.standing, Standing::Broken | Standing::Sealed) {
            objects.clear();
        }
        objects.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        let published = objects.iter().filter(|object| !object.draft).count();
        let stored = objects.into_iter().map(|object| StoredObject {
            object,
            shown: OnceLock::new(),
            words: OnceLock::new(),
        });
        Self {
            settings,
            stored: stored.collect(),
            published,
            derived: Default::default(),
            fields: OnceLock::new(),
        }
    }

    /// Drafts' and hidden ones too, so they are for the library's owner alone.
    pub fn fields(&self) -> &Fields {
        let objects = self.stored.iter().map(|stored| &stored.object.value);
        self.fields.get_or_init(|| Fields::of(objects))
    }

    /// Why a view or a list of choices can't go by `field`.
    pub fn fault_in(&self, field: &str) -> Option<FieldFault<'_>> {
        match self.settings.hidden.covers(field) {
            true => Some(FieldFault::Hidden),
            false => self.fields().meant_by(field).map(FieldFault::SlipFor),
        }
    }

    /// The collection as it is to someone who does or does not see drafts.
    pub(super) fn open(&self, drafts: bool) -> Opened<'_> {
        Opened {
            collection: self,
            drafts,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Opened<'a> {
    collection: &'a Collection,
    drafts: bool,
}

impl<'a> Opened<'a> {
    fn stored(self) -> impl Iterator<Item = &'a StoredObject> {
        self.collection
            .stored
            .iter()
            .filter(move |stored| self.drafts || !stored.object.draft)
    }

    fn shown(self, stored: &StoredObject) -> Value {
        stored
            .shown
            .get_or_init(|| self.collection.settings.hidden.strip(&stored.object.value))
            .clone()
    }

    fn derived(self) -> &'a Derived {
        &self.collection.derived[usize::from(self.drafts)]
    }

    pub fn count(self) -> usize {
        if self.drafts {
            self.collection.stored.len()
        } else {
            self.collection.published
        }
    }

    pub fn object(self, id: &str) -> Option<Value> {
        let stored = &self.collection.stored;
        let found = &stored[stored
            .binary_search_by(|stored| (*stored.object.id).cmp(id))
            .ok()?];
        (self.drafts || !found.object.draft).then(|| self.shown(found))
    }

    pub fn objects(self) -> impl Iterator<Item = Value> {
        self.stored().map(move |stored| self.shown(stored))
    }

    pub fn list(self) -> Value {
        self.derived()
            .list
            .get_or_init(|| self.objects().collect::<Vec<_>>().into())
            .clone()
    }

    /// The objects that hold every word, in any field and any letter case.
    pub fn search(self, words: &str) -> Vec<Value> {
        let words = words.to_lowercase();
        let holds = |stored: &&StoredObject| {
            let text = stored.words.get_or_init(|| {
                let mut text = String::new();
                gather_text(&self.shown(stored), &mut text);
                text.to_lowercase()
            });
            words.split_whitespace().all(|word| text.contains(word))
        };
        self.stored()
            .filter(holds)
            .map(|stored| self.shown(stored))
            .collect()
    }

    pub fn known_choices(self, field: &str) -> Option<Arc<Choices>> {
        self.derived().choices.get(field)
    }

    pub fn choices(self, field: &str) -> Arc<Choices> {
        let scan = || {
            self.derived()
                .choices
                .keep(field, distinct(self.objects(), field))
        };
        self.known_choices(field).unwrap_or_else(scan)
    }
}

fn gather_text(value: &Value, text: &mut String) {
    text.push_str(&text_of(value));
    text.push('\n');
    for inner in items(value).chain(entries(value).map(|(_, inner)| inner)) {
        gather_text(&inner, text);
    }
}
