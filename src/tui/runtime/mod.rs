//! Runs the workbench: one queue of events in, effects out, and a frame whenever the queue is empty.

mod host;
mod reader;
mod system;
mod terminal;
mod workers;

use std::fs::File;
use std::io;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use self::host::Host;
use self::reader::Reader;
pub use self::system::take_stdio;
use self::terminal::Screen;
use self::workers::Workers;
use super::app::{App, Effect, Event, Place};
use super::config::Config;
use super::view;
use super::work::{DiskWorker, Job};
use crate::access::Caller;
use crate::library::Library;
use crate::state::StateDir;

/// How long a frame waits for the preview of a prompt just opened, so that the pane doesn't blink.
const PREVIEW_GRACE: Duration = Duration::from_millis(6);
/// How long the terminal has to take a frame before workers compete with it for a core.
const HEAD_START: Duration = Duration::from_micros(400);
/// A preview that takes this long says that it is on its way.
const NOTICEABLE: Duration = Duration::from_millis(150);
/// A flood of input still gets a frame this often.
const FRAME: Duration = Duration::from_millis(16);
/// A Ctrl+C that ended the user's editor may reach us this much later.
const STRAY_INTERRUPT: Duration = Duration::from_millis(250);

pub struct Options {
    pub library: Library,
    pub state: StateDir,
    pub place: Place,
    pub follow_links: bool,
    pub config: Config,
    /// Who is previewed first, and who the stdio client is.
    pub caller: Caller,
    /// Whether the HTTP server starts on.
    pub http: bool,
    /// Wins over the address in the library's settings.
    pub address: Option<String>,
    pub stdio: Option<StdioClient>,
}

/// The client that started this process.
pub struct StdioClient {
    pub input: File,
    pub output: File,
}

enum Message {
    Event(Event),
    /// The library has published a snapshot.
    Changed,
    Interrupt,
    Stop,
}

/// How other threads reach the workbench. Once it has ended, nobody is listening.
#[derive(Clone)]
struct Post(Sender<Message>);

impl Post {
    fn send(&self, message: Message) {
        self.0.send(message).ok();
    }

    fn event(&self, event: Event) {
        self.send(Message::Event(event));
    }
}

struct Workbench {
    app: App,
    screen: Screen,
    reader: Reader,
    library: Library,
    post: Post,
    /// Started once the frame is out, since a woken worker may take this thread's core.
    jobs: Vec<Job>,
    /// Interrupts before this were meant for another program.
    deaf_until: Instant,
}

pub fn run(options: Options) -> io::Result<()> {
    let Options {
        library,
        state,
        place,
        follow_links,
        config,
        caller,
        http,
        address,
        stdio,
    } = options;
    let (sender, messages) = mpsc::channel();
    let post = Post(sender);
    let desk = DiskWorker::new(library.clone(), state.clone(), follow_links);
    let mut workers = Workers::start(desk, &post)?;
    let host = Host::start(
        &library,
        &state,
        address,
        stdio.map(|client| (client, caller.clone())),
        &post,
    )?;
    if http {
        host.toggle_http();
    }
    let mut workbench = Workbench {
        screen: Screen::take(config.preferences.mouse)?,
        reader: Reader::start(post.clone())?,
        app: App::new(
            place,
            config,
            library.snapshot(),
            &caller,
            jiff::tz::TimeZone::system(),
        ),
        library,
        post,
        jobs: Vec::new(),
        deaf_until: Instant::now(),
    };
    // A terminal that can't be written to is gone, which ends the workbench as a hang-up does.
    workbench.run(&messages, &workers, &host).ok();
    drop(workbench);
    let kept = workers.finish();
    host.close();
    kept
}

