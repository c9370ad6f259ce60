//! The linter: loading errors, likely mistakes, and the examples run as tests.

mod compatibility;
mod data;
mod directives;
mod dollars;
mod examples;
mod hidden_text;
mod library;
mod placement;
mod prompt;
mod secrets;
mod skill_links;
mod skills;
mod templates;
#[cfg(test)]
mod tests;
mod variables;

use std::path::Path;

use rayon::prelude::*;

pub use self::compatibility::{Reach, client_findings, client_findings_for, reach};
use self::placement::place;
pub use self::secrets::mask_secrets;
use crate::diagnostic::Diagnostic;
use crate::registry::{Entry, Snapshot};

/// Every finding in a library, in order of file and line. This renders every example.
pub fn findings(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let of_entry = |entry: &Entry| {
        let lints = prompt::lint(snapshot, entry).into_iter();
        let lints = lints.chain(skills::lint_files(snapshot, entry));
        place(snapshot, entry, lints.chain(examples::run(snapshot, entry)))
    };
    let entries = snapshot.entries();
    let mut found: Vec<Diagnostic> = entries
        .par_iter()
        .flat_map_iter(|it| of_entry(it))
        .collect();
    found.extend(templates::lint_partials(
        snapshot,
        entries.iter().map(|it| &**it),
    ));
    found.extend(snapshot.diagnostics().into_iter().cloned());
    let skipped = snapshot.skipped().iter();
    found.extend(skipped.filter_map(|(path, skip)| skip.warning(path)));
    found.extend(snapshot.locate_all(library::lint(snapshot)));
    secrets::mask_findings(snapshot, in_order(found))
}

/// The findings about one prompt that need no render.
pub fn findings_for(snapshot: &Snapshot, entry: &Entry) -> Vec<Diagnostic> {
    let mut found = place(snapshot, entry, prompt::lint(snapshot, entry));
    found.extend(templates::lint_partials(snapshot, [entry]));
    found.extend(snapshot.diagnostics_of(entry).cloned());
    secrets::mask_findings(snapshot, in_order(found))
}

/// The findings about one file that is not a prompt.
pub fn findings_in(snapshot: &Snapshot, file: &Path) -> Vec<Diagnostic> {
    let mut found = match snapshot.partial_name(file) {
        Some(_) => templates::lint_partials(snapshot, snapshot.includers(file).map(|it| &**it)),
        None => snapshot.locate_all(library::lint(snapshot)),
    };
    found.retain(|finding| finding.file == file);
    found.extend(
        snapshot
            .diagnostics()
            .into_iter()
            .filter(|it| it.file == file)
            .cloned(),
    );
    secrets::mask_findings(snapshot, in_order(found))
}

/// Sorts findings by file and line.
pub fn in_order(mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    found.sort_by_cached_key(|it| (it.file.clone(), it.line_and_column(), it.message.clone()));
    found
}
