//! What reaches the workbench, and what it asks to have done.

use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::MouseEvent;

use crate::diagnostic::Diagnostic;
use crate::registry::Snapshot;
use crate::state::activity::Traffic;
use crate::tui::keymap::Key;
use crate::tui::work::{DiskJob, Job, Matches, Outcome, Preview};

pub enum Input {
    Key(Key),
    Paste(String),
    Mouse(MouseEvent),
}

pub enum Event {
    Input(Input),
    Resized,
    /// The library as it is now.
    Library(Arc<Snapshot>),
    Previewed(Box<Preview>),
    /// The preview that was asked for is taking long enough to be noticed.
    Slow,
    Filtered(Matches),
    Checked(Vec<Diagnostic>),
    /// A task has ended, and left the library like this.
    Done(Outcome, Arc<Snapshot>),
    /// The user's own editor has closed, on this text if it was given one.
    Edited(Option<String>),
    /// The HTTP server has started, with the settings that it keeps until it stops.
    Serving {
        url: String,
        require_auth: bool,
    },
    NotServing,
    Traffic(Traffic),
    Failed(String),
}

pub enum Effect {
    /// Work of which only the latest request matters.
    Job(Job),
    /// Work on the disk, done in order.
    DiskJob(DiskJob),
    ToggleServer,
    Copy(String),
    EditText {
        text: String,
        ending: String,
    },
    /// Opens a file of the library itself in the user's editor.
    EditFile(PathBuf),
    Mouse(bool),
    Redraw,
    Quit,
}
