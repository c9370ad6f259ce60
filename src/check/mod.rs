//! The linter: what loading found, what is likely a mistake, and the examples run as tests.

pub mod clients;
mod compatibility;
mod data;
mod examples;
mod library;
mod prompt;
mod secrets;
mod texts;
mod variables;

use rayon::prelude::*;

pub use self::compatibility::{client_findings, client_findings_for};
use self::texts::Included;
pub use self::texts::{content_named, partials_reached};
use crate::diagnostic::Diagnostic;
use crate::registry::{Entry, Snapshot};

/// Everything about a library, in order of file and line. This renders every example.
pub fn findings(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let included = Included::default();
    let of_entry = |entry: &Entry| {
        let found = prompt::lint(snapshot, entry, &included)
            .into_iter()
            .chain(examples::run(snapshot, entry));
        placed(snapshot, entry, found)
    };
    let mut found: Vec<Diagnostic> = snapshot
        .entries()
        .par_iter()
        .flat_map_iter(|entry| of_entry(entry))
        .collect();
    found.extend(snapshot.diagnostics().into_iter().cloned());
    found.extend(snapshot.locate_all(library::lint(snapshot)));
    in_order(found)
}

/// Everything about one prompt that can be told without rendering it.
pub fn findings_for(snapshot: &Snapshot, entry: &Entry) -> Vec<Diagnostic> {
    let mut found = placed(
        snapshot,
        entry,
        prompt::lint(snapshot, entry, &Included::default()),
    );
    found.extend(snapshot.diagnostics_of(entry).cloned());
    in_order(found)
}

/// Drops what the prompt silences, and gives the rest their lines. An error can't be silenced.
fn placed(
    snapshot: &Snapshot,
    entry: &Entry,
    found: impl IntoIterator<Item = Diagnostic>,
) -> Vec<Diagnostic> {
    let allowed = entry
        .prompt
        .as_ref()
        .map_or(&[][..], |prompt| &prompt.allow);
    let kept = found
        .into_iter()
        .filter(|finding| finding.is_error() || !allowed.contains(&finding.code));
    let (mut own, elsewhere): (Vec<_>, Vec<_>) =
        kept.partition(|finding| finding.file.as_os_str().is_empty());
    crate::format::locate(&entry.path, &entry.text, entry.prompt.as_ref(), &mut own);
    own.extend(snapshot.locate_all(elsewhere));
    own
}

/// A fault in a partial is found once for each prompt that includes it, and said once.
pub fn in_order(mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    found.sort_by_cached_key(|finding| {
        (
            finding.file.clone(),
            finding.line_and_column(),
            finding.message.clone(),
        )
    });
    found.dedup();
    found
}
