//! A library's folders on disk: finding them, scanning them, watching them and saving to them.
//!
//! Each state of the folders is published as one immutable snapshot.

mod copies;
mod debounce;
mod edit;
mod error;
mod events;
mod git_lock;
mod git_source;
mod locate;
mod os;
mod project;
mod reload;
mod revision;
mod scan;
mod source;
mod starter;
mod walk;
mod watch;
mod write;

#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use tokio::sync::watch::{Receiver, Sender};

pub use self::error::{OpenError, SaveError};
pub use self::locate::{is_project, tool_folders};
pub use self::os::FolderLock;
pub use self::project::DEFAULT_FOLDER;
use self::reload::Reloader;
pub use self::revision::Revision;
pub use self::scan::Options;
pub use self::starter::init;
pub use self::write::create_all;
use crate::mutex::lock;
use crate::registry::Snapshot;

/// Clones share the same folders and one current snapshot.
#[derive(Clone)]
pub struct Library(Arc<Shared>);

struct Shared {
    /// The folders and projects that were given. There is at least one.
    roots: Vec<PathBuf>,
    follow_links: bool,
    /// Locked from the start of a scan until it is published, so that scans are published in order.
    reloader: Mutex<Reloader>,
    published: Sender<Arc<Snapshot>>,
}

impl Library {
    /// Opens each of `roots`, a folder of prompts or a project, and merges their prompts.
    pub fn open(roots: &[impl AsRef<Path>], options: Options) -> Result<Self, OpenError> {
        if roots.is_empty() {
            return Err(OpenError::NoFolder);
        }
        (roots.iter()).try_for_each(|root| require_folder(root.as_ref()))?;
        Ok(Self::open_even_if_missing(roots, options))
    }

    /// Treats a missing folder as an empty library, until it is created. `roots` must not be empty.
    pub fn open_even_if_missing(roots: &[impl AsRef<Path>], options: Options) -> Self {
        let absolute = |root: &Path| std::path::absolute(root).unwrap_or_else(|_| root.to_owned());
        let roots: Vec<PathBuf> = roots.iter().map(|root| absolute(root.as_ref())).collect();
        let follow_links = options.follow_links;
        let reloader = Reloader::open(&roots, options);
        Self(Arc::new(Shared {
            roots,
            follow_links,
            published: Sender::new(reloader.served.snapshot.clone()),
            reloader: Mutex::new(reloader),
        }))
    }

    /// The first of [`Self::roots`], which is the base of a snapshot's paths.
    pub fn root(&self) -> &Path {
        &self.0.roots[0]
    }

    /// The opened folders as absolute paths. Links are not resolved, because one may be repointed
    /// later.
    pub fn roots(&self) -> &[PathBuf] {
        &self.0.roots
    }

    pub fn follows_links(&self) -> bool {
        self.0.follow_links
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.0.published.borrow().clone()
    }

    pub fn subscribe(&self) -> Receiver<Arc<Snapshot>> {
        self.0.published.subscribe()
    }

    /// Scans the folder again, and publishes a new snapshot if anything changed.
    pub fn reload(&self) {
        self.reload_accepting(&[]);
    }

    /// Reloads, and publishes cuedeck's own edits at the `edited` paths even during a git checkout.
    fn reload_accepting(&self, edited: &[&Path]) {
        self.update(|reloader| {
            if reloader.rescan().during_checkout {
                reloader.accept(edited);
                reloader.serve_restrictions_only();
            } else {
                reloader.serve_latest();
            }
        });
    }

    /// Runs `change`, and then publishes what the reloader serves if that is new.
    fn update(&self, change: impl FnOnce(&mut Reloader)) {
        let mut reloader = self.reloader();
        change(&mut reloader);
        let served = &reloader.served.snapshot;
        if !Arc::ptr_eq(served, &self.snapshot()) {
            self.0.published.send_replace(served.clone());
        }
    }

    fn reloader(&self) -> MutexGuard<'_, Reloader> {
        lock(&self.0.reloader)
    }
}

/// Fails unless `root` is a folder that can be read.
pub fn require_folder(root: &Path) -> Result<(), OpenError> {
    root.read_dir()
        .map(drop)
        .map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => OpenError::Missing(root.to_owned()),
            io::ErrorKind::NotADirectory => OpenError::NotAFolder(root.to_owned()),
            _ => OpenError::Unreadable(root.to_owned(), error),
        })
}
