//! Saving, discarding, deleting and quitting, with the questions that each may have to ask.

use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::KeyCode;

use super::overlay::Answer;
use super::{App, Document, Effect, Overlay, Pane, Question, Reading};
use crate::registry::Snapshot;
use crate::tui::command::Command;
use crate::tui::keymap::Key;
use crate::tui::source::Source;
use crate::tui::theme::StyleRole;
use crate::tui::widget::Page;
use crate::tui::work::{DiskJob, Outcome, SaveConfirmation, Task};

/// What follows a task that succeeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterTask {
    Stay,
    Save,
    /// Puts the cursor at this offset.
    GoTo(usize),
    SaveRest {
        then_quit: bool,
    },
}

/// What an answer to a question sets going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Nothing,
    Save(SaveConfirmation, AfterTask),
    Discard,
    Delete,
    Quit,
    SaveAndQuit,
    DiscardAndQuit,
}

fn answer(keys: &'static str, label: &'static str, decision: Decision) -> Answer {
    Answer {
        keys,
        label,
        decision,
    }
}

impl App {
    fn ask(&mut self, title: String, page: Page, answers: Vec<Answer>) {
        self.close_overlay();
        self.overlay = Some(Overlay::Question(Question {
            title,
            pager: page.into(),
            answers,
        }));
    }

    /// Gives whether the key settled a question.
    pub(super) fn answer(&mut self, key: Key) -> bool {
        let Some(Overlay::Question(question)) = &self.overlay else {
            return false;
        };
        let means = |command| self.config.keymap.keys(command).any(|bound| bound == key);
        let typed = question
            .answers
            .iter()
            .find(|answer| key.text().is_some_and(|c| answer.keys.contains(c)));
        // Someone who saves and types on has not seen the question, and would soon answer it by chance.
        let types_on = self.editing
            && (key.text().is_some() || matches!(key.code, KeyCode::Enter | KeyCode::Backspace))
            && (question.answers.iter())
                .any(|answer| matches!(answer.decision, Decision::Save(..)));
        let first = (question.answers.first()).filter(|_| means(Command::Open) && !types_on);
        let decision = match typed.or(first) {
            Some(answer) => answer.decision,
            None if means(Command::Back) || means(Command::Quit) || key.text() == Some('n') => {
                Decision::Nothing
            }
            None if types_on => {
                self.overlay = None;
                self.say(
                    format!("Not saved; {} asks again", self.key(Command::Save)),
                    StyleRole::Warning,
                );
                return false;
            }
            None => return false,
        };
        self.overlay = None;
        match decision {
            Decision::Nothing => {}
            Decision::Save(consent, sequel) => self.save(consent, sequel),
            Decision::Discard => self.with_source(|source| Task::Discard(source.path)),
            Decision::Delete => self.with_source(|source| Task::Delete(source.path)),
            Decision::Quit => self.start(Task::Leave, AfterTask::Stay),
            Decision::SaveAndQuit => self.save_all(true),
            Decision::DiscardAndQuit => {
                for path in std::mem::take(&mut self.documents).into_keys() {
                    self.chore(DiskJob::Stash(path, None));
                }
                self.effects.push(Effect::Quit);
            }
        }
        true
    }

    pub(super) fn with_source(&mut self, task: impl FnOnce(Source) -> Task) {
        self.with_source_then(AfterTask::Stay, task);
    }

    pub(super) fn with_source_then(
        &mut self,
        sequel: AfterTask,
        task: impl FnOnce(Source) -> Task,
    ) {
        if let Some(source) = self.document().map(|document| document.source().clone()) {
            self.start(task(source), sequel);
        }
    }

    pub(super) fn save(&mut self, consent: SaveConfirmation, sequel: AfterTask) {
        self.with_source_then(sequel, |source| Task::Save(source, consent));
    }

    /// Opens each draft in turn, so that any question is about the prompt on the screen.
    pub(super) fn save_all(&mut self, then_quit: bool) {
        let next = self
            .drafts()
            .next()
            .map(|document| document.source().path.clone());
        match next {
            Some(path) => {
                self.select(&path);
                self.save(
                    SaveConfirmation::default(),
                    AfterTask::SaveRest { then_quit },
                );
            }
            None if then_quit => self.effects.push(Effect::Quit),
            None => {}
        }
    }

