//! Uses git's lock file to detect a checkout that may be rewriting the library.
//!
//! Git creates `index.lock` empty, updates the work tree, and only then writes the new index into
//! the lock. So a lock with contents, such as that of a commit waiting in its editor, does not
//! indicate a checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::os::files_open_for_writing;
use super::source::{Disk, Source, Stamp};

/// The state of git's lock. Two values differ if git took or released the lock between them.
#[derive(Default, PartialEq)]
pub struct GitLock {
    /// The path and creation time of an empty lock.
    empty_lock: Option<(PathBuf, SystemTime)>,
    folder_stamp: Option<Stamp>,
}

impl GitLock {
    /// The state of the repository that holds `root`, if there is one.
    pub fn of(root: &Path) -> Self {
        let Some(folder) = git_folder(root) else {
            return Self::default();
        };
        let lock = folder.join("index.lock");
        let empty = lock.metadata().ok().filter(|metadata| metadata.len() == 0);
        Self {
            empty_lock: empty.and_then(|metadata| Some((lock, metadata.modified().ok()?))),
            // Read after the lock, so that it shows a checkout that ended in between.
            folder_stamp: Disk.stamp(&folder).ok(),
        }
    }

    /// A killed git leaves its lock behind. So a lock counts only while a process has it open, or
    /// for `timeout` after it was taken or the checkout last wrote a file.
    pub fn is_checking_out(&self, last_write: SystemTime, timeout: Duration) -> bool {
        self.empty_lock.as_ref().is_some_and(|(lock, taken)| {
            let is_recent = |time: SystemTime| {
                // A network file system's clock can be ahead of ours.
                time.elapsed().unwrap_or_else(|ahead| ahead.duration()) < timeout
            };
            is_recent(*taken) || is_recent(last_write) || files_open_for_writing().contains(lock)
        })
    }
}

fn git_folder(root: &Path) -> Option<PathBuf> {
    let root = root.canonicalize().ok()?;
    let work_tree = root.ancestors().find(|it| it.join(".git").exists())?;
    let mut folder = work_tree.join(".git");
    // In a linked work tree or a submodule, `.git` is a file that names the folder.
    if folder.is_file() {
        let text = fs::read_to_string(&folder).ok()?;
        folder = work_tree.join(text.strip_prefix("gitdir:")?.trim());
    }
    folder.canonicalize().ok()
}
