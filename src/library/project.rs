//! Decides whether a folder is a project, and finds the folders of prompts in one.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::source::{FileKind, Source};
use crate::diagnostic::{Code, Diagnostic, Position};
use crate::format::encoding::decode;
use crate::format::layout::{Layout, Role, SYNC_MARKER};
use crate::format::{self, totalcms};
use crate::prompt::PromptName;

/// Any of these makes a folder a project. On a clash of names, the earlier one wins.
const TOOL_FOLDERS: [&str; 13] = [
    ".claude/commands",
    ".claude/skills",
    ".agents/skills",
    ".github/prompts",
    ".github/skills",
    ".cursor/commands",
    ".cursor/skills",
    ".gemini/commands",
    ".gemini/skills",
    ".opencode/commands",
    ".opencode/skills",
    ".codex/skills",
    "tcms-data",
];
/// Marks a plugin or a marketplace of plugins, either of which is a project.
const PLUGIN_MARKER: &str = ".claude-plugin";
const PLUGIN_FOLDERS: [&str; 2] = ["commands", "skills"];
/// Folders that are opened in a project, but whose names are too common to identify one.
const OTHER_FOLDERS: [&str; 3] = [DEFAULT_FOLDER, "skills", "config/sync"];
/// The library that is opened when no folder is named.
pub const DEFAULT_FOLDER: &str = "prompts";
/// A lock file or a data set at a project's top must not be read at every poll.
const MAX_PROBED_BYTES: u64 = 512 << 10;

/// A folder of prompts in a project.
pub struct ProjectFolder {
    /// Relative to the project.
    pub path: PathBuf,
    pub plugin: Option<String>,
}

/// What was found in a project.
pub struct Contents {
    /// There is at least one.
    pub folders: Vec<ProjectFolder>,
    /// Errors in plugins' manifests, with paths relative to the project.
    pub problems: Vec<Diagnostic>,
}

/// A folder that may be a project. `root` must have its links resolved.
pub struct Project<'a> {
    pub source: &'a dyn Source,
    pub root: &'a Path,
}

