//! The old and the new version of one prompt, with the templates and callers that matter to it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::callers;
use super::comparison::{Comparison, FolderPair, Version};
use crate::access::{Caller, Gate};
use crate::registry::{Entry, Follow, Snapshot, Text};
use crate::template::Analysis;

pub struct Pair<'a> {
    pub comparison: &'a Comparison<'a>,
    pub old: Version<'a>,
    pub new: Version<'a>,
    /// The templates that each version may reach.
    pub texts: [Vec<Text<'a>>; 2],
}

impl<'a> Pair<'a> {
    pub fn new(comparison: &'a Comparison<'a>, old: Version<'a>, new: Version<'a>) -> Self {
        Self {
            comparison,
            old,
            new,
            texts: [old, new].map(|it| it.snapshot.texts(it.entry, Follow::Possible)),
        }
    }

    pub fn versions(&self) -> [Version<'a>; 2] {
        [self.old, self.new]
    }

    pub fn folders(&self) -> FolderPair {
        self.versions().map(|it| it.folder().location().index)
    }

    /// Whether the settings, content and assets are the very same on both sides.
    pub fn shares_resources(&self) -> bool {
        Arc::ptr_eq(self.old.folder().resources(), self.new.folder().resources())
    }

    pub fn analyses(&self) -> impl Iterator<Item = &'a Analysis> {
        self.texts.iter().flatten().map(|text| text.analysis)
    }

    /// Whether the result may depend on who asks.
    pub fn depends_on_caller(&self) -> bool {
        let analyses: Vec<&Analysis> = self.analyses().collect();
        reads_content(&self.versions(), &analyses) || analyses.iter().any(|it| it.reads_caller)
    }

    /// A caller of each kind that gets both versions, for the groups that can make a difference.
    pub fn callers(&self) -> Vec<Caller> {
        let mut callers = relevant_callers(&self.versions(), &Vec::from_iter(self.analyses()));
        callers.retain(|caller| self.versions().iter().all(|it| it.is_open_to(caller)));
        callers
    }
}

/// A caller of each kind that a served prompt can treat differently, whether or not it gets it.
pub fn callers_of(snapshot: &Snapshot, entry: &Entry) -> Option<Vec<Caller>> {
    let texts = snapshot.texts(entry, Follow::Possible);
    let analyses: Vec<&Analysis> = texts.iter().map(|text| text.analysis).collect();
    let mut callers = relevant_callers(&[Version::of(snapshot, entry)?], &analyses);
    callers.retain(|caller| caller.groups() != [callers::OTHER_GROUP]);
    Some(callers)
}

fn reads_content(versions: &[Version], analyses: &[&Analysis]) -> bool {
    let mut arguments = versions.iter().flat_map(|it| &it.prompt.arguments);
    arguments.any(|it| !it.sources.is_empty()) || analyses.iter().any(|it| it.reads_site)
}

/// One caller of each kind, covering only the groups that can affect one of the versions.
fn relevant_callers(versions: &[Version], analyses: &[&Analysis]) -> Vec<Caller> {
    let mut groups: BTreeSet<&str> = BTreeSet::new();
    for version in versions {
        let gate = version.snapshot.gate(version.entry);
        groups.extend(gate.groups().iter().map(String::as_str));
        if reads_content(versions, analyses) || matches!(gate, Gate::Collection(..)) {
            groups.extend(version.folder().groups().keys().map(String::as_str));
        }
    }
    groups.extend((analyses.iter().flat_map(|it| &it.groups)).map(String::as_str));

    let gets_all = |caller: &Caller| versions.iter().all(|it| it.is_open_to(caller));
    // A template may test for one group while the prompt's access requires another, so try
    // combinations.
    let admitted = (groups.iter().copied()).find(|it| gets_all(&callers::in_groups([*it])));
    let with_admitted = (groups.iter().copied())
        .filter(|group| !gets_all(&callers::in_groups([*group])))
        .filter_map(|group| Some(callers::in_groups([admitted?, group])));
    let examples = versions.iter().flat_map(|it| &it.prompt.examples);
    let all = (callers::of_every_kind(&groups).into_iter())
        .chain(with_admitted)
        .chain([callers::in_groups(groups.iter().copied())])
        .chain(examples.map(|example| example.caller()));
    indexmap::IndexSet::<Caller>::from_iter(all)
        .into_iter()
        .collect()
}
