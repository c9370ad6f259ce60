//! One skill's supporting files. Only their names and sizes are stored; each is read on demand.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

type Read = dyn Fn(usize, &SupportingFile) -> io::Result<Vec<u8>> + Send + Sync;

/// A file in a skill's folder, other than its `SKILL.md`.
#[derive(Clone, Debug)]
pub struct SupportingFile {
    /// From the skill's folder, with `/` between its parts.
    pub path: String,
    pub size: u64,
    pub is_executable: bool,
    /// For a file that is reached through a link, its real path from the skill's folder.
    pub link_target: Option<String>,
    digest: OnceLock<[u8; 32]>,
}

impl SupportingFile {
    pub fn new(path: String, size: u64) -> Self {
        Self {
            path,
            size,
            is_executable: false,
            link_target: None,
            digest: OnceLock::new(),
        }
    }
}

pub struct SkillFiles {
    files: Vec<SupportingFile>,
    /// The `SKILL.md` of each skill directly inside this one, from this one's folder.
    pub(super) nested: Vec<PathBuf>,
    read: Box<Read>,
}

impl SkillFiles {
    /// `files` must be in order of path. `read` gets one of them, with its index.
    pub fn new(
        files: Vec<SupportingFile>,
        nested: Vec<PathBuf>,
        read: impl Fn(usize, &SupportingFile) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        let read = Box::new(read);
        Self {
            files,
            nested,
            read,
        }
    }

    /// In order of path. Those of nested skills are not among them.
    pub fn files(&self) -> &[SupportingFile] {
        &self.files
    }

    /// Fails if the file has changed since it was listed.
    pub fn read(&self, file: &SupportingFile) -> io::Result<Vec<u8>> {
        let index = self.files.binary_search_by(|it| it.path.cmp(&file.path));
        let index = index.map_err(|_| io::ErrorKind::NotFound)?;
        (self.read)(index, &self.files[index])
    }

    /// The file's SHA-256 hash. It is read only the first time.
    pub(super) fn digest(&self, file: &SupportingFile) -> io::Result<[u8; 32]> {
        if let Some(digest) = file.digest.get() {
            return Ok(*digest);
        }
        let digest = Sha256::digest(self.read(file)?).into();
        Ok(*file.digest.get_or_init(|| digest))
    }

    /// The `saved` files, with `text` as the one at `path`.
    pub(super) fn with_draft(saved: Option<Arc<Self>>, path: String, text: String) -> Self {
        let (mut files, nested) = (saved.as_ref())
            .map(|saved| (saved.files.clone(), saved.nested.clone()))
            .unwrap_or_default();
        files.retain(|file| file.path != path);
        let at = files.partition_point(|file| file.path < path);
        files.insert(at, SupportingFile::new(path.clone(), text.len() as u64));
        Self::new(files, nested, move |_, file| match &saved {
            Some(saved) if file.path != path => saved.read(file),
            _ => Ok(text.clone().into_bytes()),
        })
    }
}

/// The folder of the skill whose `SKILL.md` is at `path`.
pub(super) fn folder_of_skill(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
