//! The queue through which other threads reach the workbench's main loop.

use std::sync::mpsc::{self, Receiver, Sender};

use crate::tui::app::Event;
use crate::tui::keymap::Key;

pub enum Message {
    Event(Event),
    /// Characters that arrived too fast to have been typed.
    PastedKeys(Vec<Key>),
    /// The library has published a snapshot.
    LibraryChanged,
    /// A signal from the keyboard, which may have been meant for the user's editor.
    Interrupt,
    Stop,
}

#[derive(Clone)]
pub struct Queue(Sender<Message>);

impl Queue {
    pub fn new() -> (Self, Receiver<Message>) {
        let (sender, receiver) = mpsc::channel();
        (Self(sender), receiver)
    }

    /// A message sent after the workbench has ended is dropped.
    pub fn send(&self, message: Message) {
        self.0.send(message).ok();
    }

    pub fn event(&self, event: Event) {
        self.send(Message::Event(event));
    }

    pub fn error(&self, message: impl ToString) {
        self.event(Event::Failed(message.to_string()));
    }
}
