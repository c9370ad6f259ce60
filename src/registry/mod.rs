//! An immutable snapshot of a library, with list, get and complete for a caller.

mod arguments;
mod asset;
mod code;
mod draft;
mod entry;
mod files;
mod includes;
mod index;
mod loose_glob;
mod moving;
mod partial;
mod path_access;
mod placeholders;
mod render;
mod reply;
mod resources;
mod rules;
mod wire;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use self::arguments::{Completion, Placeholder, Values};
pub use self::asset::Asset;
pub use self::code::{Extensions, Handler, HandlerError, Request};
pub use self::draft::{Draft, Fingerprint};
pub use self::entry::Entry;
pub use self::files::{File, FileContents};
pub use self::includes::{Follow, Text};
use self::path_access::PathAccess;
pub use self::reply::{Refusal, RefusalKind, Rendered, Reply, Trace};
pub use self::resources::Resources;
pub use self::wire::Listing;
use crate::access::{Caller, Decision, Gate, Grants, Persona, decide};
use crate::content::{Content, Reader, Target};
use crate::diagnostic::{Diagnostic, Position};
use crate::format::{self, Skip, layout};
use crate::settings::{Rule, Settings};
use crate::template::{Effort, Partials};

pub struct Snapshot {
    /// In order of name, then path.
    entries: Vec<Arc<Entry>>,
    /// One for each entry.
    gates: Vec<Gate>,
    by_name: OnceLock<HashMap<Box<str>, usize>>,
    by_path: OnceLock<HashMap<PathBuf, usize>>,
    /// For each partial, the indexes of the entries that reach it.
    includers: OnceLock<HashMap<String, Vec<usize>>>,
    /// The place of a draft's entry. Its snapshot lasts for one keystroke, too short to index.
    drafted: Option<usize>,
    /// What is wrong with an entry only because of other files.
    clashes: BTreeMap<PathBuf, Vec<Diagnostic>>,
    path_access: Arc<PathAccess>,
    /// Restrictions that were written wrongly and applied all the same. They withhold nothing.
    access_mistakes: Vec<Diagnostic>,
    /// The indexes of the rules among them.
    mistaken_rules: BTreeSet<usize>,
    /// Every group that the settings, a rule or a prompt names.
    group_names: BTreeSet<String>,
    skipped: Arc<[(PathBuf, Skip)]>,
    resources: Arc<Resources>,
    partials: Arc<Partials>,
    extensions: Arc<Extensions>,
}

/// What callers can ask. Each of these goes through the gate.
impl Snapshot {
    /// The caller's prompts, in name order.
    pub fn list<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = Listing<'a>> {
        let open = self
            .gated()
            .filter(|(_, gate)| decide(gate, caller, self.groups()).allowed);
        open.filter_map(|(entry, _)| Listing::of(entry))
    }

    pub fn get(&self, caller: &Caller, name: &str, values: &Values, effort: Effort) -> Reply {
        self.answer(
            caller,
            self.position(name),
            values,
            effort,
            arguments::Missing::Refuse,
        )
    }

    /// What [`Self::get`] gives, except that a missing required value has a stand-in.
    pub fn preview(&self, caller: &Caller, path: &Path, values: &Values, effort: Effort) -> Reply {
        let at = self.position_at(path);
        let is_code = at.is_some_and(|at| self.entries[at].handler.is_some());
        placeholders::search(is_code, |samples| {
            self.answer(
                caller,
                at,
                values,
                effort,
                arguments::Missing::Placeholder(samples),
            )
        })
    }

    pub fn complete(
        &self,
        caller: &Caller,
        name: &str,
        argument: &str,
        typed: &str,
    ) -> Result<Completion, Refusal> {
        let open = self
            .position(name)
            .filter(|&at| decide(&self.gates[at], caller, self.groups()).allowed);
        let prompt = open
            .and_then(|at| self.entries[at].prompt.as_ref())
            .ok_or_else(Refusal::unknown)?;
        let argument = prompt.argument(argument);
        argument.map_or_else(
            || Ok(Completion::default()),
            |argument| self.suggest(&self.reader(caller), argument, typed),
        )
    }

    pub fn reader(&self, caller: &Caller) -> Reader {
        Reader::new(self.resources.content.clone(), caller.clone())
    }

    fn position(&self, name: &str) -> Option<usize> {
        let names = self.entries.iter().map(|entry| entry.name.as_str().into());
        let index = || names.zip(0..).collect();
        self.by_name.get_or_init(index).get(name).copied()
    }

    fn position_at(&self, path: &Path) -> Option<usize> {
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

    /// The same, each with what guards it.
    pub fn gated(&self) -> impl Iterator<Item = (&Arc<Entry>, &Gate)> {
        self.entries.iter().zip(&self.gates)
    }

    pub fn entry(&self, name: &str) -> Option<&Arc<Entry>> {
        self.position(name).map(|at| &self.entries[at])
    }

    pub fn entry_at(&self, path: &Path) -> Option<&Arc<Entry>> {
        self.position_at(path).map(|at| &self.entries[at])
    }

    /// An entry that is not in this snapshot is closed.
    pub fn gate(&self, entry: &Entry) -> &Gate {
        let at = self
            .entries
            .binary_search_by(|other| other.order().cmp(&entry.order()));
        at.map_or(&Gate::Broken, |at| &self.gates[at])
    }

    pub fn decide(&self, entry: &Entry, caller: &Caller) -> Decision {
        decide(self.gate(entry), caller, self.groups())
    }

    /// One of each kind: public, authenticated with no group and with each group, and admin.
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

    /// What loading found. `check` finds more.
    pub fn diagnostics(&self) -> Vec<&Diagnostic> {
        let own = self.entries.iter().flat_map(|entry| &entry.diagnostics);
        self.resources
            .diagnostics
            .iter()
            .chain(&self.access_mistakes)
            .chain(own)
            .chain(self.clashes.values().flatten())
            .collect()
    }

    pub fn diagnostics_of<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Diagnostic> {
        entry
            .diagnostics
            .iter()
            .chain(self.clashes.get(&entry.path).into_iter().flatten())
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

    /// The same for many, reading each file once.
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

    /// The defaults, if the file is missing or broken.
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
