//! Stores unsaved drafts, so that they survive when the workbench ends.
//!
//! Each workbench names its files after itself and holds a lock while it runs. So two workbenches
//! never write the same file, and the next one recovers any draft whose lock has been released.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::StateDir;
use super::files::{OwnerLock, is_abandoned, list_files, new_owner_name, write_private};
use crate::registry::Draft;
use crate::text::sha256_hex;

const FOLDER: &str = "drafts";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    draft: T,
}

pub struct Drafts {
    state: StateDir,
    owner: String,
    /// Taken before the first draft is written.
    lock: Option<OwnerLock>,
}

/// The drafts that earlier workbenches left behind.
#[derive(Debug, Default)]
pub struct Recovered {
    pub drafts: Vec<Draft>,
    /// How many older drafts of the same files exist. They come back once these are saved or discarded.
    pub waiting: usize,
}

impl Drafts {
    pub fn new(state: StateDir) -> Self {
        Self {
            state,
            owner: new_owner_name(),
            lock: None,
        }
    }

    /// The file in which we keep the draft of the library's file at `path`.
    fn file_for(&self, path: &Path) -> io::Result<PathBuf> {
        let hash = sha256_hex(path.as_os_str().as_encoded_bytes());
        let name = format!("{}.{}.json", self.owner, &hash[..16]);
        Ok(self.state.library_folder(FOLDER)?.join(name))
    }

    /// The same, after taking our lock so that no other workbench recovers the file.
    fn locked_file_for(&mut self, path: &Path) -> io::Result<PathBuf> {
        let file = self.file_for(path)?;
        if self.lock.is_none() {
            self.lock = Some(OwnerLock::take(&file)?);
        }
        Ok(file)
    }

    pub fn keep(&mut self, draft: &Draft) -> io::Result<()> {
        let json = serde_json::to_vec(&Stored {
            version: VERSION,
            draft,
        })?;
        write_private(&self.locked_file_for(&draft.path)?, &json)
    }

    pub fn forget(&self, path: &Path) -> io::Result<()> {
        match fs::remove_file(self.file_for(path)?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }

    /// Recovers the newest abandoned draft of each file that is `wanted`.
    pub fn recover(&mut self, wanted: impl Fn(&Path) -> bool) -> io::Result<Recovered> {
        let mut files = list_files(&self.state.library_folder(FOLDER)?, "json")?;
        files.retain(|file| is_abandoned(file));
        files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|it| it.modified()).ok()));
        let mut recovered = Recovered::default();
        for file in files {
            let Some(draft) = read(&file).filter(|draft| wanted(&draft.path)) else {
                continue;
            };
            let ours = self.locked_file_for(&draft.path)?;
            if ours.exists() {
                recovered.waiting += 1;
            } else if fs::rename(&file, ours).is_ok() {
                // If two workbenches start together, the rename succeeds for only one.
                recovered.drafts.push(draft);
            }
        }
        Ok(recovered)
    }
}

/// A draft in a later version's format is left for that version.
fn read(file: &Path) -> Option<Draft> {
    let stored: Stored<Draft> = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    (stored.version <= VERSION).then_some(stored.draft)
}
