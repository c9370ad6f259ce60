//! Saving, renaming and deleting. Each publishes its result before it returns.

mod skill;

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::error::SaveError;
use super::os::FolderLock;
use super::source::Disk;
use super::walk::out_of_bounds;
use super::{Library, write};
use crate::format::encoding::{decode, encode_like, normalise};
use crate::format::layout::{self, Role};
use crate::registry::{Destination, Draft, Fingerprint, is_shared_text};

fn io_error(path: &Path) -> impl Fn(io::Error) -> SaveError {
    move |error| SaveError::Io(path.to_owned(), error)
}

impl Library {
    /// Unless `overwrite` is set, refuses to replace a file that changed after the draft started.
    pub fn save(&self, draft: &Draft, overwrite: bool) -> Result<(), SaveError> {
        let saved = self.write(draft, overwrite);
        self.reload_after(saved, &[&draft.path])
    }

    /// Renames the saved prompt at `path` and its file, and returns the new path.
    pub fn rename(&self, path: &Path, to: impl Into<Destination>) -> Result<PathBuf, SaveError> {
        let snapshot = self.snapshot();
        let entry = snapshot
            .entry_at(path)
            .ok_or_else(|| SaveError::Misplaced(path.to_owned()))?;
        let saved = Draft {
            path: path.to_owned(),
            base: entry.fingerprint(),
            text: entry.text.to_string(),
        };
        let Draft {
            path: new_path,
            text,
            ..
        } = snapshot.copy_draft(&saved, to)?;
        // For a skill, the whole folder moves.
        let moved = |path: &Path| {
            let is_folder = layout::folder_format(entry.location.local(path)).is_some();
            let moved = path.ancestors().nth(usize::from(is_folder));
            moved.unwrap_or(path).to_owned()
        };
        let [from, to] = [path, &new_path].map(|path| self.root().join(moved(path)));
        if from == self.root().join(&entry.location.path) {
            return Err(SaveError::Misplaced(new_path));
        } else if from != to && to.symlink_metadata().is_ok() {
            return Err(SaveError::Exists(new_path));
        } else if from.is_symlink() && from.parent() != to.parent() {
            return Err(SaveError::Link(path.to_owned()));
        }
        self.resolve(&new_path)?;
        for other in snapshot.entries().iter().filter(|other| other.path != path) {
            if let (Ok(rest), Some(prompt)) = (other.path.strip_prefix(moved(path)), &other.prompt)
                && snapshot
                    .audience_to_preserve(prompt, &other.path, &moved(&new_path).join(rest))?
                    .is_some()
            {
                return Err(SaveError::Opens(other.path.clone()));
            }
        }
        let renamed = self.write(&Draft { text, ..saved }, false).and_then(|()| {
            let folder = fs::create_dir_all(to.parent().unwrap_or(&to));
            (folder.and_then(|()| fs::rename(from, to))).map_err(io_error(path))
        });
        self.reload_after(renamed, &[path, &new_path])?;
        Ok(new_path)
    }

    /// Renames a file that is not a prompt. A partial's includes are renamed with it.
    pub fn rename_file(&self, from: &Path, to: &Path) -> Result<(), SaveError> {
        let includers = self.snapshot().drafts_for_rename(from, to)?;
        let [old, new] = [from, to].map(|path| self.root().join(path));
        self.resolve(to)?;
        if new.symlink_metadata().is_ok() {
            return Err(SaveError::Exists(to.to_owned()));
        } else if old.is_symlink() {
            return Err(SaveError::Link(from.to_owned()));
        }
        let rename = || {
            fs::create_dir_all(new.parent().unwrap_or(&new)).map_err(io_error(to))?;
            if includers.is_empty() {
                return fs::rename(&old, &new).map_err(io_error(to));
            }
            // Both names exist until the last include has changed, so no prompt ever lacks it.
            fs::copy(&old, &new).map_err(io_error(to))?;
            (includers.iter()).try_for_each(|draft| self.write(draft, false))?;
            fs::remove_file(&old).map_err(io_error(from))
        };
        let changed = includers.iter().map(|draft| draft.path.as_path());
        self.reload_after(rename(), &Vec::from_iter(changed.chain([from, to])))
    }

    /// Removes one file, or a skill's whole folder. If it is a link, its target stays.
    pub fn delete(&self, path: &Path) -> Result<(), SaveError> {
        self.reload_after(self.remove(path), &[path])
    }