    pub(super) fn discard(&mut self) {
        match self
            .document()
            .filter(|document| document.saved().is_none())
        {
            Some(document) => {
                let page = Page::of("It has no saved file, so all of it goes.", StyleRole::Text);
                self.ask(
                    format!("Discard {}?", document.name()),
                    page,
                    vec![answer("y", "discard", Decision::Discard)],
                );
            }
            None => self.with_source(|source| Task::Discard(source.path)),
        }
    }

    pub(super) fn ask_to_delete(&mut self) {
        let Some(document) = self
            .document()
            .filter(|document| document.saved().is_some())
        else {
            return self.discard();
        };
        let mut page = Page::of(
            document.source().path.display().to_string(),
            StyleRole::Strong,
        );
        page.push(
            if document.is_dirty() {
                " and its draft go"
            } else {
                " goes"
            },
            StyleRole::Text,
        );
        page.push(" for good, and clients stop getting it.", StyleRole::Text);
        self.ask(
            format!("Delete {}?", document.name()),
            page,
            vec![answer("y", "delete", Decision::Delete)],
        );
    }

    pub(super) fn quit(&mut self) {
        let mut page = Page::default();
        for document in self.drafts() {
            page.line("• ", StyleRole::Warning)
                .push(document.name(), StyleRole::Text);
        }
        if page.text.is_empty() {
            return self.effects.push(Effect::Quit);
        }
        page.paragraph(
            "Drafts that you keep are back at the next start.",
            StyleRole::Muted,
        );
        let answers = vec![
            answer("yqk", "quit and keep", Decision::Quit),
            answer("s", "save all", Decision::SaveAndQuit),
            answer("d", "discard all", Decision::DiscardAndQuit),
        ];
        self.ask("Quit with unsaved drafts?".into(), page, answers);
    }

    /// Responds to what a change on disk did to the open document, which was `before`.
    pub(super) fn meet_outside_change(&mut self, before: &Source, was_stale: bool) {
        let now = self
            .document()
            .map(|document| (document.source() != before, document.is_stale()));
        if now.is_none_or(|(changed, _)| changed) {
            // These hold places in a text that is no longer there.
            match self.overlay {
                Some(Overlay::Completion(..) | Overlay::Items(..) | Overlay::Question(_)) => {
                    self.overlay = None
                }
                Some(Overlay::Form(..)) => self.rebase_form(),
                _ => {}
            }
            self.clamp_items();
            self.editing &= self.obstacle(Command::Edit).is_none();
        }
        if !was_stale && now.is_some_and(|(_, stale)| stale) {
            // A question would take keys that were meant for the text.
            if self.editing || self.overlay.is_some() {
                let key = self.key(Command::Save);
                self.say(format!("The file changed on disk. Your draft is safe; {key} shows the diff and asks"), StyleRole::Warning);
            } else {
                self.with_source(Task::Diff);
            }
        }
    }

