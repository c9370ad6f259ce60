//! Pairs the prompts of two snapshots by the names that callers use, and compares each pair.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::sync::Arc;

use jiff::Timestamp;
use rayon::prelude::*;

use super::comparison::{Comparison, Version};
use super::pair::Pair;
use super::report::{Change, Finding, Kind, Report, Subject};
use super::{access, arguments, content, renders, skills};
use crate::access::{Gate, Persona};
use crate::format::layout;
use crate::prompt::Prompt;
use crate::registry::Snapshot;
use crate::template::clock;

/// What differs for callers between two snapshots, at one instant of the clock.
pub fn compare(old: &Snapshot, new: &Snapshot) -> Report {
    report(old, new, Depth::Everything)
}

/// Only who gains and loses what. This renders nothing, so it is always quick.
pub fn compare_access(old: &Snapshot, new: &Snapshot) -> Report {
    report(old, new, Depth::Access)
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Access,
    Everything,
}

fn report(old: &Snapshot, new: &Snapshot, depth: Depth) -> Report {
    let (comparison, now) = (Comparison::new(old, new), Timestamp::now());
    let entries = old.entries().iter().chain(new.entries());
    let aliases = old.aliases().chain(new.aliases()).map(|(alias, _)| alias);
    let names: BTreeSet<&str> = entries
        .map(|entry| entry.name.as_str())
        .chain(aliases)
        .collect();
    let gone = (old.entries().iter())
        .filter(|entry| !is_listed(new, &entry.name))
        .filter_map(|entry| Version::of(old, entry));
    let pairing = Pairing {
        comparison: &comparison,
        depth,
        gone: gone.clone().map(|it| (wording(it.prompt), it)).collect(),
        gone_files: gone.filter_map(|it| Some((file_name(it)?, it))).collect(),
    };
    let mut changes = clock::fixed(now, || content::changes(&comparison));
    let of_prompts = (Vec::from_iter(names).into_par_iter())
        .filter_map(|name| clock::fixed(now, || pairing.change(name)));
    changes.par_extend(of_prompts);
    Report { changes }
}

/// The prompt whose name or alias is `name`.
fn answering<'a>(snapshot: &'a Snapshot, name: &str) -> Option<Version<'a>> {
    Version::of(snapshot, snapshot.entry(name)?)
}

fn is_listed(snapshot: &Snapshot, name: &str) -> bool {
    answering(snapshot, name).is_some_and(|it| it.entry.name == name)
}

fn wording(prompt: &Prompt) -> Vec<&str> {
    prompt.texts().map(|(_, text)| text).collect()
}

/// `None` where the folder names the prompt, since all such files have the same name.
fn file_name(version: Version<'_>) -> Option<&OsStr> {
    let path = &version.entry.path;
    path.file_name()
        .filter(|_| layout::folder_format(path).is_none())
}

struct Pairing<'a> {
    comparison: &'a Comparison<'a>,
    depth: Depth,
    /// The prompts that are no longer listed, keyed by their text, so that a rename can be
    /// detected.
    gone: HashMap<Vec<&'a str>, Version<'a>>,
    /// The same by file name, for one that was both edited and renamed by a move to another folder.
    gone_files: HashMap<&'a OsStr, Version<'a>>,
}

impl<'a> Pairing<'a> {
    fn change(&self, name: &str) -> Option<Change> {
        let Comparison { old, new, .. } = self.comparison;
        let findings = match (answering(old, name), answering(new, name)) {
            (None, None) => return None,
            (None, Some(now)) => self.appeared(name, now),
            (Some(then), None) => vec![self.disappeared(name, then)],
            (Some(then), Some(now)) => self.kept(name, then, now),
        };
        (!findings.is_empty()).then(|| Change {
            subject: Subject::Prompt(name.to_owned()),
            path: new
                .entry(name)
                .or(old.entry(name))
                .map(|it| it.path.clone()),
            findings,
        })
    }

