//! The folder on disk: it is scanned, watched and saved to, and each state of it is published whole.

mod debounce;
mod edit;
mod os;
mod scan;
mod starter;
mod walk;
mod watch;
mod write;

#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch::{Receiver, Sender};

use self::debounce::scan_at_rest;
pub use self::edit::SaveError;
use self::scan::Scan;
pub use self::starter::init;
pub use self::write::create_all;
use crate::registry::{Extensions, Snapshot};

#[derive(Clone, Default)]
pub struct Options {
    /// Follow links that leave the library, too.
    pub follow_links: bool,
    pub extensions: Arc<Extensions>,
    /// Counts the files read, for whoever shows progress.
    pub progress: Arc<AtomicUsize>,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("there is no library at {}; pass --dir, or make one with `cuedeck init`", .0.display())]
    Missing(PathBuf),
    #[error("{} is a file; a library is a folder of them", .0.display())]
    NotAFolder(PathBuf),
    #[error("the library at {} can't be read: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
}

/// Clones share one folder and one current snapshot.
#[derive(Clone)]
pub struct Library(Arc<Shared>);

struct Shared {
    root: PathBuf,
    options: Options,
    /// Held from the start of a scan until it is published, so that an older one can't land last.
    scan: Mutex<Scan>,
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

    /// A folder that is not there has no stored prompts until it is.
    pub fn open_even_if_missing(root: &Path, options: Options) -> Self {
        let root = std::path::absolute(root).unwrap_or_else(|_| root.to_owned());
        let scan = scan_at_rest(&root, &options, None);
        let published = Sender::new(scan.snapshot.clone());
        Self(Arc::new(Shared {
            root,
            options,
            scan: Mutex::new(scan),
            published,
        }))
    }

    /// Absolute, with links left as they are: the library may be a link that gets swapped.
    pub fn root(&self) -> &Path {
        &self.0.root
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.0.published.borrow().clone()
    }

    pub fn subscribe(&self) -> Receiver<Arc<Snapshot>> {
        self.0.published.subscribe()
    }

    /// Looks at the folder again, and publishes it if anything changed.
    pub fn reload(&self) {
        let mut latest = self.latest_scan();
        *latest = scan_at_rest(&self.0.root, &self.0.options, Some(&latest));
        self.publish(&latest);
    }

    /// `settled` may hold a scan back, if the folder was still changing while it ran.
    fn reload_if(&self, settled: impl FnOnce(&Scan) -> bool) {
        let mut latest = self.latest_scan();
        let scan = Scan::new(&self.0.root, &self.0.options, Some(&latest));
        if settled(&scan) {
            self.publish(&scan);
        }
        *latest = scan;
    }

    fn publish(&self, scan: &Scan) {
        if !Arc::ptr_eq(&scan.snapshot, &self.snapshot()) {
            self.0.published.send_replace(scan.snapshot.clone());
        }
    }

    fn latest_scan(&self) -> MutexGuard<'_, Scan> {
        self.0.scan.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
