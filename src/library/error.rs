//! Why a library can't be opened, or an edit can't be saved.

use std::io;
use std::path::PathBuf;

use crate::diagnostic::Diagnostic;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("no folder was given to open")]
    NoFolder,
    #[error("there is no library at {}; pass --dir, or make one with `cuedeck init`", .0.display())]
    Missing(PathBuf),
    #[error("{} is a file; a library is a folder of them", .0.display())]
    NotAFolder(PathBuf),
    #[error("the library at {} can't be read: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
}

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    /// The file differs from the version that the draft started from.
    #[error("{} has changed on disk", .0.display())]
    Changed(PathBuf),
    #[error("{} already exists, and is left as it is", .0.display())]
    Exists(PathBuf),
    #[error("{} is a link, which a move could break; move it by hand", .0.display())]
    Link(PathBuf),
    #[error("{} is read-only", .0.display())]
    ReadOnly(PathBuf),
    #[error("{} is not a path that this library can save to", .0.display())]
    Misplaced(PathBuf),
    #[error("{} would move too, and a rule would give more callers access to it; give it an `access` first", .0.display())]
    Opens(PathBuf),
    #[error("{}", .0.message)]
    Refused(Box<Diagnostic>),
    #[error("{} can't be written: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
}

impl From<Diagnostic> for SaveError {
    fn from(problem: Diagnostic) -> Self {
        Self::Refused(problem.into())
    }
}
