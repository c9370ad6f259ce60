//! Reads a repository's trees and files on demand, through `git cat-file`.

use std::ffi::OsString;
use std::fmt;
use std::io::{BufRead, Read, Write};
use std::sync::Mutex;

use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::error::GitError;
use super::repository::{Process, Repository};
use crate::mutex::lock;

const SHA1_BYTES: usize = 20;

/// The hash of a tree, a file or a commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectId(Box<[u8]>);

impl ObjectId {
    /// Whether this is the id of a file with these bytes.
    pub fn is_of(&self, bytes: &[u8]) -> bool {
        fn hash<D: Digest>(bytes: &[u8]) -> Vec<u8> {
            let header = D::new_with_prefix(format!("blob {}\0", bytes.len()));
            header.chain_update(bytes).finalize().to_vec()
        }
        *self.0
            == match self.0.len() {
                SHA1_BYTES => hash::<Sha1>(bytes),
                _ => hash::<Sha256>(bytes),
            }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeEntryKind {
    File {
        is_executable: bool,
    },
    Folder,
    /// Its contents are the path that it leads to.
    Link,
    /// Its id is that of a commit in another repository.
    Submodule,
}

#[derive(Clone, Debug)]
pub struct TreeEntry {
    pub kind: TreeEntryKind,
    pub id: ObjectId,
}

/// A repository's objects. Each of its two processes starts when it is first needed.
pub struct Objects {
    repository: Repository,
    sizes: Mutex<Option<Process>>,
    contents: Mutex<Option<Process>>,
}

impl Objects {
    pub fn of(repository: Repository) -> Self {
        Self {
            repository,
            sizes: Mutex::default(),
            contents: Mutex::default(),
        }
    }

    pub fn size(&self, id: &ObjectId) -> Result<u64, GitError> {
        let name = id.to_string();
        self.ask(&self.sizes, "--batch-check", &name, |_, size| Ok(size))
    }

    pub fn read(&self, id: &ObjectId) -> Result<Vec<u8>, GitError> {
        self.contents(&id.to_string())
    }

    /// The entries of a folder, given its hash or that of a commit.
    pub fn tree(&self, hash: &str) -> Result<Vec<(OsString, TreeEntry)>, GitError> {
        let bytes = self.contents(&format!("{hash}^{{tree}}"))?;
        parse_tree(&bytes, hash.len() / 2)
            .ok_or_else(|| GitError::Failed(format!("the tree {hash} is malformed")))
    }

    fn contents(&self, name: &str) -> Result<Vec<u8>, GitError> {
        self.ask(&self.contents, "--batch", name, |process, size| {
            // A line break follows the contents.
            let mut bytes = Vec::new();
            (&mut process.output)
                .take(size + 1)
                .read_to_end(&mut bytes)?;
            bytes.pop();
            match bytes.len() as u64 == size {
                true => Ok(bytes),
                false => Err(GitError::Failed(format!("the object {name} is cut short"))),
            }
        })
    }

    /// Sends `name`, reads the line `HASH TYPE SIZE`, and lets `finish` read what follows.
    fn ask<T>(
        &self,
        process: &Mutex<Option<Process>>,
        mode: &str,
        name: &str,
        finish: impl FnOnce(&mut Process, u64) -> Result<T, GitError>,
    ) -> Result<T, GitError> {
        let mut process = lock(process);
        let process = match &mut *process {
            Some(running) => running,
            none => none.insert(Process::start(
                self.repository.command(&["cat-file", mode]),
            )?),
        };
        let input = process.child.stdin.as_mut().expect("stdin is piped");
        input.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        process.output.read_line(&mut header)?;
        match header.split_whitespace().nth(2).map(str::parse) {
            Some(Ok(size)) => finish(process, size),
            _ => Err(GitError::MissingObject(
                self.repository.work_tree().to_owned(),
                name.trim_end_matches("^{tree}").to_owned(),
            )),
        }
    }
}

/// Each entry is `MODE NAME`, a zero byte, and the raw hash.
fn parse_tree(mut bytes: &[u8], hash_bytes: usize) -> Option<Vec<(OsString, TreeEntry)>> {
    let mut entries = Vec::new();
    while !bytes.is_empty() {
        let (header, rest) = bytes.split_at(memchr::memchr(0, bytes)?);
        let (mode, name) = header.split_at(memchr::memchr(b' ', header)?);
        let (id, rest) = rest[1..].split_at_checked(hash_bytes)?;
        let kind = match mode {
            b"40000" | b"040000" => TreeEntryKind::Folder,
            b"120000" => TreeEntryKind::Link,
            b"160000" => TreeEntryKind::Submodule,
            _ => TreeEntryKind::File {
                is_executable: mode == b"100755",
            },
        };
        let id = ObjectId(id.into());
        entries.push((os_string(&name[1..]), TreeEntry { kind, id }));
        bytes = rest;
    }
    Some(entries)
}

/// A name or a path as git stores it: any bytes on Unix, and UTF-8 elsewhere.
pub fn os_string(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).to_owned();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
