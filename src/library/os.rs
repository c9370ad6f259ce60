//! The parts of reloading and saving that differ between operating systems.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

/// The files that this user's processes have open for writing. Only Linux has `/proc` to tell.
pub fn files_open_for_writing() -> HashSet<PathBuf> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    entries("/proc".into())
        .flat_map(|process| entries(process.path().join("fd")))
        // The link for a descriptor has the permissions that the file was opened with.
        .filter(|link| link.metadata().is_ok_and(|it| !it.permissions().readonly()))
        .filter_map(|link| fs::read_link(link.path()).ok())
        .collect()
}

/// Stops other cuedeck processes from saving in a folder, until it is dropped.
pub struct FolderLock(File);

impl FolderLock {
    /// `folder` must have its links resolved.
    pub fn new(folder: &Path) -> io::Result<Self> {
        let file = open_to_lock(folder)?;
        // Some network file systems have no locks, and a save there is still atomic.
        let _ = file.lock();
        Ok(Self(file))
    }

    /// Makes a rename in the folder survive a power cut, where the file system can.
    pub fn sync(&self) {
        let _ = self.0.sync_all();
    }
}

#[cfg(unix)]
fn open_to_lock(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Windows can't lock a folder, so this opens a lock file in the user's temporary folder instead.
#[cfg(not(unix))]
fn open_to_lock(folder: &Path) -> io::Result<File> {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(folder);
    let path = std::env::temp_dir().join(format!("cuedeck-{hash:x}.lock"));
    (File::options().write(true).create(true).truncate(false)).open(path)
}

#[cfg(unix)]
pub fn copy_link(link: &Path, to: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(fs::read_link(link)?, to)
}

/// Making a link takes a privilege on Windows, and a copy of its target might be open to more callers.
#[cfg(not(unix))]
pub fn copy_link(link: &Path, _: &Path) -> io::Result<()> {
    Err(io::Error::other(format!("{} is a link", link.display())))
}

/// Gives `file` the mode of the file that it replaces, and its owner too if that is allowed.
pub fn copy_permissions(file: &File, from: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, Some(from.uid()), Some(from.gid()))
            .or_else(|_| fchown(file, None, Some(from.gid())));
    }
    file.set_permissions(from.permissions())
}
