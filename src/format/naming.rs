//! How files and prompt names follow from each other in each format.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{Family, Format, Notation, drupal, totalcms};
use crate::prompt::{BadName, PromptName};

pub fn stem(path: &Path) -> Cow<'_, str> {
    path.file_stem().unwrap_or_default().to_string_lossy()
}

impl Format {
    /// The format that a path suggests, before its text is known.
    pub(super) fn by_path(path: &Path) -> Self {
        let in_cms = || {
            path.parent()
                .and_then(Path::file_name)
                .is_some_and(|name| name == totalcms::PROMPTS)
        };
        match Notation::of(path) {
            None => Self::Markdown(Family::of(path)),
            Some(Notation::Yaml) if stem(path).starts_with(drupal::PREFIX) => Self::Drupal,
            Some(Notation::Json) if in_cms() => Self::TotalCms,
            Some(Notation::Toml) => Self::Gemini,
            Some(notation) => Self::Native(notation),
        }
    }

    /// The name of a prompt whose file states none.
    pub(super) fn name_by_path(self, path: &Path) -> Result<PromptName, BadName> {
        let named = match Self::by_path(path) {
            Self::Markdown(family) => family.named_part(path),
            _ => path.with_extension(""),
        };
        let last = named.file_name().unwrap_or_default().to_string_lossy();
        match self {
            Self::Markdown(_) | Self::Gemini => PromptName::from_path(&named.to_string_lossy()),
            Self::TotalCms => PromptName::from_path(&last),
            Self::Drupal => PromptName::from_words(last.trim_start_matches(drupal::PREFIX)),
            Self::Native(_) | Self::NativeMarkdown => PromptName::from_words(&last),
        }
    }

    /// The best guess at a broken file's name.
    pub(super) fn claimed_name(self, path: &Path, text: &str) -> String {
        let stated = |key: &str| {
            let value = text.lines().find_map(|line| line.strip_prefix(key))?;
            PromptName::new(value.split('#').next()?.trim().trim_matches(['"', '\''])).ok()
        };
        let name = match self {
            Self::Native(_) | Self::NativeMarkdown | Self::Drupal => {
                stated("name:").or_else(|| stated("id:"))
            }
            _ => None,
        };
        let name = name.or_else(|| self.name_by_path(path).ok());
        name.map_or_else(|| stem(path).into_owned(), |name| name.to_string())
    }

    /// The file for a prompt called `name`, from the folder that it goes in.
    pub fn file_for(self, name: &str) -> PathBuf {
        PathBuf::from(match self {
            Self::Native(notation) => format!("{name}.{}", notation.ending()),
            Self::NativeMarkdown | Self::Markdown(Family::Command) => format!("{name}.md"),
            Self::Drupal => format!("{}{name}.yml", drupal::PREFIX),
            Self::TotalCms => format!("{name}.json"),
            Self::Markdown(Family::Skill) => format!("{name}/SKILL.md"),
            Self::Markdown(Family::Copilot) => format!("{name}.prompt.md"),
            Self::Markdown(Family::Fabric) => format!("{name}/system.md"),
            Self::Gemini => format!("{name}.toml"),
        })
    }

    /// Where the prompt at `path` goes when it takes the name `name`: beside where it was.
    pub fn path_beside(self, path: &Path, name: &str) -> PathBuf {
        let by_path = Self::by_path(path);
        let owns_folder = matches!(by_path, Self::Markdown(family) if family.owns_folder());
        let folder = path
            .ancestors()
            .nth(1 + usize::from(owns_folder))
            .unwrap_or(Path::new(""));
        match self {
            Self::Markdown(_) | Self::Gemini => {
                // The folder is part of such a name, so a name without it belongs at the root.
                let prefix = PromptName::from_path(&folder.to_string_lossy()).ok();
                let rest =
                    prefix.and_then(|prefix| name.strip_prefix(&*prefix)?.strip_prefix(['-', '_']));
                rest.map_or_else(
                    || self.file_for(name),
                    |rest| folder.join(self.file_for(rest)),
                )
            }
            Self::NativeMarkdown => folder.join(by_path.file_for(name)),
            _ => folder
                .join(self.file_for(name))
                .with_extension(path.extension().unwrap_or_default()),
        }
    }

    /// The format that a folder's own name calls for, such as `.claude/commands`.
    pub fn of_folder(folder: &Path) -> Option<Self> {
        let known = Self::FOLDERS
            .iter()
            .find(|(known, _)| folder.ends_with(known));
        known.map(|&(_, format)| format)
    }

    /// Where other tools keep their prompts in a project.
    pub const FOLDERS: [(&'static str, Self); 5] = [
        (".claude/commands", Self::Markdown(Family::Command)),
        (".claude/skills", Self::Markdown(Family::Skill)),
        (".github/prompts", Self::Markdown(Family::Copilot)),
        (".cursor/commands", Self::Markdown(Family::Command)),
        (".gemini/commands", Self::Gemini),
    ];
}
