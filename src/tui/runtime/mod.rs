//! Runs the workbench: one queue of events in, effects out, and a frame whenever the queue is empty.

mod edit_files;
mod external_editor;
mod host;
mod queue;
mod reader;
mod system;
mod terminal;
mod workers;

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{io, mem};

use self::edit_files::{EditFile, Origin};
use self::host::Host;
pub use self::host::StdioClient;
use self::queue::{Message, Queue};
use self::reader::{Reader, pasted_char};
pub use self::system::take_stdio;
use self::terminal::Screen;
use self::workers::Workers;
use super::app::{App, Effect, Event, Input, Place};
use super::config::{Config, user_folder};
use super::keymap::Key;
use super::view;
use super::work::{DiskWorker, Job, ModelAccess};
use crate::access::Caller;
use crate::library::Library;
use crate::model::{self, Models};
use crate::state::StateDir;

/// How long a frame waits for the preview of a prompt just opened, so that the pane doesn't blink.
const PREVIEW_GRACE: Duration = Duration::from_millis(6);
/// How long to wait after a frame before starting workers, so that they don't compete with the
/// terminal for a core.
const HEAD_START: Duration = Duration::from_micros(400);
/// A preview that takes this long is shown as pending.
const SLOW_PREVIEW: Duration = Duration::from_millis(150);
/// A flood of input still gets a frame this often.
const MAX_FRAME_DELAY: Duration = Duration::from_millis(16);
/// A Ctrl+C that ended the user's editor may reach us this much later.
const STRAY_INTERRUPT: Duration = Duration::from_millis(250);
/// An editor that exits this soon has probably left a window open.
const DETACHED_EDITOR: Duration = Duration::from_secs(2);
/// How often the files that an editor may still have open are read.
const EDIT_FILE_INTERVAL: Duration = Duration::from_millis(300);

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
    /// Overrides the address in the library's settings.
    pub address: Option<String>,
    pub stdio: Option<StdioClient>,
}

struct Workbench<'a> {
    app: App,
    screen: Screen,
    reader: Reader,
    library: Library,
    state: StateDir,
    queue: Queue,
    workers: &'a Workers,
    host: &'a Host,
    /// Started only after the frame is drawn, since a worker could take this thread's CPU core.
    jobs: Vec<Job>,
    /// The files that the user's editor may still save to.
    edit_files: Vec<EditFile>,
    edit_files_checked: Instant,
    /// Interrupts before this moment were meant for the user's editor.
    ignore_interrupts_until: Instant,
    stopping: bool,
}

pub fn run(options: Options) -> io::Result<()> {
    let Options {
        library,
        state,
        caller,
        config,
        ..
    } = options;
    let (queue, messages) = Queue::new();
    let disk = DiskWorker::new(library.clone(), state.clone(), options.follow_links);
    let mut workers = Workers::start(disk, &queue)?;
    let stdio = options.stdio.map(|client| (client, caller.clone()));
    let host = Host::start(&library, &state, options.address, stdio, &queue)?;
    if options.http {
        host.toggle_http();
    }
    let zone = jiff::tz::TimeZone::system();
    let access = ModelAccess {
        load: Arc::new(|| Models::load(user_folder().as_deref())),
        state: state.clone(),
    };
    let mut workbench = Workbench {
        screen: Screen::open(config.preferences.mouse)?,
        reader: Reader::start(queue.clone())?,
        app: App::new(options.place, config, library.snapshot(), &caller, zone),
        edit_files: EditFile::abandoned(&state),
        edit_files_checked: Instant::now(),
        library,
        state,
        queue,
        workers: &workers,
        host: &host,
        jobs: Vec::new(),
        ignore_interrupts_until: Instant::now(),
        stopping: false,
    };
    workbench.app.workspace.answers.access = Some(access);
    // A write error means that the terminal is gone, which is handled like a hang-up.
    workbench.run(&messages).ok();
    model::stop_commands();
    let drafts_stored = workers.finish();
    host.close();
    drafts_stored
}

