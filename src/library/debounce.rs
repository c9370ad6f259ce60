//! Debounces reloads, so that new private text is never served under an old public rule.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A save of one file counts as finished after this long without a change.
const QUIET_AFTER_ONE: Duration = Duration::from_millis(10);
/// A program that writes several files may pause for longer between them.
const QUIET_AFTER_SEVERAL: Duration = Duration::from_millis(120);
/// Changes that never pause are published this often.
const MAX_DELAY: Duration = Duration::from_millis(600);
const MIN_RETRY: Duration = Duration::from_millis(20);
const MAX_RETRY: Duration = Duration::from_secs(1);

/// Changes that have been noticed and not yet published.
pub struct PendingChanges {
    pub first: Instant,
    pub latest: Instant,
    /// Whether polling found them, so that no event can be expected to report further ones.
    pub found_by_polling: bool,
    first_file: Option<PathBuf>,
    has_several_files: bool,
    retry_at: Instant,
}

impl PendingChanges {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            first: now,
            latest: now,
            found_by_polling: false,
            first_file: None,
            has_several_files: false,
            retry_at: now,
        }
    }

    /// A new set of pending changes, for those that came too late to be published with these.
    pub fn restarted(&self) -> Self {
        Self {
            found_by_polling: self.found_by_polling,
            ..Self::new()
        }
    }

    pub fn add(&mut self, file: &Path) {
        self.has_several_files |= self.first_file.get_or_insert_with(|| file.to_owned()) != file;
    }

    /// When to reload. `is_writing` says that one of the changed files is still open.
    pub fn due(&self, is_writing: bool) -> Instant {
        let quiet = if is_writing {
            MAX_DELAY
        } else if self.has_several_files || self.found_by_polling {
            QUIET_AFTER_SEVERAL
        } else {
            QUIET_AFTER_ONE
        };
        let deadline = self.first + MAX_DELAY;
        (self.latest + quiet).min(deadline).max(self.retry_at)
    }

    /// Retries less often as the wait goes on, so that a long checkout costs little.
    pub fn retry_later(&mut self) {
        self.retry_at = Instant::now() + (self.first.elapsed() / 10).clamp(MIN_RETRY, MAX_RETRY);
    }

    pub fn is_overdue(&self) -> bool {
        self.first.elapsed() >= MAX_DELAY
    }
}
