//! Updates one skill's folder, changing only files that sync wrote and nobody has edited.
//!
//! A file's hash is added to the manifest before the file is renamed into place, and stays there
//! until the file is removed. So if a run is interrupted, every file is complete and the next run
//! recognizes it.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::manifest::{InnerPath, Manifest, hash};
use super::report::{Change, Report};
use super::target::Target;
use crate::diagnostic::slash_path;
use crate::format::encoding::{LastLine, decode};
use crate::format::layout::SYNC_MARKER;

/// Where a file is written before it is renamed into place.
const TEMPORARY: &str = ".cuedeck-sync.tmp";

/// A file that the folder should hold.
pub struct Wanted {
    path: InnerPath,
    bytes: Vec<u8>,
    hash: String,
    is_executable: bool,
}

impl Wanted {
    pub fn new(path: &str, bytes: Vec<u8>, is_executable: bool) -> Result<Self, String> {
        let unportable = || format!("its file {path:?} has a name that other systems can't hold");
        Ok(Self {
            path: InnerPath::new(path).ok_or_else(unportable)?,
            hash: hash(&bytes),
            bytes,
            is_executable,
        })
    }
}

/// What is at a path now.
enum Found {
    Nothing,
    File {
        hash: String,
        metadata: Metadata,
    },
    /// A link or a folder, or a path that leads through a link or a file.
    Obstacle,
}

struct Folder {
    path: PathBuf,
    shown: PathBuf,
    is_check: bool,
    problems: Vec<String>,
}

/// With no `wanted` files, this removes the skill.
pub fn update(target: &Target, name: &str, wanted: &[Wanted], is_check: bool) -> Report {
    let mut folder = Folder {
        path: target.path.join(name),
        shown: target.shown.join(name),
        is_check,
        problems: Vec::new(),
    };
    let change = folder.update(wanted).unwrap_or_else(|error| {
        let shown = slash_path(&folder.shown);
        folder.problems.push(format!("{shown}: {error}"));
        None
    });
    Report {
        is_check,
        folders: Vec::from_iter(change.map(|change| (folder.shown, change))),
        problems: folder.problems,
    }
}

impl Folder {
    /// Returns `None` if nothing changed and the folder is still out of date.
    fn update(&mut self, wanted: &[Wanted]) -> io::Result<Option<Change>> {
        let stored = self.read_manifest()?;
        let old = stored.clone().unwrap_or_default();
        let mut new = Manifest::default();
        wanted.iter().for_each(|it| new.add(&it.path, &it.hash));
        if stored.is_some() && !self.is_check {
            self.remove_temporary()?;
        }

        let mut left = Vec::new();
        let mut has_removed = false;
        for (path, hashes) in old.0.iter().filter(|(path, _)| !new.0.contains_key(path)) {
            match self.find(path)? {
                Found::Nothing => {}
                Found::File { hash, .. } if hashes.contains(&hash) => {
                    self.remove(path)?;
                    has_removed = true;
                }
                _ => left.push(path),
            }
        }
        let (mut to_write, mut during) = (Vec::new(), old.clone());
        // `SKILL.md` goes last, so that no client finds a skill whose files are missing.
        for file in wanted.iter().rev() {
            let is_ours = |hash| old.0.get(&file.path).is_some_and(|it| it.contains(hash));
            match &self.find(&file.path)? {
                Found::File { hash, metadata }
                    if *hash == file.hash && has_mode(metadata, file.is_executable) => {}
                Found::File { hash, .. } if !is_ours(hash) => left.push(&file.path),
                Found::Obstacle => left.push(&file.path),
                Found::File { .. } | Found::Nothing => {
                    during.add(&file.path, &file.hash);
                    to_write.push(file);
                }
            }
        }
        for path in left {
            let shown = slash_path(&self.shown.join(path.as_str()));
            new.0.remove(path);
            let why = match old.0.get(path) {
                Some(hashes) => {
                    new.0.insert(path.clone(), hashes.clone());
                    "was edited since sync wrote it"
                }
                None => "was not written by sync",
            };
            (self.problems).push(format!(
                "{shown} {why}, so it stays; delete it to let sync go on"
            ));
        }

        if !self.is_check {
            if during != old {
                self.write_manifest(&during)?;
            }
            for file in &to_write {
                self.write(file.path.as_str(), &file.bytes, file.is_executable)?;
            }
            if new != during || new.0.is_empty() {
                self.write_manifest(&new)?;
            }
        }
        Ok(match stored {
            _ if new.0.is_empty() => Some(Change::Removed),
            None => Some(Change::Created),
            _ if has_removed || !to_write.is_empty() || new != old => Some(Change::Updated),
            _ => self.problems.is_empty().then_some(Change::Unchanged),
        })
    }

