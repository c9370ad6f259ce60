//! Which saved files have changed for callers since git's HEAD.

use std::path::Path;
use std::sync::Arc;

use crate::diff::Kind;
use crate::tui::background::Background;
use crate::tui::work::Marks;

#[derive(Default)]
pub struct Changes {
    pub(super) marks: Option<Arc<Marks>>,
    pub(super) running: Option<Background<Marks>>,
}

impl Changes {
    /// The most important kind of change to a saved file, or within a folder, since HEAD.
    pub fn kind(&self, path: &Path) -> Option<Kind> {
        self.marks.as_ref()?.kinds.get(path).copied()
    }
}
