//! What the workbench can ask its workers to do, and the outcomes of tasks.

use std::path::PathBuf;
use std::sync::Arc;

use super::{PreviewJob, Query, Request};
use crate::access::Caller;
use crate::clients::Client;
use crate::prompt::{Prompt, PromptName};
use crate::registry::{Destination, Fingerprint, Snapshot};
use crate::state::keys::Key;
use crate::state::preferences::Preferences;
use crate::tui::source::Source;
use crate::tui::widget::Page;

/// Work that only reads. Only the latest job of each kind matters.
/// The sources are the drafts, which are read in place of their files.
pub enum Job {
    Preview(Box<PreviewJob>),
    Filter(Query, Vec<Source>, Arc<Snapshot>),
}

/// Work that may write. It is done in order.
pub enum DiskJob {
    /// Autosaves a file's draft, or removes it.
    Autosave(PathBuf, Option<Source>),
    Remember(Preferences),
    Task(Box<Task>),
}

/// A disk job whose outcome the workbench waits for.
pub enum Task {
    Recover,
    Save(Source, SaveConfirmation),
    Discard(PathBuf),
    Delete(PathBuf),
    Rename(PathBuf, Destination),
    /// Renames a file that is not a prompt.
    RenameFile(PathBuf, PathBuf),
    /// Makes a draft of a prompt, in a subfolder.
    Create(Prompt, PathBuf),
    CreateSkill(Prompt),
    Duplicate(Source, PromptName),
    /// Converts a prompt to its file's raw text, or that text back to a prompt.
    Reopen(Source),
    Diff(Source),
    Copy(Request),
    Connect {
        client: &'static Client,
        http: bool,
        url: Option<String>,
        caller: Caller,
    },
    ListKeys,
    AddKey(String, Caller),
    RevokeKey(String),
    Sync(crate::sync::Request),
    Starter,
    /// Makes sure that the drafts will be there at the next start.
    Leave,
}

/// What the user has agreed to for one save.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SaveConfirmation {
    /// The version on disk that the user saw and agreed to overwrite. A later version is not
    /// overwritten.
    pub(super) over: Option<Option<Fingerprint>>,
    pub(super) withdraw: bool,
    pub(super) widen: bool,
}

/// How a task ended.
pub enum Outcome {
    /// The saved file, and any drafts of the same file that another workbench left.
    Saved(Source, Vec<Source>),
    Conflict(Page, SaveConfirmation),
    Withdraws(Page, SaveConfirmation),
    Widens(Page, SaveConfirmation),
    Discarded(Vec<Source>),
    Deleted(PathBuf),
    Renamed(PathBuf),
    Created(Source),
    Reopened(Source),
    Recovered(Vec<Source>, usize),
    Read {
        title: String,
        page: Page,
        copy: Option<String>,
    },
    Keys(Vec<Key>),
    Copied(String),
    Left,
    Said(String),
    Failed(String),
}
