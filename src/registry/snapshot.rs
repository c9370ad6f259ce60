//! A loaded library that never changes, and the ways to look things up in it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::entry::Entry;
use super::folder::Folder;
use crate::access::{Caller, Decision, Gate, Persona, decide};
use crate::diagnostic::{Diagnostic, Position};
use crate::format::{self, Skip};
use crate::settings::{ServerSettings, Settings};

/// A plugin marketplace can have hundreds of folders.
const MAX_FOLDERS_NAMED: usize = 24;

/// The prompts of all the opened folders as one list. Paths start from one base: see
/// [`Location`](super::Location).
pub struct Snapshot {
    /// There is at least one.
    pub(super) folders: Vec<Folder>,
    /// In order of name, then folder, then path.
    pub(super) entries: Vec<Arc<Entry>>,
    /// The access condition of each entry.
    pub(super) gates: Vec<Gate>,
    /// The index of the entry that each alias leads to.
    pub(super) aliases: HashMap<String, usize>,
    pub(super) by_name: OnceLock<HashMap<Box<str>, usize>>,
    pub(super) by_path: OnceLock<HashMap<PathBuf, usize>>,
    /// For each partial's path, the indexes of the entries that reach it.
    pub(super) includers: OnceLock<HashMap<PathBuf, Vec<usize>>>,
    /// The index of a draft's entry. A draft's snapshot lasts one keystroke, so `by_path` is not built.
    pub(super) drafted: Option<usize>,
    /// Problems that an entry has because of other files, such as a duplicate name.
    pub(super) cross_file_problems: BTreeMap<PathBuf, Vec<Diagnostic>>,
    /// Restrictions and server settings that were written in the wrong way or place. They stop
    /// nothing from being served.
    pub(super) access_mistakes: Vec<Diagnostic>,
    /// Every group that the settings, a rule or a prompt names.
    pub(super) group_names: BTreeSet<String>,
    pub(super) skipped: Arc<[(PathBuf, Skip)]>,
}

impl Snapshot {
    /// The opened folders, in order.
    pub fn folders(&self) -> &[Folder] {
        &self.folders
    }

    /// The folders that were found in projects, as a list for people. `None` if there are none.
    pub fn project_folders(&self) -> Option<String> {
        let locations = self.folders.iter().map(Folder::location);
        let mut found = locations.filter(|location| location.project.is_some());
        let labels = found.by_ref().take(MAX_FOLDERS_NAMED).map(|it| it.label());
        let labels = labels.collect::<Vec<_>>().join(", ");
        match found.count() {
            0 => (!labels.is_empty()).then_some(labels),
            more => Some(format!("{labels} and {more} more")),
        }
    }

    /// The folder that holds a prompt. One that is defined in code belongs to the first.
    pub fn folder(&self, entry: &Entry) -> &Folder {
        (self.folders.get(entry.location.index)).unwrap_or(&self.folders[0])
    }

    /// The innermost folder that holds `path`, or else the first.
    pub fn folder_of(&self, path: &Path) -> &Folder {
        let folders = self.folders.iter();
        let holding = folders.filter(|folder| path.starts_with(&folder.location().path));
        let innermost = holding.max_by_key(|folder| folder.location().path.as_os_str().len());
        innermost.unwrap_or(&self.folders[0])
    }

    /// The folder whose `server` settings apply. That is the first, except that any folder of a
    /// project may hold them, since its owner does not choose their order.
    pub fn server_folder(&self) -> &Folder {
        let first = &self.folders[0];
        let project = &first.location().project;
        let mut candidates = (self.folders.iter())
            .take_while(|folder| project.is_some() && folder.location().project == *project);
        let configured = candidates.find(|folder| {
            folder.settings_error().is_some()
                || folder.settings().server != ServerSettings::default()
        });
        configured.unwrap_or(first)
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        let names = self.entries.iter().map(|entry| entry.name.as_str().into());
        // In reverse, so that the first entry with each name is the one that stays.
        let index = || names.zip(0..self.entries.len()).rev().collect();
        let listed = self.by_name.get_or_init(index).get(name);
        listed.or_else(|| self.aliases.get(name)).copied()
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

    /// Each usable alias, with its prompt.
    pub fn aliases(&self) -> impl Iterator<Item = (&str, &Arc<Entry>)> {
        (self.aliases.iter()).map(|(alias, &at)| (alias.as_str(), &self.entries[at]))
    }

    /// The prompt that has this name or alias.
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
        decide(self.gate(entry), caller, self.folder(entry).groups())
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
        (self.folders.iter())
            .flat_map(|it| {
                it.location()
                    .problems
                    .iter()
                    .chain(&it.resources.diagnostics)
            })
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

    /// The text of any file that was read, except an asset.
    pub fn text_of(&self, path: &Path) -> Option<&str> {
        let folder = self.folder_of(path);
        let loaded = match folder.location().partial_name(path) {
            Some(name) => folder.partials.source(&name),
            None => self.entry_at(path).map(|entry| &*entry.text),
        };
        loaded.or_else(|| folder.resources.texts.get(path).map(|text| &**text))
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
                Some(text) if self.partial_name(path).is_some() => {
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

    /// The files that were skipped as not being prompts, with the reasons.
    pub fn skipped(&self) -> &[(PathBuf, Skip)] {
        &self.skipped
    }

    /// The name that `include` knows the file at `path` by, if it is a partial.
    pub fn partial_name(&self, path: &Path) -> Option<String> {
        self.folder_of(path).location().partial_name(path)
    }

    /// The settings of [`Self::server_folder`]. A prompt's own are those of its folder.
    pub fn settings(&self) -> &Settings {
        self.server_folder().settings()
    }

    pub fn settings_error(&self) -> Option<&Diagnostic> {
        self.server_folder().settings_error()
    }
}