impl Workbench<'_> {
    fn run(mut self, messages: &Receiver<Message>) -> io::Result<()> {
        let rows = view::tree_rows(&self.app.workspace, crossterm::terminal::size()?);
        self.app.workspace.fit_list(rows);
        let mut message = Message::Event(Event::Resized);
        loop {
            // Handles whatever is already queued, and then draws one frame for all of it.
            let started = Instant::now();
            loop {
                self.handle(message)?;
                if self.stopping {
                    return Ok(());
                }
                match self.next_before_frame(messages, started.elapsed()) {
                    Some(next) => message = next,
                    None => break,
                }
            }
            self.screen.draw(|frame| view::draw(&self.app, frame))?;
            if !self.jobs.is_empty() {
                std::thread::sleep(HEAD_START);
                self.start_jobs();
            }
            message = self.wait(messages)?;
        }
    }

    /// The next message, if it should be handled before a frame that is already `delay` late.
    fn next_before_frame(
        &mut self,
        messages: &Receiver<Message>,
        delay: Duration,
    ) -> Option<Message> {
        let mut timeout = Duration::ZERO;
        if self.app.is_blank() {
            self.start_jobs();
            timeout = PREVIEW_GRACE.saturating_sub(delay);
        }
        (delay < MAX_FRAME_DELAY).then(|| messages.recv_timeout(timeout).ok())?
    }

    /// Blocks until the next message, and meanwhile watches the files that an editor may save to.
    fn wait(&mut self, messages: &Receiver<Message>) -> io::Result<Message> {
        loop {
            if self.edit_files_checked.elapsed() >= EDIT_FILE_INTERVAL {
                self.check_edit_files()?;
                self.edit_files_checked = Instant::now();
            }
            let awaits_preview = self.app.awaits_preview();
            let timeout = if awaits_preview {
                SLOW_PREVIEW
            } else if self.edit_files.is_empty() {
                Duration::MAX
            } else {
                EDIT_FILE_INTERVAL
            };
            match messages.recv_timeout(timeout) {
                Ok(message) => return Ok(message),
                Err(RecvTimeoutError::Disconnected) => return Ok(Message::Stop),
                Err(_) if awaits_preview => return Ok(Message::Event(Event::Slow)),
                Err(_) => {}
            }
        }
    }

    fn start_jobs(&mut self) {
        self.jobs.drain(..).for_each(|job| self.workers.job(job));
    }

    fn handle(&mut self, message: Message) -> io::Result<()> {
        // Snapshots are taken only here, so that the app never gets an older one after a newer.
        match message {
            Message::LibraryChanged => self.update(Event::Library(self.library.snapshot()))?,
            Message::Event(Event::Done(outcome, _)) => {
                self.update(Event::Done(outcome, self.library.snapshot()))?
            }
            Message::Event(event) => self.update(event)?,
            Message::PastedKeys(keys) => self.paste_keys(&keys)?,
            Message::Interrupt if Instant::now() < self.ignore_interrupts_until => {}
            Message::Interrupt | Message::Stop => self.stopping = true,
        }
        Ok(())
    }

    /// Handles pasted keys as commands until a text field has the focus, and the rest as one paste.
    fn paste_keys(&mut self, keys: &[Key]) -> io::Result<()> {
        for (index, key) in keys.iter().enumerate() {
            if self.app.is_typing() {
                let text = keys[index..].iter().copied().filter_map(pasted_char);
                return self.update(Event::Input(Input::Paste(text.collect())));
            }
            self.update(Event::Input(Input::Key(*key)))?;
        }
        Ok(())
    }

    fn update(&mut self, event: Event) -> io::Result<()> {
        if self.stopping {
            return Ok(());
        }
        for effect in self.app.update(event) {
            match effect {
                Effect::Job(job) => self.jobs.push(job),
                Effect::DiskJob(job) => self.workers.disk_job(job),
                Effect::Spawn(work) => workers::start_job(work, &self.queue),
                Effect::ToggleServer => self.host.toggle_http(),
                Effect::Copy(text) => self.screen.copy(&text)?,
                Effect::EditText { text, extension } => self.edit_text(text, &extension)?,
                Effect::EditFile(path) => {
                    self.run_editor(&self.library.root().join(path));
                    self.update(Event::Edited(None))?;
                }
                Effect::Mouse(on) => self.screen.set_mouse(on)?,
                Effect::Redraw => self.screen.clear()?,
                Effect::Quit => {
                    self.stopping = true;
                    break;
                }
            }
        }
        Ok(())
    }
}

