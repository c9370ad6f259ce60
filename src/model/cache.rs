//! Complete answers, kept in the state folder with one file for each.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use base64::Engine;
use sha2::{Digest, Sha256};

use super::answer::Answer;
use super::definition::Model;
use super::request::Request;
use crate::state::StateDir;

/// The model behind a name changes over time, and the folder must not grow without end.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// Opens the cache, and removes the answers that are too old.
    pub fn open(state: &StateDir) -> io::Result<Self> {
        let folder = state.folder("answers")?;
        for entry in fs::read_dir(&folder)?.flatten() {
            let modified = entry.metadata().and_then(|it| it.modified());
            if modified.is_ok_and(|it| it.elapsed().is_ok_and(|age| age > MAX_AGE)) {
                // Another process may remove it first.
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(Self { folder })
    }

    /// The cache key: a hash of the model's settings, the messages and the repetition number.
    pub fn key(model: &Model, request: Request, repetition: usize) -> String {
        let identity = serde_json::to_vec(&(&model.backend, request, repetition));
        let digest = Sha256::digest(identity.unwrap_or_default());
        base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(digest)
    }

    /// A damaged file counts as missing.
    pub fn get(&self, key: &str) -> Option<Answer> {
        let answer = serde_json::from_slice(&fs::read(self.path(key)).ok()?).ok()?;
        Some(Answer {
            is_cached: true,
            ..answer
        })
    }

    pub fn put(&self, key: &str, answer: &Answer) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&serde_json::to_vec(answer)?)?;
        file.persist(self.path(key))?;
        Ok(())
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{key}.json"))
    }
}
