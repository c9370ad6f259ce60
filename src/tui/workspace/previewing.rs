//! Requests a preview whenever its inputs change, and keeps the latest one.

use super::{AfterTask, Workspace};
use crate::diagnostic::Diagnostic;
use crate::template::Effort;
use crate::tui::event::Effect;
use crate::tui::widget::common_prefix_len;
use crate::tui::work::{Column, Job, Preview, PreviewJob, Request, Task, Unfolded};

impl Workspace {
    /// The latest preview, if it is of the open document.
    pub fn current_preview(&self) -> Option<&Preview> {
        let latest = self.preview.latest.as_deref()?;
        (self.open_path()? == latest.request.source.path).then_some(latest)
    }

    /// What the open file gives the previewed caller, once that is known.
    pub fn column(&self) -> Option<&Column> {
        let (caller, mut columns) = (self.caller(), self.current_preview()?.columns.iter());
        columns.find(|column| column.caller == caller)
    }

    /// Whether a pane would be drawn empty because its preview has not arrived.
    pub fn is_preview_missing(&self) -> bool {
        let is_comparison = self
            .current_preview()
            .is_some_and(|it| it.request.is_comparison);
        let is_shown = self.column().is_some() && (is_comparison || !self.preview.is_comparing);
        self.preview.requested.is_some() && !self.preview.is_late && !is_shown
    }

    pub fn has_long_values(&self) -> bool {
        let has_folds = self.column().is_some_and(|it| it.sources.folds > 0);
        has_folds || self.preview.unfolded != Unfolded::default()
    }

    /// Unfolds every long value if any is folded, and otherwise folds them again.
    pub fn toggle_folds(&mut self) {
        match self.column().map(|column| column.sources.folds) {
            Some(1..) => self.preview.unfolded = Unfolded::All,
            _ if self.has_long_values() => self.preview.unfolded = Unfolded::default(),
            _ => self.inform("The preview has no value that is long enough to fold"),
        }
    }

    pub fn preview_request(&self) -> Option<Request> {
        let document = self.document()?;
        Some(Request {
            source: document.source().clone(),
            is_draft: document.is_dirty(),
            values: document.values.clone(),
            files: document.files.clone(),
            includer: self.includer().map(|entry| entry.path.clone()),
            caller: self.caller(),
            is_comparison: self.preview.is_comparing,
            unfolded: self.preview.unfolded.clone(),
            mode: self.preview.mode,
        })
    }

    pub fn copy_preview(&mut self) {
        if let Some(request) = self.preview_request() {
            self.start(Task::Copy(request), AfterTask::Stay);
        }
    }

    pub fn request_preview(&mut self) {
        let previewed = self.preview.requested.as_ref().map(|it| &*it.source.path);
        if previewed != self.open_path() {
            self.preview.unfolded = Unfolded::default();
        }
        let request = self.preview_request();
        if request == self.preview.requested {
            return;
        }
        self.preview.requested.clone_from(&request);
        if let Some(request) = request {
            self.preview.serial += 1;
            let job = PreviewJob {
                request,
                snapshot: self.snapshot.clone(),
                serial: self.preview.serial,
                effort: Effort::Quick,
            };
            self.effects.push(Effect::Job(Job::Preview(job.into())));
        }
    }

    /// Shows a new preview. Each column keeps its scroll position, or scrolls to an edit.
    pub fn show_preview(&mut self, mut new: Box<Preview>) {
        // A slow render can end after a later, quick one.
        if self.preview.latest.as_ref().map(|old| old.serial) > Some(new.serial) {
            return;
        }
        let old = self.preview.latest.take();
        let old = old.filter(|old| old.request.source.path == new.request.source.path);
        let old_columns = old.into_iter().flat_map(|old| old.columns);
        let half_typed = self.focus.editing && new.findings.iter().any(Diagnostic::is_error);
        for (old, new) in old_columns.zip(&mut new.columns) {
            let was_rendered = old.is_rendered() || old.last_good.is_some();
            let shown = old.last_good.unwrap_or(old.pager);
            if half_typed && was_rendered && !new.is_rendered() && old.caller == new.caller {
                new.last_good = Some(shown);
                continue;
            }
            let (before, after) = (&shown.page.text, &new.pager.page.text);
            if self.focus.editing && before != after {
                shown
                    .viewport
                    .reveal(common_prefix_len(before.bytes(), after.bytes()));
            }
            new.pager.viewport = shown.viewport;
        }
        if let (Some(document), Some(arguments)) = (self.document_mut(), &new.arguments)
            && *document.source() == new.request.source
        {
            document.set_implied_arguments(arguments);
        }
        self.preview.latest = Some(new);
        self.preview.is_late = false;
    }
}
