//! A loaded library that never changes, and the ways to look things up in it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::entry::Entry;
use super::extensions::Extensions;
use super::path_access::PathAccess;
use super::resources::Resources;
use crate::access::{Caller, Decision, Gate, Grants, Persona, decide};
use crate::content::{Content, Reader, Target};
use crate::diagnostic::{Diagnostic, Position};
use crate::format::{self, Skip, layout};
use crate::settings::{Rule, Settings};
use crate::template::Partials;

pub struct Snapshot {
    /// In order of name, then path.
    pub(super) entries: Vec<Arc<Entry>>,
    /// One for each entry.
    pub(super) gates: Vec<Gate>,
    pub(super) by_name: OnceLock<HashMap<Box<str>, usize>>,
    pub(super) by_path: OnceLock<HashMap<PathBuf, usize>>,
    /// For each partial, the indexes of the entries that reach it.
    pub(super) includers: OnceLock<HashMap<String, Vec<usize>>>,
    /// The index of a draft's entry. A draft's snapshot lasts one keystroke, so `by_path` is not built.
    pub(super) drafted: Option<usize>,
    /// Problems that an entry has because of other files, such as a duplicate name.
    pub(super) cross_file_problems: BTreeMap<PathBuf, Vec<Diagnostic>>,
    pub(super) path_access: Arc<PathAccess>,
    /// Restrictions that were written wrongly and applied all the same. They withhold nothing.
    pub(super) access_mistakes: Vec<Diagnostic>,
    /// The indexes of the rules among them.
    pub(super) mistaken_rules: BTreeSet<usize>,
    /// Every group that the settings, a rule or a prompt names.
    pub(super) group_names: BTreeSet<String>,
    pub(super) skipped: Arc<[(PathBuf, Skip)]>,
    pub(super) resources: Arc<Resources>,
    pub(super) partials: Arc<Partials>,
    pub(super) extensions: Arc<Extensions>,
}

impl Snapshot {
    pub fn reader(&self, caller: &Caller) -> Reader {
        Reader::new(self.resources.content.clone(), caller.clone())
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        let names = self.entries.iter().map(|entry| entry.name.as_str().into());
        let index = || names.zip(0..).collect();
        self.by_name.get_or_init(index).get(name).copied()
    }

    pub(super) fn position_at(&self, path: &Path) -> Option<usize> {
        let index = || {
            self.entries
                .iter()
                .enumerate()
                .map(|(at, entry)| (entry.path.clone(), at))
                .collect()
        };
        let drafted = self.drafted.filter(|&at| self.entries[at].path == path);
        drafted.or_else(|| self.by_path.get_or_init(index).get(path).copied())
    }
}

/// What only the library's owner sees: the workbench, the command line and the linter.
impl Snapshot {
    /// Every prompt, broken ones too, in name order.
    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.entries
    }

    /// Every prompt with its access condition.
    pub fn gated(&self) -> impl Iterator<Item = (&Arc<Entry>, &Gate)> {
        self.entries.iter().zip(&self.gates)
    }

    pub fn entry(&self, name: &str) -> Option<&Arc<Entry>> {
        self.position(name).map(|at| &self.entries[at])
    }

    pub fn entry_at(&self, path: &Path) -> Option<&Arc<Entry>> {
        self.position_at(path).map(|at| &self.entries[at])
    }

    /// The entry's access condition. Nobody gets an entry that is not in this snapshot.
    pub fn gate(&self, entry: &Entry) -> &Gate {
        let at = self
            .entries
            .binary_search_by(|other| other.order().cmp(&entry.order()));
        at.map_or(&Gate::Broken, |at| &self.gates[at])
    }

    pub fn decide(&self, entry: &Entry, caller: &Caller) -> Decision {
        decide(self.gate(entry), caller, self.groups())
    }

    /// One caller of each kind: public, authenticated with no group and with each group, and admin.
    pub fn callers(&self) -> Vec<Caller> {
        let named = self
            .group_names
            .iter()
            .filter(|group| *group != crate::access::DEFAULT_GROUP)
            .cloned()
            .map(Some);
        let signed_in = [None]
            .into_iter()
            .chain(named)
            .map(|group| Caller::new(Persona::Authenticated, group));
        [Caller::public()]
            .into_iter()
            .chain(signed_in)
            .chain([Caller::admin()])
            .collect()
    }

    /// The problems found while loading. `check` finds more.
    pub fn diagnostics(&self) -> Vec<&Diagnostic> {
        let own = self.entries.iter().flat_map(|entry| &entry.diagnostics);
        self.resources
            .diagnostics
            .iter()
            .chain(&self.access_mistakes)
            .chain(own)
            .chain(self.cross_file_problems.values().flatten())
            .collect()
    }

    pub fn diagnostics_of<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Diagnostic> {
        entry.diagnostics.iter().chain(
            self.cross_file_problems
                .get(&entry.path)
                .into_iter()
                .flatten(),
        )
    }

    /// The text of a prompt, a partial or a settings file, and of any other file that has a problem.
    pub fn text_of(&self, path: &Path) -> Option<&str> {
        let loaded = match path.starts_with(layout::PARTIALS) {
            true => self.partials.source(&layout::name_within(path)),
            false => self.entry_at(path).map(|entry| &*entry.text),
        };
        loaded.or_else(|| self.resources.texts.get(path).map(|text| &**text))
    }

    /// Gives a diagnostic about a field its line and column.
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.locate_all(vec![diagnostic]).swap_remove(0)
    }

    /// Locates many diagnostics, parsing each file once.
    pub fn locate_all(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        diagnostics.sort_by(|a, b| a.file.cmp(&b.file));
        let of_file = |found: &[Diagnostic]| {
            let (path, mut found) = (&found[0].file, found.to_vec());
            match self.text_of(path) {
                Some(text) if path.starts_with(layout::PARTIALS) => {
                    for it in &mut found {
                        it.position = it.range.clone().map(|range| Position::new(text, range));
                    }
                }
                Some(text) => {
                    let prompt = self.entry_at(path).and_then(|entry| entry.prompt.as_ref());
                    format::locate(path, text, prompt, &mut found);
                }
                None => {}
            }
            found
        };
        let files = diagnostics.chunk_by(|a, b| a.file == b.file);
        files.flat_map(of_file).collect()
    }

    /// The files that might have been prompts and are not, with the reasons.
    pub fn skipped(&self) -> &[(PathBuf, Skip)] {
        &self.skipped
    }

    /// The settings, or the defaults if the file is missing or has an error.
    pub fn settings(&self) -> &Settings {
        &self.resources.settings
    }

    /// The rules that match no prompt, not even loosely, with their indexes.
    pub fn unused_rules(&self) -> impl Iterator<Item = (usize, &Rule)> {
        let rules = self.settings().rules.iter().enumerate();
        rules.filter(|&(n, _)| {
            self.path_access.matches_nothing(n) && !self.mistaken_rules.contains(&n)
        })
    }

    pub fn settings_error(&self) -> Option<&Diagnostic> {
        self.resources.settings_error.as_ref()
    }

    pub fn resources(&self) -> &Arc<Resources> {
        &self.resources
    }

    pub fn content(&self) -> &Content {
        &self.resources.content
    }

    pub fn targets(&self) -> Vec<Target> {
        self.content().targets()
    }

    pub fn groups(&self) -> &Grants {
        &self.content().grants
    }

    pub fn partials(&self) -> &Partials {
        &self.partials
    }
}
