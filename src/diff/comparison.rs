//! The state of one comparison: the two snapshots, the callers and the caches.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;

use super::callers;
use super::hunks::Hunk;
use super::memo::Memo;
use crate::access::{Caller, Persona};
use crate::prompt::{Prompt, Syntax};
use crate::registry::{Entry, Folder, Snapshot};
use crate::template::SiteData;

/// The indexes of a folder in the old and the new snapshot.
pub type FolderPair = [usize; 2];

/// What differs, or `None` if nothing does.
type Changed<T> = Option<Arc<[T]>>;

pub struct Comparison<'a> {
    pub old: &'a Snapshot,
    pub new: &'a Snapshot,
    /// One caller of each kind, covering the groups named in either snapshot's settings and
    /// prompts.
    pub callers: Vec<Caller>,
    pub partials: Memo<(FolderPair, PathBuf, Syntax), Changed<Hunk>>,
    pub site_data: Memo<(FolderPair, SiteData, Reach), Changed<String>>,
    pub choices: Memo<(FolderPair, String, Caller), Arc<Choices>>,
}

/// The inputs that decide what a caller sees of some content: the persona, and whether each
/// snapshot gives it access.
pub type Reach = (Persona, [bool; 2]);

/// What an argument accepts from one caller on each side. `None` is any value.
pub struct Choices {
    pub old: Option<IndexSet<String>>,
    pub new: Option<IndexSet<String>>,
    pub lost: Vec<String>,
    pub gained: Vec<String>,
    pub is_reordered: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Snapshot, new: &'a Snapshot) -> Self {
        let known = [old.callers(), new.callers()].concat();
        let groups = known.iter().flat_map(Caller::groups);
        let groups: BTreeSet<&str> = groups.map(String::as_str).collect();
        Self {
            old,
            new,
            callers: callers::of_every_kind(&groups),
            partials: Memo::default(),
            site_data: Memo::default(),
            choices: Memo::default(),
        }
    }
}

/// A prompt that is served to at least one caller, in one of the snapshots.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub snapshot: &'a Snapshot,
    pub entry: &'a Entry,
    pub prompt: &'a Prompt,
}

impl<'a> Version<'a> {
    /// `None` for a prompt that is broken or disabled.
    pub fn of(snapshot: &'a Snapshot, entry: &'a Entry) -> Option<Self> {
        snapshot.gate(entry).level()?;
        Some(Self {
            snapshot,
            entry,
            prompt: entry.prompt.as_ref()?,
        })
    }

    pub fn folder(self) -> &'a Folder {
        self.snapshot.folder(self.entry)
    }

    pub fn is_open_to(self, caller: &Caller) -> bool {
        self.snapshot.decide(self.entry, caller).allowed
    }
}