/// Handing text to the user's editor, and getting it back.
impl Workbench<'_> {
    /// Gives the terminal to the editor until it exits. Returns whether it succeeded.
    fn run_editor(&mut self, file: &Path) -> bool {
        let _pause = self.reader.pause();
        let (result, has_terminal) = self.screen.suspend(|| external_editor::open(file));
        self.ignore_interrupts_until = Instant::now() + STRAY_INTERRUPT;
        if !has_terminal {
            self.queue.send(Message::Stop);
        }
        result.map_err(|error| self.queue.error(error)).is_ok()
    }

    /// The text in the body pane, unless a popup has the focus.
    fn open_body(&self) -> Option<Origin> {
        let document = self
            .app
            .workspace
            .document()
            .filter(|_| self.app.popup.is_none())?;
        Some(Origin {
            document: Some(self.library.root().join(&document.source().path)),
            text: document.editor.text().to_owned(),
        })
    }

    /// Edits `text` in the external editor. The result reaches the app before any message that was
    /// queued meanwhile, so that a hang-up or a change on disk finds it already in the draft.
    fn edit_text(&mut self, text: String, extension: &str) -> io::Result<()> {
        let origin = self.open_body().unwrap_or(Origin {
            document: None,
            text,
        });
        // The file of an earlier edit is opened again, since it may hold text that was refused.
        let earlier = self.edit_files.iter().position(|file| {
            let is_same_text = origin.document.is_some() && *file.origin() == origin;
            is_same_text && file.path().exists()
        });
        let file = match earlier {
            Some(index) => Ok(self.edit_files.remove(index)),
            None => EditFile::create(&self.state, origin, extension),
        };
        let mut file = match file {
            Ok(file) => file,
            Err(error) => {
                self.queue
                    .error(format!("Can't write a file for your editor: {error}"));
                return self.update(Event::Edited(None));
            }
        };
        let started = Instant::now();
        let succeeded = self.run_editor(&file.path());
        match file.new_text() {
            // Use the saved text however the editor exited, even if its terminal was closed.
            Ok(Some(text)) => {
                self.update(Event::Edited(Some(text)))?;
                file.delete();
                return Ok(());
            }
            Ok(None) if succeeded && started.elapsed() < DETACHED_EDITOR => {
                self.queue.error(format!(
                    "Your editor returned at once (it may need --wait). Watching for a save to {}",
                    file.path().display()
                ));
            }
            Ok(None) => {}
            Err(refusal) => {
                file.is_new_message(&refusal);
                self.queue.error(refusal);
            }
        }
        self.edit_files.push(file);
        self.update(Event::Edited(None))
    }

    /// Applies text that was saved after the editor returned, or else tells the user where that
    /// text is.
    fn check_edit_files(&mut self) -> io::Result<()> {
        // The outcome of a running save would replace the draft.
        if self.app.workspace.task.is_some() {
            return Ok(());
        }
        for mut file in mem::take(&mut self.edit_files) {
            let problem = match file.new_text() {
                Ok(None) => None,
                Ok(Some(text)) if self.open_body().as_ref() == Some(file.origin()) => {
                    self.update(Event::Edited(Some(text.clone())))?;
                    // Wakes the main loop, which draws the new text.
                    self.queue.event(Event::Resized);
                    let origin = self.open_body().unwrap_or_default();
                    file.mark_synced(text, origin)
                        .err()
                        .map(|error| error.to_string())
                }
                Ok(Some(_)) => Some(format!(
                    "Text from your editor is not in a draft, because the original is not open or has changed. It is kept in {}",
                    file.path().display()
                )),
                Err(refusal) => Some(refusal),
            };
            if let Some(problem) = problem.filter(|problem| file.is_new_message(problem)) {
                self.queue.error(problem);
            }
            self.edit_files.push(file);
        }
        Ok(())
    }
}
