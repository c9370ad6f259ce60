//! A view: a query over one collection, or rows that Total CMS computed.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use arc_swap::ArcSwapOption;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use minijinja::Value;
use minijinja::value::ValueKind;

use super::choices::{ChoiceCache, Choices};
use super::collection::{Collection, CollectionState, Collections};
use super::exclusions::near_misses;
use super::hidden::Hidden;
use super::markers::{MarkerMode, Markers};
use super::value::{entries, items, list, select_fields};
use crate::access::Persona;
use crate::diagnostic::{Code, Diagnostic, FieldPath, Severity};
use crate::template::clock;
use crate::template::query::{self, Filter, SortKey};

/// A view as its file describes it. The default has no rows and is for admin only.
#[derive(Clone, Debug, Default)]
pub struct ViewDefinition {
    pub label: Option<String>,
    pub access: Option<Persona>,
    pub source: RowSource,
}

#[derive(Clone, Debug, Default)]
pub enum RowSource {
    #[default]
    None,
    Query(Query),
    /// Total CMS ran the Twig in `definition` and stored the result.
    Precomputed {
        definition: String,
        rows: Value,
    },
}

#[derive(Clone, Debug)]
pub struct Query {
    pub file: PathBuf,
    pub collection: String,
    pub filters: Vec<Filter>,
    pub sort: Vec<SortKey>,
    pub limit: Option<usize>,
    pub fields: Option<Vec<String>>,
}

/// The mistakes in a query's `where`, and their effect.
#[derive(Default)]
struct Mistakes {
    /// A test names a hidden or misspelt field. Its negation would pass every row, so there are none.
    no_rows: bool,
    excluded_ids: HashSet<Arc<str>>,
    errors: Vec<Diagnostic>,
}

struct CachedRows {
    rows: Value,
    choices: ChoiceCache,
    /// The period for which the rows stay valid, if a filter depends on the current time.
    valid: Range<Timestamp>,
}

pub struct View {
    pub label: Option<String>,
    pub access: Option<Persona>,
    source: RowSource,
    mistakes: Mistakes,
    caches: [ArcSwapOption<CachedRows>; Persona::ALL.len()],
}

impl View {
    pub(super) fn new(
        definition: ViewDefinition,
        collections: &Collections,
        zone: &TimeZone,
    ) -> Self {
        let mistakes = match &definition.source {
            RowSource::Query(query) => query.mistakes(collections, zone),
            _ => Mistakes::default(),
        };
        Self {
            label: definition.label,
            access: definition.access,
            source: definition.source,
            mistakes,
            caches: Default::default(),
        }
    }

    pub fn query(&self) -> Option<&Query> {
        match &self.source {
            RowSource::Query(query) => Some(query),
            _ => None,
        }
    }

    pub(super) fn errors(&self) -> &[Diagnostic] {
        &self.mistakes.errors
    }

    pub(super) fn seen_by<'a>(
        &'a self,
        persona: Persona,
        collections: &'a Collections,
        zone: &'a TimeZone,
    ) -> VisibleRows<'a> {
        VisibleRows {
            view: self,
            persona,
            collections,
            zone,
        }
    }
}

/// The rows of a view that one persona may see.
#[derive(Clone, Copy)]
pub(super) struct VisibleRows<'a> {
    pub view: &'a View,
    persona: Persona,
    collections: &'a Collections,
    zone: &'a TimeZone,
}

