//! Gives a prompt's findings their files and lines.

use crate::diagnostic::{Diagnostic, FieldPath};
use crate::format;
use crate::registry::{Entry, Snapshot};

pub fn argument_field(index: usize, key: &str) -> FieldPath {
    FieldPath::from("arguments").index(index).key(key)
}

/// Drops the warnings that the prompt allows, and locates the rest. A finding with no file is
/// about the prompt's own file.
pub fn place(
    snapshot: &Snapshot,
    entry: &Entry,
    found: impl IntoIterator<Item = Diagnostic>,
) -> Vec<Diagnostic> {
    let is_allowed = |finding: &Diagnostic| {
        let allow = entry.prompt.as_ref().map(|prompt| &prompt.allow);
        !finding.is_error() && allow.is_some_and(|codes| codes.contains(&finding.code))
    };
    let (mut own, elsewhere): (Vec<_>, Vec<_>) = (found.into_iter())
        .filter(|finding| !is_allowed(finding))
        .partition(|finding| finding.file.as_os_str().is_empty());
    format::locate(&entry.path, &entry.text, entry.prompt.as_ref(), &mut own);
    own.extend(snapshot.locate_all(elsewhere));
    own
}
