//! A data view: a query over one collection, or rows that came ready-made.

use std::sync::{Arc, OnceLock};

use minijinja::Value;
use minijinja::value::ValueKind;

use super::object::{Choices, KnownChoices, distinct, entries, is_draft, items};
use super::{Content, Hidden, Standing};
use crate::access::Persona;
use crate::template::query::{self, Filter, SortKey};

#[derive(Clone, Debug)]
pub struct Query {
    pub collection: String,
    pub filters: Vec<Filter>,
    /// A filter looks at the clock, so the rows can't be kept.
    pub timed: bool,
    pub sort: Vec<SortKey>,
    pub limit: Option<usize>,
    pub fields: Option<Vec<String>>,
}

#[derive(Clone, Debug)]
pub enum Rows {
    Query(Query),
    Ready(Value),
}

impl Rows {
    pub fn none() -> Self {
        Self::Ready(Vec::<Value>::new().into())
    }

    /// Rows that another program computed. We can only drop drafts and what is named like a secret.
    pub fn computed_elsewhere(rows: &Value) -> Self {
        let secrets = Hidden {
            fields: Vec::new(),
            secrets_except: Some(Vec::new()),
        };
        if is_draft(rows) {
            Self::none()
        } else {
            Self::Ready(secrets.strip(&without_drafts(rows)))
        }
    }
}

fn without_drafts(value: &Value) -> Value {
    let kept = |inner: Value| (!is_draft(&inner)).then(|| without_drafts(&inner));
    match value.kind() {
        ValueKind::Seq => items(value).filter_map(kept).collect::<Vec<_>>().into(),
        ValueKind::Map => {
            Value::from_pairs(entries(value).filter_map(|(key, inner)| Some((key, kept(inner)?))))
        }
        _ => value.clone(),
    }
}

pub struct View {
    pub label: Option<String>,
    pub access: Option<Persona>,
    source: Rows,
    rows: OnceLock<Value>,
    choices: KnownChoices,
}

impl View {
    pub fn new(label: Option<String>, access: Option<Persona>, source: Rows) -> Self {
        Self {
            label,
            access,
            source,
            rows: OnceLock::new(),
            choices: KnownChoices::default(),
        }
    }

    pub fn query(&self) -> Option<&Query> {
        match &self.source {
            Rows::Query(query) => Some(query),
            Rows::Ready(_) => None,
        }
    }

    /// How many objects it takes to find the rows.
    pub(super) fn cost(&self, content: &Content) -> usize {
        match (&self.source, self.rows.get()) {
            (Rows::Ready(rows), _) | (_, Some(rows)) => rows.len().unwrap_or_default(),
            (Rows::Query(query), None) => content
                .collections
                .get(&*query.collection)
                .map_or(0, |it| it.open(false).count()),
        }
    }

    pub(super) fn rows(&self, content: &Content) -> Value {
        match &self.source {
            Rows::Ready(rows) => rows.clone(),
            Rows::Query(query) if query.timed => query.run(content),
            Rows::Query(query) => self.rows.get_or_init(|| query.run(content)).clone(),
        }
    }

    pub(super) fn known_choices(&self, field: &str) -> Option<Arc<Choices>> {
        self.choices.get(field)
    }

    pub(super) fn choices(&self, content: &Content, field: &str) -> Arc<Choices> {
        let scan = || distinct(items(&self.rows(content)), field);
        if self.query().is_some_and(|query| query.timed) {
            return scan().into();
        }
        self.known_choices(field)
            .unwrap_or_else(|| self.choices.keep(field, scan()))
    }
}

impl Query {
    /// Sees neither drafts nor hidden fields, so that not even a filter can give one away. A filter
    /// on a hidden or misspelt field gives no rows, since its negation would give them all.
    fn run(&self, content: &Content) -> Value {
        let collection = content
            .collections
            .get(&*self.collection)
            .filter(|it| it.settings.standing == Standing::Configured)
            .filter(|it| {
                self.filters
                    .iter()
                    .all(|filter| it.fault_in(filter.property()).is_none())
            });
        let objects = collection
            .into_iter()
            .flat_map(|it| it.open(false).objects());
        let mut rows: Vec<Value> = objects
            .filter(|row| {
                self.filters
                    .iter()
                    .all(|filter| filter.matches(row, &content.zone))
            })
            .collect();
        query::sort(&mut rows, &self.sort);
        rows.truncate(self.limit.unwrap_or(usize::MAX));
        if let Some(fields) = &self.fields {
            let fields: Vec<&str> = fields.iter().map(String::as_str).collect();
            rows.iter_mut().for_each(|row| *row = only(row, &fields));
        }
        rows.into()
    }
}

/// `value` with no other fields than these, in their order. Dots lead into maps.
fn only(value: &Value, fields: &[&str]) -> Value {
    if value.kind() == ValueKind::Seq {
        return items(value)
            .map(|item| only(&item, fields))
            .collect::<Vec<_>>()
            .into();
    }
    let get = |key| value.get_attr(key).ok().filter(|it| !it.is_undefined());
    Value::from_pairs(fields.iter().filter_map(|&field| {
        let Some((key, _)) = field.split_once('.').filter(|_| get(field).is_none()) else {
            return Some((field, get(field)?));
        };
        let below = fields
            .iter()
            .filter_map(|it| it.strip_prefix(key)?.strip_prefix('.'));
        Some((key, only(&get(key)?, &below.collect::<Vec<_>>())))
    }))
}
