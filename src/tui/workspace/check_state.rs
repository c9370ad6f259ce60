//! The background check that is running, and the result of the last one.

use std::sync::Arc;

use crate::registry::Snapshot;
use crate::tui::background::Background;
use crate::tui::source::Source;
use crate::tui::work::Report;

#[derive(Default)]
pub struct Checks {
    /// The result of the last check that ended.
    pub report: Report,
    /// Only one check runs at a time. The next takes in all that changed meanwhile.
    pub(super) running: Option<Background<Report>>,
    /// What the last check that started was given.
    pub(super) checked: Option<(Arc<Snapshot>, Vec<Source>)>,
}

impl Checks {
    /// Whether the report is about the library and the drafts as they are now.
    pub fn is_current(&self) -> bool {
        self.running.is_none()
    }
}
