//! One file of a library, parsed according to its role.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::asset::Asset;
use super::entry::Entry;
use super::location::Location;
use super::partial;
use super::skill_files::SkillFiles;
use crate::content::{CollectionSettings, Object, ViewDefinition};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::data;
use crate::format::layout::Role;
use crate::format::totalcms::data::{self as cms, Record};
use crate::format::{self, Problems, Skip};
use crate::settings::Settings;

pub struct File {
    /// Relative to the snapshot's base folder.
    pub path: PathBuf,
    pub location: Arc<Location>,
    pub role: Role,
    pub contents: FileContents,
    /// Kept for diagnostics to quote, and for editing.
    pub text: Option<Arc<str>>,
}

pub enum FileContents {
    Prompt(Arc<Entry>),
    Skipped(Skip),
    /// The file exists, but can't be read or has errors.
    Unusable(Problems),
    /// A collection's folder, or a partial. Neither needs parsing.
    Plain,
    Asset(Arc<Asset>),
    SkillFiles(Arc<SkillFiles>),
    Settings(Box<Settings>),
    Collection(Box<CollectionSettings>),
    Object(Object),
    View(Box<ViewDefinition>),
    TotalCms(Box<Record>),
}

impl File {
    pub fn new(location: &Arc<Location>, path: &Path, role: Role, contents: FileContents) -> Self {
        Self {
            path: path.to_owned(),
            location: location.clone(),
            role,
            contents,
            text: None,
        }
    }

    pub fn read(location: &Arc<Location>, path: &Path, role: Role, text: Arc<str>) -> Self {
        let local = location.local(path);
        let contents = match role {
            Role::Prompt => Ok(Entry::read(location, path, text.clone())
                .map_or_else(FileContents::Skipped, |entry| {
                    FileContents::Prompt(entry.into())
                })),
            Role::Skipped(why) => Ok(FileContents::Skipped(why)),
            Role::Partial => partial::check(&text)
                .map(|()| FileContents::Plain)
                .map_err(|problem| vec![problem]),
            Role::Asset | Role::SkillFile | Role::Folder => Ok(FileContents::Plain),
            Role::Settings => {
                data::settings(local, &text).map(|settings| FileContents::Settings(settings.into()))
            }
            Role::CollectionSettings => data::collection(local, &text)
                .map(|settings| FileContents::Collection(settings.into())),
            Role::Object => data::object(location.layout, local, &text).map(FileContents::Object),
            Role::View => data::view(local, &text).map(|view| FileContents::View(view.into())),
            Role::TotalCms(kind) => {
                cms::read(kind, &text).map(|record| FileContents::TotalCms(record.into()))
            }
        };
        match contents {
            Ok(contents @ FileContents::Skipped(_)) => Self::new(location, path, role, contents),
            Ok(contents) => Self {
                text: Some(text),
                ..Self::new(location, path, role, contents)
            },
            Err(problems) => Self::unusable(location, path, role, text, problems),
        }
    }

    /// A file that can't be read, with as much of its text as there is.
    pub fn unreadable(
        location: &Arc<Location>,
        path: &Path,
        role: Role,
        text: Arc<str>,
        problem: Diagnostic,
    ) -> Self {
        match role {
            Role::Prompt if problem.is_error() => Self::new(
                location,
                path,
                role,
                FileContents::Prompt(Entry::unreadable(location, path, text, problem).into()),
            ),
            _ => Self::unusable(location, path, role, text, vec![problem]),
        }
    }

    pub(super) fn unusable(
        location: &Arc<Location>,
        path: &Path,
        role: Role,
        text: Arc<str>,
        mut problems: Problems,
    ) -> Self {
        format::locate(path, &text, None, &mut problems);
        Self {
            text: Some(text),
            ..Self::new(location, path, role, FileContents::Unusable(problems))
        }
    }

    /// The path inside the file's own folder.
    pub fn local_path(&self) -> &Path {
        self.location.local(&self.path)
    }

    /// Whether the file was parsed from this same text.
    pub fn was_read_from(&self, text: &str) -> bool {
        self.text.as_deref() == Some(text)
            && !text.is_empty()
            && self
                .problems()
                .iter()
                .all(|problem| problem.code != Code::Unreadable)
    }

    /// Whether two unreadable or skipped files have the same kind and the same problems.
    pub fn has_same_problems_as(&self, other: &Self) -> bool {
        std::mem::discriminant(&self.contents) == std::mem::discriminant(&other.contents)
            && self.problems() == other.problems()
    }

    pub(super) fn problems(&self) -> &[Diagnostic] {
        match &self.contents {
            FileContents::Unusable(problems) => problems,
            FileContents::Prompt(entry) => &entry.diagnostics,
            _ => &[],
        }
    }

    /// Whether this file can affect other prompts.
    pub fn is_shared(&self) -> bool {
        !matches!(
            self.contents,
            FileContents::Prompt(_) | FileContents::Skipped(_) | FileContents::SkillFiles(_)
        )
    }
}
