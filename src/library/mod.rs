//! A library's folder on disk: scanning it, watching it and saving to it.
//!
//! Each state of the folder is published as one immutable snapshot.

mod copies;
mod debounce;
mod edit;
mod error;
mod events;
mod git_lock;
mod os;
mod reload;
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
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch::{Receiver, Sender};

pub use self::error::{OpenError, SaveError};
use self::reload::Reloader;
pub use self::scan::Options;
pub use self::starter::init;
pub use self::write::create_all;
use crate::registry::Snapshot;

/// Clones share one folder and one current snapshot.
#[derive(Clone)]
pub struct Library(Arc<Shared>);

struct Shared {
    root: PathBuf,
    follow_links: bool,
    /// Locked from the start of a scan until it is published, so that scans are published in order.
    reloader: Mutex<Reloader>,
    published: Sender<Arc<Snapshot>>,
}

impl Library {
    pub fn open(root: &Path, options: Options) -> Result<Self, OpenError> {
        match root.read_dir() {
            Ok(_) => Ok(Self::open_even_if_missing(root, options)),
            Err(error) => Err(match error.kind() {
                io::ErrorKind::NotFound => OpenError::Missing(root.to_owned()),
                io::ErrorKind::NotADirectory => OpenError::NotAFolder(root.to_owned()),
                _ => OpenError::Unreadable(root.to_owned(), error),
            }),
        }
    }

    /// Treats a missing folder as an empty library, until it is created.
    pub fn open_even_if_missing(root: &Path, options: Options) -> Self {
        let root = std::path::absolute(root).unwrap_or_else(|_| root.to_owned());
        let follow_links = options.follow_links;
        let reloader = Reloader::open(&root, options);
        Self(Arc::new(Shared {
            root,
            follow_links,
            published: Sender::new(reloader.served.snapshot.clone()),
            reloader: Mutex::new(reloader),
        }))
    }

    /// The absolute path. Links are not resolved, because one of them may be swapped later.
    pub fn root(&self) -> &Path {
        &self.0.root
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

    /// Our own edits, at the `edited` paths, go live even during a checkout.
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
        (self.0.reloader.lock()).unwrap_or_else(PoisonError::into_inner)
    }
}
