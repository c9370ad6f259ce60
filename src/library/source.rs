//! Where a library's files come from. Walking and scanning reach them only through [`Source`].

use std::ffi::OsString;
use std::fs::{self, FileType, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// A tree of files. Every path is absolute.
pub trait Source: Send + Sync {
    /// The entries of a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileKind)>>;
    /// Follows every link in `path`, and returns the real path and what is there.
    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, FileKind)>;
    fn stamp(&self, file: &Path) -> io::Result<Stamp>;
    /// Reads at most `limit` bytes.
    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Link,
    /// A pipe, a socket or a device. Opening one could block forever.
    Special,
}

impl From<FileType> for FileKind {
    fn from(kind: FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Special,
        }
    }
}

/// File metadata, such as size and change time, that identifies one version of a file without
/// reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub inode: u64,
    pub size: u64,
    pub changed: SystemTime,
    pub is_executable: bool,
}

impl Stamp {
    /// Uses the inode's change time, which copying tools can't set back.
    #[cfg(unix)]
    fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let nanoseconds = u32::try_from(metadata.ctime_nsec()).unwrap_or_default();
        let since_epoch = Duration::new(metadata.ctime().unsigned_abs(), nanoseconds);
        Self {
            inode: metadata.ino(),
            size: metadata.len(),
            changed: SystemTime::UNIX_EPOCH + since_epoch,
            is_executable: metadata.mode() & 0o100 != 0,
        }
    }

    #[cfg(not(unix))]
    fn of(metadata: &Metadata) -> Self {
        Self {
            inode: 0,
            size: metadata.len(),
            changed: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
            is_executable: false,
        }
    }

    /// Whether any change after `now` will give a different stamp. Two changes within one tick of
    /// the file system's clock may not.
    pub fn is_reliable(self, now: SystemTime) -> bool {
        let since_epoch = self.changed.duration_since(SystemTime::UNIX_EPOCH);
        let is_whole_seconds = since_epoch.is_ok_and(|time| time.subsec_nanos() == 0);
        let tick = Duration::from_millis(if is_whole_seconds { 2000 } else { 20 });
        now.duration_since(self.changed).is_ok_and(|age| age > tick)
    }
}

/// The file system.
pub struct Disk;

impl Source for Disk {
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileKind)>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            // An entry that has just been removed has no type.
            if let Ok(kind) = entry.file_type() {
                entries.push((entry.file_name(), kind.into()));
            }
        }
        Ok(entries)
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, FileKind)> {
        let real = path.canonicalize()?;
        let kind = real.metadata()?.file_type().into();
        Ok((real, kind))
    }

    fn stamp(&self, file: &Path) -> io::Result<Stamp> {
        file.metadata().map(|metadata| Stamp::of(&metadata))
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(usize::try_from(limit).unwrap_or_default());
        fs::File::open(file)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
