//! Resolves prompts' aliases, and finds clashes between them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::entry::Entry;
use crate::diagnostic::{Code, Diagnostic, FieldPath, slash_path};
use crate::prompt::PromptName;

#[derive(Default)]
pub(super) struct Aliases {
    /// The index of the entry that each usable alias leads to.
    pub targets: HashMap<String, usize>,
    /// Problems, by the entry's index. Each disables only the alias, not its prompt.
    pub problems: Vec<(usize, Diagnostic)>,
}

impl Aliases {
    /// `entries` are in name order.
    pub fn of(entries: &[Arc<Entry>]) -> Self {
        let mut aliases = Self::default();
        // For each alias, the index of each entry that has it, and its place in that entry's list.
        let mut claims = BTreeMap::<String, Vec<(usize, usize)>>::new();
        for (index, entry) in entries.iter().enumerate() {
            let own = entry.prompt.iter().flat_map(|prompt| &prompt.aliases);
            for (place, alias) in own.enumerate() {
                if PromptName::from_path(alias).is_ok_and(|name| name.as_str() == alias) {
                    let all = claims.entry(entry.location.served_name(alias)).or_default();
                    all.extend(
                        (all.last().map(|it| it.0) != Some(index)).then_some((index, place)),
                    );
                } else {
                    let message =
                        format!("`{alias}` can't be a prompt's name, so this alias is ignored");
                    let problem = Diagnostic::new(Code::UnusedAlias, message)
                        .hint("use lower-case letters, digits, `_` and `-`");
                    aliases.report(entries, (index, place), problem);
                }
            }
        }
        for (alias, mut claims) in claims {
            claims.sort_by_key(|&(index, _)| entries[index].location.index);
            let first = entries.partition_point(|entry| entry.name < alias);
            let named = entries.get(first).filter(|entry| entry.name == alias);
            for (n, &claim) in claims.iter().enumerate() {
                let entry = &entries[claim.0];
                let is_before = |other: &&Arc<Entry>| other.location.index <= entry.location.index;
                let rival = claims.get(usize::from(n == 0)).map(|it| &entries[it.0]);
                let (other, what) = match (named, rival.filter(is_before)) {
                    (Some(other), _) => (other, "the name"),
                    (None, Some(other)) => (other, "also an alias"),
                    (None, None) => {
                        aliases.targets.insert(alias.clone(), claim.0);
                        continue;
                    }
                };
                // A clash with another folder, which may be someone else's, or with the prompt's
                // own name is only a warning.
                let is_error =
                    other.location.index == entry.location.index && !Arc::ptr_eq(other, entry);
                let code = if is_error {
                    Code::DuplicateName
                } else {
                    Code::UnusedAlias
                };
                let path = slash_path(&other.path);
                let message = format!("`{alias}` is {what} of {path}, so this alias is ignored");
                let problem = Diagnostic::new(code, message).hint("remove the alias");
                aliases.report(entries, claim, problem);
            }
        }
        aliases
    }

    fn report(
        &mut self,
        entries: &[Arc<Entry>],
        (index, place): (usize, usize),
        problem: Diagnostic,
    ) {
        let is_allowed = (entries[index].prompt.iter()).any(|it| it.allow.contains(&problem.code));
        if problem.is_error() || !is_allowed {
            (self.problems).push((index, problem.at(FieldPath::from("aliases").index(place))));
        }
    }
}
