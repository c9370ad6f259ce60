//! Which fields of a collection or a view its readers see, and which its settings withhold.

use std::collections::BTreeSet;

use minijinja::Value;

use super::collection::{Collection, CollectionState};
use super::fields::Fields;
use super::store::{Content, TargetKind};
use super::value::select_fields;
use crate::access::Persona;

impl Content {
    /// The dotted path of each field that `persona` sees, once it may read the collection or view.
    pub fn visible_fields(&self, kind: TargetKind, id: &str, persona: Persona) -> BTreeSet<String> {
        let rows = match kind {
            TargetKind::Collection => self
                .collections
                .get(id)
                .map(|it| it.seen_by(persona).list()),
            TargetKind::View => (self.views.get(id))
                .map(|it| it.seen_by(persona, &self.collections, &self.zone).list()),
        };
        Fields::of(&rows).paths().map(str::to_owned).collect()
    }

    /// Whether the settings keep a field from every reader, whether or not any object has it.
    pub fn withholds(&self, kind: TargetKind, id: &str, field: &str) -> bool {
        let keys = field.rsplit('.');
        let sample = keys.fold(Value::from(true), |inner, key| {
            Value::from_pairs([(key, inner)])
        });
        let lacks_field = |object: Value| !Fields::of([&object]).contains(field);
        let hides = |Collection { settings, .. }: &Collection| {
            settings.hidden.covers(field) || lacks_field(settings.redact(&sample))
        };
        match (kind, self.views.get(id).and_then(|view| view.query())) {
            (TargetKind::Collection, _) => (self.collections.get(id))
                .is_none_or(|it| it.settings.state == CollectionState::Broken || hides(it)),
            (TargetKind::View, Some(query)) => {
                query.source(&self.collections).is_none_or(hides)
                    || (query.fields.as_ref())
                        .is_some_and(|listed| lacks_field(select_fields(&sample, listed)))
            }
            // Precomputed rows may come from any collection.
            (TargetKind::View, None) => {
                (self.collections.values()).any(|it| it.settings.hidden.covers(field))
            }
        }
    }
}
