//! Checks the library in the background whenever it or a draft changes.

use std::sync::Arc;

use super::{Document, Workspace};
use crate::diagnostic::Code;
use crate::tui::theme::StyleRole;
use crate::tui::widget::Page;
use crate::tui::work::Report;

impl Workspace {
    pub(super) fn refresh_checks(&mut self) {
        if let Some(job) = &self.checks.running {
            let has_ended = job.has_ended();
            match job.results().last() {
                Some(report) => self.checks.report = report,
                None if has_ended => {}
                None => return,
            }
            self.checks.running = None;
            self.sort_table();
            self.find_includers();
        }
        let is_checked = self
            .checks
            .checked
            .as_ref()
            .is_some_and(|(snapshot, drafts)| {
                Arc::ptr_eq(snapshot, &self.snapshot)
                    && self.drafts().map(|it| it.source()).eq(drafts)
            });
        if !is_checked {
            let (snapshot, drafts) = (self.snapshot.clone(), self.draft_sources());
            self.checks.checked = Some((snapshot.clone(), drafts.clone()));
            let job = self.spawn(move |reporter| reporter.send(Report::new(&drafts, snapshot)));
            self.checks.running = Some(job);
        }
    }

    /// The expectations that fail in the prompt that the preview shows.
    pub fn failed_examples(&self) -> Page {
        let includer = self.includer().map(|entry| entry.path.as_path());
        let mut page = Page::default();
        if let Some(path) = includer.or(self.open_path()) {
            let findings = self.checks.report.findings_in(path).iter();
            for failure in findings.filter(|it| it.code == Code::FailedExample) {
                page.line(&failure.message, StyleRole::Error);
            }
        }
        // The preview has only the open file's draft.
        let is_other = |draft: &Document| Some(&*draft.source().path) != self.open_path();
        if !page.text.is_empty() && self.drafts().any(is_other) {
            page.push(" (if every draft is saved)", StyleRole::Muted);
        }
        page
    }
}
