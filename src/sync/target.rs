//! The two folders that skills are written to.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::format::layout::SYNC_MARKER;

/// Claude Code reads the first, and the other clients read the second.
const FOLDERS: [[&str; 2]; 2] = [[".claude", "skills"], [".agents", "skills"]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The current folder.
    Project,
    /// The home folder.
    User,
}

impl Scope {
    /// The folder that holds the two targets, with links resolved.
    pub fn base(self) -> io::Result<PathBuf> {
        let no_home = || io::Error::other("there is no home folder; set HOME");
        fs::canonicalize(match self {
            Self::Project => std::env::current_dir()?,
            Self::User => std::env::home_dir().ok_or_else(no_home)?,
        })
    }
}

/// A folder of skills that is reached through no link. It may not exist yet.
pub struct Target {
    pub path: PathBuf,
    /// Its path in messages.
    pub shown: PathBuf,
}

impl Target {
    /// The targets in `base`, or why one can't be used. One that is a link to the other is left out.
    pub fn all(scope: Scope, base: &Path) -> Vec<Result<Self, String>> {
        let paths = FOLDERS.map(|parts| base.join(PathBuf::from_iter(parts)));
        let open = |(parts, path): ([&str; 2], &PathBuf)| {
            let home = (scope == Scope::User).then_some("~");
            let shown = PathBuf::from_iter(home.into_iter().chain(parts));
            let is_folder = |it: &Path| it.symlink_metadata().map_or(true, |it| it.is_dir());
            if path.ancestors().take(2).all(is_folder) {
                let path = path.clone();
                return Some(Ok(Self { path, shown }));
            }
            let leads_to_other = fs::canonicalize(path).is_ok_and(|real| paths.contains(&real));
            let shown = shown.display();
            (!leads_to_other).then(|| {
                Err(format!(
                    "{shown} is not a real folder, and sync follows no link"
                ))
            })
        };
        FOLDERS.into_iter().zip(&paths).filter_map(open).collect()
    }

    /// The names of the folders that sync wrote here, in order.
    pub fn synced_names(&self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        let entries = match fs::read_dir(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(names),
            entries => entries?,
        };
        for entry in entries {
            let entry = entry?;
            if entry.file_type()?.is_dir() && entry.path().join(SYNC_MARKER).is_file() {
                names.extend(entry.file_name().into_string());
            }
        }
        names.sort();
        Ok(names)
    }

    /// Removes the folder if it is empty, since it would make its parent be detected as a project.
    pub fn remove_if_empty(&self) {
        let _ = self.path.ancestors().take(2).try_for_each(fs::remove_dir);
    }
}
