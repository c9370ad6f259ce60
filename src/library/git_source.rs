//! The file system as it would be with a git commit checked out.
//!
//! Paths are those of the work tree. Whatever lies outside the repository is read from the disk.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::SystemTime;

use super::source::{Disk, FileKind, Source, Stamp};
use crate::git::{GitError, ObjectId, Objects, Repository, TreeEntry, TreeEntryKind, os_string};
use crate::mutex::lock;
use crate::text::sha256_hex;

/// The same limit as on Linux.
const MAX_LINKS_IN_PATH: usize = 40;
/// A larger file is not read just to find out whether it has changed.
const MAX_COMPARED_BYTES: u64 = 64 << 20;
/// Git LFS stores a pointer of at most this size in place of a file.
const MAX_POINTER_BYTES: u64 = 1024;

struct Folder {
    objects: Arc<Objects>,
    entries: HashMap<OsString, TreeEntry>,
}

#[derive(Default)]
pub struct GitSource {
    /// The top folder of each repository, and each folder below it that has been read.
    folders: Mutex<HashMap<PathBuf, Arc<Folder>>>,
    work_trees: Vec<PathBuf>,
    /// The first git error. It is kept here because a scan would treat it as a problem in one file
    /// and continue.
    failure: OnceLock<GitError>,
}

impl GitSource {
    /// Replaces the repository's work tree with the files of `commit`.
    pub fn add(&mut self, repository: Repository, commit: &str) -> Result<(), GitError> {
        let work_tree = repository.work_tree().to_owned();
        let folder = Folder::read(Objects::of(repository).into(), commit)?;
        self.folders().insert(work_tree.clone(), folder);
        self.work_trees.push(work_tree);
        Ok(())
    }

    /// Adds the repository that holds `folder`, unless that is done already.
    pub fn add_repository_of(&mut self, folder: &Path, revision: &str) -> Result<(), GitError> {
        if folder
            .canonicalize()
            .is_ok_and(|real| self.is_in_git(&real))
        {
            return Ok(());
        }
        let repository = Repository::containing(folder)?;
        let commit = repository.commit(revision)?;
        self.add(repository, &commit)
    }

    pub fn failure(&self) -> Option<&GitError> {
        self.failure.get()
    }

    fn folders(&self) -> MutexGuard<'_, HashMap<PathBuf, Arc<Folder>>> {
        lock(&self.folders)
    }

    fn fail(&self, error: GitError) -> io::Error {
        io::Error::other(self.failure.get_or_init(|| error).clone())
    }

    fn is_in_git(&self, path: &Path) -> bool {
        self.work_trees.iter().any(|top| path.starts_with(top))
    }

    fn folder(&self, path: &Path) -> io::Result<Arc<Folder>> {
        if let Some(folder) = self.folders().get(path) {
            return Ok(folder.clone());
        }
        let (objects, entry) = self.entry(path)?;
        let objects = match entry.kind {
            TreeEntryKind::Folder => objects,
            TreeEntryKind::Submodule => match Repository::containing(path) {
                Ok(inner) if inner.work_tree() == path => Objects::of(inner).into(),
                // The submodule is not checked out. Its files are missing from the current library
                // too, so treat it as absent.
                _ if path.is_dir() => return Err(io::ErrorKind::NotFound.into()),
                _ => return Err(self.fail(GitError::MissingSubmodule(path.to_owned()))),
            },
            _ => return Err(io::ErrorKind::NotADirectory.into()),
        };
        let folder = Folder::read(objects, &entry.id.to_string()).map_err(|it| self.fail(it))?;
        self.folders().insert(path.to_owned(), folder.clone());
        Ok(folder)
    }

    /// The tree entry at `path`, which must be in a repository. Only its last component may be a
    /// link.
    fn entry(&self, path: &Path) -> io::Result<(Arc<Objects>, TreeEntry)> {
        let (parent, name) =
            (path.parent().zip(path.file_name())).ok_or(io::ErrorKind::NotFound)?;
        let folder = self.folder(parent)?;
        let entry = folder.entries.get(name).ok_or(io::ErrorKind::NotFound)?;
        Ok((folder.objects.clone(), entry.clone()))
    }

    fn contents(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (objects, entry) = self.entry(path)?;
        objects.read(&entry.id).map_err(|error| self.fail(error))
    }

    /// What is at `path` itself, even if that is a link.
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        if self.work_trees.iter().any(|top| top.starts_with(path)) {
            Ok(FileKind::Folder)
        } else if self.is_in_git(path) {
            Ok(self.entry(path)?.1.kind.into())
        } else {
            Ok(path.symlink_metadata()?.file_type().into())
        }
    }

    fn follow(&self, path: &Path, links: &mut usize) -> io::Result<(PathBuf, FileKind)> {
        let (mut real, mut kind) = (PathBuf::new(), FileKind::Folder);
        for component in path.components() {
            match component {
                Component::Normal(name) => {
                    real.push(name);
                    kind = self.kind(&real)?;
                }
                Component::ParentDir => drop(real.pop()),
                Component::CurDir => {}
                Component::Prefix(_) => real.push(component),
                // On Windows this gives the root the same spelling as the work trees have.
                Component::RootDir => real = real.join(component).canonicalize()?,
            }
            if kind == FileKind::Link {
                *links += 1;
                if *links > MAX_LINKS_IN_PATH {
                    return Err(io::Error::other("too many levels of symbolic links"));
                }
                let target = match self.is_in_git(&real) {
                    true => os_string(&self.contents(&real)?).into(),
                    false => fs::read_link(&real)?,
                };
                real.pop();
                (real, kind) = self.follow(&real.join(target), links)?;
            }
        }
        Ok((real, kind))
    }

    /// The file in the work tree, if it is a checkout of the one at the commit.
    fn unchanged(&self, file: &Path) -> Option<(Stamp, Vec<u8>)> {
        let (objects, entry) = self.entry(file).ok()?;
        // Opening a pipe could block forever.
        let stamp = file.is_file().then(|| Disk.stamp(file).ok())??;
        let size = Some(stamp.size).filter(|&size| size <= MAX_COMPARED_BYTES)?;
        let bytes = Disk.read(file, size + 1).ok()?;
        is_checkout_of(&objects, &entry.id, &bytes).then_some((stamp, bytes))
    }
}