impl Workbench {
    fn run(
        &mut self,
        messages: &Receiver<Message>,
        workers: &Workers,
        host: &Host,
    ) -> io::Result<()> {
        let mut message = Message::Event(Event::Resized);
        // When the screen first fell behind the state, while it is behind.
        let mut behind: Option<Instant> = None;
        loop {
            match message {
                Message::Stop => return Ok(()),
                Message::Interrupt if Instant::now() >= self.deaf_until => return Ok(()),
                Message::Interrupt => {}
                Message::Changed => {
                    message = Message::Event(Event::Library(self.library.snapshot()));
                    continue;
                }
                Message::Event(mut event) => {
                    // Snapshots are taken here alone, so that the app never gets an older one after a newer.
                    if let Event::Done(_, snapshot) = &mut event {
                        *snapshot = self.library.snapshot();
                    }
                    behind.get_or_insert_with(Instant::now);
                    if self.update(event, workers, host)?.is_break() {
                        return Ok(());
                    }
                }
            }
            let waited = behind.map_or(Duration::ZERO, |since| since.elapsed());
            let grace = if self.app.is_blank() {
                self.jobs.drain(..).for_each(|job| workers.job(job));
                PREVIEW_GRACE.saturating_sub(waited)
            } else {
                Duration::ZERO
            };
            if let Some(next) = (waited < FRAME)
                .then(|| messages.recv_timeout(grace).ok())
                .flatten()
            {
                message = next;
                continue;
            }
            self.screen.draw(|frame| view::draw(&self.app, frame))?;
            if !self.jobs.is_empty() {
                std::thread::sleep(HEAD_START);
                self.jobs.drain(..).for_each(|job| workers.job(job));
            }
            behind = None;
            let patience = if self.app.awaits_preview() && !self.app.slow {
                NOTICEABLE
            } else {
                Duration::MAX
            };
            message = match messages.recv_timeout(patience) {
                Ok(message) => message,
                Err(RecvTimeoutError::Timeout) => Message::Event(Event::Slow),
                Err(RecvTimeoutError::Disconnected) => Message::Stop,
            };
        }
    }

    fn update(
        &mut self,
        event: Event,
        workers: &Workers,
        host: &Host,
    ) -> io::Result<ControlFlow<()>> {
        for effect in self.app.update(event) {
            if self.perform(effect, workers, host)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn perform(
        &mut self,
        effect: Effect,
        workers: &Workers,
        host: &Host,
    ) -> io::Result<ControlFlow<()>> {
        match effect {
            Effect::Job(job) => self.jobs.push(job),
            Effect::DiskJob(chore) => workers.chore(chore),
            Effect::ToggleServer => host.toggle_http(),
            Effect::Copy(text) => self.screen.copy(&text)?,
            Effect::EditText { mut text, ending } => {
                let ended = self.lend(|| terminal::edit_text(&mut text, &ending));
                return self.resume(Some(text), ended, workers, host);
            }
            Effect::EditFile(path) => {
                let file = self.library.root().join(path);
                let ended = self.lend(|| terminal::edit_file(&file));
                return self.resume(None, ended, workers, host);
            }
            Effect::Mouse(on) => self.screen.set_mouse(on)?,
            Effect::Redraw => self.screen.clear()?,
            Effect::Quit => return Ok(ControlFlow::Break(())),
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Gives the terminal to another program until it ends.
    fn lend(&mut self, program: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let _pause = self.reader.pause();
        let (ended, is_back) = self.screen.lend(program);
        self.deaf_until = Instant::now() + STRAY_INTERRUPT;
        if !is_back {
            self.post.send(Message::Stop);
        }
        ended
    }

    /// The editor's text goes ahead of all that happened meanwhile. So a hang-up finds it in the
    /// draft, and a change on disk finds a draft to ask about.
    fn resume(
        &mut self,
        text: Option<String>,
        ended: io::Result<()>,
        workers: &Workers,
        host: &Host,
    ) -> io::Result<ControlFlow<()>> {
        if let Err(error) = ended {
            self.post.event(Event::Failed(error.to_string()));
        }
        self.update(Event::Edited(text), workers, host)
    }
}
