//! Whatever may take time. Jobs only read, and only the latest of a kind matters; chores may write.

mod diff;
mod disk;
mod filter;
mod messages;
mod preview;

use std::sync::Arc;

pub use self::disk::{DiskJob, DiskWorker, Outcome, SaveConfirmation, Task};
pub use self::filter::{Matches, Query, Row, finder};
pub use self::preview::{Column, Order, Preview, PreviewMode, Request};
use super::app::Event;
use super::source::Source;
use super::theme::StyleRole;
use super::widget::Page;
use crate::check;
use crate::diagnostic::{Diagnostic, Severity};
use crate::registry::Snapshot;
use crate::template::Effort;

/// The sources are the drafts, which stand in for their files.
pub enum Job {
    Preview(Box<Order>),
    Filter(Query, Vec<Source>, Arc<Snapshot>),
    Check(Vec<Source>, Arc<Snapshot>),
}

pub enum Progress {
    Done(Event),
    /// The job would hold up those after it, and should run where it can take its time.
    Slow(Job),
}

impl Job {
    pub fn run(self) -> Progress {
        Progress::Done(match self {
            Self::Preview(order) => match preview::run(&order) {
                Some(preview) => Event::Previewed(preview.into()),
                None => {
                    return Progress::Slow(Self::Preview(
                        Order {
                            effort: Effort::Full,
                            ..*order
                        }
                        .into(),
                    ));
                }
            },
            Self::Filter(query, drafts, snapshot) => {
                Event::Filtered(filter::run(query, &drafts, &snapshot))
            }
            Self::Check(drafts, snapshot) => Event::Checked(check_all(&drafts, snapshot)),
        })
    }
}

/// What `cuedeck check` would find if every draft were saved, gravest first.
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

pub fn severity_ink(severity: Severity) -> StyleRole {
    match severity {
        Severity::Error => StyleRole::Error,
        Severity::Warning => StyleRole::Warning,
        Severity::Note => StyleRole::Muted,
    }
}

/// Adds what is wrong and what to do about it.
pub fn describe(page: &mut Page, finding: &Diagnostic) {
    page.push(&finding.message, severity_ink(finding.severity));
    if let Some(hint) = &finding.hint {
        page.push(format!(" · {hint}"), StyleRole::Muted);
    }
}
