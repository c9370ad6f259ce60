//! The state folder: a library's keys, drafts, preferences, activity and usage, readable only by their owner.

pub mod activity;
pub mod batch_writer;
pub mod drafts;
mod files;
mod identity;
pub mod keys;
pub mod preferences;
mod stored_caller;
pub mod usage;

#[cfg(test)]
mod tests;

use std::io;
use std::path::{self, Path, PathBuf};

use etcetera::BaseStrategy;

use self::identity::library_name;

/// Where one library's state is kept.
#[derive(Clone, Debug)]
pub struct StateDir {
    /// `None` for a user with no home folder, who can still serve.
    path: Option<PathBuf>,
    /// Separates the drafts and activity of libraries that share one state folder.
    library: String,
}

impl StateDir {
    /// Uses `explicit`, or else a folder for this library under the user's state folder.
    pub fn new(explicit: Option<PathBuf>, library_root: &Path) -> Self {
        let path = explicit.or_else(|| {
            let user = etcetera::choose_base_strategy().ok()?;
            let base = (user.state_dir().unwrap_or_else(|| user.data_dir())).join("cuedeck");
            Some(base.join(library_name(&base, library_root)))
        });
        let path = path.map(|path| path::absolute(&path).unwrap_or(path));
        let library = path.as_ref().map(|path| library_name(path, library_root));
        Self {
            path,
            library: library.unwrap_or_default(),
        }
    }

    pub fn path(&self) -> io::Result<&Path> {
        self.path.as_deref().ok_or_else(|| {
            io::Error::other("there is no home folder to keep state in; pass --state-dir")
        })
    }

    /// The subfolder `name`, which is created if it is missing.
    pub fn folder(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.path()?.join(name);
        files::create_private_folder(&folder).map(|()| folder)
    }

    /// The entries of the subfolder `name`.
    pub fn files(&self, name: &str) -> io::Result<Vec<PathBuf>> {
        files::list_entries(&self.path()?.join(name))
    }

    /// This library's own folder within the subfolder `name`.
    fn library_folder(&self, name: &str) -> io::Result<PathBuf> {
        Ok(self.path()?.join(name).join(&self.library))
    }
}
