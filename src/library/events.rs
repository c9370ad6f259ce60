//! Subscribes to the system's file events for a library's folders, and picks out those that matter.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::{
    Config, EventHandler, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};

use super::scan::Scan;
use crate::registry::Location;

/// Linux watches one folder at a time, so we leave out those that are not read. macOS allows few
/// watches and Windows can't remove a watched folder, but both can watch a whole tree at once.
const MODE: RecursiveMode = if cfg!(target_os = "linux") {
    RecursiveMode::NonRecursive
} else {
    RecursiveMode::Recursive
};

pub struct FolderWatches {
    /// `None` if the system can't provide a file watcher. Polling then finds every change.
    watcher: Option<RecommendedWatcher>,
    watched: HashSet<PathBuf>,
    scan: Arc<Scan>,
}

impl FolderWatches {
    pub fn new(scan: Arc<Scan>, handler: impl EventHandler) -> Self {
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = Config::default().with_event_kinds(kinds);
        Self {
            watcher: RecommendedWatcher::new(handler, config).ok(),
            watched: HashSet::new(),
            scan,
        }
    }

    /// Watches exactly the folders of `scan`. Returns whether any of them was not watched before.
    pub fn update(&mut self, scan: Arc<Scan>) -> bool {
        let is_covered = |folder: &Path| {
            let mut above = folder.ancestors().skip(1);
            MODE == RecursiveMode::Recursive && above.any(|parent| scan.folders.contains(parent))
        };
        self.unwatch(|folder| !scan.folders.contains(folder));
        let mut added = false;
        for folder in scan.folders.iter().filter(|folder| !is_covered(folder)) {
            if self.watched.insert(folder.clone()) {
                added = true;
                // Polling covers a folder that the system refuses to watch.
                let _ = self.watcher.as_mut().map(|it| it.watch(folder, MODE));
            }
        }
        self.scan = scan;
        added
    }

    pub fn unwatch(&mut self, is_unwanted: impl Fn(&Path) -> bool) {
        for folder in self.watched.extract_if(|folder| is_unwanted(folder)) {
            let _ = self.watcher.as_mut().map(|it| it.unwatch(&folder));
        }
    }

    pub fn is_scanned_folder(&self, path: &Path) -> bool {
        self.scan.folders.contains(path)
    }

    pub fn is_in_scanned_folder(&self, path: &Path) -> bool {
        path.parent().is_some_and(|it| self.is_scanned_folder(it))
    }

    /// Whether a scan could read the file. An editor's swap file or a log must not delay a reload.
    pub fn could_be_read(&self, file: &Path) -> bool {
        // Behind a link, the real path does not tell a file's role.
        let is_linked = || (file.ancestors()).any(|path| self.scan.link_targets.contains(path));
        let has_role = |location: &Arc<Location>| {
            (file.strip_prefix(&location.root)).is_ok_and(|path| {
                location.layout.role(path).is_some()
                    || self
                        .scan
                        .snapshot
                        .skill_owning(&location.join(path))
                        .is_some()
            })
        };
        self.is_in_scanned_folder(file) && (self.scan.locations.iter().any(has_role) || is_linked())
    }
}
