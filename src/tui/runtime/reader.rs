//! The thread that reads the terminal. It can be paused while another program reads it.

use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::Duration;
use std::{io, thread};

use crossterm::event::{self, Event as TerminalEvent, KeyCode, KeyEventKind};

use super::queue::{Message, Queue};
use super::system;
use crate::tui::app::{Event, Input};
use crate::tui::keymap::Key;

/// How long to wait for the reader to stop, in case it is in the middle of an escape sequence.
const PAUSE_TIMEOUT: Duration = Duration::from_secs(1);
/// This many text keys without a gap are a paste, from a terminal that does not mark pastes.
const MIN_PASTE_KEYS: usize = 256;
/// The pause that ends a run of keys too short to be a paste. It delays every typed key, but can't
/// be zero, or crossterm would read nothing.
const KEY_GAP: Duration = Duration::from_micros(30);
/// The gap that ends a paste, which arrives in pieces.
const PASTE_GAP: Duration = Duration::from_millis(25);

/// The reader confirms on the first channel that it has stopped, and waits for the second to close.
type PauseRequest = (SyncSender<()>, Receiver<()>);

pub struct Reader {
    pauses: Sender<PauseRequest>,
}

/// Reading resumes when this is dropped.
pub struct Pause {
    _resume: Sender<()>,
}

impl Reader {
    pub fn start(queue: Queue) -> io::Result<Self> {
        let (pauses, requests) = mpsc::channel();
        thread::Builder::new().name("input".into()).spawn(move || {
            // This ends only when the terminal is gone.
            read(&queue, &requests).ok();
            queue.send(Message::Stop);
        })?;
        Ok(Self { pauses })
    }

    pub fn pause(&self) -> Pause {
        let (paused, confirmation) = mpsc::sync_channel(1);
        let (resume, resumed) = mpsc::channel();
        if self.pauses.send((paused, resumed)).is_ok() {
            system::wake_reader();
            confirmation.recv_timeout(PAUSE_TIMEOUT).ok();
        }
        Pause { _resume: resume }
    }
}

fn read(queue: &Queue, pauses: &Receiver<PauseRequest>) -> io::Result<()> {
    let mut run: Vec<Key> = Vec::new();
    loop {
        let timeout = match run.len() {
            0 => system::READ_TIMEOUT,
            1..MIN_PASTE_KEYS => KEY_GAP,
            _ => PASTE_GAP,
        };
        if event::poll(timeout)? {
            match translate(event::read()?) {
                Some(Event::Input(Input::Key(key))) if pasted_char(key).is_some() => run.push(key),
                Some(event) => {
                    send_run(queue, &mut run);
                    queue.event(event);
                }
                None => {}
            }
        } else {
            send_run(queue, &mut run);
        }
        if let Ok((paused, resume)) = pauses.try_recv() {
            // Either call fails only once the pause is over.
            paused.send(()).ok();
            resume.recv().ok();
        }
    }
}

fn send_run(queue: &Queue, run: &mut Vec<Key>) {
    if run.len() >= MIN_PASTE_KEYS {
        queue.send(Message::PastedKeys(std::mem::take(run)));
    }
    for key in run.drain(..) {
        queue.event(Event::Input(Input::Key(key)));
    }
}

/// The character of a pasted text that the terminal reports as this key.
pub fn pasted_char(key: Key) -> Option<char> {
    match key.code {
        _ if key.alt || key.shift => None,
        KeyCode::Char('j') if key.ctrl => Some('\n'),
        KeyCode::Enter if !key.ctrl => Some('\r'),
        KeyCode::Tab if !key.ctrl => Some('\t'),
        _ => key.text(),
    }
}

fn translate(event: TerminalEvent) -> Option<Event> {
    Some(match event {
        TerminalEvent::Key(key) if key.kind != KeyEventKind::Release => {
            Event::Input(Input::Key(key.into()))
        }
        TerminalEvent::Paste(text) => Event::Input(Input::Paste(text)),
        TerminalEvent::Mouse(mouse) => Event::Input(Input::Mouse(mouse)),
        TerminalEvent::Resize(..) => Event::Resized,
        _ => return None,
    })
}
