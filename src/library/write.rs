//! Writes that leave a whole old file or a whole new one, whenever the process stops.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::SaveError;
use super::os::{self, LockedFolder};

/// One name will do under the folder's lock, and the next save then clears what a kill left.
const PENDING: &str = ".cuedeck-saving";

/// Puts `bytes` at `path`, over the file that `old` describes. With no `old`, nothing is overwritten.
pub fn put(
    lock: &LockedFolder,
    path: &Path,
    bytes: &[u8],
    old: Option<&Metadata>,
) -> io::Result<()> {
    let _ = fs::remove_file(path.with_file_name(PENDING));
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut pending = tempfile::Builder::new()
        .prefix(PENDING)
        .rand_bytes(0)
        .make_in(folder, |path| File::create_new(path))?;
    old.map_or(Ok(()), |old| os::inherit(pending.as_file(), old))?;
    pending.as_file_mut().write_all(bytes)?;
    pending.as_file().sync_all()?;
    if fs::read(pending.path())? != bytes {
        return Err(io::Error::other("what was written did not read back"));
    }
    if old.is_some() {
        pending.persist(path)
    } else {
        pending.persist_noclobber(path)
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
