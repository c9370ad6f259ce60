//! Reads a git repository's history through the `git` program.
//!
//! Nothing here touches the work tree or the index, and no hook or filter is run.

mod error;
mod log;
mod objects;
mod repository;

pub use self::error::GitError;
pub use self::log::Commit;
pub use self::objects::{ObjectId, Objects, TreeEntry, TreeEntryKind, os_string};
pub use self::repository::Repository;
