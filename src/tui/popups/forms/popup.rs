//! The popup that holds any form: its keys, when it takes effect, and how its text is kept.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use ratatui::layout::Rect;

use crate::prompt::Prompt;
use crate::tui::command::Command::*;
use crate::tui::component::{Backdrop, Component, Keys, Message, Response};
use crate::tui::paint::{self, Canvas};
use crate::tui::popups::question::Question;
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Control, Editor, Field, Form, Page};
use crate::tui::workspace::{AfterTask, Document, FormText, FormTexts, Workspace};

/// What a form about the open prompt can change.
#[derive(Clone)]
pub struct PromptState {
    pub prompt: Prompt,
    pub values: IndexMap<String, String>,
    pub files: IndexMap<String, String>,
}

/// A form about the open prompt. It is applied after each keystroke, so the preview stays up to
/// date.
pub trait PromptForm {
    fn build(&self, workspace: &Workspace, document: &Document, prompt: &Prompt) -> Form;

    /// Applies the form to `state`, which is the prompt as it was when the form opened.
    fn read(
        &self,
        form: &Form,
        workspace: &Workspace,
        state: &mut PromptState,
    ) -> Result<(), String>;
}

/// Checks a form that takes effect only when it is confirmed, and returns what to do then.
pub type Submit = fn(&Form, &Workspace) -> Result<Action, String>;
pub type Action = Box<dyn FnOnce(&mut Workspace, AfterTask)>;

enum Purpose {
    Edit(Box<dyn PromptForm>, Box<PromptState>),
    Submit(Submit),
}

pub struct FormPopup {
    form: Form,
    purpose: Purpose,
    /// The file that the form is about, if any.
    file: Option<PathBuf>,
    /// Each field's value before anything was typed.
    initial: Vec<String>,
    /// The unfinished text from the last time, which was restored when the form opened.
    restored: FormText,
}

impl FormPopup {
    pub fn edit_prompt(workspace: &mut Workspace, subject: impl PromptForm + 'static) -> Response {
        let Some((form, before)) = build(workspace, &subject) else {
            return Response::Handled;
        };
        let purpose = Purpose::Edit(Box::new(subject), before);
        Self::open(workspace, form, purpose, workspace.open_path())
    }

    pub fn submit(
        workspace: &Workspace,
        form: Form,
        file: Option<&Path>,
        submit: Submit,
    ) -> Response {
        Self::open(workspace, form, Purpose::Submit(submit), file)
    }

    fn open(workspace: &Workspace, form: Form, purpose: Purpose, file: Option<&Path>) -> Response {
        let (initial, file) = (values(&form), file.map(Path::to_owned));
        let mut popup = Self {
            form,
            purpose,
            file,
            initial,
            restored: FormText::new(),
        };
        if let Some(text) = workspace.form_texts.get(&popup.key()) {
            restore(&mut popup.form, text);
            popup.restored = popup.typed();
        }
        Response::open(popup)
    }

    fn key(&self) -> PathBuf {
        FormTexts::key(self.file.as_deref(), &self.form.title)
    }

    /// The fields that the user has changed.
    fn typed(&self) -> FormText {
        (self.form.fields.iter().zip(&self.initial))
            .filter(|(field, initial)| field.value() != *initial)
            .map(|(field, _)| (field.label.clone(), field.value().to_owned()))
            .collect()
    }

    /// Validates the form. Its text goes into the draft if possible, and is otherwise stored
    /// separately.
    fn apply(&self, workspace: &mut Workspace) -> Result<Option<Action>, String> {
        let result = match &self.purpose {
            Purpose::Submit(submit) => submit(&self.form, workspace).map(Some),
            Purpose::Edit(subject, before) => {
                let mut state = before.clone();
                let result = subject.read(&self.form, workspace, &mut state);
                result.map(|()| set_state(workspace, *state)).map(|()| None)
            }
        };
        match result {
            Ok(None) => workspace.form_texts.forget(&self.key()),
            _ => workspace.form_texts.keep(&self.key(), &self.typed()),
        }
        result
    }

