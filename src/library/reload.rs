//! Rescans a library, and decides how much of the result can be served.
//!
//! Halfway through a checkout, the folder can pair one branch's private text with the other's
//! public rule. So the last complete scan is still served, minus anything that has been restricted
//! since.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use super::git_lock::GitLock;
use super::scan::{Options, Scan, ScannedFile};
use super::source::{Disk, Source};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::layout::Role;
use crate::registry::{Entry, File, FileContents, Snapshot};

/// How long git's lock may be idle before it counts as left behind. Only Linux shows that git still
/// has it open, so other systems must allow for a long pause in a checkout.
const STALE_LOCK: Duration = Duration::from_secs(if cfg!(target_os = "linux") { 15 } else { 120 });
/// The same timeout when a library is opened. It is shorter because the user is waiting.
const STALE_LOCK_AT_OPEN: Duration = Duration::from_secs(2);
const RETRY_AT_OPEN: Duration = Duration::from_millis(50);

pub struct Reloader {
    roots: Vec<PathBuf>,
    pub options: Options,
    /// The folder as it was last seen.
    pub latest: Arc<Scan>,
    /// The last scan that did not overlap a checkout.
    complete: Arc<Scan>,
    pub served: Arc<Scan>,
    /// The real paths of files that another program has not finished writing.
    pub unfinished: HashSet<PathBuf>,
    last_checkout_write: SystemTime,
}

pub struct Rescan {
    /// Whether it differs from the scan before.
    pub changed: bool,
    pub during_checkout: bool,
}

impl Reloader {
    /// Waits for a checkout to end, since there is no earlier state to serve.
    pub fn open(roots: &[PathBuf], options: Options) -> Self {
        let (started, lock) = (Instant::now(), git_locks(roots));
        let scan = Arc::new(Scan::new(&disk(), roots, &options, None));
        let mut reloader = Self {
            roots: roots.to_owned(),
            options,
            latest: scan.clone(),
            complete: scan.clone(),
            served: scan,
            unfinished: HashSet::new(),
            last_checkout_write: SystemTime::UNIX_EPOCH,
        };
        let mut during_checkout = reloader.overlapped_checkout(&lock, true, STALE_LOCK_AT_OPEN);
        while during_checkout {
            std::thread::sleep(RETRY_AT_OPEN);
            if started.elapsed() > STALE_LOCK {
                // Some other program may keep writing under a lock that was left behind.
                reloader.last_checkout_write = SystemTime::UNIX_EPOCH;
            }
            during_checkout = reloader.scan(STALE_LOCK_AT_OPEN).during_checkout;
        }
        reloader.serve_latest();
        reloader
    }

    /// Updates [`Self::latest`] and nothing that is served.
    pub fn rescan(&mut self) -> Rescan {
        self.scan(STALE_LOCK)
    }

    fn scan(&mut self, timeout: Duration) -> Rescan {
        let lock = git_locks(&self.roots);
        let scan = Scan::new(&disk(), &self.roots, &self.options, Some(&self.latest));
        let changed = !scan.is_same_as(&self.latest);
        self.latest = scan.into();
        Rescan {
            changed,
            during_checkout: self.overlapped_checkout(&lock, changed, timeout),
        }
    }

    /// Whether a checkout may have run during the scan that began with the lock as `before`.
    fn overlapped_checkout(
        &mut self,
        before: &[GitLock],
        changed: bool,
        timeout: Duration,
    ) -> bool {
        let after = git_locks(&self.roots);
        let is_checking_out = after
            .iter()
            .any(|lock| lock.is_checking_out(self.last_checkout_write, timeout));
        if is_checking_out && changed {
            self.last_checkout_write = SystemTime::now();
        }
        is_checking_out || after != before
    }

    /// Serves the latest scan, except for files that are still being written.
    pub fn serve_latest(&mut self) {
        self.complete = self.latest.clone();
        if !self.unfinished.is_empty() {
            let is_unfinished = |file: &ScannedFile| self.unfinished.contains(&file.real_path);
            let reason = "another program is still writing this file";
            self.complete = self.withhold(&self.latest, is_unfinished, reason);
        }
        self.served = self.complete.clone();
    }

