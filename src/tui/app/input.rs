//! Where a key or a paste goes: to a command, or to the text that has the keys.

use crossterm::event::KeyCode;

use super::{App, Document, Input, Overlay, Pane};
use crate::tui::command::{Command, Scope};
use crate::tui::keymap::Key;
use crate::tui::theme::StyleRole;
use crate::tui::widget::Editor;

impl App {
    /// The next input, unless it has to wait for work whose result it may act on.
    pub(super) fn next_input(&mut self) -> Option<Input> {
        let key = match self.waiting.front()? {
            Input::Key(key) => Some(*key),
            Input::Paste(_) | Input::Mouse(_) => None,
        };
        let typing = key.is_some_and(|key| key.text().is_some() || key.code == KeyCode::Backspace);
        let unready = match &self.overlay {
            Some(Overlay::Filter) => self.list.is_behind() && !typing,
            Some(Overlay::Menu(menu)) => {
                menu.loading && key.is_some_and(|key| key.code == KeyCode::Enter)
            }
            _ => self.list.is_behind(),
        };
        if unready || self.task.is_some() || self.lent {
            None
        } else {
            self.waiting.pop_front()
        }
    }

    pub(super) fn input(&mut self, input: Input) {
        match input {
            Input::Key(key) => {
                self.notice = None;
                self.press(key);
            }
            Input::Paste(text) => self.paste(&text.replace("\r\n", "\n").replace('\r', "\n")),
            Input::Mouse(mouse) => self.mouse(mouse),
        }
        self.follow_typing();
    }

    /// The scopes whose keys work now, narrowest first.
    pub fn scopes(&self) -> &'static [Scope] {
        use Scope::*;
        match &self.overlay {
            Some(Overlay::Filter | Overlay::Find(..) | Overlay::Form(..) | Overlay::Menu(_)) => {
                &[Dialog, Typing, Anywhere]
            }
            Some(Overlay::Completion(..)) => &[Dialog, Editor, Typing, Anywhere],
            Some(Overlay::Question(_)) => &[Move],
            Some(Overlay::Items(..)) => &[Items, Move, Browse, Anywhere],
            Some(Overlay::Reading(_) | Overlay::Compare | Overlay::Traffic(_)) => {
                &[Move, Browse, Anywhere]
            }
            None if self.editing => &[Editor, Typing, Anywhere],
            None if self.pane == Pane::Arguments => &[Items, Move, Browse, Anywhere],
            None => &[Move, Browse, Anywhere],
        }
    }

    pub fn is_typing(&self) -> bool {
        self.scopes().contains(&Scope::Typing)
    }

    /// The command that a key runs now.
    pub fn meaning(&self, key: Key) -> Option<Command> {
        if self.is_typing() && key.text().is_some() {
            return None;
        }
        self.config.keymap.commands(key, self.scopes()).next()
    }

    fn press(&mut self, key: Key) {
        if self.answer(key) {
            return;
        }
        if let Some(command) = self.meaning(key) {
            self.run(command);
        } else if !self.type_key(key) && key.alt {
            // Esc and a key that follow each other closely reach us as that key with Alt.
            self.waiting
                .push_front(Input::Key(Key { alt: false, ..key }));
            self.waiting
                .push_front(Input::Key(Key::plain(KeyCode::Esc)));
        }
    }

    /// The text that has the keys.
    pub(super) fn typed_text(&mut self) -> Option<&mut Editor> {
        match &mut self.overlay {
            Some(Overlay::Filter) => Some(&mut self.list.typed),
            Some(Overlay::Find(query, _)) => Some(query),
            Some(Overlay::Form(form, _)) => form.editor_mut(),
            Some(Overlay::Menu(menu)) => Some(&mut menu.picker.query),
            None | Some(Overlay::Completion(..)) if self.editing => {
                Some(&mut self.documents.get_mut(self.open.as_ref()?)?.editor)
            }
            _ => None,
        }
    }

    fn type_key(&mut self, key: Key) -> bool {
        match &mut self.overlay {
            Some(Overlay::Form(form, _)) => return form.key(key),
            Some(Overlay::Menu(menu)) => return menu.key(key),
            _ => {}
        }
        if !self.typed_text().is_some_and(|editor| editor.key(key)) {
            return false;
        }
        let erased =
            key.code == KeyCode::Backspace && matches!(self.overlay, Some(Overlay::Completion(..)));
        self.suggest(key.text().is_some() || erased);
        true
    }

    pub(super) fn paste(&mut self, text: &str) {
        let one_line = !matches!(self.overlay, None | Some(Overlay::Completion(..)));
        if let Some(Overlay::Form(form, _)) = &mut self.overlay {
            form.paste(text);
        } else if let Some(editor) = self.typed_text() {
            editor.insert(if one_line {
                text.lines().next().unwrap_or_default()
            } else {
                text
            });
            self.suggest(false);
        } else {
            self.say(
                format!(
                    "Press {} before pasting into the body",
                    self.key(Command::Edit)
                ),
                StyleRole::Warning,
            );
        }
    }

    /// Lets whatever depends on the text that has the keys catch up with it.
    pub(super) fn follow_typing(&mut self) {
        match &mut self.overlay {
            Some(Overlay::Form(..)) => self.apply_form(),
            Some(Overlay::Menu(_)) => self.follow_menu(),
            Some(Overlay::Find(..)) => self.find(0),
            _ => self.document_mut().into_iter().for_each(Document::absorb),
        }
    }
}
