//! Routes keys, pastes and the mouse to the component that should get them.

use crossterm::event::{KeyCode, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::App;
use crate::access::Persona;
use crate::tui::command::Command;
use crate::tui::component::Message;
use crate::tui::event::Input;
use crate::tui::keymap::Key;
use crate::tui::workspace::{Document, Pane};

impl App {
    /// The next queued input, unless it must wait for background work whose result it may need.
    pub(super) fn next_input(&mut self) -> Option<Input> {
        let key = match self.queued.front()? {
            Input::Key(key) => Some(*key),
            Input::Paste(_) | Input::Mouse(_) => None,
        };
        let is_busy = self.workspace.task.is_some() || self.workspace.external_editor_open;
        let is_ready = !is_busy && self.active().is_ready_for(key, &self.workspace);
        self.queued.pop_front_if(|_| is_ready)
    }

    pub(super) fn input(&mut self, input: Input) {
        match input {
            Input::Key(key) => {
                self.workspace.notice = None;
                self.press(key);
            }
            Input::Paste(text) => self.paste(&text.replace("\r\n", "\n").replace('\r', "\n")),
            Input::Mouse(mouse) => self.mouse(mouse),
        }
        self.after_input();
    }

    pub(super) fn after_input(&mut self) {
        self.workspace.with_document(Document::take_editor_text);
        self.send(Message::AfterInput);
    }

    /// The command that a key runs now.
    pub fn command_for(&self, key: Key) -> Option<Command> {
        let keys = self.active().keys(&self.workspace);
        if keys.is_typing() && key.text().is_some() {
            return None;
        }
        self.workspace
            .config
            .keymap
            .commands(key, keys.scopes)
            .next()
    }

    pub(super) fn press(&mut self, key: Key) {
        let is_shortcut = key.ctrl || key.alt || matches!(key.code, KeyCode::F(_));
        self.mid_typing = is_shortcut && (self.is_typing() || self.mid_typing);
        if let Some(command) = self.command_for(key) {
            return self.run(command);
        }
        let used = self.send(Message::Key(key)) || self.editor().is_some_and(|it| it.key(key));
        if !used && key.alt {
            // The terminal reports Esc and a key that closely follows it as Alt with that key.
            for key in [Key { alt: false, ..key }, Key::plain(KeyCode::Esc)] {
                self.queued.push_front(Input::Key(key));
            }
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let point = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollDown => self.wheel(point, 1),
            MouseEventKind::ScrollUp => self.wheel(point, -1),
            MouseEventKind::Down(MouseButton::Left) => self.click(point),
            MouseEventKind::Drag(MouseButton::Left) => _ = self.send(Message::Drag(point)),
            _ => {}
        }
    }

    /// The focused pane comes first, since its completions may cover another.
    fn pane_at(&self, point: Position) -> Option<Pane> {
        let mut panes = [self.workspace.focus.pane].into_iter().chain(Pane::ALL);
        panes.find(|pane| self.regions.get().panes[*pane as usize].contains(point))
    }

    fn wheel(&mut self, point: Position, notches: isize) {
        let message = Message::Wheel(notches);
        if self.popup.is_some() && self.send(message) {
            return;
        }
        // Scrolling the list opens another prompt, which must not happen under a popup.
        match self.pane_at(point) {
            Some(Pane::List) if self.popup.is_some() => {}
            Some(pane) => self.send_to(pane, message),
            None => {}
        }
    }

    fn click(&mut self, point: Position) {
        self.workspace.notice = None;
        let regions = self.regions.get();
        if let Some(index) = regions.personas.iter().position(|it| it.contains(point)) {
            self.workspace.preview.persona = Persona::ALL[index];
        } else if self.popup.is_some() && regions.popup.contains(point) {
            self.send(Message::Click(point));
        } else if self.popup.is_some() {
            self.dismiss();
        } else if let Some(pane) = self.pane_at(point) {
            if pane != self.workspace.focus.pane {
                self.dismiss();
                self.workspace.focus_pane(pane);
            }
            self.send_to(pane, Message::Click(point));
        }
    }
}