impl Project<'_> {
    /// The project's folders, or `None` if this is a plain library. With `was_project`, it stays a
    /// project even if a checkout removes its tools' folders, so that its documents are never
    /// served as prompts.
    pub fn contents(&self, was_project: bool) -> Option<Contents> {
        let (mut folders, mut problems) = (self.tool_folders(), Vec::new());
        let has_plugins = self.is_folder(PLUGIN_MARKER.as_ref());
        if (folders.is_empty() && !has_plugins && !was_project) || self.is_plain_library() {
            return None;
        }
        if has_plugins {
            folders.extend(
                self.plugins(&mut problems)
                    .into_iter()
                    .flat_map(|(folder, name)| {
                        self.existing(&folder, &PLUGIN_FOLDERS, name.as_deref())
                    }),
            );
        }
        folders.extend(self.existing("".as_ref(), &OTHER_FOLDERS, None));
        if folders.is_empty() {
            // New prompts need somewhere to go.
            folders.push(ProjectFolder {
                path: DEFAULT_FOLDER.into(),
                plugin: None,
            });
        }
        Some(Contents { folders, problems })
    }

    /// The other tools' folders that are here, apart from those that `sync` filled.
    pub fn tool_folders(&self) -> Vec<ProjectFolder> {
        let mut folders = self.existing("".as_ref(), &TOOL_FOLDERS, None);
        folders.retain(|folder| !self.holds_only_synced_skills(&folder.path));
        folders
    }

    fn existing(&self, parent: &Path, names: &[&str], plugin: Option<&str>) -> Vec<ProjectFolder> {
        let paths = names.iter().map(|name| {
            let parts = name.split('/');
            parts.fold(parent.to_owned(), |path, part| path.join(part))
        });
        let folder = |path| ProjectFolder {
            path,
            plugin: plugin.map(str::to_owned),
        };
        paths.filter(|it| self.is_folder(it)).map(folder).collect()
    }

    fn holds_only_synced_skills(&self, folder: &Path) -> bool {
        let skills = self.visible_entries(folder);
        let is_synced = |skill: &PathBuf| {
            let marker = self.root.join(skill).join(SYNC_MARKER);
            self.source.stamp(&marker).is_ok()
        };
        !skills.is_empty() && skills.iter().all(is_synced)
    }

    /// Whether the top folder has settings or prompts of its own.
    fn is_plain_library(&self) -> bool {
        let is_ours = |(name, _): &(OsString, FileKind)| {
            let path = Path::new(name);
            match Layout::Native.role(path) {
                Some(Role::Settings) => true,
                Some(Role::Prompt) => (self.text(path, MAX_PROBED_BYTES))
                    .is_some_and(|text| format::is_native_prompt(path, &text)),
                _ => name == totalcms::PROMPTS,
            }
        };
        let entries = self.source.list(self.root).unwrap_or_default();
        entries.iter().any(is_ours)
    }

    /// Each plugin's folder and name, starting with the project's own, which may have no name.
    fn plugins(&self, problems: &mut Vec<Diagnostic>) -> Vec<(PathBuf, Option<String>)> {
        let marketplace = self.manifest("".as_ref(), "marketplace.json", problems);
        let listed = self.listed_plugins(&marketplace);
        let mut at_top = listed.iter().filter(|(it, _)| it.as_os_str().is_empty());
        // If several plugins share the top folder, none of their names is used for it.
        let own_name = at_top.next().filter(|_| at_top.next().is_none());
        let mut plugins = vec![(PathBuf::new(), own_name.and_then(|(_, name)| name.clone()))];

        let mut unlisted = self.visible_entries("plugins".as_ref());
        let beside = self.visible_entries("".as_ref()).into_iter();
        unlisted.extend(beside.filter(|it| self.is_folder(&it.join(PLUGIN_MARKER))));
        let unlisted = unlisted.into_iter().map(|folder| (folder, None));
        let mut seen = HashSet::from([PathBuf::new()]);
        plugins.extend(
            (listed.iter().cloned().chain(unlisted))
                .filter(|(folder, _)| seen.insert(folder.clone()) && self.stays_inside(folder)),
        );
        for (folder, name) in &mut plugins {
            let manifest = self.manifest(folder, "plugin.json", problems);
            let of_folder = folder.file_name().and_then(|name| name.to_str());
            let names = [manifest["name"].as_str(), name.as_deref(), of_folder];
            let valid = (names.into_iter().flatten()).find_map(|it| PromptName::from_path(it).ok());
            *name = valid.map(|name| name.to_string());
        }
        plugins
    }

    /// The plugins that a marketplace lists with a relative path. Others are in other repositories.
    fn listed_plugins(&self, marketplace: &Value) -> Vec<(PathBuf, Option<String>)> {
        let plugin_root = marketplace["metadata"]["pluginRoot"].as_str();
        let plugin = |entry: &Value| {
            let source = entry["source"].as_str()?;
            let parent = plugin_root.filter(|_| !source.starts_with('.'));
            let path = Path::new(parent.unwrap_or_default()).join(source);
            let parts = path.components().filter(|it| *it != Component::CurDir);
            let folder: Option<PathBuf> = parts
                .map(|part| matches!(part, Component::Normal(_)).then_some(part))
                .collect();
            Some((folder?, entry["name"].as_str().map(str::to_owned)))
        };
        let entries = marketplace["plugins"].as_array().into_iter().flatten();
        entries.filter_map(plugin).collect()
    }

    /// One of the JSON files that describe a plugin. It is null if missing or invalid.
    fn manifest(&self, plugin: &Path, name: &str, problems: &mut Vec<Diagnostic>) -> Value {
        let file = plugin.join(PLUGIN_MARKER).join(name);
        let Some(text) = self.text(&file, Role::Object.max_bytes()) else {
            return Value::Null;
        };
        serde_json::from_str(&text).unwrap_or_else(|error| {
            let problem = Diagnostic::new(Code::Syntax, format!("this is not valid JSON: {error}"));
            let position = Position {
                line: error.line().max(1),
                column: error.column().max(1),
                span: 0..0,
            };
            problems.push(Diagnostic {
                position: Some(position),
                ..problem
                    .in_file(file)
                    .hint("until it is fixed, plugins may be missing or named after their folders")
            });
            Value::Null
        })
    }

    fn text(&self, file: &Path, max_bytes: u64) -> Option<String> {
        let (file, kind) = self.source.resolve(&self.root.join(file)).ok()?;
        let size = self.source.stamp(&file).ok()?.size;
        if kind != FileKind::File || size > max_bytes {
            return None;
        }
        let bytes = self.source.read(&file, size).ok()?;
        Some(decode(&bytes, Role::Prompt.last_line()).0)
    }

    /// The paths of a folder's entries other than dot files, in order.
    fn visible_entries(&self, folder: &Path) -> Vec<PathBuf> {
        let real = self.source.resolve(&self.root.join(folder));
        let entries = real.and_then(|(real, _)| self.source.list(&real));
        let names = entries.into_iter().flatten().map(|(name, _)| name);
        let visible = names.filter(|name| !name.as_encoded_bytes().starts_with(b"."));
        let mut paths: Vec<PathBuf> = visible.map(|name| folder.join(name)).collect();
        paths.sort();
        paths
    }

    fn is_folder(&self, path: &Path) -> bool {
        let resolved = self.source.resolve(&self.root.join(path));
        resolved.is_ok_and(|(_, kind)| kind == FileKind::Folder)
    }

    fn stays_inside(&self, path: &Path) -> bool {
        let resolved = self.source.resolve(&self.root.join(path));
        resolved.is_ok_and(|(real, _)| real.starts_with(self.root))
    }
}
