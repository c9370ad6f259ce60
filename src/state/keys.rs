//! API keys. Each is a file named by the key's hash, so the key itself is never stored.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::files::{list_files, lock_exclusively, write_private};
use super::{StateDir, stored_caller};
use crate::access::Caller;
use crate::text::{hex, sha256_hex};

/// Distinguishes a key from an OAuth token, and lets secret scanners recognize it.
pub const PREFIX: &str = "cdk_";

/// How long a server may cache a key before it reads the key's file again.
pub const TRUSTED_FOR: Duration = Duration::from_millis(20);

const FOLDER: &str = "keys";
/// Files of any other version are refused, since they may hold a restriction that we would ignore.
const VERSION: u32 = 1;
const MAX_NAME_LENGTH: usize = 64;

/// A key's name and the caller that it authenticates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub name: String,
    #[serde(flatten, with = "stored_caller")]
    pub caller: Caller,
    pub created: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    key: Key,
}

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error(
        "{0:?} can't name a key: use up to {MAX_NAME_LENGTH} letters, digits, spaces and - _ . @, starting with a letter or a digit"
    )]
    BadName(String),
    #[error("there is already a key named {0}; revoke it first, or pick another name")]
    Taken(String),
    #[error("there is no key named {0:?}; `cuedeck key list` shows them")]
    Missing(String),
    #[error("can't use the state folder: {0}")]
    Io(#[from] io::Error),
}

/// A file in the keys folder. If it can't be read, its key is refused.
pub struct KeyFile {
    pub path: PathBuf,
    pub key: io::Result<Key>,
}

/// Makes a key and returns its secret, which is not stored.
pub fn add(state: &StateDir, name: &str, caller: Caller) -> Result<String, KeyError> {
    let well_formed = name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= MAX_NAME_LENGTH
        && (name.chars()).all(|c| c.is_alphanumeric() || " -_.@".contains(c));
    if !well_formed {
        return Err(KeyError::BadName(name.to_owned()));
    }
    // Keeps two processes from adding keys with the same name at the same time.
    let _lock = lock_exclusively(&state.path()?.join("keys.lock"))?;
    if !files_named(state, name)?.is_empty() {
        return Err(KeyError::Taken(name.to_owned()));
    }
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(io::Error::other)?;
    let secret = format!("{PREFIX}{}", hex(&random));
    let key = Key {
        name: name.to_owned(),
        caller,
        created: Timestamp::now(),
    };
    let json = serde_json::to_vec_pretty(&Stored {
        version: VERSION,
        key,
    })
    .map_err(io::Error::from)?;
    write_private(&file_for(state, &secret)?, &json)?;
    Ok(secret)
}

pub fn list(state: &StateDir) -> io::Result<Vec<KeyFile>> {
    let open = |path: PathBuf| KeyFile {
        key: read(&path),
        path,
    };
    let files = list_files(&state.path()?.join(FOLDER), "json")?;
    Ok(files.into_iter().map(open).collect())
}

/// Once this returns, every server that uses this state folder refuses the key.
pub fn revoke(state: &StateDir, name: &str) -> Result<(), KeyError> {
    let files = files_named(state, name)?;
    if files.is_empty() {
        return Err(KeyError::Missing(name.to_owned()));
    }
    files.iter().try_for_each(fs::remove_file)?;
    std::thread::sleep(TRUSTED_FOR);
    Ok(())
}

pub fn find(state: &StateDir, secret: &str) -> Option<Key> {
    read(&file_for(state, secret).ok()?).ok()
}

/// A secret has 256 random bits, so a fast hash is as safe as a slow one.
fn file_for(state: &StateDir, secret: &str) -> io::Result<PathBuf> {
    let name = format!("{}.json", sha256_hex(secret.as_bytes()));
    Ok(state.path()?.join(FOLDER).join(name))
}

fn read(path: &Path) -> io::Result<Key> {
    match serde_json::from_slice(&fs::read(path)?)? {
        Stored {
            version: VERSION,
            key,
        } => Ok(key),
        _ => Err(io::Error::other("a later version of cuedeck wrote it")),
    }
}

/// Several keys can share a name if key files from two machines were copied together.
fn files_named(state: &StateDir, name: &str) -> io::Result<Vec<PathBuf>> {
    let is_named = |file: &KeyFile| file.key.as_ref().is_ok_and(|key| key.name == name);
    let files = list(state)?.into_iter().filter(is_named);
    Ok(files.map(|file| file.path).collect())
}