    /// Returns `None` for a new folder. Fails for a folder that sync did not create.
    fn read_manifest(&self) -> io::Result<Option<Manifest>> {
        let not_ours = || {
            io::Error::other("sync did not write this, so it stays; move it, or rename the prompt")
        };
        let marker = self.path.join(SYNC_MARKER);
        match (metadata(&self.path)?, metadata(&marker)) {
            (None, _) => Ok(None),
            (Some(folder), _) if !folder.is_dir() => Err(not_ours()),
            (_, Ok(Some(file))) if file.is_file() => {
                let (text, _) = decode(&fs::read(marker)?, LastLine::Ended);
                Ok(Some(Manifest::parse(&text)))
            }
            (_, marker) => {
                // An interrupted run may have created the folder but no manifest.
                let is_hidden = |it: fs::DirEntry| it.file_name().as_encoded_bytes()[0] == b'.';
                let is_empty = fs::read_dir(&self.path)?.flatten().all(is_hidden);
                (marker?.is_none() && is_empty)
                    .then_some(None)
                    .ok_or_else(not_ours)
            }
        }
    }

    fn find(&self, inner: &InnerPath) -> io::Result<Found> {
        let mut path = self.path.clone();
        let mut parts = inner.as_str().split('/').peekable();
        while let Some(part) = parts.next() {
            path.push(part);
            match (metadata(&path)?, parts.peek()) {
                (None, _) => return Ok(Found::Nothing),
                (Some(metadata), None) if metadata.is_file() => {
                    let hash = hash(&fs::read(&path)?);
                    return Ok(Found::File { hash, metadata });
                }
                (Some(metadata), _) if metadata.is_dir() => {}
                _ => break,
            }
        }
        Ok(Found::Obstacle)
    }

    /// Removes a file, and any folders that this leaves empty. The skill's own folder stays, since
    /// it holds the manifest.
    fn remove(&self, inner: &InnerPath) -> io::Result<()> {
        if !self.is_check {
            let path = self.path.join(inner.as_str());
            fs::remove_file(&path)?;
            let _ = path.ancestors().skip(1).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    fn write_manifest(&self, manifest: &Manifest) -> io::Result<()> {
        if !manifest.0.is_empty() {
            return self.write(SYNC_MARKER, manifest.to_string().as_bytes(), false);
        }
        fs::remove_file(self.path.join(SYNC_MARKER))?;
        // It stays if it holds someone else's files.
        let _ = fs::remove_dir(&self.path);
        Ok(())
    }

    fn write(&self, name: &str, bytes: &[u8], is_executable: bool) -> io::Result<()> {
        let (path, temporary) = (self.path.join(name), self.path.join(TEMPORARY));
        fs::create_dir_all(path.parent().unwrap_or(&self.path))?;
        self.remove_temporary()?;
        let written = create(&temporary, is_executable).and_then(|mut it| it.write_all(bytes));
        written
            .and_then(|()| fs::rename(&temporary, &path))
            .inspect_err(|_| {
                let _ = self
                    .remove_temporary()
                    .and_then(|()| fs::remove_dir(&self.path));
            })
    }

    fn remove_temporary(&self) -> io::Result<()> {
        unless_missing(fs::remove_file(self.path.join(TEMPORARY))).map(drop)
    }
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Describes a link itself, not what it leads to.
fn metadata(path: &Path) -> io::Result<Option<Metadata>> {
    unless_missing(path.symlink_metadata())
}

#[cfg(unix)]
fn create(path: &Path, is_executable: bool) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let mode = if is_executable { 0o777 } else { 0o666 };
    (File::options().write(true).create_new(true).mode(mode)).open(path)
}

#[cfg(unix)]
fn has_mode(metadata: &Metadata, is_executable: bool) -> bool {
    use std::os::unix::fs::MetadataExt;
    (metadata.mode() & 0o100 != 0) == is_executable
}

#[cfg(not(unix))]
fn create(path: &Path, _: bool) -> io::Result<File> {
    File::create_new(path)
}

#[cfg(not(unix))]
fn has_mode(_: &Metadata, _: bool) -> bool {
    true
}
