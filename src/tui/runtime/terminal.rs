//! The terminal: setting it up, drawing on it, and always restoring it.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
use std::{panic, thread};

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
    /// Never dropped: its clean-up prints an error, which panics if the terminal is gone.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    mouse: bool,
    /// Terminals disagree on how wide an emoji is, so these rows may not be as we last drew them.
    emoji_rows: BTreeSet<u16>,
}

impl Screen {
    pub fn open(mouse: bool) -> io::Result<Self> {
        // NO_COLOR selects a theme. Left to crossterm, it would turn each colour into a full reset.
        force_color_output(true);
        let (owner, report) = (thread::current().id(), panic::take_hook());
        panic::set_hook(Box::new(move |panic| {
            // Other threads catch their own panics, and the screen goes on.
            if thread::current().id() == owner {
                restore();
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
        // The terminal then shows each frame at once, without the cursor moving across it.
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        let frame = self.terminal.draw(view)?.buffer;
        let mut repainted = Vec::new();
        for (row, y) in frame
            .content
            .chunks(usize::from(frame.area.width).max(1))
            .zip(0..)
        {
            let has_emoji = row.iter().any(|cell| cell.symbol().len() > 3);
            if self.emoji_rows.remove(&y) || has_emoji {
                repainted.extend(repaint(row, y));
            }
            self.emoji_rows.extend(has_emoji.then_some(y));
        }
        if !repainted.is_empty() {
            let cells = repainted.iter().map(|(x, y, cell)| (*x, *y, cell));
            let backend = self.terminal.backend_mut();
            queue!(backend, cursor::SavePosition)?;
            backend.draw(cells)?;
            queue!(backend, cursor::RestorePosition)?;
        }
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }

    /// Makes the next frame redraw every cell.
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

    /// Runs `program` with the terminal restored. Also returns whether the terminal is still there.
    pub fn suspend<T>(&mut self, program: impl FnOnce() -> T) -> (T, bool) {
        restore();
        (program(), self.enter().is_ok())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        if !thread::panicking() {
            restore();
        }
    }
}

/// The cells to draw to blank a row and then put each of its characters in its own column.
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
fn restore() {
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
