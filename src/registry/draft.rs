//! Text that is not saved yet, and the snapshot that saving it would give.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::fingerprint::Fingerprint;
use super::partial;
use super::snapshot::Snapshot;
use crate::diagnostic::{Code, Diagnostic};
use crate::format::encoding::normalise;
use crate::format::layout::{self, Layout, Role};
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
        let (path, mut partials) = (draft.path.as_path(), self.partials.clone());
        let role = if path.starts_with(layout::PARTIALS) {
            Role::Partial
        } else {
            Role::Prompt
        };
        let text: Arc<str> = normalise(&draft.text, role.last_line()).into();
        let others = self
            .entries
            .iter()
            .filter(|entry| entry.format.is_some() && entry.path.as_os_str() != path.as_os_str());
        let mut entries: Vec<Arc<Entry>> = others.cloned().collect();
        match role {
            Role::Partial => {
                let saved = partials
                    .names()
                    .filter_map(|name| Some((name.to_owned(), partials.source(name)?.into())));
                let name = layout::name_within(path);
                let is_usable = partial::check(&text).is_ok()
                    && self.resources.rules.rule_for_resource(path).is_none();
                let others = saved.filter(|(other, _)| *other != name);
                let drafted = is_usable.then(|| (name.clone(), text));
                partials = Partials::new(others.chain(drafted)).into();
            }
            _ if text.len() as u64 > role.max_bytes() => {
                entries.push(Entry::unreadable(path, text, role.too_large()).into())
            }
            _ => {
                let not_a_prompt = |Skip(why)| {
                    Diagnostic::new(Code::BadValue, format!("this would not be a prompt: {why}"))
                };
                let entry = Entry::read(path, text.clone(), self.resources.folder_name());
                entries.push(
                    entry
                        .unwrap_or_else(|skip| Entry::unreadable(path, text, not_a_prompt(skip)))
                        .into(),
                );
            }
        }
        let added = entries.last().cloned();
        let snapshot = Self::index(
            entries,
            self.skipped.clone(),
            partials,
            self.resources.clone(),
            self.extensions.clone(),
            // Which rules match nothing depends only on the prompts' paths.
            (role == Role::Partial || self.entry_at(path).is_some())
                .then(|| self.path_access.clone()),
        );
        let mut entries = snapshot.entries.iter();
        let drafted = added.and_then(|added| entries.position(|entry| Arc::ptr_eq(entry, &added)));
        Self {
            drafted,
            ..snapshot
        }
    }

    /// The format that new prompts take: the most common one here, or else the folder's usual one.
    pub fn format(&self) -> Format {
        let mut counts = HashMap::<Format, usize>::new();
        for format in self.entries.iter().filter_map(|entry| entry.format) {
            *counts.entry(format).or_default() += 1;
        }
        let commonest = counts
            .into_iter()
            .max_by_key(|&(format, count)| (count, format == Format::YAML, format.label()));
        let drupal = || {
            self.skipped
                .iter()
                .any(|(path, _)| path == Path::new("core.extension.yml"))
                .then_some(Format::DRUPAL)
        };
        match self.resources.layout {
            Layout::TotalCms => Format::TOTAL_CMS,
            Layout::Native => (commonest.map(|(format, _)| format).or_else(drupal))
                .or_else(|| Format::of_folder(&self.resources.root))
                .unwrap_or(Format::YAML),
        }
    }

    /// A new file for `prompt`, in [`Self::format`] and its syntax. Fields that the format lacks are dropped.
    pub fn new_draft(&self, prompt: &Prompt) -> Result<Draft, Diagnostic> {
        let format = self.format();
        let path = self
            .resources
            .layout
            .prompt_folder()
            .join(format.file_for(&prompt.name));
        self.refuse_taken(&prompt.name, &path)?;
        let text = format::create(
            format,
            &path,
            &Prompt {
                syntax: format.syntax(),
                ..prompt.clone()
            },
        )?;
        self.refuse_skipped(Draft {
            path,
            base: None,
            text,
        })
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
        let found = format::read(&source.path, &source.text).map_err(|_| unusable())?;
        let (format, prompt) = (found.format, found.prompt.map_err(|_| unusable())?);
        let name = if format.lacks(Field::Name).is_some() {
            PromptName::from_path(name)
        } else {
            PromptName::new(name)
        };
        let name = name.map_err(|error| Diagnostic::new(Code::BadName, error.to_string()))?;
        let path = format.path_beside(&source.path, &name);
        self.refuse_taken(
            &name,
            if path == source.path {
                Path::new("")
            } else {
                &path
            },
        )?;
        let prompt = self.no_more_open(prompt, format, &source.path, &path)?;
        let text = format::write(format, &path, &source.text, &Prompt { name, ..prompt })?;
        self.refuse_skipped(Draft {
            path,
            base: None,
            text,
        })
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

    /// Some names, such as `_notes` and `cuedeck`, would make a file that is not read as a prompt.
    fn refuse_skipped(&self, draft: Draft) -> Result<Draft, Diagnostic> {
        format::refuse_reserved_name(&draft.path)?;
        let is_prompt = self.resources.layout.role(&draft.path) == Some(Role::Prompt)
            && format::read(&draft.path, &draft.text).is_ok();
        let message = format!(
            "a file called {} would not be a prompt",
            draft.path.display()
        );
        if is_prompt {
            Ok(draft)
        } else {
            Err(Diagnostic::new(Code::BadName, message).hint("choose another name"))
        }
    }
}
