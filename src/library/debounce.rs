//! When a run of changes is over. Half of one could pair a new secret with an old, open rule.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use super::Options;
use super::os::Stamp;
use super::scan::Scan;

/// One file's save is over after this long without a change.
const QUIET_AFTER_ONE: Duration = Duration::from_millis(10);
/// Whatever writes several files is given longer between two of them.
const QUIET_AFTER_SEVERAL: Duration = Duration::from_millis(120);
/// Changes that never pause are published this often.
const PATIENCE: Duration = Duration::from_millis(600);
/// Git also holds its lock while a commit message is written, and leaves it behind if killed.
const IDLE_LOCK: Duration = Duration::from_secs(2);
/// Past this, something other than git is writing under a lock that was left behind.
const LONGEST_CHECKOUT: Duration = Duration::from_secs(15);

/// Changes that are not published yet.
pub struct Burst {
    first: Instant,
    pub latest: Instant,
    files: HashSet<PathBuf>,
    /// Files that were written to and not yet closed.
    pub open: HashSet<PathBuf>,
    /// The earliest time for the next look, after one that came too soon.
    next_try: Instant,
}

impl Burst {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            first: now,
            latest: now,
            files: HashSet::new(),
            open: HashSet::new(),
            next_try: now,
        }
    }

    pub fn add(&mut self, file: &Path) {
        if self.files.len() < 2 {
            self.files.insert(file.to_owned());
        }
    }

    pub fn due(&self) -> Instant {
        let quiet = if self.files.len() > 1 {
            QUIET_AFTER_SEVERAL
        } else {
            QUIET_AFTER_ONE
        };
        let settled = if self.open.is_empty() {
            self.latest + quiet
        } else {
            self.first + PATIENCE
        };
        settled.min(self.first + PATIENCE).max(self.next_try)
    }

    pub fn postpone(&mut self) {
        self.next_try = Instant::now() + 2 * QUIET_AFTER_ONE;
    }

    pub fn is_overdue(&self) -> bool {
        self.first.elapsed() >= PATIENCE
    }

    /// `None` while git is at work; otherwise a mark that differs once it has been at work again.
    pub fn git_at_rest(&self, root: &Path) -> Option<Option<Stamp>> {
        if self.latest.elapsed() >= IDLE_LOCK {
            return Some(None);
        }
        match Git::around(root) {
            Git::AtRest(mark) => Some(mark),
            Git::LockedSince(_) => None,
        }
    }
}

/// A scan that no checkout was halfway through, for when no watcher can tell.
pub fn scan_at_rest(root: &Path, options: &Options, before: Option<&Scan>) -> Scan {
    let started = Instant::now();
    let real = root.canonicalize().unwrap_or_default();
    let mut git = Git::around(&real);
    let mut scan = Scan::new(root, options, before);
    let (mut is_steady, mut last_change) = (false, SystemTime::UNIX_EPOCH);
    while started.elapsed() < LONGEST_CHECKOUT {
        match Git::around(&real) {
            now @ Git::AtRest(_) if now == git => break,
            Git::AtRest(_) => {}
            Git::LockedSince(since) => {
                let idle = since.max(last_change).elapsed();
                if is_steady && idle.map_or(true, |idle| idle >= IDLE_LOCK) {
                    break;
                }
                thread::sleep(QUIET_AFTER_SEVERAL);
            }
        }
        git = Git::around(&real);
        let next = Scan::new(root, options, Some(&scan));
        is_steady = Arc::ptr_eq(&next.snapshot, &scan.snapshot);
        if !is_steady {
            last_change = SystemTime::now();
        }
        scan = next;
    }
    scan
}

/// No pause is long enough to be sure that a checkout is over, so git's own lock is asked.
#[derive(PartialEq)]
enum Git {
    /// With the stamp of its folder, if there is one, which taking the lock changes.
    AtRest(Option<Stamp>),
    LockedSince(SystemTime),
}

impl Git {
    fn around(root: &Path) -> Self {
        let Some(git) = git_folder(root) else {
            return Self::AtRest(None);
        };
        // The lock first: a checkout that ends between the two looks has changed the stamp.
        let lock = git
            .join("index.lock")
            .metadata()
            .and_then(|lock| lock.modified());
        let mark = || git.metadata().ok().map(|metadata| Stamp::of(&metadata));
        lock.map_or_else(|_| Self::AtRest(mark()), Self::LockedSince)
    }
}

/// In a worktree or a submodule, `.git` is a file that names the folder.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let (top, git) = root
        .ancestors()
        .map(|top| (top, top.join(".git")))
        .find(|(_, git)| git.exists())?;
    let named = git
        .is_file()
        .then(|| fs::read_to_string(&git).ok())
        .flatten();
    Some(
        named
            .and_then(|text| Some(top.join(text.strip_prefix("gitdir:")?.trim())))
            .unwrap_or(git),
    )
}
