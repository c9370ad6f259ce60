//! The one thread that reads the terminal. It can be paused while another program does.

use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::Duration;
use std::{io, thread};

use crossterm::event::{self, Event as TerminalEvent, KeyEventKind};

use super::{Message, Post, system};
use crate::tui::app::{Event, Input};

/// How long to wait for the reader to stop, should it be in the middle of an escape sequence.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Reader {
    pauses: Sender<(SyncSender<()>, Receiver<()>)>,
}

/// Reading goes on when this is dropped.
pub struct Pause {
    _resume: Sender<()>,
}

impl Reader {
    pub fn start(post: Post) -> io::Result<Self> {
        let (pauses, asked) = mpsc::channel::<(SyncSender<()>, Receiver<()>)>();
        thread::Builder::new().name("input".into()).spawn(move || {
            while let Ok(event) = event::read() {
                translate(event)
                    .into_iter()
                    .for_each(|event| post.event(event));
                if let Ok((paused, resume)) = asked.try_recv() {
                    // Either fails only once the pause is over.
                    paused.send(()).ok();
                    resume.recv().ok();
                }
            }
            post.send(Message::Stop);
        })?;
        Ok(Self { pauses })
    }

    pub fn pause(&self) -> Pause {
        let (paused, confirmation) = mpsc::sync_channel(1);
        let (resume, resumed) = mpsc::channel();
        if self.pauses.send((paused, resumed)).is_ok() && system::wake_reader() {
            confirmation.recv_timeout(PATIENCE).ok();
        }
        Pause { _resume: resume }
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
