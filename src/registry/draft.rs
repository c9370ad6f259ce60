//! Text that is not saved yet, and the snapshot that saving it would give.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::fingerprint::Fingerprint;
use super::location::Location;
use super::path_access::PathAccess;
use super::snapshot::Snapshot;
use crate::diagnostic::{Code, Diagnostic};
use crate::format::encoding::normalise;
use crate::format::layout::{self, Layout, Role};
use crate::format::{self, Field, Format, Skip};
use crate::prompt::{Prompt, PromptName};

/// New text for one of the library's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub path: PathBuf,
    /// The version that it started from. `None` for a new file.
    pub base: Option<Fingerprint>,
    pub text: String,
}

/// The name that a prompt is copied or renamed to, and where its file goes.
#[derive(Clone, Debug)]
pub struct Destination {
    pub name: String,
    /// From the opened folder that holds the prompt. `None` keeps the file where it is.
    pub folder: Option<PathBuf>,
    pub aliases: AliasChange,
}

/// What becomes of a prompt's aliases when it gets another name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AliasChange {
    /// For a copy, whose aliases would clash with the original's.
    Drop,
    Keep,
    AddOldName,
}

impl From<&str> for Destination {
    fn from(name: &str) -> Self {
        let (name, folder) = (name.to_owned(), None);
        let aliases = AliasChange::Drop;
        Self {
            name,
            folder,
            aliases,
        }
    }
}

impl Snapshot {
    /// This snapshot as it would be once `draft` is saved.
    pub fn with_draft(&self, draft: &Draft) -> Self {
        let of_skill = || self.with_skill_file(&draft.path, &draft.text);
        if let Some(snapshot) = self.with_resource_draft(draft).or_else(of_skill) {
            return snapshot;
        }
        let (path, role) = (draft.path.as_path(), Role::Prompt);
        let location = self.folder_of(path).location();
        let mut folders = self.folders.clone();
        let folder = &mut folders[location.index];
        let text: Arc<str> = normalise(&draft.text, role.last_line()).into();
        let others = self
            .entries
            .iter()
            .filter(|entry| entry.format.is_some() && entry.path.as_os_str() != path.as_os_str());
        let mut entries: Vec<Arc<Entry>> = others.cloned().collect();
        let not_a_prompt = |Skip(why)| {
            Diagnostic::new(Code::BadValue, format!("this would not be a prompt: {why}"))
        };
        let entry = match text.len() as u64 > role.max_bytes() {
            true => Err(role.too_large()),
            false => Entry::read(location, path, text.clone()).map_err(not_a_prompt),
        };
        let unreadable = |problem| Entry::unreadable(location, path, text, problem);
        entries.push(entry.unwrap_or_else(unreadable).into());
        // Which rules match nothing depends only on the prompts' paths.
        if self.entry_at(path).is_none() {
            let mut own = entries.clone();
            own.retain(|entry| entry.location.index == location.index);
            let resources = folder.resources.clone();
            folder.path_access =
                PathAccess::new(resources, &own, &folder.skipped, &folder.skill_files).into();
        }
        let added = entries.last().cloned();
        let snapshot = Self::index(entries, folders, self.skipped.clone());
        let mut entries = snapshot.entries.iter();
        let drafted = added.and_then(|added| entries.position(|entry| Arc::ptr_eq(entry, &added)));
        Self {
            drafted,
            ..snapshot
        }
    }

    /// The format that new prompts take: the first folder's most common one, or else its usual one.
    pub fn format(&self) -> Format {
        let mut counts = HashMap::<Format, usize>::new();
        let location = self.folders[0].location();
        let own = self
            .entries
            .iter()
            .filter(|entry| entry.location.index == 0);
        for format in own.filter_map(|entry| entry.format) {
            *counts.entry(format).or_default() += 1;
        }
        let commonest = counts
            .into_iter()
            .max_by_key(|&(format, count)| (count, format == Format::YAML, format.label()));
        let drupal = || {
            self.skipped
                .iter()
                .any(|(path, _)| *path == location.join("core.extension.yml"))
                .then_some(Format::DRUPAL)
        };
        match location.layout {
            Layout::TotalCms => Format::TOTAL_CMS,
            Layout::Native => (commonest.map(|(format, _)| format).or_else(drupal))
                .or_else(|| Format::of_folder(&location.root))
                .unwrap_or(Format::YAML),
        }
    }

