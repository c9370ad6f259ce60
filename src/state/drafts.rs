//! Unsaved drafts, kept so that they outlive the workbench that holds them.
//!
//! Each workbench names its files after itself and holds a lock while it runs. So two at once
//! never write the same file, and a draft whose lock is free is there for the next one to take.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{StateDir, hex, sha256_hex};
use crate::registry::Draft;

const FOLDER: &str = "drafts";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    draft: T,
}

pub struct Drafts {
    state: StateDir,
    folder: String,
    owner: String,
    /// Taken before the first draft is written.
    lock: Option<File>,
}

/// What earlier workbenches left.
#[derive(Debug, Default)]
pub struct Recovered {
    pub drafts: Vec<Draft>,
    /// How many more there are of those same files. Each waits for the one before it to go.
    pub waiting: usize,
}

impl Drafts {
    pub fn new(state: StateDir) -> Self {
        let now = jiff::Timestamp::now().as_nanosecond().to_be_bytes();
        let owner = format!("{}x{}", std::process::id(), hex(&now[8..]));
        Self {
            folder: state.own(FOLDER),
            state,
            owner,
            lock: None,
        }
    }

    fn name_for(&self, path: &Path) -> String {
        let hash = sha256_hex(path.as_os_str().as_encoded_bytes());
        format!("{}.{}.json", self.owner, &hash[..16])
    }

    fn file(&self, name: &str) -> io::Result<PathBuf> {
        Ok(self.state.path()?.join(&self.folder).join(name))
    }

    fn hold_lock(&mut self) -> io::Result<()> {
        if self.lock.is_none() {
            let name = format!("{}.lock", self.owner);
            self.lock = Some(self.state.replace(&self.folder, &name, b"", File::lock)?);
        }
        Ok(())
    }

    pub fn keep(&mut self, draft: &Draft) -> io::Result<()> {
        self.hold_lock()?;
        self.state.write(
            &self.folder,
            &self.name_for(&draft.path),
            &serde_json::to_vec(&Stored {
                version: VERSION,
                draft,
            })?,
        )
    }

    pub fn forget(&self, path: &Path) -> io::Result<()> {
        match fs::remove_file(self.file(&self.name_for(path))?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }

    /// Takes over the newest abandoned draft of each file that is `wanted`.
    pub fn recover(&mut self, wanted: impl Fn(&Path) -> bool) -> io::Result<Recovered> {
        let mut files = self.state.files(&self.folder)?;
        files.retain(|file| is_abandoned(file));
        files.sort_by_cached_key(|file| {
            Reverse(file.metadata().and_then(|about| about.modified()).ok())
        });
        let mut recovered = Recovered::default();
        for file in files {
            if file.extension().is_some_and(|ending| ending == "lock") {
                // Another workbench may have cleared it first.
                fs::remove_file(&file).ok();
                continue;
            }
            // A later version's draft is left for that version.
            let stored = fs::read(&file)
                .ok()
                .and_then(|bytes| serde_json::from_slice::<Stored<Draft>>(&bytes).ok());
            let draft = stored
                .filter(|stored| stored.version <= VERSION)
                .map(|stored| stored.draft);
            let Some(draft) = draft.filter(|draft| wanted(&draft.path)) else {
                continue;
            };
            self.hold_lock()?;
            let ours = self.file(&self.name_for(&draft.path))?;
            if ours.exists() {
                recovered.waiting += 1;
            } else if fs::rename(&file, ours).is_ok() {
                // Of two workbenches that start together, only one gets here.
                recovered.drafts.push(draft);
            }
        }
        Ok(recovered)
    }
}

impl Drop for Drafts {
    fn drop(&mut self) {
        if let Ok(lock) = self.file(&format!("{}.lock", self.owner)) {
            // One that stays behind is cleared by the next workbench.
            fs::remove_file(lock).ok();
        }
    }
}

fn is_abandoned(file: &Path) -> bool {
    let owner = file.file_prefix().unwrap_or_default();
    match File::open(file.with_file_name(owner).with_extension("lock")) {
        Ok(lock) => lock.try_lock_shared().is_ok(),
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(text: &str) -> Draft {
        Draft {
            path: "greet.yaml".into(),
            base: None,
            text: text.into(),
        }
    }

    #[test]
    fn two_drafts_of_one_file_both_come_back_in_turn_once_their_owners_are_gone() -> io::Result<()>
    {
        let home = tempfile::tempdir()?;
        let open = || Drafts::new(StateDir::new(Some(home.path().into()), home.path()));
        let (mut one, mut two, mut next) = (open(), open(), open());
        one.keep(&draft("one"))?;
        two.keep(&draft("two"))?;
        assert!(next.recover(|_| true)?.drafts.is_empty());

        drop((one, two));
        let first = next.recover(|_| true)?;
        assert_eq!((first.drafts.len(), first.waiting), (1, 1));
        next.forget(&first.drafts[0].path)?;
        let second = next.recover(|_| true)?;
        let mut texts = [&*first.drafts[0].text, &*second.drafts[0].text];
        texts.sort_unstable();
        assert_eq!(texts, ["one", "two"]);
        Ok(())
    }

    #[test]
    fn a_draft_comes_back_only_in_its_own_library() -> io::Result<()> {
        let home = tempfile::tempdir()?;
        let open = |library| {
            Drafts::new(StateDir::new(
                Some(home.path().into()),
                &home.path().join(library),
            ))
        };
        open("a/prompts").keep(&draft("for a"))?;
        let mut other = open("b/prompts");
        assert_eq!(other.recover(|_| true)?.drafts, []);
        other.keep(&draft("for b"))?;
        other.forget(Path::new("greet.yaml"))?;
        assert_eq!(
            open("a/prompts").recover(|_| true)?.drafts,
            [draft("for a")]
        );
        Ok(())
    }
}
