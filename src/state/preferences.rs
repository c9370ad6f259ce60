//! The user's choices that the workbench remembers between runs.

use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::StateDir;
use super::files::write_private;

const FILE: &str = "preferences.json";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub version: u32,
    pub theme: Option<String>,
    pub mouse: bool,
    /// The remote hosts that the user has agreed to send this library's prompts to.
    pub destinations: Vec<String>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            version: 1,
            theme: None,
            mouse: true,
            destinations: Vec::new(),
        }
    }
}

impl Preferences {
    /// Gives the defaults if the file is missing or can't be read.
    pub fn load(state: &StateDir) -> Self {
        let bytes = state.path().and_then(|folder| fs::read(folder.join(FILE)));
        bytes
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    pub fn store(&self, state: &StateDir) -> io::Result<()> {
        write_private(&state.path()?.join(FILE), &serde_json::to_vec(self)?)
    }
}