    /// A new file for `prompt` in the first folder, in [`Self::format`] and its syntax. Fields that
    /// the format lacks are dropped.
    pub fn new_draft(&self, prompt: &Prompt) -> Result<Draft, Diagnostic> {
        self.new_draft_in(Path::new(""), prompt)
    }

    /// The same, in a subfolder.
    pub fn new_draft_in(&self, folder: &Path, prompt: &Prompt) -> Result<Draft, Diagnostic> {
        self.create(self.format(), self.folders[0].location(), folder, prompt)
    }

    /// A new skill. In a project it goes in the first folder that is for skills, if there is one.
    pub fn new_skill_draft(&self, prompt: &Prompt) -> Result<Draft, Diagnostic> {
        let first = self.folders[0].location();
        let is_for_skills = |it: &&Arc<Location>| {
            let is_in_project = it.project.is_some() && it.project == first.project;
            is_in_project && Format::of_folder(&it.root) == Some(Format::SKILL)
        };
        let mut locations = self.folders.iter().map(|folder| folder.location());
        let location = locations.find(is_for_skills).unwrap_or(first);
        if location.layout == Layout::TotalCms {
            return Err(Diagnostic::new(
                Code::Unwritable,
                "a Total CMS folder can't hold a skill",
            ));
        }
        self.create(Format::SKILL, location, Path::new(""), prompt)
    }

    fn create(
        &self,
        format: Format,
        location: &Location,
        folder: &Path,
        prompt: &Prompt,
    ) -> Result<Draft, Diagnostic> {
        let prompt = &Prompt {
            name: format.name_for(&prompt.name)?,
            ..prompt.clone()
        };
        let local = location
            .layout
            .prompt_folder()
            .join(folder)
            .join(format.file_for(&prompt.name));
        let path = location.join(&local);
        self.refuse_occupied_folder(location, folder)?;
        let name = location.served_name(&name_at(format, &local, &prompt.name));
        let holder = self.entry(&name).filter(|entry| entry.format.is_some());
        refuse_holder(holder.or_else(|| self.entry_at(&path)))?;
        let text = format::create(
            format,
            &local,
            &Prompt {
                syntax: format.syntax(),
                ..prompt.clone()
            },
        )?;
        refuse_skipped(
            location,
            Draft {
                path,
                base: None,
                text,
            },
        )
    }

    /// A new file with the text of `source`, under another name or in another folder.
    pub fn copy_draft(
        &self,
        source: &Draft,
        to: impl Into<Destination>,
    ) -> Result<Draft, Diagnostic> {
        let Destination {
            name,
            folder,
            aliases,
        } = &to.into();
        let unusable = || {
            Diagnostic::new(
                Code::Unwritable,
                "its file has an error, which must be fixed first",
            )
            .in_file(&source.path)
        };
        let location = self.folder_of(&source.path).location();
        let found =
            format::read(location.local(&source.path), &source.text).map_err(|_| unusable())?;
        let (format, prompt) = (found.format, found.prompt.map_err(|_| unusable())?);
        let name = format.name_for(name)?;
        let from = location.local(&source.path);
        let mut local = format.path_beside(from, &name);
        // With a top-level `syntax`, a skill's name does not depend on its parent folder.
        let stays = format.is_skill() && name_at(format, from, &prompt.name) != prompt.name;
        if let Some(folder) = folder.as_deref().or(stays.then(|| folder_holding(from))) {
            self.refuse_occupied_folder(location, folder)?;
            let outer = folder_holding(&local);
            local = folder.join(local.strip_prefix(outer).unwrap_or(&local));
        }
        let (name, path) = (name_at(format, &local, &name), location.join(&local));
        // A prompt that only moves keeps its name, and one that stays where it is keeps its path.
        let holders = [
            self.entry(&location.served_name(&name)),
            self.entry_at(&path),
        ];
        let mut holders = holders.into_iter().flatten();
        let is_moved = folder.is_some() && path != source.path;
        let is_renamed = name != prompt.name;
        refuse_holder(holders.find(|it| {
            it.format.is_some() && (it.path != source.path || !(is_moved || is_renamed))
        }))?;
        let rules = &self.folder_of(&path).path_access;
        if rules.gate_of_closed_folder(from).is_some()
            && rules.gate_of_closed_folder(&local).is_none()
        {
            let message = "its folder's own cuedeck.yaml restricts it, and would not apply there";
            return Err(Diagnostic::new(Code::Unwritable, message));
        }
        let mut prompt = self.without_wider_access(prompt, format, &source.path, &path)?;
        match aliases {
            AliasChange::Drop => prompt.aliases.clear(),
            AliasChange::Keep => {}
            AliasChange::AddOldName => prompt.aliases.push(prompt.name.to_string()),
        }
        prompt.aliases.retain(|alias| alias != name.as_str());
        let mut text = format::write(format, &local, &source.text, &Prompt { name, ..prompt })?;
        if format.is_skill() {
            self.refuse_opening_skill_files(&source.path, &path)?;
            text = format::skill_spec::with_folder_name(&local, &text)?;
        }
        refuse_skipped(
            location,
            Draft {
                path,
                base: None,
                text,
            },
        )
    }

