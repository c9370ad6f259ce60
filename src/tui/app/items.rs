//! The three lists inside a prompt (arguments, messages, examples), which share their keys.

use super::{App, Document, Overlay, Pane};
use crate::format::Field;
use crate::prompt::{Content, Message, Prompt, Role, Slot};
use crate::tui::command::Command;
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Cursor, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Items {
    Arguments,
    Messages,
    Examples,
}

impl Items {
    pub fn field(self) -> Field {
        match self {
            Self::Arguments => Field::Arguments,
            Self::Messages => Field::Messages,
            Self::Examples => Field::Examples,
        }
    }

    fn len(self, prompt: &Prompt) -> usize {
        match self {
            Self::Arguments => prompt.arguments.len(),
            Self::Messages => prompt.messages.len(),
            Self::Examples => prompt.examples.len(),
        }
    }
}

impl App {
    /// The list that has the keys.
    pub fn open_items(&self) -> Option<Items> {
        match self.overlay {
            Some(Overlay::Items(items, _)) => Some(items),
            None if self.pane == Pane::Arguments => Some(Items::Arguments),
            _ => None,
        }
    }

    /// Each list ends in a row that adds to it.
    pub fn row_count(&self, items: Items) -> usize {
        self.document()
            .and_then(Document::prompt)
            .map_or(0, |prompt| items.len(prompt) + 1)
    }

    fn item_cursor(&mut self) -> &mut Cursor {
        match &mut self.overlay {
            Some(Overlay::Items(_, cursor)) => cursor,
            _ => &mut self.arguments,
        }
    }

    /// The list that has the keys and the item under its cursor, unless that is on the last row.
    fn selected_item(&mut self) -> Option<(Items, usize)> {
        let (items, index) = (self.open_items()?, self.item_cursor().index);
        (index + 1 < self.row_count(items)).then_some((items, index))
    }

    pub(super) fn clamp_items(&mut self) {
        let rows = self.row_count(self.open_items().unwrap_or(Items::Arguments));
        self.item_cursor().step(Step::Rows(0), rows);
    }

    pub(super) fn open_list(&mut self, items: Items) {
        let Some(document) = self.document() else {
            return;
        };
        let index = match items {
            Items::Messages => Some(document.slot().message),
            _ => document.example(),
        };
        self.overlay = Some(Overlay::Items(items, Cursor::at(index.unwrap_or(0))));
    }

    pub(super) fn open_item(&mut self) {
        let Some((items, index)) = self.selected_item() else {
            return self.run(Command::Add);
        };
        match items {
            Items::Arguments => match self.obstacle(Command::Add) {
                Some(reason) => self.say(reason, StyleRole::Warning),
                None => self.open_argument(Some(index)),
            },
            Items::Messages => self.edit_message(index),
            Items::Examples => self.use_example(index),
        }
    }

    fn edit_message(&mut self, index: usize) {
        let Some(document) = self.document_mut() else {
            return;
        };
        let first = document
            .prompt()
            .and_then(|prompt| prompt.texts().find(|(slot, _)| slot.message == index));
        match first.map(|(slot, _)| slot) {
            Some(slot) => {
                document.show(slot);
                self.overlay = None;
                self.edit();
            }
            None => self.say(
                format!(
                    "This message has no text; {} edits the whole file",
                    self.key(Command::Source)
                ),
                StyleRole::Warning,
            ),
        }
    }

    fn use_example(&mut self, index: usize) {
        let Some(document) = self.document_mut() else {
            return;
        };
        let Some(example) = document
            .prompt()
            .and_then(|prompt| prompt.examples.get(index))
            .cloned()
        else {
            return;
        };
        document.values.clone_from(&example.args);
        document.touched = true;
        self.become_caller(&example.caller());
        self.overlay = None;
    }

    pub(super) fn add_item(&mut self) {
        match self.open_items() {
            Some(Items::Arguments) => self.open_argument(None),
            Some(Items::Examples) => self.open_values(),
            Some(Items::Messages) => {
                let index = self.row_count(Items::Messages) - 1;
                self.change(|prompt| {
                    let role = prompt
                        .messages
                        .last()
                        .map_or(Role::User, |last| other(last.role));
                    prompt
                        .messages
                        .push(Message::new(role, Content::Text(String::new())));
                });
                self.edit_message(index);
            }
            None => {}
        }
    }

    pub(super) fn remove_item(&mut self) {
        let Some((items, index)) = self.selected_item() else {
            return;
        };
        if items == Items::Messages && self.row_count(items) == 2 {
            return self.say("A prompt needs at least one message", StyleRole::Warning);
        }
        self.change(|prompt| match items {
            Items::Arguments => {
                let removed = prompt.arguments.remove(index);
                for example in &mut prompt.examples {
                    example.args.shift_remove(&removed.name);
                }
            }
            Items::Messages => drop(prompt.messages.remove(index)),
            Items::Examples => drop(prompt.examples.remove(index)),
        });
        self.item_cursor().index = index.min(self.row_count(items).saturating_sub(2));
        self.show_selected_message();
        self.say(
            format!("Removed; {} brings it back", self.key(Command::Revert)),
            StyleRole::Text,
        );
    }

    pub(super) fn shift_item(&mut self, by: isize) {
        let Some((items, from)) = self.selected_item() else {
            return;
        };
        let Some(to) = from
            .checked_add_signed(by)
            .filter(|to| to + 1 < self.row_count(items))
        else {
            return;
        };
        self.change(|prompt| match items {
            Items::Arguments => prompt.arguments.swap(from, to),
            Items::Messages => prompt.messages.swap(from, to),
            Items::Examples => prompt.examples.swap(from, to),
        });
        self.item_cursor().index = to;
        self.show_selected_message();
    }

    /// After messages change places, the editor's history belongs to another text.
    fn show_selected_message(&mut self) {
        if let (Some((Items::Messages, message)), Some(document)) =
            (self.selected_item(), self.document_mut())
        {
            document.show(Slot {
                message,
                ..Slot::default()
            });
        }
    }

    pub(super) fn switch_role(&mut self) {
        if let Some((Items::Messages, index)) = self.selected_item() {
            self.change(|prompt| prompt.messages[index].role = other(prompt.messages[index].role));
        }
    }
}

fn other(role: Role) -> Role {
    match role {
        Role::User => Role::Assistant,
        Role::Assistant => Role::User,
    }
}