    fn remove(&self, path: &Path) -> Result<(), SaveError> {
        self.resolve(path)?;
        match self.snapshot().skill_with_folder(path) {
            Some(skill) => self.delete_skill(skill),
            None => fs::remove_file(self.root().join(path)).map_err(io_error(path)),
        }
    }

    /// Reloads after a failed edit too, since the cause may be a change on disk.
    fn reload_after(&self, edit: Result<(), SaveError>, paths: &[&Path]) -> Result<(), SaveError> {
        self.reload_accepting(if edit.is_ok() { paths } else { &[] });
        edit
    }

    /// The role and real path of an editable file, which need not exist yet.
    fn resolve(&self, path: &Path) -> Result<(Role, PathBuf), SaveError> {
        let misplaced = || SaveError::Misplaced(path.to_owned());
        let location = self.snapshot().folder_of(path).location().clone();
        let (folder, local) = (self.root().join(&location.path), location.local(path));
        let stays_inside = local
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        let of_skill = self.snapshot().skill_owning(path).map(|_| Role::SkillFile);
        let role = of_skill.or_else(|| location.layout.role(local));
        let role = role
            .filter(|role| {
                stays_inside
                    && (matches!(role, Role::Prompt | Role::SkillFile) || is_shared_text(*role))
            })
            .ok_or_else(misplaced)?;
        let own_folder = if role == Role::Partial {
            layout::PARTIALS
        } else {
            ""
        };
        fs::create_dir_all(folder.join(own_folder)).map_err(io_error(path))?;
        let root = folder.canonicalize().map_err(io_error(path))?;
        let full = root.join(local);
        let real = full.ancestors().find_map(|ancestor| {
            Some((
                ancestor.canonicalize().ok()?,
                full.strip_prefix(ancestor).ok()?,
            ))
        });
        let real: PathBuf = real
            .map(|(ancestor, rest)| ancestor.iter().chain(rest).collect())
            .ok_or_else(misplaced)?;
        match out_of_bounds(&Disk, &root, local, &real, self.0.follow_links) {
            Some(_) => Err(misplaced()),
            None => Ok((role, real)),
        }
    }

    fn write(&self, draft: &Draft, overwrite: bool) -> Result<(), SaveError> {
        let (path, failed) = (&draft.path, io_error(&draft.path));
        let (role, real) = self.resolve(path)?;
        let folder = real.parent().unwrap_or(&real);
        let lock = fs::create_dir_all(folder)
            .and_then(|()| FolderLock::new(folder))
            .map_err(&failed)?;
        let old = match fs::read(&real).and_then(|bytes| Ok((bytes, real.metadata()?))) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            old => Some(old.map_err(&failed)?),
        };
        let text = normalise(&draft.text, role.last_line());
        let (old_text, problem) = old
            .as_ref()
            .map(|(bytes, _)| decode(bytes, role.last_line()))
            .unzip();
        if old_text.as_deref() == Some(&text) {
            return Ok(());
        } else if !overwrite && old_text.as_deref().map(Fingerprint::of) != draft.base {
            return Err(SaveError::Changed(path.clone()));
        } else if old
            .as_ref()
            .is_some_and(|(_, metadata)| metadata.permissions().readonly())
        {
            return Err(SaveError::ReadOnly(path.clone()));
        } else if let Some(problem) = problem.flatten().filter(|_| text.contains('\u{fffd}')) {
            // Each U+FFFD replaces bytes that could not be decoded, and saving would destroy them.
            return Err(problem.into());
        }
        let style_of_new_file =
            if role == Role::Prompt && path.extension().is_some_and(|it| it == "json") {
                b"{}".as_slice()
            } else {
                b""
            };
        let bytes = encode_like(
            old.as_ref().map_or(style_of_new_file, |(bytes, _)| bytes),
            &text,
            role.last_line(),
        );
        match decode(&bytes, role.last_line()) {
            _ if bytes.len() as u64 > role.max_bytes() => Err(role.too_large().into()),
            (_, Some(problem)) => Err(problem.into()),
            _ => write::atomically(
                &lock,
                &real,
                &bytes,
                old.as_ref().map(|(_, metadata)| metadata),
            )
            .map_err(failed),
        }
    }
}
