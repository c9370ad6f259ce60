//! Marks the files that have changed since git's HEAD, and restores earlier versions as drafts.

use super::{Document, Workspace};
use crate::tui::command::Command;
use crate::tui::source::Source;
use crate::tui::theme::StyleRole;

impl Workspace {
    pub(super) fn refresh_changes(&mut self) {
        if let Some(job) = &self.changes.running {
            // A job that panicked stays here, so that it is not started again and again.
            let Some(marks) = job.results().last() else {
                return;
            };
            let old = self.changes.marks.replace(marks.into());
            self.changes.running = None;
            if old.map(|it| it.kinds.clone())
                != self.changes.marks.as_ref().map(|it| it.kinds.clone())
            {
                self.sort_table();
            }
        }
        let previous = self.changes.marks.clone();
        if previous
            .as_ref()
            .is_none_or(|it| it.is_outdated(&self.snapshot))
        {
            let (versions, snapshot) = (self.place.versions.clone(), self.snapshot.clone());
            let job = self.spawn(move |it| it.send(versions.marks(snapshot, previous.as_deref())));
            self.changes.running = Some(job);
        }
    }

    /// Makes each of `drafts` its file's draft, as a step that can be undone.
    pub fn restore(&mut self, drafts: Vec<Source>, commit: &str) {
        let mut names = Vec::new();
        for source in drafts {
            let path = source.path.clone();
            if !self.documents.contains_key(&path) {
                let saved = Source::find(&self.snapshot, &path);
                self.insert_document(Document::new(
                    saved.clone().unwrap_or(source.clone()),
                    saved,
                ));
            }
            if let Some(document) = self.documents.get_mut(&path) {
                document.checkpoint();
                document.replace(source);
                names.extend(document.is_dirty().then(|| document.name()));
            }
        }
        self.rebuild_list();
        let (save, save_all) = (self.key(Command::Save), self.key(Command::SaveAll));
        let is_only_open = self.document().is_some_and(Document::is_dirty) && names.len() == 1;
        let message = match names.join(", ") {
            none if none.is_empty() => {
                format!("{commit} is the saved version, so there is no draft")
            }
            name if is_only_open => {
                format!("Restored {name} from {commit} as a draft; {save} saves it")
            }
            all => format!("Restored {all} from {commit}, unsaved; {save_all} saves every draft"),
        };
        self.notify(message, StyleRole::Good);
    }
}
