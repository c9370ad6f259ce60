//! The life of a draft: autosaving, saving, discarding and recovering it.

use std::mem;

use super::{AfterTask, Document, Pane, Workspace};
use crate::registry::{AliasChange, Destination, folder_holding};
use crate::tui::command::Command;
use crate::tui::event::Effect;
use crate::tui::source::Source;
use crate::tui::work::{DiskJob, SaveConfirmation, Task};

impl Workspace {
    pub fn start(&mut self, task: Task, after: AfterTask) {
        self.autosave();
        self.task = Some(after);
        self.queue(DiskJob::Task(Box::new(task)));
    }

    /// Starts a task on the open document.
    pub fn start_on_open(&mut self, task: impl FnOnce(Source) -> Task, after: AfterTask) {
        if let Some(document) = self.document() {
            self.start(task(document.source().clone()), after);
        }
    }

    /// Queues the writes that bring the state folder's drafts up to date.
    pub(super) fn autosave(&mut self) {
        let mut changes = Vec::new();
        for (path, document) in &mut self.documents {
            let draft = document.is_dirty().then(|| document.source());
            if draft != document.autosaved.as_ref() {
                document.autosaved = draft.cloned();
                changes.push((path.clone(), document.autosaved.clone()));
            }
            if document.touched && self.open.as_ref() == Some(path) {
                self.form_texts.keep_values(document);
            }
        }
        changes.extend(self.form_texts.take_changes());
        for (path, draft) in changes {
            self.queue(DiskJob::Autosave(path, draft));
        }
    }

    pub fn save(&mut self, confirmed: SaveConfirmation, after: AfterTask) {
        self.follow_name();
        self.start_on_open(|source| Task::Save(source, confirmed), after);
    }

    /// Moves an unsaved prompt to the path that matches its name, once no form is editing the name.
    pub(super) fn follow_name(&mut self) {
        let Some(moved) = self.under_own_name() else {
            return;
        };
        let path = moved.path.clone();
        if let Some((old, mut document)) =
            (self.open.take()).and_then(|it| self.documents.remove_entry(&it))
        {
            document.move_to(moved);
            self.form_texts.forget_file(&old);
            self.queue(DiskJob::Autosave(old, None));
            self.documents.insert(path.clone(), document);
            self.open = Some(path.clone());
        }
        self.rebuild_tree();
        self.select(&path);
    }

    fn under_own_name(&self) -> Option<Source> {
        let source = self
            .document()
            .map(Document::source)
            .filter(|it| it.base.is_none())?;
        let (name, local) = (
            &source.prompt.as_ref()?.name,
            source.location.local(&source.path),
        );
        (source.format?.path_beside(local, name) != local && !self.focus.has_popup).then_some(())?;
        let draft = self
            .snapshot
            .copy_draft(
                &source.draft().ok()?,
                Destination {
                    name: name.to_string(),
                    folder: Some(folder_holding(local).to_owned()),
                    aliases: AliasChange::Keep,
                },
            )
            .ok()?;
        (!self.list.contains(&draft.path)).then(|| Source::parse(&self.snapshot, draft))
    }

    /// Opens each draft in turn, so that any question is about the prompt on the screen.
    pub fn save_all(&mut self, then_quit: bool) {
        let next = self.drafts().next().map(|it| it.source().path.clone());
        if let Some(path) = next {
            self.select(&path);
            self.save(Default::default(), AfterTask::SaveRest { then_quit });
        } else if then_quit {
            self.effects.push(Effect::Quit);
        }
    }

    pub fn discard(&mut self) {
        self.start_on_open(|source| Task::Discard(source.path), AfterTask::Stay);
    }

    pub fn discard_all_and_quit(&mut self) {
        for path in mem::take(&mut self.documents).into_keys() {
            self.queue(DiskJob::Autosave(path, None));
        }
        self.effects.push(Effect::Quit);
    }

    /// Drops the open draft, after the state folder has dropped its copy.
    pub fn finish_discard(&mut self) {
        let key = self.key(Command::Revert);
        if let Some(document) = self.document_mut().filter(|it| it.saved().is_some()) {
            document.discard();
            document.autosaved = None;
            self.inform(format!("Discarded the draft; {key} brings it back"));
        } else if let Some(path) = &self.open {
            self.documents.remove(path);
            self.rebuild_list();
        }
        self.focus_pane(Pane::List);
    }

    /// Opens a draft that has no file yet.
    pub fn add_document(&mut self, source: Source, after: AfterTask) {
        let path = source.path.clone();
        self.insert_document(Document::new(source, None));
        self.rebuild_list();
        self.select(&path);
        if self.can_run(Command::Edit) {
            self.start_editing();
        }
        let key = self.key(Command::Save);
        match after {
            AfterTask::Save => self.save(SaveConfirmation::default(), AfterTask::Stay),
            _ => self.inform(format!("A draft until {key} saves it")),
        }
    }

    /// Switches the open document between its prompt and its file's text.
    pub fn reopen(&mut self, source: Source, after: AfterTask) {
        let as_text = source.prompt.is_none();
        self.with_document(|document| {
            document.checkpoint();
            document.replace(source);
            if let AfterTask::GoTo(at) = after {
                document.editor.select(at..at);
            }
        });
        match as_text {
            true => self.start_editing(),
            false => self.focus_pane(Pane::List),
        }
    }

    /// Opens drafts that another workbench left. `waiting` counts older drafts of the same files.
    pub fn add_recovered(&mut self, mut sources: Vec<Source>, waiting: usize) {
        let forms = self.form_texts.recover(&mut sources).join(", ");
        if !forms.is_empty() {
            self.warn(format!("These forms still have what you typed: {forms}"));
        }
        for document in self.documents.values_mut().filter(|it| !it.touched) {
            self.form_texts.restore_values(document);
        }
        let Some(newest) = sources.first().map(|source| source.path.clone()) else {
            return;
        };
        self.autosave();
        let mut names = Vec::new();
        for source in sources {
            let saved = Source::find(&self.snapshot, &source.path);
            let mut document = Document::new(source.clone(), saved);
            names.extend(document.is_dirty().then(|| document.name()));
            // The autosave above may have queued the removal of this path's draft.
            document.autosaved = document.is_dirty().then(|| source.clone());
            self.queue(DiskJob::Autosave(source.path, document.autosaved.clone()));
            self.insert_document(document);
        }
        self.rebuild_list();
        if !names.is_empty() {
            self.select(&newest);
            self.warn(format!("Recovered unsaved drafts: {}", names.join(", ")));
        }
        if waiting > 0 {
            self.warn(format!(
                "{waiting} more of the same files will follow, as each is saved or discarded"
            ));
        }
    }
}
