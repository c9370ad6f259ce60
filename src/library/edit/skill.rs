//! Copies and deletes a skill as a whole folder.
//!
//! Both use a hidden folder name and one atomic rename. Otherwise, while `SKILL.md` is missing,
//! each Markdown file in the folder would be served as a prompt.

use std::path::Path;
use std::{fs, io};

use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use crate::diagnostic::{Code, Diagnostic};
use crate::format::layout::is_skill_file_name;
use crate::library::{Library, SaveError, os};
use crate::registry::{Draft, Entry, Fingerprint};

fn hidden_folder_beside(path: &Path) -> io::Result<TempDir> {
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent)?;
    tempfile::tempdir_in(parent)
}

fn holds_skill(entry: &DirEntry) -> bool {
    let is_skill_file = |it: fs::DirEntry| it.file_name().to_str().is_some_and(is_skill_file_name);
    entry.file_type().is_dir()
        && fs::read_dir(entry.path()).is_ok_and(|entries| entries.flatten().any(is_skill_file))
}

/// Leaves out the `SKILL.md` itself, other skills, and dot files such as `.git`.
fn copy_files(from: &Path, to: &Path) -> io::Result<()> {
    let is_copied = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && !is_skill_file_name(&name) && !holds_skill(entry)
    };
    fs::create_dir(to)?;
    for entry in WalkDir::new(from)
        .min_depth(1)
        .into_iter()
        .filter_entry(is_copied)
    {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir(copy)?,
            kind if kind.is_file() => drop(fs::copy(entry.path(), copy)?),
            kind if kind.is_symlink() => os::copy_link(entry.path(), &copy)?,
            _ => {}
        }
    }
    Ok(())
}

fn refusal(message: String) -> SaveError {
    Diagnostic::new(Code::Unwritable, message).into()
}

fn refuse_whole_library(skill: &Entry) -> Result<(), SaveError> {
    match skill.local_path().iter().count() {
        1 => Err(refusal(
            "this skill's folder is the library itself".to_owned(),
        )),
        _ => Ok(()),
    }
}

impl Library {
    /// A copy of `source` called `name`. It is a new draft, unless it is a skill with other files:
    /// then the whole folder is copied at once.
    pub fn duplicate(&self, source: &Draft, name: &str) -> Result<Draft, SaveError> {
        let snapshot = self.snapshot();
        let copy = snapshot.copy_draft(source, name)?;
        let skill = snapshot.entry_at(&source.path);
        let Some(skill) = skill.filter(|it| snapshot.skill_files(it).is_some()) else {
            return Ok(copy);
        };
        refuse_whole_library(skill)?;
        let [from, to] = [source, &copy].map(|it| self.root().join(it.path.with_file_name("")));
        if to.symlink_metadata().is_ok() {
            return Err(SaveError::Exists(copy.path.with_file_name("")));
        }
        let write = || {
            let hidden = hidden_folder_beside(&to)?;
            let staged = hidden.path().join("skill");
            copy_files(&from, &staged)?;
            fs::write(
                staged.join(copy.path.file_name().unwrap_or_default()),
                &copy.text,
            )?;
            fs::rename(staged, &to)
        };
        let written = write().map_err(|error| SaveError::Io(copy.path.clone(), error));
        self.reload_after(written, &[&copy.path])?;
        Ok(Draft {
            base: Some(Fingerprint::of(&copy.text)),
            ..copy
        })
    }

    /// Removes a skill's folder. If that is a link, its target stays.
    pub(super) fn delete_skill(&self, skill: &Entry) -> Result<(), SaveError> {
        refuse_whole_library(skill)?;
        let folder = self.root().join(skill.path.parent().unwrap_or(&skill.path));
        let mut inside = WalkDir::new(&folder)
            .min_depth(1)
            .follow_root_links(false)
            .into_iter()
            .flatten();
        if let Some(inner) = inside.find(holds_skill) {
            let inner = inner.path().strip_prefix(&folder).unwrap_or(inner.path());
            let message = format!(
                "its folder holds another skill, {}; delete or move that first",
                inner.display()
            );
            return Err(refusal(message));
        }
        let remove = || {
            let hidden = hidden_folder_beside(&folder)?;
            fs::rename(&folder, hidden.path().join("skill"))?;
            hidden.close()
        };
        remove().map_err(|error| SaveError::Io(skill.path.clone(), error))
    }
}
