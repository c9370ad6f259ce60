//! Asks for confirmation before a disk task, and handles each task's outcome.

use std::sync::Arc;

use super::App;
use crate::registry::Snapshot;
use crate::tui::command::Command;
use crate::tui::event::Effect;
use crate::tui::popups;
use crate::tui::popups::question::Question;
use crate::tui::popups::viewer::Viewer;
use crate::tui::theme::StyleRole::{Error, Good, Muted, Strong, Text, Warning};
use crate::tui::widget::Page;
use crate::tui::work::{Outcome, Task};
use crate::tui::workspace::{AfterTask, Workspace};

impl App {
    fn ask(&mut self, mut question: Question) {
        question.interrupts_typing = self.mid_typing || self.workspace.focus.editing;
        self.open(question);
    }

    /// Asks only about a draft that has no file, since discarding any other can be undone.
    pub(super) fn ask_to_discard(&mut self) {
        if self
            .workspace
            .document()
            .and_then(|it| it.saved())
            .is_some()
        {
            return self.workspace.discard();
        }
        let title = format!("Discard {}?", self.workspace.open_name());
        let page = Page::of("It has never been saved, so all of it will be lost.", Text);
        self.ask(Question::new(title, page).answer("y", "discard", Workspace::discard));
    }

    pub(super) fn ask_to_delete(&mut self) {
        let Some(document) = self.workspace.document().filter(|it| it.saved().is_some()) else {
            return self.ask_to_discard();
        };
        let path = document.source().path.clone();
        let mut page = Page::of(path.display().to_string(), Strong);
        if document.is_dirty() {
            page.push(" and its draft", Text);
        }
        let snapshot = &self.workspace.snapshot;
        if snapshot.skill_with_folder(&path).is_some() {
            page.push(", with its whole folder,", Warning);
        }
        page.push(" will be deleted permanently.", Text);
        if let Some(users) = self.workspace.recent_users() {
            page.paragraph(users, Warning);
        }
        for (index, entry) in snapshot.includers(&path).enumerate() {
            if index == 0 {
                page.paragraph("These prompts include it, and may then fail:", Warning);
            }
            page.line("• ", Warning).push(entry.name.as_str(), Text);
        }
        let delete = |it: &mut Workspace| it.start(Task::Delete(path), AfterTask::Stay);
        let question = Question::new(format!("Delete {}?", document.name()), page);
        self.ask(question.answer("y", "delete", delete));
    }

    pub(super) fn ask_to_quit(&mut self) {
        let mut page = Page::default();
        for document in self.workspace.drafts() {
            page.line("• ", Warning).push(document.name(), Text);
        }
        if page.text.is_empty() {
            return self.workspace.effects.push(Effect::Quit);
        }
        page.paragraph("Drafts that you keep are back at the next start.", Muted);
        let keep = |it: &mut Workspace| it.start(Task::Leave, AfterTask::Stay);
        let question = Question::new("Quit with unsaved drafts?", page)
            .answer("yqk", "quit and keep", keep)
            .answer("s", "save all", |it| it.save_all(true))
            .answer("d", "discard all", Workspace::discard_all_and_quit);
        self.ask(question);
    }

    pub(super) fn finish_task(&mut self, outcome: Outcome, snapshot: Arc<Snapshot>) {
        let workspace = &mut self.workspace;
        let after = workspace.task.take().unwrap_or(AfterTask::Stay);
        let mut submitted_form = workspace.form_texts.submitted.take();
        match outcome {
            Outcome::Saved(saved, next_drafts) => {
                workspace.notify(format!("Saved {}", saved.path.display()), Good);
                if let Some(document) = workspace.documents.get_mut(&saved.path) {
                    document.mark_saved(saved);
                }
                workspace.reload(snapshot.clone());
                match after {
                    AfterTask::SaveRest { then_quit } if next_drafts.is_empty() => {
                        workspace.save_all(then_quit)
                    }
                    _ => workspace.add_recovered(next_drafts, 0),
                }
            }
            Outcome::Conflict(page, confirmed) => {
                let title = format!("{} changed on disk", workspace.open_name());
                let overwrite = move |it: &mut Workspace| it.save(confirmed, after);
                let question = Question::new(title, page)
                    .command("e", "keep editing", Command::Edit)
                    .answer("o", "overwrite with mine", overwrite)
                    .require_ctrl_for_last()
                    .answer("r", "reload theirs", Workspace::discard)
                    .require_ctrl_for_last();
                self.ask(question);
            }
            Outcome::Withdraws(page, confirmed) => {
                let title = match workspace
                    .document()
                    .is_some_and(|it| it.source().kind.is_data())
                {
                    true => "This file has an error",
                    false => "This save would withdraw a served prompt",
                };
                let question = Question::new(title, page);
                self.ask(question.answer("y", "save anyway", move |it| it.save(confirmed, after)));
            }
            Outcome::Widens(page, confirmed) => {
                let question = Question::new("This save would widen access", page);
                self.ask(question.answer("y", "save anyway", move |it| it.save(confirmed, after)));
            }
            Outcome::Discarded(next_drafts) => {
                workspace.finish_discard();
                workspace.add_recovered(next_drafts, 0);
            }
            Outcome::Deleted(path) => {
                workspace.notify(format!("Deleted {}", path.display()), Good);
                workspace.documents.remove(&path);
                workspace.form_texts.forget_file(&path);
            }
            Outcome::Renamed(path) => {
                let old = workspace
                    .document()
                    .map(|it| (it.source().path.clone(), it.values.clone()));
                workspace.reload(snapshot.clone());
                workspace.select(&path);
                if let Some((old_path, values)) = old {
                    workspace.form_texts.forget_file(&old_path);
                    workspace.with_document(|it| (it.values, it.touched) = (values, true));
                }
                workspace.notify(format!("Renamed; the file is now {}", path.display()), Good);
            }
            Outcome::Created(source) if workspace.list.contains(&source.path) => {
                let path = source.path.display();
                workspace.notify(format!("{path} is taken; choose another name"), Error);
                submitted_form = None;
            }
            Outcome::Created(source) => workspace.add_document(source, after),
            Outcome::Reopened(source) => workspace.reopen(source, after),
            Outcome::Recovered(sources, waiting) => workspace.add_recovered(sources, waiting),
            Outcome::Read { title, page, copy } => self.open(Viewer::new(title, page, copy)),
            Outcome::Keys(keys) => _ = self.apply(popups::keys::open(keys)),
            Outcome::Left => workspace.effects.push(Effect::Quit),
            Outcome::Copied(text) => workspace.copy(text),
            Outcome::Said(text) => workspace.notify(text, Good),
            Outcome::Failed(reason) => {
                workspace.notify(reason, Error);
                submitted_form = None;
            }
        }
        if let Some(key) = submitted_form {
            self.workspace.form_texts.forget(&key);
        }
        if self.workspace.task.is_none() {
            self.workspace.reload(snapshot);
        }
    }
}
