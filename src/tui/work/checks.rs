//! What `cuedeck check` would find if every draft were saved.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::check;
use crate::diagnostic::{Diagnostic, Severity};
use crate::registry::Snapshot;
use crate::server::STACK_BYTES;
use crate::tui::source::Source;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Counts {
    pub errors: usize,
    pub warnings: usize,
}

impl Counts {
    fn add(&mut self, finding: &Diagnostic) {
        self.errors += usize::from(finding.severity == Severity::Error);
        self.warnings += usize::from(finding.severity == Severity::Warning);
    }
}

#[derive(Default)]
pub struct Report {
    /// In order of file.
    findings: Vec<Diagnostic>,
    pub total: Counts,
    /// For each file, and for each folder that holds one.
    counts: HashMap<PathBuf, Counts>,
}

impl Report {
    pub fn new(drafts: &[Source], mut snapshot: Arc<Snapshot>) -> Self {
        let mut report = Self::default();
        for source in drafts {
            match source.draft() {
                Ok(draft) => snapshot = snapshot.with_draft(&draft).into(),
                Err(problem) => report.findings.push(problem),
            }
        }
        // On the shared pool, a large library's check would hold up reloading and searching.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
        if let Ok(pool) = pool.stack_size(STACK_BYTES).build() {
            (report.findings).extend(pool.install(|| check::findings(&snapshot)));
        }
        report.findings.sort_by(|a, b| a.file.cmp(&b.file));
        for finding in &report.findings {
            report.total.add(finding);
            for path in finding.file.ancestors() {
                (report.counts.entry(path.to_owned()).or_default()).add(finding);
            }
        }
        report
    }

    pub fn counts(&self, path: &Path) -> Counts {
        self.counts.get(path).copied().unwrap_or_default()
    }

    pub fn findings_in(&self, file: &Path) -> &[Diagnostic] {
        let from = self.findings.partition_point(|it| it.file.as_path() < file);
        let rest = &self.findings[from..];
        &rest[..rest.partition_point(|it| it.file == file)]
    }

    pub fn most_severe_first(&self) -> Vec<Diagnostic> {
        let mut findings = self.findings.clone();
        findings.sort_by_key(|finding| Reverse(finding.severity));
        findings
    }
}
