//! The state folder: what belongs to a library but not in it, readable by its owner alone.

pub mod activity;
pub mod batch_writer;
pub mod drafts;
pub mod keys;
pub mod preferences;

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use etcetera::BaseStrategy;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

/// Where one library's keys, drafts and activity live. Nothing is created until it is needed.
#[derive(Clone, Debug)]
pub struct StateDir {
    /// `None` for a user with no home folder, who can still serve.
    path: Option<PathBuf>,
    /// Tells this library from any other that was given the same folder.
    library: String,
}

impl StateDir {
    /// `explicit`, or else this library's own folder under the user's state folder.
    pub fn new(explicit: Option<PathBuf>, library_root: &Path) -> Self {
        let library = folder_name(library_root);
        let path = explicit.or_else(|| {
            let user = etcetera::choose_base_strategy().ok()?;
            let base = user.state_dir().unwrap_or_else(|| user.data_dir());
            Some(base.join("cuedeck").join(&library))
        });
        Self {
            path: path.map(|path| path::absolute(&path).unwrap_or(path)),
            library,
        }
    }

    /// The part of a subfolder that is this library's alone.
    fn own(&self, folder: &str) -> String {
        format!("{folder}/{}", self.library)
    }

    pub fn path(&self) -> io::Result<&Path> {
        self.path.as_deref().ok_or_else(|| {
            io::Error::other("there is no home folder to keep state in; pass --state-dir")
        })
    }

    /// A subfolder, created if need be.
    pub fn folder(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.path()?.join(name);
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder)?;
        Ok(folder)
    }

    /// The finished files of a subfolder, in name order.
    pub fn files(&self, folder: &str) -> io::Result<Vec<PathBuf>> {
        let entries = match fs::read_dir(self.path()?.join(folder)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut files = Vec::new();
        for entry in entries {
            let entry = entry?;
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                files.push(entry.path());
            }
        }
        files.sort();
        Ok(files)
    }

    /// Replaces a file in one step that survives a crash.
    pub fn write(&self, folder: &str, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.replace(folder, name, bytes, File::sync_all).map(drop)
    }

    /// Writes a file under a hidden name, lets `finish` see it, and only then puts it in place.
    fn replace(
        &self,
        folder: &str,
        name: &str,
        bytes: &[u8],
        finish: impl FnOnce(&File) -> io::Result<()>,
    ) -> io::Result<File> {
        let folder = self.folder(folder)?;
        let mut file = NamedTempFile::new_in(&folder)?;
        file.write_all(bytes)?;
        finish(file.as_file())?;
        Ok(file.persist(folder.join(name))?)
    }
}

/// The same for every spelling of a library's path. The last step is not resolved, so a library
/// that is a link keeps its keys and drafts when the link is swapped.
fn folder_name(library_root: &Path) -> String {
    let root = path::absolute(library_root).unwrap_or_else(|_| library_root.to_owned());
    let resolved = match (root.parent(), root.file_name()) {
        (Some(parent), Some(name)) => parent.canonicalize().map(|parent| parent.join(name)),
        _ => root.canonicalize(),
    };
    let root = resolved.unwrap_or(root);
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let name: String = name.trim_start_matches('.').chars().take(32).collect();
    let hash = sha256_hex(root.as_os_str().as_encoded_bytes());
    format!("{name}-{}", &hash[..16])
}

fn sha256_hex(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// How a caller is written in the state folder's files.
mod stored_caller {
    use std::borrow::Cow;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::access::{Caller, Persona};

    #[derive(Serialize, Deserialize)]
    struct Fields<'a> {
        persona: Persona,
        groups: Cow<'a, [String]>,
    }

    pub fn serialize<S: Serializer>(caller: &Caller, serializer: S) -> Result<S::Ok, S::Error> {
        let (persona, groups) = (caller.persona(), caller.groups().into());
        Fields { persona, groups }.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Caller, D::Error> {
        let fields = Fields::deserialize(deserializer)?;
        Ok(Caller::new(fields.persona, fields.groups.into_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_library_shares_one_folder() -> io::Result<()> {
        let site = tempfile::tempdir()?;
        let library = site.path().join("prompts");
        fs::create_dir_all(library.join("inner"))?;
        for spelling in ["prompts/", "prompts/.", "./prompts", "prompts/inner/.."] {
            let name = folder_name(&site.path().join(spelling));
            assert_eq!(name, folder_name(&library), "{spelling}");
        }
        assert_ne!(folder_name(&library), folder_name(&library.join("inner")));
        Ok(())
    }

    #[cfg(unix)]
    #[test]
    fn a_swapped_link_keeps_its_folder() -> io::Result<()> {
        let site = tempfile::tempdir()?;
        let link = site.path().join("live");
        let name_for = |release: &str| {
            fs::create_dir(site.path().join(release))?;
            std::os::unix::fs::symlink(release, &link)?;
            let name = folder_name(&link);
            fs::remove_file(&link).map(|()| name)
        };
        assert_eq!(name_for("one")?, name_for("two")?);
        Ok(())
    }

    #[cfg(unix)]
    #[test]
    fn all_that_we_make_is_the_owners_alone_even_in_a_folder_that_is_not() -> io::Result<()> {
        use std::os::unix::fs::PermissionsExt;
        let home = tempfile::tempdir()?;
        let theirs = home.path().join("theirs");
        fs::create_dir(&theirs)?;
        fs::set_permissions(&theirs, fs::Permissions::from_mode(0o755))?;
        for folder in [theirs.clone(), home.path().join("ours")] {
            let state = StateDir::new(Some(folder.clone()), home.path());
            let mut drafts = drafts::Drafts::new(state.clone());
            drafts.keep(&crate::registry::Draft {
                path: "a.yaml".into(),
                base: None,
                text: String::new(),
            })?;
            keys::add(&state, "laptop", crate::access::Caller::admin()).expect("a key");
            preferences::Preferences::default().store(&state)?;
            state.write(&state.own("activity"), "one.jsonl", b"")?;
            let mut files = 0;
            for entry in walkdir::WalkDir::new(folder) {
                let entry = entry?;
                let others = entry.metadata()?.permissions().mode() & 0o077;
                let expected = if entry.path() == theirs { 0o055 } else { 0 };
                assert_eq!(others, expected, "{entry:?}");
                files += usize::from(entry.file_type().is_file());
            }
            assert_eq!(files, 6, "those four, and the locks of drafts and keys");
        }
        Ok(())
    }
}