    /// Serves the last complete state, except for what the latest scan may restrict.
    pub fn serve_restrictions_only(&mut self) {
        let (old, new) = (&self.complete.snapshot, &self.latest.snapshot);
        let new_files = self.latest.files_by_path();
        let may_be_restricted = |ScannedFile { file, .. }: &ScannedFile| {
            let new_file = new_files.get(file.path.as_os_str());
            match (&file.contents, file.role, new_file) {
                (FileContents::Skipped(_), ..) => false,
                (FileContents::Prompt(entry), ..) => loses_a_caller(entry, old, new),
                (_, _, None) => true,
                (_, Role::Partial, Some(new_file)) => {
                    matches!(new_file.file.contents, FileContents::Unusable(_))
                }
                // Restrictions from rules are already detected by the check of each prompt above.
                (_, Role::Settings, Some(_)) => {
                    old.folder_of(&file.path).groups() != new.folder_of(&file.path).groups()
                }
                (_, _, Some(new_file)) => !Arc::ptr_eq(file, &new_file.file),
            }
        };
        let reason = "this file or its access changed while git holds its lock, .git/index.lock";
        self.served = self.withhold(&self.complete, may_be_restricted, reason);
    }

    /// Adds our own edits at `paths` to the last complete state, against which they were previewed.
    pub fn accept(&mut self, paths: &[&Path]) {
        let is_edited = |scanned: &&ScannedFile| match scanned.file.role {
            Role::SkillFile => paths
                .iter()
                .any(|path| path.starts_with(&scanned.file.path)),
            _ => paths.contains(&scanned.file.path.as_path()),
        };
        let others = self.complete.files.iter().filter(|file| !is_edited(file));
        // The checkout may have added or removed folders, which that state does not have.
        let edited = (self.latest.files.iter().filter(is_edited))
            .filter(|it| self.complete.locations.contains(&it.file.location));
        let files = others.chain(edited).cloned().collect();
        self.complete = (self.complete.with_files(files, &self.options, &self.served)).into();
    }

    /// `scan`, with some files marked unreadable, which also restricts everything that depends on
    /// them.
    fn withhold(
        &self,
        scan: &Scan,
        is_withheld: impl Fn(&ScannedFile) -> bool,
        reason: &str,
    ) -> Arc<Scan> {
        let served = self.served.files_by_path();
        let mut files = scan.files.clone();
        for scanned in files.iter_mut().filter(|scanned| is_withheld(scanned)) {
            let (path, role) = (&scanned.file.path, scanned.file.role);
            let problem = Diagnostic::new(Code::Unreadable, reason)
                .hint("it is served again when that program has finished");
            let text = scanned.file.text.clone().unwrap_or_default();
            let withheld = File::unreadable(&scanned.file.location, path, role, text, problem);
            scanned.file = match served.get(path.as_os_str()) {
                Some(served)
                    if served.file.location == withheld.location
                        && served.file.has_same_problems_as(&withheld) =>
                {
                    served.file.clone()
                }
                _ => withheld.into(),
            };
        }
        scan.with_files(files, &self.options, &self.served).into()
    }
}

fn git_locks(roots: &[PathBuf]) -> Vec<GitLock> {
    roots.iter().map(|root| GitLock::of(root)).collect()
}

fn disk() -> Arc<dyn Source> {
    Arc::new(Disk)
}

/// Whether some caller gets `entry` in `old` and does not get the prompt at its path in `new`.
fn loses_a_caller(entry: &Entry, old: &Snapshot, new: &Snapshot) -> bool {
    let Some(new_entry) = new.entry_at(&entry.path) else {
        return true;
    };
    old.gate(entry) != new.gate(new_entry)
        && old.callers().iter().any(|caller| {
            old.decide(entry, caller).allowed && !new.decide(new_entry, caller).allowed
        })
}
