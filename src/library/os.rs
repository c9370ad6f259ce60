//! The parts of scanning and saving that differ between systems.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// Changes whenever a file does, unless that is within one tick of the file system's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub identity: u64,
    size: u64,
    changed: SystemTime,
}

impl Stamp {
    /// Uses the time of the last change to the inode, which copying tools can't set back.
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let since = Duration::new(
            metadata.ctime().unsigned_abs(),
            u32::try_from(metadata.ctime_nsec()).unwrap_or_default(),
        );
        Self {
            identity: metadata.ino(),
            size: metadata.len(),
            changed: SystemTime::UNIX_EPOCH + since,
        }
    }

    #[cfg(not(unix))]
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            identity: 0,
            size: metadata.len(),
            changed: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
        }
    }

    /// Whether a change after `now` is sure to give another stamp.
    pub fn is_settled(self, now: SystemTime) -> bool {
        let coarse = self
            .changed
            .duration_since(SystemTime::UNIX_EPOCH)
            .is_ok_and(|since| since.subsec_nanos() == 0);
        let tick = Duration::from_millis(if coarse { 2000 } else { 20 });
        now.duration_since(self.changed).is_ok_and(|age| age > tick)
    }
}

/// A folder in which no other cuedeck process writes for as long as this lives.
pub struct LockedFolder(Option<File>);

impl LockedFolder {
    pub fn new(folder: &Path) -> io::Result<Self> {
        // Only Unix opens a folder as a file.
        let handle = cfg!(unix).then(|| File::open(folder)).transpose()?;
        // Some network file systems have no locks, and a save there is still atomic.
        Ok(Self(handle.inspect(|handle| drop(handle.lock()))))
    }

    /// Makes a rename in it survive a power cut, where the file system can.
    pub fn sync(&self) {
        self.0.iter().for_each(|handle| drop(handle.sync_all()));
    }
}

/// Gives `file` the mode of the one that it replaces, and its owner too if we may.
pub fn inherit(file: &File, from: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, Some(from.uid()), Some(from.gid()))
            .or_else(|_| fchown(file, None, Some(from.gid())));
    }
    file.set_permissions(from.permissions())
}