    /// Closes the form if it is valid, and otherwise says what is wrong.
    fn confirm(&mut self, workspace: &mut Workspace, after: AfterTask) -> Response {
        self.form.choose();
        match self.apply(workspace) {
            Err(error) => {
                self.form.error = Some(error);
                return Response::Handled;
            }
            Ok(None) if after == AfterTask::Save => return Response::Run(Save),
            Ok(None) => {}
            Ok(Some(action)) => {
                action(workspace, after);
                match workspace.task {
                    Some(_) => workspace.form_texts.submitted = Some(self.key()),
                    None => workspace.form_texts.forget(&self.key()),
                }
            }
        }
        Response::Close
    }

    /// Reverts the form's changes. Typed text is kept for the next time, unless it was already
    /// restored once. Switches and menus are not kept, since reopening the form would apply them
    /// again.
    fn cancel(&self, workspace: &mut Workspace) {
        self.undo_changes(workspace);
        let is_text = |label: &String| {
            let mut fields = self.form.fields.iter();
            fields.any(|field| field.label == *label && field.editor().is_some())
        };
        let mut typed = self.typed();
        let is_new = typed != self.restored;
        typed.retain(|label, text| is_new && is_text(label) && !text.is_empty());
        workspace.form_texts.keep(&self.key(), &typed);
        if !typed.is_empty() {
            workspace.inform("Cancelled. The form keeps what you typed, until you cancel it again");
        }
    }

    fn undo_changes(&self, workspace: &mut Workspace) {
        if let Purpose::Edit(_, before) = &self.purpose {
            set_state(workspace, (**before).clone());
        }
    }

    /// Rebuilds the form on the file as it now is, with the fields that the user has changed.
    fn reload(&mut self, workspace: &mut Workspace) -> Option<()> {
        if self.file.is_some() && self.file.as_deref() != workspace.open_path() {
            return None;
        }
        if let Purpose::Edit(subject, before) = &mut self.purpose {
            let (mut form, state) = build(workspace, subject.as_ref())?;
            (form.title == self.form.title).then_some(())?;
            *before = state;
            let (typed, initial) = (self.typed(), values(&form));
            for field in &mut form.fields {
                let is_typed =
                    |old: &&Field| old.label == field.label && typed.contains_key(&old.label);
                if let Some(old) = self.form.fields.iter().find(is_typed) {
                    field.control = old.control.clone();
                }
            }
            form.focus = self.form.focus.min(form.fields.len() - 1);
            (self.form, self.initial) = (form, initial);
        }
        Some(())
    }
}

