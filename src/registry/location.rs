//! Where one of the opened folders is, and how its files' paths appear in a snapshot.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, slash_path};
use crate::format::layout::{self, Layout};

/// One opened folder. A snapshot's paths start from one base, which is the first folder or project
/// that was given. A *local* path starts from this folder.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// Its place among the opened folders. The lower one wins a clash of names.
    pub index: usize,
    /// The folder's path from the base. It is empty for the base itself, and absolute for whatever
    /// was given later, so that opening more folders never changes the first one's paths.
    pub path: PathBuf,
    /// Absolute, with links resolved.
    pub root: PathBuf,
    pub layout: Layout,
    /// The absolute path of the project that it was found in.
    pub project: Option<PathBuf>,
    /// The name of the plugin that it belongs to.
    pub plugin: Option<String>,
    /// Errors in the manifests of its project, if it is that project's first folder.
    pub problems: Vec<Diagnostic>,
}

impl Location {
    /// Converts a path relative to this folder to a snapshot path.
    pub fn join(&self, local: impl AsRef<Path>) -> PathBuf {
        self.path.join(local)
    }

    /// Converts a snapshot path to a path relative to this folder.
    pub fn local<'a>(&self, path: &'a Path) -> &'a Path {
        match self.path.as_os_str().is_empty() {
            true => path,
            false => path.strip_prefix(&self.path).unwrap_or(path),
        }
    }

    /// The folder's own name.
    pub fn name(&self) -> &str {
        let name = self.root.file_name().and_then(|name| name.to_str());
        name.unwrap_or_default()
    }

    /// What to call the folder in a list of them.
    pub fn label(&self) -> String {
        match self.path.as_os_str().is_empty() {
            true => self.name().to_owned(),
            false => slash_path(&self.path),
        }
    }

    /// The name that callers use for a prompt whose file calls it `name`.
    pub fn served_name(&self, name: &str) -> String {
        match &self.plugin {
            Some(plugin) => format!("{plugin}-{name}"),
            None => name.to_owned(),
        }
    }

    /// The name that `include` knows the file at `path` by, if it is a partial.
    pub fn partial_name(&self, path: &Path) -> Option<String> {
        let local = self.local(path);
        (local.starts_with(layout::PARTIALS)).then(|| layout::name_within(local))
    }

    pub fn partial_path(&self, name: &str) -> PathBuf {
        self.join(layout::PARTIALS).join(name)
    }
}
