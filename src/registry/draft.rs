//! Text that is not saved yet, and the snapshot that saving it would give.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::fingerprint::Fingerprint;
use super::location::Location;
use super::partial;
use super::path_access::PathAccess;
use super::snapshot::Snapshot;
use crate::diagnostic::{Code, Diagnostic};
use crate::format::encoding::normalise;
use crate::format::layout::{Layout, Role};
use crate::format::{self, Field, Format, Skip};
use crate::prompt::{Prompt, PromptName};
use crate::template::Partials;

/// New text for a prompt's file or a partial.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub path: PathBuf,
    /// The version that it started from. `None` for a new file.
    pub base: Option<Fingerprint>,
    pub text: String,
}

impl Snapshot {
    /// This snapshot as it would be once `draft` is saved.
    pub fn with_draft(&self, draft: &Draft) -> Self {
        let path = draft.path.as_path();
        let location = self.folder_of(path).location();
        let partial_name = location.partial_name(path);
        let role = (partial_name.as_ref()).map_or(Role::Prompt, |_| Role::Partial);
        let mut folders = self.folders.clone();
        let folder = &mut folders[location.index];
        let text: Arc<str> = normalise(&draft.text, role.last_line()).into();
        let others = self
            .entries
            .iter()
            .filter(|entry| entry.format.is_some() && entry.path.as_os_str() != path.as_os_str());
        let mut entries: Vec<Arc<Entry>> = others.cloned().collect();
        match partial_name {
            Some(name) => {
                let (partials, rules) = (&folder.partials, &folder.resources.rules);
                let saved = partials
                    .names()
                    .filter_map(|name| Some((name.to_owned(), partials.source(name)?.into())));
                let is_usable = partial::check(&text).is_ok()
                    && rules.rule_for_resource(location.local(path)).is_none();
                let others = saved.filter(|(other, _)| *other != name);
                let drafted = is_usable.then(|| (name.clone(), text));
                folder.partials = Partials::new(others.chain(drafted)).into();
            }
            _ if text.len() as u64 > role.max_bytes() => {
                entries.push(Entry::unreadable(location, path, text, role.too_large()).into())
            }
            _ => {
                let not_a_prompt = |Skip(why)| {
                    Diagnostic::new(Code::BadValue, format!("this would not be a prompt: {why}"))
                };
                let entry = Entry::read(location, path, text.clone());
                entries.push(
                    entry
                        .unwrap_or_else(|skip| {
                            Entry::unreadable(location, path, text, not_a_prompt(skip))
                        })
                        .into(),
                );
            }
        }
        // Which rules match nothing depends only on the prompts' paths.
        if role == Role::Prompt && self.entry_at(path).is_none() {
            let mut own = entries.clone();
            own.retain(|entry| entry.location.index == location.index);
            let resources = folder.resources.clone();
            folder.path_access = PathAccess::new(resources, &own, &folder.skipped).into();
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
        let format = self.format();
        let location = self.folders[0].location();
        let local = location
            .layout
            .prompt_folder()
            .join(format.file_for(&prompt.name));
        let path = location.join(&local);
        self.refuse_taken(&location.served_name(&prompt.name), &path)?;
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

    /// A new file beside `source`, with its text and the name `name`.
    pub fn copy_draft(&self, source: &Draft, name: &str) -> Result<Draft, Diagnostic> {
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
        let name = if format.lacks(Field::Name).is_some() {
            PromptName::from_path(name)
        } else {
            PromptName::new(name)
        };
        let name = name.map_err(|error| Diagnostic::new(Code::BadName, error.to_string()))?;
        let local = format.path_beside(location.local(&source.path), &name);
        let path = location.join(&local);
        self.refuse_taken(
            &location.served_name(&name),
            if path == source.path {
                Path::new("")
            } else {
                &path
            },
        )?;
        let prompt = self.no_more_open(prompt, format, &source.path, &path)?;
        let text = format::write(format, &local, &source.text, &Prompt { name, ..prompt })?;
        refuse_skipped(
            location,
            Draft {
                path,
                base: None,
                text,
            },
        )
    }

    fn refuse_taken(&self, name: &str, path: &Path) -> Result<(), Diagnostic> {
        let holder = self
            .entry(name)
            .filter(|entry| entry.format.is_some())
            .or_else(|| self.entry_at(path));
        holder.map_or(Ok(()), |holder| {
            let message = format!(
                "{} already holds the prompt `{}`",
                holder.path.display(),
                holder.name
            );
            Err(Diagnostic::new(Code::DuplicateName, message).hint("choose another name"))
        })
    }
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