    /// Fails if the destination is in a skill's folder, where the prompt would not load, or in
    /// another opened folder, where other settings would apply.
    fn refuse_occupied_folder(&self, location: &Location, folder: &Path) -> Result<(), Diagnostic> {
        let path = location.join(folder);
        let owns_it = |entry: &&Arc<Entry>| {
            let own = entry.path.parent().filter(|own| *own != location.path);
            own.is_some_and(|own| path.starts_with(own))
                && layout::folder_format(&entry.path).is_some()
        };
        let message = match self.entries.iter().find(owns_it) {
            Some(owner) => format!("that folder belongs to `{}`", owner.name),
            None if self.folder_of(&path).location().index == location.index => return Ok(()),
            None => "that folder is opened as a library of its own".to_owned(),
        };
        Err(Diagnostic::new(Code::BadName, message).hint("choose another folder"))
    }
}

/// The folder that holds the prompt at `path`. For a skill, that is the one above its own.
pub fn folder_holding(path: &Path) -> &Path {
    let depth = 1 + usize::from(layout::folder_format(path).is_some());
    path.ancestors().nth(depth).unwrap_or(Path::new(""))
}

/// The name that a prompt called `name` gets at `path`. Some formats take it from the path.
fn name_at(format: Format, path: &Path, name: &PromptName) -> PromptName {
    let found = format
        .lacks(Field::Name)
        .and_then(|_| format::read(path, "x").ok());
    let by_path = found.and_then(|found| PromptName::from_path(&found.name).ok());
    by_path.unwrap_or_else(|| name.clone())
}

fn refuse_holder(holder: Option<&Arc<Entry>>) -> Result<(), Diagnostic> {
    holder.map_or(Ok(()), |holder| {
        let aliases = match holder.prompt.as_ref().map(|it| it.aliases.join("`, `")) {
            Some(aliases) if !aliases.is_empty() => format!(", which also answers to `{aliases}`"),
            _ => String::new(),
        };
        let (path, name) = (holder.path.display(), &holder.name);
        let message = format!("{path} already holds the prompt `{name}`{aliases}");
        Err(Diagnostic::new(Code::DuplicateName, message).hint("choose another name"))
    })
}

/// Some names, such as `_notes` and `cuedeck`, would make a file that is not read as a prompt.
fn refuse_skipped(location: &Location, draft: Draft) -> Result<Draft, Diagnostic> {
    let path = location.local(&draft.path);
    format::refuse_reserved_name(path)?;
    if location.layout.role(path) == Some(Role::Prompt) && format::read(path, &draft.text).is_ok() {
        return Ok(draft);
    }
    let message = format!("a file called {} would not be a prompt", path.display());
    Err(Diagnostic::new(Code::BadName, message).hint("choose another name"))
}
