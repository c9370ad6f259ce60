//! The events that reach the workbench, and the effects that it asks the runtime to perform.

use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::MouseEvent;

use super::background::Work;
use super::keymap::Key;
use super::work::{DiskJob, Job, Matches, Outcome, Preview};
use crate::registry::Snapshot;
use crate::state::activity::Traffic;
use crate::state::usage::Usage;

pub enum Input {
    Key(Key),
    Paste(String),
    Mouse(MouseEvent),
}

pub enum Event {
    Input(Input),
    Resized,
    /// A background job has sent a result to its pane or popup.
    Wake,
    /// The library as it is now.
    Library(Arc<Snapshot>),
    Previewed(Box<Preview>),
    /// The requested preview is taking long enough to be noticed.
    Slow,
    Filtered(Matches),
    /// A task has ended, and left the library like this.
    Done(Outcome, Arc<Snapshot>),
    /// The external editor has closed. It returns a text if it was given one.
    Edited(Option<String>),
    /// The HTTP server has started, with the settings that it keeps until it stops.
    Serving {
        url: String,
        require_auth: bool,
    },
    NotServing,
    Traffic(Traffic),
    Usage(Usage),
    Failed(String),
}

pub enum Effect {
    /// Background work in which each request replaces the one before.
    Job(Job),
    /// Work on the disk, done in order.
    DiskJob(DiskJob),
    /// A pane's or a popup's own job, which gets a thread.
    Spawn(Work),
    ToggleServer,
    Copy(String),
    EditText {
        text: String,
        extension: String,
    },
    /// Opens a file of the library itself in the external editor.
    EditFile(PathBuf),
    Mouse(bool),
    Redraw,
    Quit,
}
