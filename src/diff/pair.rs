//! The old and the new version of one prompt, with the templates and callers that matter to it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::callers;
use super::comparison::{Comparison, FolderPair, Version};
use crate::access::{Caller, Gate};
use crate::registry::{Follow, Text};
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
        self.reads_content() || self.analyses().any(|it| it.reads_caller)
    }

    fn reads_content(&self) -> bool {
        let mut arguments = (self.versions().into_iter()).flat_map(|it| &it.prompt.arguments);
        arguments.any(|it| !it.sources.is_empty()) || self.analyses().any(|it| it.reads_site)
    }

    /// A caller of each kind that gets both versions, for the groups that can make a difference.
    pub fn callers(&self) -> Vec<Caller> {
        let mut groups: BTreeSet<&str> = BTreeSet::new();
        for version in self.versions() {
            let gate = version.snapshot.gate(version.entry);
            groups.extend(gate.groups().iter().map(String::as_str));
            if self.reads_content() || matches!(gate, Gate::Collection(..)) {
                groups.extend(version.folder().groups().keys().map(String::as_str));
            }
        }
        groups.extend((self.analyses().flat_map(|it| &it.groups)).map(String::as_str));

        let gets_both = |caller: &Caller| self.versions().iter().all(|it| it.is_open_to(caller));
        let mut all = callers::of_every_kind(&groups);
        // A branch for one group may be in a prompt that only another group gets.
        let admitted = (groups.iter().copied()).find(|it| gets_both(&callers::in_groups([*it])));
        let with_admitted = (groups.iter().copied())
            .filter(|group| !gets_both(&callers::in_groups([*group])))
            .filter_map(|group| Some(callers::in_groups([admitted?, group])));
        let examples = (self.versions().into_iter()).flat_map(|it| &it.prompt.examples);
        let further = with_admitted
            .chain([callers::in_groups(groups.iter().copied())])
            .chain(examples.map(|example| example.caller()));
        all.extend(further.collect::<Vec<_>>());
        let distinct: indexmap::IndexSet<Caller> = all.into_iter().filter(gets_both).collect();
        distinct.into_iter().collect()
    }
}
