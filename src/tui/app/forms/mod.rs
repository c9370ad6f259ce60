//! The life of a form.
//!
//! A form about the open prompt takes effect at each key, as a function of the prompt from before
//! it opened. So the preview follows it, and what was typed is in the draft if the process dies.

mod argument;
mod naming;
mod settings;
mod values;

use indexmap::IndexMap;

use super::saving::AfterTask;
use super::{App, Overlay};
use crate::prompt::Prompt;
use crate::tui::command::Command;
use crate::tui::source::Source;
use crate::tui::theme::StyleRole;
use crate::tui::widget::Form;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subject {
    Settings,
    /// The one at this index, or a new one.
    Argument(Option<usize>),
    Values,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Naming {
    Prompt,
    Partial,
    Duplicate,
    Rename,
}

/// What a form about the open prompt changes.
#[derive(Clone, Debug, PartialEq, Eq)]
struct State {
    prompt: Prompt,
    values: IndexMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Aim {
    Change(Subject, Box<(Source, State)>),
    Name(Naming),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Purpose(Aim);

impl Purpose {
    /// Whether the form takes effect as it is typed.
    pub fn is_live(&self) -> bool {
        matches!(self.0, Aim::Change(..))
    }
}

/// Text that is blank is no value.
fn given(text: &str) -> Option<String> {
    (!text.trim().is_empty()).then(|| text.to_owned())
}

/// What a field says, where it is not just showing `before`.
fn changed(form: &Form, label: &str, before: &Option<String>) -> Option<String> {
    match form.value(label) {
        text if text == before.as_deref().unwrap_or_default() => before.clone(),
        text => given(text),
    }
}

impl App {
    fn change_aim(&mut self, subject: Subject) -> Option<Aim> {
        let document = self.document_mut()?;
        document.checkpoint();
        let state = State {
            prompt: document.prompt()?.clone(),
            values: document.values.clone(),
        };
        Some(Aim::Change(
            subject,
            Box::new((document.source().clone(), state)),
        ))
    }

    fn open_change(&mut self, form: Form, subject: Subject) {
        if let Some(aim) = self.change_aim(subject) {
            self.open_form(form, aim);
        }
    }

    fn open_form(&mut self, form: Form, aim: Aim) {
        let purpose = Purpose(aim);
        let parked = self
            .parked
            .take_if(|(parked, wanted)| *wanted == purpose && parked.title == form.title);
        let form = parked.map_or(form, |(parked, _)| parked.resumed());
        self.overlay = Some(Overlay::Form(form.into(), purpose));
    }

    fn outcome(&self, form: &Form, subject: Subject, before: &State) -> Result<State, String> {
        let mut state = before.clone();
        match subject {
            Subject::Settings => self.read_settings(form, &mut state.prompt)?,
            Subject::Argument(index) => argument::read(form, index, &mut state)?,
            Subject::Values => values::read(form, &self.caller(), &mut state),
        }
        Ok(state)
    }

    fn put(&mut self, state: State) {
        if let Some(document) = self.document_mut() {
            document.values = state.values;
            document.set_prompt(state.prompt);
        }
    }

    pub(super) fn apply_form(&mut self) {
        let Some(Overlay::Form(form, Purpose(aim))) = &self.overlay else {
            return;
        };
        let verdict = match aim {
            Aim::Change(subject, before) => self.outcome(form, *subject, &before.1).map(Some),
            Aim::Name(naming) => self.read_name(form, *naming).map(|_| None),
        };
        if let Some(Overlay::Form(form, _)) = &mut self.overlay {
            form.dropdown.iter_mut().for_each(|picker| picker.narrow());
            // An error is first shown on Enter, and then follows the text until it is mended.
            form.error = verdict
                .as_ref()
                .err()
                .filter(|_| form.error.is_some())
                .cloned();
        }
        if let Ok(Some(state)) = verdict {
            self.put(state);
        }
    }

    /// Closes the form if it is valid, and else says what is wrong.
    pub(super) fn submit_form(&mut self, sequel: AfterTask) {
        let Some(Overlay::Form(mut form, purpose)) = self.overlay.take() else {
            return;
        };
        form.choose();
        let result = match &purpose.0 {
            Aim::Change(subject, before) => self
                .outcome(&form, *subject, &before.1)
                .map(|state| self.put(state)),
            Aim::Name(naming) => self
                .read_name(&form, *naming)
                .map(|name| self.use_name(&form, *naming, name, sequel)),
        };
        match result {
            Err(error) => {
                form.error = Some(error);
                self.overlay = Some(Overlay::Form(form, purpose));
            }
            Ok(()) if !purpose.is_live() => {
                self.parked = self.task.is_some().then_some((form, purpose))
            }
            Ok(()) if sequel == AfterTask::Save => self.run(Command::Save),
            Ok(()) => {}
        }
    }

    /// What was typed stays: in the draft if it is valid, and else in the form, for next time.
    pub(super) fn leave_form(&mut self, form: Box<Form>, purpose: Purpose) {
        if let Aim::Change(subject, before) = &purpose.0 {
            let Err(error) = self.outcome(&form, *subject, &before.1) else {
                return;
            };
            self.put(before.1.clone());
            if form.fields.iter().any(|field| {
                field
                    .editor()
                    .is_some_and(|editor| !editor.text().is_empty())
            }) {
                self.say(
                    format!("Not applied: {error}. The form keeps what you typed"),
                    StyleRole::Warning,
                );
            }
        }
        self.parked = Some((form, purpose));
    }

    pub(super) fn cancel_form(&mut self) {
        if let Some(Overlay::Form(_, Purpose(Aim::Change(_, before)))) = self.overlay.take() {
            self.put(before.1);
        }
    }

    /// The file changed on disk under a form that had changed nothing, so the form starts afresh.
    pub(super) fn rebase_form(&mut self) {
        let Some(Overlay::Form(form, purpose)) = self.overlay.take() else {
            return;
        };
        let has_prompt = self
            .document()
            .is_some_and(|document| document.prompt().is_some());
        match purpose.0 {
            Aim::Name(Naming::Prompt | Naming::Partial) => {
                self.overlay = Some(Overlay::Form(form, purpose))
            }
            Aim::Change(subject @ (Subject::Values | Subject::Argument(None)), _) if has_prompt => {
                self.open_change(*form, subject)
            }
            Aim::Change(Subject::Settings, _) if has_prompt => self.open_settings(),
            _ => self.say(
                "The file changed on disk, so the form closed",
                StyleRole::Warning,
            ),
        }
    }
}
