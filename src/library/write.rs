//! Writes files so that a crash or an error never leaves a partial result.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::error::SaveError;
use super::os::{self, FolderLock};

/// The rest of a temporary file's name is random, since some file systems have no locks.
const TEMPORARY_PREFIX: &str = ".cuedeck-saving";

/// Writes `bytes` to `path`, over the file that `old` describes. With no `old`, nothing is overwritten.
pub fn atomically(
    lock: &FolderLock,
    path: &Path,
    bytes: &[u8],
    old: Option<&Metadata>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    // Remove what a killed process left. The lock keeps out any save that is still running.
    for entry in fs::read_dir(folder)?.flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with(TEMPORARY_PREFIX)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
    let mut temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(folder, |path| File::create_new(path))?;
    old.map_or(Ok(()), |old| os::copy_permissions(temporary.as_file(), old))?;
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    if fs::read(temporary.path())? != bytes {
        return Err(io::Error::other(
            "the file did not contain what was written to it",
        ));
    }
    if old.is_some() {
        temporary.persist(path)
    } else {
        temporary.persist_noclobber(path)
    }?;
    lock.sync();
    Ok(())
}

/// Writes new files under `root`. If any of them exists, none is written.
pub fn create_all<B: AsRef<[u8]>>(root: &Path, files: &[(PathBuf, B)]) -> Result<(), SaveError> {
    if let Some((path, _)) = files
        .iter()
        .find(|(path, _)| root.join(path).symlink_metadata().is_ok())
    {
        return Err(SaveError::Exists(root.join(path)));
    }
    for (done, (path, bytes)) in files.iter().enumerate() {
        let path = root.join(path);
        let create = || {
            fs::create_dir_all(path.parent().unwrap_or(root))?;
            File::create_new(&path)?
                .write_all(bytes.as_ref())
                .inspect_err(|_| drop(fs::remove_file(&path)))
        };
        if let Err(error) = create() {
            files[..done]
                .iter()
                .for_each(|(path, _)| drop(fs::remove_file(root.join(path))));
            return Err(SaveError::Io(path, error));
        }
    }
    Ok(())
}
