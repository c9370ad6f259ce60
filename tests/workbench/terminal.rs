//! A library in a scratch folder, and the program running on a terminal that a test can read.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_cuedeck");
pub const GREET: &str = "description: Greet.\naccess: public\nbody: |\n  Hello there.\n";
pub const SAVE: &str = "\x13";
const ROWS: NonZeroU16 = NonZeroU16::new(30).expect("not zero");
const COLUMNS: NonZeroU16 = NonZeroU16::new(130).expect("not zero");
const TIMEOUT: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub struct Home(TempDir);

impl Home {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().expect("a folder"))
    }

    /// With the one prompt `greet`, and HTTP on any free port.
    pub fn new() -> Self {
        let home = Self::empty();
        home.write("prompts/greet.yaml", GREET);
        home.write(
            "prompts/cuedeck.yaml",
            "server: {address: \"127.0.0.1:0\"}\n",
        );
        home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("a parent"))
            .and_then(|()| fs::write(path, text))
            .expect("a file");
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Whether the state folder has a draft with this text.
    pub fn has_draft(&self, text: &str) -> bool {
        let files = walkdir::WalkDir::new(self.path("state/drafts"))
            .into_iter()
            .flatten();
        let mut drafts = files.filter(|file| {
            file.path()
                .extension()
                .is_some_and(|extension| extension == "json")
        });
        drafts.any(|file| fs::read_to_string(file.path()).is_ok_and(|draft| draft.contains(text)))
    }

    fn environment(&self) -> [(&str, PathBuf); 4] {
        [
            ("HOME", self.path("")),
            ("CUEDECK_STATE_DIR", self.path("state")),
            ("PATH", "/usr/bin:/bin".into()),
            ("CUEDECK", PROGRAM.into()),
        ]
    }

    /// The program, with no terminal.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command
            .args(arguments)
            .current_dir(self.path(""))
            .env_clear()
            .envs(self.environment());
        command
    }

    pub fn workbench(&self) -> Terminal {
        let mut terminal = self.shell("exec $CUEDECK");
        terminal.sees("Preview");
        terminal
    }

    /// Runs a line of shell, in which `$CUEDECK` is the program.
    pub fn shell(&self, line: &str) -> Terminal {
        let pty = native_pty_system()
            .openpty(PtySize {
                rows: ROWS.get(),
                cols: COLUMNS.get(),
                ..PtySize::default()
            })
            .expect("a terminal");
        let mut command = CommandBuilder::new("/bin/sh");
        command.args(["-c", line]);
        command.cwd(self.path(""));
        command.env_clear();
        self.environment()
            .into_iter()
            .for_each(|(name, value)| command.env(name, value));
        let child = pty.slave.spawn_command(command).expect("a process");
        let (mut reader, writer) = (
            pty.master.try_clone_reader().expect("a reader"),
            pty.master.take_writer().expect("a writer"),
        );
        let (sender, chunks) = mpsc::channel();
        thread::spawn(move || {
            let mut chunk = [0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut chunk) {
                if sender.send(chunk[..count].to_vec()).is_err() {
                    return;
                }
            }
        });
        Terminal {
            connection: Some(Connection {
                master: pty.master,
                writer,
                chunks,
            }),
            child,
            parser: vt100::Parser::new_with_callbacks(ROWS, COLUMNS, 0, Clipboard(None)),
        }
    }
}

/// Our end of a terminal.
struct Connection {
    master: Box<dyn MasterPty>,
    writer: Box<dyn Write + Send>,
    chunks: Receiver<Vec<u8>>,
}

/// What was last copied, in base64.
struct Clipboard(Option<Vec<u8>>);

impl vt100::Callbacks for Clipboard {
    fn copy_to_clipboard(&mut self, _: &mut vt100::Screen, _: &[u8], data: &[u8]) {
        self.0 = Some(data.to_vec());
    }
}

pub struct Terminal {
    connection: Option<Connection>,
    child: Box<dyn Child + Send + Sync>,
    parser: vt100::Parser<Clipboard>,
}

impl Terminal {
    pub fn keys(&mut self, keys: &str) -> &mut Self {
        self.connection
            .as_mut()
            .expect("an open terminal")
            .writer
            .write_all(keys.as_bytes())
            .expect("a write");
        self
    }

    /// Presses Esc, and waits to be back in the list.
    pub fn back(&mut self) -> &mut Self {
        self.keys("\x1b").sees("/ find")
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    /// Reads the terminal until `condition` holds.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut condition: impl FnMut(&mut Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + TIMEOUT;
        while !condition(self) {
            assert!(
                Instant::now() < deadline,
                "timed out waiting for {what}:\n{}",
                self.screen().contents()
            );
            match self
                .connection
                .as_ref()
                .map(|connection| connection.chunks.recv_timeout(POLL_INTERVAL))
            {
                Some(Ok(chunk)) => self.parser.process(&chunk),
                Some(Err(RecvTimeoutError::Timeout)) => {}
                _ => thread::sleep(POLL_INTERVAL),
            }
        }
        self
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.until(text, |terminal| terminal.screen().contents().contains(text))
    }

    /// The server's URL, once the screen shows it.
    pub fn url(&mut self) -> String {
        let screen = self.sees("/mcp").screen().contents();
        screen
            .split_whitespace()
            .find(|word| word.starts_with("http://"))
            .expect("a URL")
            .to_owned()
    }

    /// Takes the next text that is copied.
    pub fn clipboard(&mut self) -> String {
        self.until("a copy", |terminal| terminal.parser.callbacks().0.is_some());
        let bytes =
            BASE64_STANDARD.decode(self.parser.callbacks_mut().0.take().unwrap_or_default());
        String::from_utf8(bytes.expect("base64")).expect("text")
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        let pid = self
            .child
            .process_id()
            .and_then(|id| Pid::from_raw(id as i32))
            .expect("a process id");
        kill_process(pid, signal).expect("a signal");
        self
    }

    /// Closes our end, as closing a window does.
    pub fn hang_up(&mut self) -> &mut Self {
        if let Some(Connection {
            master,
            mut writer,
            chunks,
        }) = self.connection.take()
        {
            // The reading thread holds the terminal open until it has something to pass on, such as a redraw.
            drop((chunks, master));
            writer.write_all(b"\x0c").expect("a write");
        }
        self
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        self.until("the exit", |terminal| {
            terminal
                .child
                .try_wait()
                .is_ok_and(|status| status.is_some())
        });
        self.child.wait().expect("a status").exit_code()
    }

    /// Waits for the terminal to be as a shell needs it.
    #[track_caller]
    pub fn is_restored(&mut self) -> &mut Self {
        self.until("a restored terminal", |terminal| {
            let screen = terminal.screen();
            let modes = terminal
                .connection
                .as_ref()
                .and_then(|connection| connection.master.get_termios());
            let cooked =
                modes.is_some_and(|modes| format!("{:?}", modes.local_flags).contains("ICANON"));
            let mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            cooked
                && !(screen.alternate_screen()
                    || screen.hide_cursor()
                    || screen.bracketed_paste()
                    || mouse)
        })
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            self.signal(Signal::KILL).child.wait().ok();
        }
    }
}
