//! All the content of a library, and the access that each part of it needs.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use jiff::tz::TimeZone;
use minijinja::Value;

use super::collection::Collections;
use super::view::{View, ViewDefinition};
use crate::access::{Gate, Grants};
use crate::diagnostic::Diagnostic;

pub struct Content {
    pub collections: Collections,
    pub views: BTreeMap<Arc<str>, View>,
    pub grants: Grants,
    pub site: Value,
    pub zone: TimeZone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetKind {
    Collection,
    View,
}

impl fmt::Display for TargetKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Collection => "collection",
            Self::View => "view",
        })
    }
}

/// Something that a prompt can inherit its access from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub kind: TargetKind,
    pub id: Arc<str>,
    pub gate: Gate,
}

impl Content {
    pub fn new(
        collections: Collections,
        views: impl IntoIterator<Item = (Arc<str>, ViewDefinition)>,
        grants: Grants,
        site: Value,
        zone: TimeZone,
    ) -> Self {
        let view = |(id, definition)| (id, View::new(definition, &collections, &zone));
        Self {
            views: views.into_iter().map(view).collect(),
            collections,
            grants,
            site,
            zone,
        }
    }

    /// The mistakes in restrictions that show only when settings and objects are read together.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        let of_collections = self.collections.values().flat_map(|it| &it.errors);
        of_collections.chain(self.views.values().flat_map(View::errors))
    }

    pub fn gate(&self, kind: TargetKind, id: &str) -> Option<Gate> {
        match kind {
            TargetKind::Collection => (self.collections.get_key_value(id))
                .map(|(id, it)| Gate::Collection(id.clone(), it.settings.access)),
            TargetKind::View => {
                (self.views.get_key_value(id)).map(|(id, it)| Gate::View(id.clone(), it.access))
            }
        }
    }

    /// If a collection and a view share the id, the collection wins, so a view can't widen access.
    pub fn gate_of_target(&self, id: &str) -> Gate {
        (self.gate(TargetKind::Collection, id))
            .or_else(|| self.gate(TargetKind::View, id))
            .unwrap_or_else(|| Gate::MissingTarget(id.into()))
    }

    /// The collections, then the views.
    pub fn targets(&self) -> Vec<Target> {
        let collections = self
            .collections
            .keys()
            .map(|id| (TargetKind::Collection, id));
        let views = self.views.keys().map(|id| (TargetKind::View, id));
        let target = |(kind, id): (_, &Arc<str>)| {
            let (gate, id) = (self.gate(kind, id)?, id.clone());
            Some(Target { kind, id, gate })
        };
        collections.chain(views).filter_map(target).collect()
    }
}