    pub(super) fn finish(&mut self, outcome: Outcome, snapshot: Arc<Snapshot>) {
        let sequel = self.task.take().unwrap_or(AfterTask::Stay);
        let name = self.document().map(Document::name).unwrap_or_default();
        match outcome {
            Outcome::Saved(saved, next) => {
                self.say(format!("Saved {}", saved.path.display()), StyleRole::Good);
                if let Some(document) = self.documents.get_mut(&saved.path) {
                    document.mark_saved(saved);
                }
                self.reload(snapshot.clone());
                let clear = next.is_empty();
                self.take_recovered(next, 0);
                if let (AfterTask::SaveRest { then_quit }, true) = (sequel, clear) {
                    self.save_all(then_quit);
                }
            }
            Outcome::Conflict(page, consent) => {
                let answers = vec![
                    answer("e", "keep editing", Decision::Nothing),
                    answer("o", "overwrite with mine", Decision::Save(consent, sequel)),
                    answer("r", "reload theirs", Decision::Discard),
                ];
                self.ask(format!("{name} changed on disk"), page, answers);
            }
            Outcome::Withdraws(page, consent) => {
                let answers = vec![answer("y", "save anyway", Decision::Save(consent, sequel))];
                self.ask(
                    "This save would withdraw a served prompt".into(),
                    page,
                    answers,
                );
            }
            Outcome::Discarded(next) => self.drop_draft(next),
            Outcome::Deleted(path) => {
                self.say(format!("Deleted {}", path.display()), StyleRole::Good);
                self.documents.remove(&path);
            }
            Outcome::Renamed(path) => {
                self.reload(snapshot.clone());
                self.select(&path);
                self.say(
                    format!("Renamed; the file is now {}", path.display()),
                    StyleRole::Good,
                );
            }
            Outcome::Created(source) => self.add_document(source, sequel),
            Outcome::Reopened(source) => self.reopen(source, sequel),
            Outcome::Recovered(sources, waiting) => self.take_recovered(sources, waiting),
            Outcome::Read { title, page, copy } => {
                self.overlay = Some(Overlay::Reading(Reading {
                    title,
                    pager: page.into(),
                    copy,
                }));
            }
            Outcome::Left => self.effects.push(Effect::Quit),
            Outcome::Copied(text) => self.copy(text),
            Outcome::Said(text) => self.say(text, StyleRole::Good),
            Outcome::Failed(reason) => self.say(reason, StyleRole::Error),
        }
        if self.task.is_none() {
            self.reload(snapshot);
        }
    }

    fn drop_draft(&mut self, next: Vec<Source>) {
        match self
            .document_mut()
            .filter(|document| document.saved().is_some())
        {
            Some(document) => {
                document.discard();
                document.stashed = None;
                self.say(
                    format!(
                        "Discarded the draft; {} brings it back",
                        self.key(Command::Revert)
                    ),
                    StyleRole::Text,
                );
            }
            None => {
                self.documents
                    .retain(|path, _| Some(path) != self.open.as_ref());
                self.refill();
            }
        }
        self.focus(Pane::List);
        self.take_recovered(next, 0);
    }

    /// Opens a draft that has no file yet.
    pub(super) fn add_document(&mut self, source: Source, sequel: AfterTask) {
        let path: PathBuf = source.path.clone();
        if self.list.has(&path) {
            return self.say(
                format!("{} is taken; choose another name", path.display()),
                StyleRole::Error,
            );
        }
        self.parked = None;
        self.documents
            .insert(path.clone(), Document::new(source, None));
        self.refill();
        self.select(&path);
        self.run(Command::Edit);
        match sequel {
            AfterTask::Save => self.save(SaveConfirmation::default(), AfterTask::Stay),
            _ => self.say(
                format!("A draft until {} saves it", self.key(Command::Save)),
                StyleRole::Text,
            ),
        }
    }

    fn reopen(&mut self, source: Source, sequel: AfterTask) {
        let as_text = source.prompt.is_none();
        if let Some(document) = self.document_mut() {
            document.checkpoint();
            document.adopt(source);
            if let AfterTask::GoTo(at) = sequel {
                document.editor.select(at..at);
            }
        }
        if as_text {
            self.edit()
        } else {
            self.focus(Pane::List)
        }
    }

    fn take_recovered(&mut self, sources: Vec<Source>, waiting: usize) {
        let Some(newest) = sources.first().map(|source| source.path.clone()) else {
            return;
        };
        self.stash();
        let mut names = Vec::new();
        for source in sources {
            let saved = Source::find(&self.snapshot, &source.path);
            let mut document = Document::new(source.clone(), saved);
            names.extend(document.is_dirty().then(|| document.name()));
            // This follows any word that the draft before it is gone, and so undoes that.
            document.stashed = document.is_dirty().then(|| source.clone());
            self.chore(DiskJob::Stash(
                source.path.clone(),
                document.stashed.clone(),
            ));
            self.documents.insert(source.path, document);
        }
        self.editing = false;
        self.refill();
        if !names.is_empty() {
            self.select(&newest);
            self.say(
                format!("Recovered unsaved drafts: {}", names.join(", ")),
                StyleRole::Warning,
            );
        }
        if waiting > 0 {
            self.say(
                format!(
                    "{waiting} more of the same files will follow, as each is saved or discarded"
                ),
                StyleRole::Warning,
            );
        }
    }
}
