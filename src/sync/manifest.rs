//! The list of files that sync wrote in one skill's folder, with their hashes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::text::sha256_hex;

const HEADER: &str =
    "# `cuedeck sync` wrote these files. Delete this list to make the skill your own.";

/// A path inside a skill's folder, with `/` between its parts. It can't escape that folder on any
/// system.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InnerPath(String);

impl InnerPath {
    /// Dot files are never part of a skill, which also rules out `..` and sync's own files.
    pub fn new(path: &str) -> Option<Self> {
        let is_plain = |part: &str| {
            let is_odd = |c: char| c.is_control() || c == '\\' || (cfg!(windows) && c == ':');
            !part.is_empty() && !part.starts_with('.') && !part.contains(is_odd)
        };
        path.split('/').all(is_plain).then(|| Self(path.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The SHA-256 hash of a file. Text counts with LF line ends, since git may check it out with CRLF.
pub fn hash(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) if text.contains('\r') && !text.contains('\0') => {
            sha256_hex(text.replace("\r\n", "\n").as_bytes())
        }
        _ => sha256_hex(bytes),
    }
}

/// While a file is being replaced, both its old hash and its new one are listed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Manifest(pub BTreeMap<InnerPath, BTreeSet<String>>);

impl Manifest {
    /// Other lines are skipped, so a list with a merge conflict in it has the hashes of both sides.
    pub fn parse(text: &str) -> Self {
        let mut manifest = Self::default();
        for (hash, path) in text.lines().filter_map(|line| line.split_once("  ")) {
            if let Some(path) = InnerPath::new(path).filter(|_| hash.len() == 64) {
                manifest.add(&path, hash);
            }
        }
        manifest
    }

    pub fn add(&mut self, path: &InnerPath, hash: &str) {
        let hashes = self.0.entry(path.clone()).or_default();
        hashes.insert(hash.to_owned());
    }
}

impl fmt::Display for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER}")?;
        for (path, hashes) in &self.0 {
            (hashes.iter()).try_for_each(|hash| writeln!(f, "{hash}  {}", path.as_str()))?;
        }
        Ok(())
    }
}
