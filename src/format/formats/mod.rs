//! The list of prompt file formats. Each is a `Descriptor` in one of this folder's files.

mod command;
mod copilot;
mod drupal;
mod fabric;
mod foreign;
mod gemini;
pub mod native;
mod opencode;
pub mod skill;
mod total_cms;

use std::path::Path;

use serde_json::Value;

use super::descriptor::Format;

/// A file is in the first of these that matches it.
const ALL: &[Format] = &[
    drupal::FORMAT,
    total_cms::FORMAT,
    gemini::FORMAT,
    native::YAML,
    native::JSON,
    native::TOML,
    skill::TEMPLATE,
    native::MARKDOWN,
    skill::FORMAT,
    fabric::FORMAT,
    copilot::FORMAT,
    opencode::FORMAT,
    command::FORMAT,
];

impl Format {
    pub const YAML: Self = native::YAML;
    pub const DRUPAL: Self = drupal::FORMAT;
    pub const TOTAL_CMS: Self = total_cms::FORMAT;
    pub const SKILL: Self = skill::FORMAT;

    /// Whether it is a skill, with or without a `syntax`.
    pub fn is_skill(self) -> bool {
        self == skill::FORMAT || self == skill::TEMPLATE
    }

    /// The format of the file at `path`, whose keys are `tree`.
    pub(super) fn detect(path: &Path, tree: &Value) -> Self {
        let found = ALL.iter().find(|format| (format.0.matches)(path, tree));
        found.copied().unwrap_or(command::FORMAT)
    }

    /// The format of a file that was detected as this one, given the folder that was opened.
    pub(super) fn in_folder(self, folder: &Path) -> Self {
        match self == command::FORMAT && Self::of_folder(folder) == Some(opencode::FORMAT) {
            true => opencode::FORMAT,
            false => self,
        }
    }

    /// The format that a path suggests, before the file's keys are known.
    pub(super) fn of_path(path: &Path) -> Self {
        Self::detect(path, &Value::Null)
    }

    /// The format that a folder such as `.claude/commands` is for.
    pub fn of_folder(folder: &Path) -> Option<Self> {
        let is_for = |format: &&Self| format.0.usual_folders.iter().any(|it| folder.ends_with(it));
        ALL.iter().find(is_for).copied()
    }
}