impl VisibleRows<'_> {
    pub fn list(self) -> Value {
        self.cached_or_computed().rows.clone()
    }

    /// How many objects must be read to find the rows.
    pub fn cost(self) -> usize {
        match (self.cached(), &self.view.source) {
            (Some(cached), _) => cached.rows.len().unwrap_or_default(),
            (None, RowSource::None) => 0,
            (None, RowSource::Precomputed { rows, .. }) => rows.len().unwrap_or_default(),
            (None, RowSource::Query(query)) => {
                (query.source(self.collections)).map_or(0, |it| it.seen_by(self.persona).count())
            }
        }
    }

    /// `None` if they are not cached and finding them would scan more than `max_objects`.
    pub fn choices(self, field: &str, max_objects: usize) -> Option<Arc<Choices>> {
        if self.cost() > max_objects {
            return self.cached()?.choices.get(field);
        }
        let cached = self.cached_or_computed();
        Some(cached.choices.get_or_scan(field, items(&cached.rows)))
    }

    fn cached(self) -> Option<Arc<CachedRows>> {
        let cached = self.view.caches[self.persona as usize].load_full()?;
        cached.valid.contains(&clock::now()).then_some(cached)
    }

    fn cached_or_computed(self) -> Arc<CachedRows> {
        self.cached().unwrap_or_else(|| {
            let now = clock::now();
            let (rows, expires) = match &self.view.source {
                RowSource::None => (list([]), None),
                RowSource::Query(query) => self.run(query, now),
                RowSource::Precomputed { definition, rows } => {
                    let rows = published_part(rows, self.persona).unwrap_or_else(|| list([]));
                    (self.hidden_by_schemas(definition).remove_from(&rows), None)
                }
            };
            let cached = Arc::new(CachedRows {
                rows,
                choices: ChoiceCache::default(),
                valid: now..expires.unwrap_or(Timestamp::MAX),
            });
            self.view.caches[self.persona as usize].store(Some(cached.clone()));
            cached
        })
    }

    /// The rows, and when the clock may change them. Filters and sorting see only what the caller
    /// may see, so they can't reveal a draft or a hidden field.
    fn run(self, query: &Query, now: Timestamp) -> (Value, Option<Timestamp>) {
        let mistakes = &self.view.mistakes;
        let collection = query.source(self.collections).filter(|_| !mistakes.no_rows);
        let mut rows: Vec<Value> = (collection.into_iter())
            .flat_map(|collection| collection.published(self.persona))
            .filter(|(id, _)| !mistakes.excluded_ids.contains(*id))
            .map(|(_, object)| object.clone())
            .collect();
        let changes = query.filters.iter();
        let expires = (changes.filter_map(|it| it.next_change(&rows, now, self.zone))).min();
        rows.retain(|row| (query.filters.iter()).all(|filter| filter.matches(row, self.zone)));
        query::sort(&mut rows, &query.sort);
        rows.truncate(query.limit.unwrap_or(usize::MAX));
        match &query.fields {
            Some(fields) => (select_fields(&rows.into(), fields), expires),
            None => (rows.into(), expires),
        }
    }

    /// Precomputed rows have no schema, so they lose, at any depth, the hidden fields of the
    /// collections that the definition names. If it names none, it could read any of them.
    fn hidden_by_schemas(self, definition: &str) -> Hidden {
        let is_named = |id: &str| definition.split(['\'', '"']).any(|text| text == id);
        let names_none = !self.collections.keys().any(|id| is_named(id));
        let entries = (self.collections.iter())
            .filter(|(id, _)| names_none || is_named(id))
            .flat_map(|(_, collection)| collection.settings.hidden.entries())
            .map(|entry| format!("**.{entry}"));
        Hidden::new(entries.collect()).with_secrets_except(Vec::new())
    }
}

/// `value` without the maps, at any depth, that are drafts or are closed to `persona`.
fn published_part(value: &Value, persona: Persona) -> Option<Value> {
    let part = |inner: Value| published_part(&inner, persona);
    match value.kind() {
        ValueKind::Seq => Some(list(items(value).filter_map(part))),
        ValueKind::Map => {
            let visibility = Markers::of(value).visibility(MarkerMode::NoTypos);
            let kept = entries(value).filter_map(|(key, inner)| Some((key, part(inner)?)));
            (visibility.is_published_to(persona)).then(|| Value::from_pairs(kept))
        }
        _ => Some(value.clone()),
    }
}

impl Query {
    pub(super) fn source<'a>(&self, collections: &'a Collections) -> Option<&'a Collection> {
        let collection = collections.get(&*self.collection)?;
        (collection.settings.state == CollectionState::Configured).then_some(collection)
    }

    fn mistakes(&self, collections: &Collections, zone: &TimeZone) -> Mistakes {
        let mut mistakes = Mistakes::default();
        let Some(collection) = self.source(collections) else {
            return mistakes;
        };
        for filter in &self.filters {
            let field = filter.property();
            let error = if let Some(problem) = collection.field_problem(field) {
                mistakes.no_rows = true;
                let finding = problem.finding(&self.collection, field, "so the view has no rows");
                Diagnostic {
                    severity: Severity::Error,
                    code: Code::BadValue,
                    ..finding
                }
            } else if let Some((ids, error)) = near_misses(filter, collection, zone) {
                mistakes.excluded_ids.extend(ids);
                error
            } else {
                continue;
            };
            let place = FieldPath::from("where").key(field);
            mistakes.errors.push(error.in_file(&self.file).at(place));
        }
        mistakes
    }
}