impl Folder {
    fn read(objects: Arc<Objects>, hash: &str) -> Result<Arc<Self>, GitError> {
        let entries = objects.tree(hash)?.into_iter().collect();
        Ok(Arc::new(Self { objects, entries }))
    }
}

impl From<TreeEntryKind> for FileKind {
    fn from(kind: TreeEntryKind) -> Self {
        match kind {
            TreeEntryKind::File { .. } => Self::File,
            TreeEntryKind::Folder | TreeEntryKind::Submodule => Self::Folder,
            TreeEntryKind::Link => Self::Link,
        }
    }
}

/// Allows for the two conversions that a checkout commonly makes: CRLF line ends, and Git LFS.
fn is_checkout_of(objects: &Objects, id: &ObjectId, bytes: &[u8]) -> bool {
    let with_lf = || {
        let kept = (0..bytes.len()).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        kept.map(|at| bytes[at]).collect::<Vec<u8>>()
    };
    let is_pointer = |pointer: Vec<u8>| {
        pointer.starts_with(b"version https://git-lfs")
            && String::from_utf8_lossy(&pointer)
                .contains(&format!("oid sha256:{}", sha256_hex(bytes)))
    };
    id.is_of(bytes)
        || id.is_of(&with_lf())
        || objects.size(id).is_ok_and(|size| size <= MAX_POINTER_BYTES)
            && objects.read(id).is_ok_and(is_pointer)
}

impl Source for GitSource {
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileKind)>> {
        if !self.is_in_git(folder) {
            return Disk.list(folder);
        }
        let folder = self.folder(folder)?;
        let entries = folder.entries.iter();
        Ok(entries
            .map(|(name, entry)| (name.clone(), entry.kind.into()))
            .collect())
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, FileKind)> {
        self.follow(path, &mut 0)
    }

    /// An unchanged file has the stamp of the one on disk, so that a scan reuses its parsed form.
    fn stamp(&self, file: &Path) -> io::Result<Stamp> {
        if !self.is_in_git(file) {
            return Disk.stamp(file);
        } else if let Some((stamp, _)) = self.unchanged(file) {
            return Ok(stamp);
        }
        let (objects, entry) = self.entry(file)?;
        Ok(Stamp {
            inode: 0,
            size: objects.size(&entry.id).map_err(|error| self.fail(error))?,
            changed: SystemTime::UNIX_EPOCH,
            is_executable: matches!(
                entry.kind,
                TreeEntryKind::File {
                    is_executable: true
                }
            ),
        })
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        if !self.is_in_git(file) {
            return Disk.read(file, limit);
        }
        let mut bytes = match self.unchanged(file) {
            Some((_, bytes)) => bytes,
            None => self.contents(file)?,
        };
        bytes.truncate(usize::try_from(limit).unwrap_or(usize::MAX));
        Ok(bytes)
    }
}
