//! Files and folders that only their owner can read, and locks that show which process is running.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Replaces a file in one step that survives a crash.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes, File::sync_all).map(drop)
}

/// Writes a file under a hidden name, calls `prepare` on it, and then renames it to `path`.
pub fn replace(
    path: &Path,
    bytes: &[u8],
    prepare: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<File> {
    let folder = path.parent().unwrap_or(path);
    create_private_folder(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    prepare(file.as_file())?;
    Ok(file.persist(path)?)
}

/// The entries of `folder` in order of name. A missing folder has none.
pub fn list_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let paths = entries.map(|entry| entry.map(|entry| entry.path()));
    let mut files = paths.collect::<io::Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

pub fn list_files(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let mut files = list_entries(folder)?;
    files.retain(|file| file.extension().is_some_and(|it| it == extension));
    Ok(files)
}

/// Waits for the lock on the file at `path`, which is held until the result is dropped.
pub fn lock_exclusively(path: &Path) -> io::Result<File> {
    create_private_folder(path.parent().unwrap_or(path))?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    file.lock().map(|()| file)
}

/// Shows other processes that the owner of the files `OWNER.*` in a folder is still running.
///
/// It is a file of its own, `OWNER.lock`, because on Windows a lock keeps out readers too.
pub struct OwnerLock {
    path: PathBuf,
    _file: File,
}

impl OwnerLock {
    /// Takes the lock for `file`, and removes those in its folder that ended processes left behind.
    pub fn take(file: &Path) -> io::Result<Self> {
        let path = lock_path(file);
        let lock = replace(&path, b"", File::lock)?;
        for other in list_files(&path.with_file_name(""), "lock")? {
            if other != path && is_abandoned(&other) {
                // Another process may remove it first.
                let _ = fs::remove_file(other);
            }
        }
        Ok(Self { path, _file: lock })
    }
}

impl Drop for OwnerLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Whether the process that wrote `file` has ended.
pub fn is_abandoned(file: &Path) -> bool {
    match File::open(lock_path(file)) {
        Ok(lock) => lock.try_lock_shared().is_ok(),
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    }
}

fn lock_path(file: &Path) -> PathBuf {
    let owner = file.file_prefix().unwrap_or_default();
    file.with_file_name(owner).with_extension("lock")
}

/// A name that no other process uses. Later names sort after earlier ones.
pub fn new_owner_name() -> String {
    let now = jiff::Timestamp::now().as_nanosecond();
    format!("{now}-{}", std::process::id())
}
