//! Collections, views and site values. They can be read only through a [`Reader`], as one caller.

mod collection;
mod fields;
mod hidden;
mod object;
mod reader;
mod view;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use jiff::tz::TimeZone;
use minijinja::Value;

pub use self::collection::{Collection, CollectionSettings, FieldFault, Standing};
pub use self::hidden::Hidden;
pub use self::object::{Choices, Object, to_value};
pub use self::reader::{Miss, Reader};
pub use self::view::{Query, Rows, View};
use crate::access::{Gate, Grants};

pub struct Content {
    pub collections: BTreeMap<Arc<str>, Collection>,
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
    pub fn gate(&self, kind: TargetKind, id: &str) -> Option<Gate> {
        match kind {
            TargetKind::Collection => (self.collections.get_key_value(id))
                .map(|(id, it)| Gate::Collection(id.clone(), it.settings.access)),
            TargetKind::View => {
                (self.views.get_key_value(id)).map(|(id, it)| Gate::View(id.clone(), it.access))
            }
        }
    }

    /// The collection comes first, so that a view can't widen what the collection would close.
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
            Some(Target {
                kind,
                id: id.clone(),
                gate: self.gate(kind, id)?,
            })
        };
        collections.chain(views).filter_map(target).collect()
    }
}
