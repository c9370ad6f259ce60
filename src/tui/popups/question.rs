//! A popup that asks a question, and takes one key as the answer.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use crate::tui::command::{Command, Scope};
use crate::tui::component::{Component, Keys, Message, Response};
use crate::tui::keymap::Key;
use crate::tui::paint::{Canvas, dialog, height, width};
use crate::tui::theme::StyleRole::{Heading, Text};
use crate::tui::widget::{Page, Pager};
use crate::tui::workspace::Workspace;

const HOLD_CTRL: &str = "Answer with Ctrl and the letter, or press Esc to cancel";

pub struct Question {
    title: String,
    pager: Pager,
    /// Enter chooses the first answer. Esc cancels.
    answers: Vec<Answer>,
    /// Whether the question appeared while the user was typing, and so could be answered by
    /// accident. If so, each answer needs Ctrl with its letter, and Enter does nothing.
    pub interrupts_typing: bool,
}

struct Answer {
    /// Any of these letters gives the answer. The first is shown.
    letters: &'static str,
    label: &'static str,
    needs_ctrl: bool,
    action: Box<dyn FnOnce(&mut Workspace) -> Response>,
}

impl Question {
    pub fn new(title: impl Into<String>, page: Page) -> Self {
        Self {
            title: title.into(),
            pager: page.into(),
            answers: Vec::new(),
            interrupts_typing: false,
        }
    }

    /// Makes the last answer always need Ctrl with its letter. Use this for a destructive answer to
    /// a question that can appear unexpectedly, while the user is pressing other keys.
    pub fn require_ctrl_for_last(mut self) -> Self {
        if let Some(answer) = self.answers.last_mut() {
            answer.needs_ctrl = true;
        }
        self
    }

    pub fn answer(
        mut self,
        letters: &'static str,
        label: &'static str,
        action: impl FnOnce(&mut Workspace) + 'static,
    ) -> Self {
        let action = Box::new(|workspace: &mut Workspace| {
            action(workspace);
            Response::Close
        });
        self.answers.push(Answer {
            letters,
            label,
            needs_ctrl: false,
            action,
        });
        self
    }

    /// Adds an answer that runs a command.
    pub fn command(mut self, letters: &'static str, label: &'static str, command: Command) -> Self {
        let action = Box::new(move |_: &mut Workspace| Response::Run(command));
        self.answers.push(Answer {
            letters,
            label,
            needs_ctrl: false,
            action,
        });
        self
    }

    fn press(&mut self, key: Key, workspace: &mut Workspace) -> Response {
        let keymap = &workspace.config.keymap;
        let command = keymap.commands(key, &[Scope::Move, Scope::Anywhere]).next();
        let is_text = key.text().is_some()
            || command == Some(Command::Open)
            || matches!(key.code, KeyCode::Enter | KeyCode::Tab | KeyCode::Backspace);
        if self.interrupts_typing && is_text {
            if !workspace.focus.editing {
                // The pane behind would take the letters as commands.
                if !self.answers.is_empty() {
                    workspace.warn(HOLD_CTRL);
                }
                return Response::Handled;
            }
            workspace.warn(format!("Cancelled, since you kept typing: {}", self.title));
            return Response::CloseAndPass(key);
        }
        let letter = key.code.as_char().filter(|_| !key.alt);
        let is_chosen = |answer: &Answer| letter.is_some_and(|it| answer.letters.contains(it));
        let default = (command == Some(Command::Open) && !self.answers.is_empty()).then_some(0);
        let chosen = self.answers.iter().position(is_chosen);
        let needs_ctrl = |index: usize| self.interrupts_typing || self.answers[index].needs_ctrl;
        if let Some(index) = chosen.filter(|&it| needs_ctrl(it) == key.ctrl).or(default) {
            return (self.answers.remove(index).action)(workspace);
        }
        if chosen.is_some() && !key.ctrl {
            workspace.warn(HOLD_CTRL);
            return Response::Handled;
        }
        match (
            command,
            command.and_then(|it| Message::Command(it).scroll_step()),
        ) {
            (Some(Command::Back | Command::Quit), _) => Response::Close,
            (_, Some(step)) => Response::moving(Some(step), |step| self.pager.step(step)),
            _ if letter == Some('n') && key.ctrl == self.interrupts_typing => Response::Close,
            // Close the question, or a later letter of the same word could be taken as its answer.
            _ if key.text().is_some() => Response::CloseAndPass(key),
            _ => Response::Ignored,
        }
    }
}

impl Component for Question {
    /// With no scope, every key arrives as a key and none as a command.
    fn keys(&self, _: &Workspace) -> Keys {
        Keys::browsing(&[]).scopes(&[]).pinned(&[])
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        match message {
            Message::Key(key) => self.press(key, workspace),
            Message::FileChanged if !self.answers.is_empty() => Response::Close,
            _ => Response::moving(message.scroll_step(), |step| self.pager.step(step)),
        }
    }

    fn draw(&self, canvas: &mut Canvas, _: &Workspace, room: Rect) -> Rect {
        let mut answers = Page::default();
        for Answer {
            letters,
            label,
            needs_ctrl,
            ..
        } in &self.answers
        {
            let key = match self.interrupts_typing || *needs_ctrl {
                true => format!("Ctrl+{}", letters[..1].to_uppercase()),
                false => letters[..1].to_owned(),
            };
            answers
                .push(key, Heading)
                .push(format!(" {label}   "), Text);
        }
        answers.push("Esc", Heading).push(" cancel", Text);
        let rows = height(&answers.text, room.width.saturating_sub(5), 3);
        let min_width = width(&answers.text) + 4;
        let area = dialog::fitted(room, &self.title, &self.pager.page, min_width, rows + 1);
        let inside = dialog::frame(canvas, area, &self.title);
        let text = canvas.footnote(inside, &answers, 3);
        canvas.pager(text, &self.pager, &[]);
        area
    }
}