    fn appeared(&self, name: &str, new: Version<'a>) -> Vec<Finding> {
        let (comparison, old) = (self.comparison, self.comparison.old);
        if new.entry.name != name {
            let summary = format!("a new alias of `{}`", new.entry.name);
            return vec![Finding::new([Kind::Added], summary)];
        }
        let who = access::audience(comparison, new);
        // A file that was there but was not served has been published.
        if let Some(withheld) = old.entry(name) {
            let why = match old.gate(withheld) {
                Gate::Disabled => "it was disabled",
                _ => "its file had an error",
            };
            let summary = format!("now open to {who}; before, {why}");
            let widened = (new.snapshot.gate(new.entry).level() < Some(Persona::Admin))
                .then_some(Kind::Widened);
            return vec![Finding::new(
                widened.into_iter().chain([Kind::Added]),
                summary,
            )];
        }
        let mut aliases = new
            .prompt
            .aliases
            .iter()
            .map(|it| new.entry.location.served_name(it));
        let by_alias = aliases.find_map(|alias| answering(old, &alias));
        let by_path = || {
            old.entry_at(&new.entry.path)
                .and_then(|it| Version::of(old, it))
        };
        let predecessor = by_alias
            .or_else(by_path)
            .or_else(|| self.gone.get(&wording(new.prompt)).copied())
            .or_else(|| self.gone_files.get(file_name(new)?).copied());
        let Some(predecessor) = predecessor else {
            return vec![Finding::new([Kind::Added], format!("new, for {who}"))];
        };
        let summary = format!("renamed from `{}`", predecessor.entry.name);
        let mut findings = vec![Finding::new([Kind::Added], summary)];
        findings.extend(access::widened(comparison, predecessor, new));
        findings
    }

    fn disappeared(&self, name: &str, old: Version) -> Finding {
        let (who, new) = (access::audience(self.comparison, old), self.comparison.new);
        let mut kinds = vec![Kind::Breaking, Kind::Removed];
        let summary = match new.entry(name) {
            Some(withheld) => {
                kinds.push(Kind::Narrowed);
                match new.diagnostics_of(withheld).find(|it| it.is_error()) {
                    Some(error) => format!("withheld from {who}: {error}"),
                    None => format!("withheld from {who}: {}", new.gate(withheld)),
                }
            }
            None if old.entry.name != name => format!("no longer an alias of `{}`", old.entry.name),
            None => format!("the name is gone for {who}; if it was renamed, keep it in `aliases`"),
        };
        Finding::new(kinds, summary)
    }

    fn kept(&self, name: &str, old: Version<'a>, new: Version<'a>) -> Vec<Finding> {
        let mut findings = match (old.entry.name == name, new.entry.name == name) {
            // Aliases are not reported separately from the change to their prompt.
            (false, false) if old.entry.name == new.entry.name => return Vec::new(),
            (true, false) => {
                let summary = format!("unlisted, but still answers as `{}`", new.entry.name);
                vec![Finding::new([Kind::Removed], summary)]
            }
            (false, true) => {
                let summary = format!("listed now; it was an alias of `{}`", old.entry.name);
                vec![Finding::new([Kind::Added], summary)]
            }
            _ => Vec::new(),
        };
        if !access::is_unchanged(old, new) {
            findings.extend(access::widened(self.comparison, old, new));
            findings.extend(access::narrowed(self.comparison, old, new));
        }
        let [old_folder, new_folder] = [old.folder(), new.folder()];
        let is_untouched = std::ptr::eq(old.entry, new.entry)
            && Arc::ptr_eq(old_folder.resources(), new_folder.resources())
            && std::ptr::eq(old_folder.partials(), new_folder.partials())
            && skills::share_files(old, new);
        if !is_untouched {
            let pair = Pair::new(self.comparison, old, new);
            if self.depth == Depth::Everything {
                let callers = pair.callers();
                findings.extend(arguments::findings(&pair, &callers));
                findings.extend(renders::findings(&pair, &callers));
            }
            findings.extend(skills::findings(&pair));
        }
        findings
    }
}
