//! The terminal: taking it, lending it to another program, and always giving it back.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Stdout, Write};
use std::mem::ManuallyDrop;
use std::process::Command;
use std::{env, fs, panic, thread};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::style::{Print, force_color_output};
use crossterm::terminal::{
    self, BeginSynchronizedUpdate, DisableLineWrap, EnableLineWrap, EndSynchronizedUpdate,
    EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute, queue};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::{Cell, CellWidth};
use ratatui::{Frame, Terminal};

/// Clicks, drags and the wheel. Crossterm's own switch also reports every bare movement.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1002h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1002l\x1b[?1000l";

/// Large enough for a frame to go out in one write.
const FRAME_BYTES: usize = 1 << 16;

pub struct Screen {
    /// Never dropped: on a terminal that is gone, its own clean-up prints, and so panics.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    mouse: bool,
    /// Terminals disagree on how wide an emoji is, so these rows may not be as we last drew them.
    emoji_rows: BTreeSet<u16>,
}

impl Screen {
    pub fn take(mouse: bool) -> io::Result<Self> {
        // NO_COLOR selects a theme. Left to crossterm, it would turn each colour into a full reset.
        force_color_output(true);
        let (owner, report) = (thread::current().id(), panic::take_hook());
        panic::set_hook(Box::new(move |panic| {
            // Other threads catch their own panics, and the screen goes on.
            if thread::current().id() == owner {
                release();
                report(panic);
            }
        }));
        let backend = CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout()));
        let mut screen = Self {
            terminal: ManuallyDrop::new(Terminal::new(backend)?),
            mouse,
            emoji_rows: BTreeSet::new(),
        };
        screen.enter()?;
        Ok(screen)
    }

    fn enter(&mut self) -> io::Result<()> {
        terminal::enable_raw_mode()?;
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            DisableLineWrap,
            EnableBracketedPaste
        )?;
        self.set_mouse(self.mouse)?;
        self.clear()
    }

    pub fn draw(&mut self, view: impl FnOnce(&mut Frame)) -> io::Result<()> {
        // So the terminal shows a frame whole, and the cursor never wanders across it.
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        let frame = self.terminal.draw(view)?.buffer;
        let mut again = Vec::new();
        for (row, y) in frame
            .content
            .chunks(usize::from(frame.area.width).max(1))
            .zip(0..)
        {
            let has_emoji = row.iter().any(|cell| cell.symbol().len() > 3);
            if self.emoji_rows.remove(&y) || has_emoji {
                again.extend(repaint(row, y));
            }
            self.emoji_rows.extend(has_emoji.then_some(y));
        }
        if !again.is_empty() {
            let cells = again.iter().map(|(x, y, cell)| (*x, *y, cell));
            let backend = self.terminal.backend_mut();
            queue!(backend, cursor::SavePosition)?;
            backend.draw(cells)?;
            queue!(backend, cursor::RestorePosition)?;
        }
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }

    /// Has the next frame drawn in full.
    pub fn clear(&mut self) -> io::Result<()> {
        // `Terminal::clear` would ask where the cursor is, and wait for the answer.
        let area = self.terminal.size()?.into();
        self.terminal.resize(area)
    }

    pub fn set_mouse(&mut self, on: bool) -> io::Result<()> {
        self.mouse = on;
        execute!(io::stdout(), Print(if on { MOUSE_ON } else { MOUSE_OFF }))
    }

    /// Uses OSC 52, which reaches the clipboard over SSH too.
    pub fn copy(&self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }

    /// Runs `program` with the terminal as it was before the workbench. Also gives whether it came back.
    pub fn lend<T>(&mut self, program: impl FnOnce() -> T) -> (T, bool) {
        release();
        (program(), self.enter().is_ok())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        if !thread::panicking() {
            release();
        }
    }
}

/// What wipes a row, and then puts each of its characters in its own column.
fn repaint(row: &[Cell], y: u16) -> Vec<(u16, u16, Cell)> {
    let mut blank = row[0].clone();
    blank.set_char(' ');
    let mut cells: Vec<_> = (0..row.len() as u16)
        .map(|x| (x, y, blank.clone()))
        .collect();
    let mut x = 0;
    while let Some(cell) = row.get(usize::from(x)) {
        cells.push((x, y, cell.clone()));
        x += cell.cell_width().max(1);
    }
    cells
}

/// Failures are ignored: the terminal may be gone, and each step is still worth trying.
fn release() {
    execute!(
        io::stdout(),
        EndSynchronizedUpdate,
        Print(MOUSE_OFF),
        DisableBracketedPaste,
        EnableLineWrap,
        LeaveAlternateScreen,
        cursor::Show
    )
    .ok();
    terminal::disable_raw_mode().ok();
}

/// Opens a file in the user's editor, and waits for it to close.
pub fn edit_file(file: &std::path::Path) -> io::Result<()> {
    let named = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| env::var(name).ok())
        .find(|editor| !editor.trim().is_empty());
    let editor = named.unwrap_or_else(|| "vi".to_owned());
    let words = shlex::split(&editor).unwrap_or_default();
    let (program, arguments) = words
        .split_first()
        .ok_or_else(|| io::Error::other(format!("`{editor}` is not a command")))?;
    let status = Command::new(program).args(arguments).arg(file).status();
    match status
        .map_err(|error| io::Error::other(format!("can't run `{editor}`: {error}; set $EDITOR")))?
    {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(format!("`{editor}` ended with {status}"))),
    }
}

/// Has the user's editor change `text`, in a private file whose name ends in `ending`.
/// What the editor wrote counts however it ended, as when its window was closed.
pub fn edit_text(text: &mut String, ending: &str) -> io::Result<()> {
    let mut file = tempfile::Builder::new()
        .prefix("cuedeck-")
        .suffix(&format!(".{ending}"))
        .tempfile()?;
    file.write_all(text.as_bytes())?;
    let ended = edit_file(file.path());
    *text = encoding_rs::UTF_8
        .decode(&fs::read(file.path())?)
        .0
        .into_owned();
    ended
}
