//! A collection, and its objects as each persona may see them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use minijinja::Value;

use super::choices::{ChoiceCache, Choices};
use super::fields::Fields;
use super::hidden::Hidden;
use super::markers::{MarkerMode, Markers, Visibility};
use super::object::Object;
use super::search::searchable_text;
use super::totalcms::CmsDetails;
use super::value::{list, select_fields};
use crate::access::Persona;
use crate::diagnostic::{Code, Diagnostic};
use crate::spelling::nearest;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CollectionState {
    Configured,
    /// It has no settings file. That file might have hidden fields, so views get no rows from it.
    #[default]
    Unconfigured,
    /// Its settings can't be read, so it has no objects.
    Broken,
    /// The CMS's own records. A prompt can target it, but no template can read it.
    Internal,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CollectionSettings {
    /// The `_collection.yaml` that these came from, if any.
    pub file: Option<PathBuf>,
    pub state: CollectionState,
    pub label: Option<String>,
    pub label_plural: Option<String>,
    pub access: Option<Persona>,
    /// If set, the only fields that objects keep.
    pub fields: Option<Vec<String>>,
    pub hidden: Hidden,
    pub markers: MarkerMode,
    pub cms: Option<CmsDetails>,
}

impl CollectionSettings {
    pub fn broken() -> Self {
        Self {
            state: CollectionState::Broken,
            ..Self::default()
        }
    }

    /// The part of `object` that templates may see.
    pub(super) fn redact(&self, object: &Value) -> Value {
        let object = self.hidden.remove_from(object);
        match &self.fields {
            Some(fields) => select_fields(&object, fields),
            None => object,
        }
    }

    /// Whether these keys would restrict or hide anything if they were an object's front matter.
    fn would_restrict(&self, keys: &Value) -> bool {
        let visibility = Markers::of(keys).visibility(self.markers);
        let count = |keys: &Value| Fields::of([keys]).paths().count();
        !visibility.is_published_to(Persona::Public) || count(&self.redact(keys)) < count(keys)
    }
}

/// Why a view or a list of choices can't use a field.
pub enum FieldProblem<'a> {
    Hidden,
    /// No object has the field, and it is one typo away from this one.
    TypoFor(&'a str),
}

impl FieldProblem<'_> {
    /// A warning about `field`. `effect` ends the sentence, as in "so there are no choices".
    pub fn finding(&self, collection: &str, field: &str, effect: &str) -> Diagnostic {
        match self {
            Self::Hidden => {
                let message = format!("`{field}` is a hidden field of `{collection}`, {effect}");
                Diagnostic::new(Code::ClosedContent, message).hint(
                    "name another field, or change the collection's `hidden_fields` or `fields`",
                )
            }
            Self::TypoFor(meant) => {
                let message =
                    format!("no object of `{collection}` has the field `{field}`, {effect}");
                Diagnostic::new(Code::MissingContent, message)
                    .hint(format!("did you mean `{meant}`?"))
            }
        }
    }
}

/// By id.
pub type Collections = BTreeMap<Arc<str>, Collection>;

struct StoredObject {
    object: Object,
    visibility: Visibility,
    redacted: OnceLock<Value>,
    search_text: OnceLock<String>,
}

/// Caches results for each persona.
#[derive(Default)]
struct Cache {
    count: OnceLock<usize>,
    list: OnceLock<Value>,
    choices: ChoiceCache,
}

pub struct Collection {
    pub settings: CollectionSettings,
    /// Sorted by id.
    stored: Vec<StoredObject>,
    caches: [Cache; Persona::ALL.len()],
    fields: OnceLock<Fields>,
    /// Mistakes in restrictions. Each restriction applies as it was probably meant.
    pub(super) errors: Vec<Diagnostic>,
}

impl Collection {
    pub fn new(mut settings: CollectionSettings, mut objects: Vec<Object>) -> Self {
        if matches!(
            settings.state,
            CollectionState::Broken | CollectionState::Internal
        ) {
            objects.clear();
        }
        objects.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        let mut errors = Vec::new();
        if let Some(file) = &settings.file
            && !settings.hidden.entries().is_empty()
        {
            let fields = Fields::of(objects.iter().map(|object| &object.value));
            let typos = settings.hidden.correct_typos(&fields);
            errors.extend(typos.into_iter().map(|error| error.in_file(file)));
        }
        let mut stored = Vec::with_capacity(objects.len());
        for object in objects {
            if (object.stray_keys.as_ref()).is_some_and(|keys| settings.would_restrict(keys)) {
                let message = "the front matter has no opening `---`, so this object is left out";
                let error = Diagnostic::new(Code::Syntax, message).in_file(&*object.file);
                errors.push(error.hint("add a first line of `---`"));
                continue;
            }
            let typos = object.markers.typos(settings.markers);
            errors.extend(typos.map(|error| error.in_file(&*object.file)));
            stored.push(StoredObject {
                visibility: object.markers.visibility(settings.markers),
                object,
                redacted: OnceLock::new(),
                search_text: OnceLock::new(),
            });
        }
        Self {
            settings,
            stored,
            caches: Default::default(),
            fields: OnceLock::new(),
            errors,
        }
    }

