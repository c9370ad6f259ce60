//! Who gains and who loses a collection, a view or a field.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::callers::describe;
use super::comparison::Comparison;
use super::report::{Change, Finding, Kind, Subject, quoted_list};
use crate::access::{Caller, Persona};
use crate::content::TargetKind;
use crate::registry::{Folder, Snapshot};

pub fn changes(comparison: &Comparison) -> Vec<Change> {
    let all = [comparison.old, comparison.new].into_iter();
    let paths = all
        .flat_map(Snapshot::folders)
        .map(|it| &it.location().path);
    let mut changes = Vec::new();
    for path in paths.collect::<BTreeSet<_>>() {
        let folders = [comparison.old, comparison.new]
            .map(|side| side.folders().iter().find(|it| it.location().path == *path));
        if matches!(folders, [Some(old), Some(new)] if Arc::ptr_eq(old.resources(), new.resources()))
        {
            continue;
        }
        let mut targets: Vec<_> = (folders.into_iter().flatten().flat_map(Folder::targets))
            .map(|it| (Subject::target(it.kind, &it.id), it.kind))
            .collect();
        targets.sort_by(|a, b| a.0.cmp(&b.0));
        targets.dedup();
        for (subject, kind) in targets {
            let id = subject.parts().1;
            let [old, new] = folders.map(|folder| Source { folder, kind, id });
            let findings = findings(&comparison.callers, old, new);
            changes.extend((!findings.is_empty()).then_some(Change {
                subject,
                path: None,
                findings,
            }));
        }
    }
    changes
}

/// A collection or a view in one of the snapshots, where it may not exist.
#[derive(Clone, Copy)]
struct Source<'a> {
    folder: Option<&'a Folder>,
    kind: TargetKind,
    id: &'a str,
}

impl<'a> Source<'a> {
    fn exists(self) -> bool {
        (self.folder).is_some_and(|it| it.content().gate(self.kind, self.id).is_some())
    }

    fn admits(self, caller: &Caller) -> bool {
        (self.folder).is_some_and(|it| it.reader(caller).admits(self.kind, self.id).is_ok())
    }

    /// The collection that a view queries.
    fn queried(self) -> Option<&'a str> {
        let view = self.folder?.content().views.get(self.id);
        let query = view.filter(|_| self.kind == TargetKind::View)?.query()?;
        Some(&query.collection)
    }

    /// The outermost fields that `persona` sees here and that `other` withholds.
    fn fields_withheld_by(self, other: Self, persona: Persona) -> Vec<String> {
        let Some((own, others)) = self.folder.zip(other.folder) else {
            return Vec::new();
        };
        let mut fields = own.content().visible_fields(self.kind, self.id, persona);
        // Rows from a different collection are different data, even if the field names match.
        if self.queried() == other.queried() {
            fields.retain(|field| others.content().withholds(self.kind, self.id, field));
            if !fields.is_empty() {
                fields = &fields - &others.content().visible_fields(self.kind, self.id, persona);
            }
        }
        let has_listed_parent =
            |it: &str| it.rsplit_once('.').is_some_and(|it| fields.contains(it.0));
        fields
            .iter()
            .filter(|it| !has_listed_parent(it))
            .cloned()
            .collect()
    }
}

fn findings(callers: &[Caller], old: Source, new: Source) -> Vec<Finding> {
    let mut findings = Vec::new();
    let directions = [
        (old, new, Kind::Widened, Kind::Added, "now readable by"),
        (
            new,
            old,
            Kind::Narrowed,
            Kind::Removed,
            "no longer readable by",
        ),
    ];
    for (without, with, kind, presence, verb) in directions {
        // Admin can read everything that exists, so a difference for admin alone is not an access
        // change.
        let differs = |caller: &Caller| {
            with.admits(caller)
                && !without.admits(caller)
                && (without.exists() || !caller.is_admin())
        };
        if let Some(who) = describe(callers, differs) {
            let kinds = [kind]
                .into_iter()
                .chain((!without.exists()).then_some(presence));
            findings.push(Finding::new(kinds, format!("{verb} {who}")));
        }

        let reads_both = |caller: &Caller| with.admits(caller) && without.admits(caller);
        let fields = Persona::ALL.map(|persona| {
            match callers
                .iter()
                .any(|it| it.persona() == persona && reads_both(it))
            {
                true => with.fields_withheld_by(without, persona),
                false => Vec::new(),
            }
        });
        for distinct in fields
            .iter()
            .filter(|it| !it.is_empty())
            .collect::<BTreeSet<_>>()
        {
            let sees = |it: &Caller| reads_both(it) && fields[it.persona() as usize] == *distinct;
            let who = describe(callers, sees).unwrap_or_default();
            let (noun, is) = if distinct.len() == 1 {
                ("field", "is")
            } else {
                ("fields", "are")
            };
            let summary = format!("the {noun} {} {is} {verb} {who}", quoted_list(distinct));
            findings.push(Finding::new([kind], summary));
        }
    }
    findings
}
