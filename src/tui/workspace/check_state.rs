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
    /// Only one check runs at a time. The next one covers everything that changed meanwhile.
    pub(super) running: Option<Background<Report>>,
    /// The snapshot and drafts that the latest check started with.
    pub(super) checked: Option<(Arc<Snapshot>, Vec<Source>)>,
}

impl Checks {
    /// Whether the report matches the current library and drafts.
    pub fn is_current(&self) -> bool {
        self.running.is_none()
    }
}