    /// Every object with all its fields. Nothing from here may reach a caller.
    pub(super) fn unredacted(&self) -> impl Iterator<Item = &Object> {
        self.stored.iter().map(|stored| &stored.object)
    }

    /// Includes hidden fields and those of drafts, so it is for the library's owner only.
    pub(super) fn fields(&self) -> &Fields {
        self.fields
            .get_or_init(|| Fields::of(self.unredacted().map(|object| &object.value)))
    }

    /// Why a view or a list of choices can't use `field`, if it can't.
    pub fn field_problem(&self, field: &str) -> Option<FieldProblem<'_>> {
        let is_within = |inner: &str, outer: &str| {
            (inner.strip_prefix(outer)).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let overlaps = |listed: &String| is_within(field, listed) || is_within(listed, field);
        let is_listed = (self.settings.fields.as_ref()).is_none_or(|all| all.iter().any(overlaps));
        let meant = nearest(field, self.fields().paths()).filter(|&meant| meant != field);
        match meant {
            _ if self.settings.hidden.covers(field) => Some(FieldProblem::Hidden),
            Some(meant) => Some(FieldProblem::TypoFor(meant)),
            None => (!is_listed).then_some(FieldProblem::Hidden),
        }
    }

    /// The id and redacted value of each object that a view may show to `persona`.
    pub(super) fn published(&self, persona: Persona) -> impl Iterator<Item = (&str, &Value)> {
        (self.stored.iter())
            .filter(move |stored| stored.visibility.is_published_to(persona))
            .map(|stored| (&*stored.object.id, self.redacted(stored)))
    }

    pub fn file_of(&self, id: &str) -> Option<&Path> {
        self.find(id).map(|stored| &*stored.object.file)
    }

    pub(super) fn visibility(&self, id: &str) -> Option<Visibility> {
        self.find(id).map(|stored| stored.visibility)
    }

    pub(super) fn seen_by(&self, persona: Persona) -> VisibleObjects<'_> {
        VisibleObjects {
            collection: self,
            persona,
        }
    }

    fn find(&self, id: &str) -> Option<&StoredObject> {
        let found = (self.stored).binary_search_by(|stored| (*stored.object.id).cmp(id));
        Some(&self.stored[found.ok()?])
    }

    fn redacted<'a>(&self, stored: &'a StoredObject) -> &'a Value {
        (stored.redacted).get_or_init(|| self.settings.redact(&stored.object.value))
    }
}

/// The objects of a collection that one persona may see, without their hidden fields.
#[derive(Clone, Copy)]
pub(super) struct VisibleObjects<'a> {
    pub collection: &'a Collection,
    persona: Persona,
}

impl<'a> VisibleObjects<'a> {
    fn includes(self, stored: &StoredObject) -> bool {
        self.persona == Persona::Admin || stored.visibility.is_published_to(self.persona)
    }

    fn stored(self) -> impl Iterator<Item = &'a StoredObject> {
        (self.collection.stored.iter()).filter(move |stored| self.includes(stored))
    }

    fn cache(self) -> &'a Cache {
        &self.collection.caches[self.persona as usize]
    }

    pub fn count(self) -> usize {
        *self.cache().count.get_or_init(|| self.stored().count())
    }

    pub fn object(self, id: &str) -> Option<Value> {
        let found = self.collection.find(id).filter(|it| self.includes(it))?;
        Some(self.collection.redacted(found).clone())
    }

    pub fn objects(self) -> impl Iterator<Item = Value> {
        (self.stored()).map(move |stored| self.collection.redacted(stored).clone())
    }

    pub fn list(self) -> Value {
        let objects = self.cache().list.get_or_init(|| list(self.objects()));
        objects.clone()
    }

    /// Each object, with the lower-case text of all its visible fields.
    pub fn with_text(self) -> impl Iterator<Item = (&'a Value, &'a str)> {
        self.stored().map(move |stored| {
            let object = self.collection.redacted(stored);
            let text = stored.search_text.get_or_init(|| searchable_text(object));
            (object, text.as_str())
        })
    }

    /// `None` if they are not cached and finding them would scan more than `max_objects`.
    pub fn choices(self, field: &str, max_objects: usize) -> Option<Arc<Choices>> {
        let cache = &self.cache().choices;
        match self.count() <= max_objects {
            true => Some(cache.get_or_scan(field, self.objects())),
            false => cache.get(field),
        }
    }
}
