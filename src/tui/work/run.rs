//! Running the jobs that only read: previews, filters and checks.

use std::sync::Arc;

use super::{Job, filter, preview};
use crate::check;
use crate::diagnostic::Diagnostic;
use crate::registry::Snapshot;
use crate::template::Effort;
use crate::tui::app::Event;
use crate::tui::source::Source;

pub enum Progress {
    Done(Event),
    /// The job would hold up those after it, and should run where it can take its time.
    Slow(Job),
}

impl Job {
    pub fn run(self) -> Progress {
        Progress::Done(match self {
            Self::Preview(mut order) => match preview::run(&order) {
                Some(preview) => Event::Previewed(preview.into()),
                None => {
                    order.effort = Effort::Full;
                    return Progress::Slow(Self::Preview(order));
                }
            },
            Self::Filter(query, drafts, snapshot) => {
                Event::Filtered(filter::run(query, &drafts, &snapshot))
            }
            Self::Check(drafts, snapshot) => Event::Checked(check_all(&drafts, snapshot)),
        })
    }
}

/// What `cuedeck check` would find if every draft were saved, most severe first.
fn check_all(drafts: &[Source], mut snapshot: Arc<Snapshot>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for source in drafts {
        match source.draft() {
            Ok(draft) => snapshot = snapshot.with_draft(&draft).into(),
            Err(problem) => findings.push(problem),
        }
    }
    findings.extend(check::findings(&snapshot));
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings
}