impl Component for FormPopup {
    fn keys(&self, _: &Workspace) -> Keys {
        let keys = match self.form.takes_lines() {
            true => Keys::typing(&[Confirm, NextField, NewLine, HandOff, Save, Copy]),
            false => Keys::typing(&[Confirm, NextField, Save, Copy]),
        };
        keys.labels(&[(Copy, "cancel")])
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        // Restored text starts out selected, but not in order to be copied.
        let is_as_restored = || !self.restored.is_empty() && self.typed() == self.restored;
        let is_as_restored = message == Message::Command(Copy) && is_as_restored();
        let form = &mut self.form;
        let has_selection = form.editor_mut().is_some_and(|it| it.selection().is_some());
        match message {
            Message::Command(Back) if form.dropdown.is_some() => form.dropdown = None,
            Message::Command(Confirm) if form.dropdown.is_some() => _ = form.choose(),
            Message::Command(Confirm) => return self.confirm(workspace, AfterTask::Stay),
            Message::Command(Save) => return self.confirm(workspace, AfterTask::Save),
            Message::Command(HandOff) => return Response::KeepOpen,
            Message::Command(Copy) if !has_selection || is_as_restored => {
                self.cancel(workspace);
                return Response::Close;
            }
            Message::Command(NewLine) if form.takes_lines() => form.paste("\n"),
            Message::Command(NextField) => form.advance(1, false),
            Message::Command(PreviousField) => form.advance(-1, false),
            Message::Command(Next) => form.advance(1, true),
            Message::Command(Previous) => form.advance(-1, true),
            Message::Key(key) if form.key(key) => {}
            Message::Paste(text) => form.paste(text),
            Message::Click(point) => form.click(point),
            Message::Wheel(notches) if form.dropdown.is_some() => form.advance(notches, true),
            Message::AfterInput => {
                form.dropdown.iter_mut().for_each(|picker| picker.narrow());
                // An error is first shown on Enter, and is then updated as the user types until it
                // is fixed.
                self.form.error = self
                    .apply(workspace)
                    .err()
                    .filter(|_| self.form.error.is_some());
            }
            Message::FileChanged if self.reload(workspace).is_none() => {
                // Open a popup to absorb the next letters typed, which would otherwise run as
                // commands.
                let page = Page::of(
                    "It was about a version of the file that is gone.",
                    StyleRole::Text,
                );
                let mut notice =
                    Question::new("The file changed on disk, so the form closed", page);
                notice.interrupts_typing = true;
                return Response::open(notice);
            }
            Message::Dismissed => {
                if let (Purpose::Edit(..), Err(error)) = (&self.purpose, self.apply(workspace)) {
                    self.undo_changes(workspace);
                    if !self.typed().is_empty() {
                        workspace.warn(format!(
                            "Not applied: {error}. The form keeps what you typed"
                        ));
                    }
                }
            }
            _ => return Response::Ignored,
        }
        Response::Handled
    }

    fn editor<'a>(&'a mut self, _: &'a mut Workspace) -> Option<&'a mut Editor> {
        self.form.editor_mut()
    }

    fn backdrop(&self) -> Backdrop {
        match self.purpose {
            Purpose::Edit(..) => Backdrop::Visible,
            Purpose::Submit(_) => Backdrop::Dimmed,
        }
    }

    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        let preview = (self.backdrop() == Backdrop::Visible).then(|| workspace.preview.area.get());
        paint::form::draw(canvas, &self.form, area, preview)
    }
}

fn build(workspace: &mut Workspace, subject: &dyn PromptForm) -> Option<(Form, Box<PromptState>)> {
    workspace.with_document(Document::checkpoint);
    let (document, prompt) = (workspace.document()?, workspace.prompt()?.clone());
    let form = subject.build(workspace, document, &prompt);
    let (values, files) = (document.values.clone(), document.files.clone());
    Some((
        form,
        Box::new(PromptState {
            prompt,
            values,
            files,
        }),
    ))
}

fn set_state(workspace: &mut Workspace, state: PromptState) {
    workspace.with_document(|document| {
        (document.values, document.files) = (state.values, state.files);
        document.set_prompt(state.prompt);
    });
}

fn values(form: &Form) -> Vec<String> {
    form.fields.iter().map(|it| it.value().to_owned()).collect()
}

/// Puts kept text back in a form. It starts out selected, so that typing replaces it.
fn restore(form: &mut Form, text: &FormText) {
    for field in form.fields.iter_mut().filter(|it| it.locked.is_none()) {
        let Some(value) = text.get(&field.label) else {
            continue;
        };
        match &mut field.control {
            Control::Line(editor) | Control::Name(editor) | Control::Lines(editor) => {
                **editor = Editor::new(value);
                editor.select_all();
            }
            Control::Switch { options, chosen } => {
                *chosen = options.iter().position(|it| it == value).unwrap_or(*chosen);
            }
            Control::Menu { choices, chosen } => {
                *chosen = choices
                    .iter()
                    .position(|it| it.value == *value)
                    .unwrap_or(*chosen);
            }
        }
    }
}
