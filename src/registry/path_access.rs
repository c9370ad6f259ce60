//! The access that a prompt gets from its path: from a rule, or from a misplaced settings file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::Entry;
use super::resources::Resources;
use super::rules::{Rules, Ruling, Unmatched};
use super::skill_files::{SkillFiles, folder_of_skill};
use crate::access::{Audience, Gate};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::Skip;
use crate::spelling;

/// Path-based access for one opened folder. It stays valid until a file is added, moved or removed.
pub(super) struct PathAccess {
    resources: Arc<Resources>,
    unmatched: Unmatched,
    /// The same, among both prompts and skills' files.
    unmatched_with_skill_files: Unmatched,
    /// The rules that apply to a skill's file only because a mistake was corrected, by index.
    pub skill_file_mistakes: Vec<(usize, Diagnostic)>,
    /// Settings files in subfolders. They are not read, but may have been meant to restrict.
    misplaced_settings: Vec<PathBuf>,
}

impl PathAccess {
    pub fn new(
        resources: Arc<Resources>,
        entries: &[Arc<Entry>],
        skipped: &[(PathBuf, Skip)],
        skill_files: &HashMap<PathBuf, Arc<SkillFiles>>,
    ) -> Self {
        let prompts: Vec<&Path> = entries.iter().map(|entry| entry.local_path()).collect();
        let unreadable = entries.iter().filter(|entry| entry.prompt.is_none());
        let not_prompts =
            (skipped.iter().map(|(path, _)| path)).chain(unreadable.map(|entry| &entry.path));
        let misplaced_settings = not_prompts
            .map(|file| resources.location.local(file))
            .filter(|file| is_misplaced_settings(file))
            .filter(|file| prompts.iter().any(|path| is_beside(path, file)));
        let rules = &resources.rules;
        let skills = entries.iter().filter(|entry| entry.is_skill());
        let mut of_skills: Vec<(&Path, &str)> = Vec::new();
        if rules.any_restricts() {
            for skill in skills {
                let all = skill_files.get(folder_of_skill(&skill.path));
                let files = all.into_iter().flat_map(|all| all.files());
                of_skills.extend(files.map(|file| (skill.local_path(), file.path.as_str())));
            }
        }
        let unmatched_with_skill_files = unmatched_among(rules, &prompts, &of_skills);
        let mistakes = of_skills.iter().flat_map(|(skill, file)| {
            rules.mistakes_for_skill_file(skill, file, &unmatched_with_skill_files)
        });
        let skill_file_mistakes = mistakes.collect();
        Self {
            skill_file_mistakes,
            unmatched_with_skill_files,
            misplaced_settings: misplaced_settings.map(Path::to_owned).collect(),
            unmatched: resources.rules.unmatched(&prompts),
            resources,
        }
    }

    pub fn ruling(&self, path: &Path) -> Ruling {
        self.resources.rules.ruling(path, &self.unmatched)
    }

    pub fn for_skill_file(&self, skill: &Path, file: &str) -> Vec<(usize, &Audience)> {
        (self.resources.rules).for_skill_file(skill, file, &self.unmatched_with_skill_files)
    }

    pub fn matches_nothing(&self, rule: usize) -> bool {
        self.unmatched.has_rule(rule)
    }

    pub fn gate_of_closed_folder(&self, path: &Path) -> Option<Gate> {
        let file = self.misplaced_settings.iter().find(|file| {
            let real = self.resources.rules.real_path(path);
            is_beside(path, file) || real.is_some_and(|real| is_beside(real, file))
        })?;
        Some(Gate::MisplacedSettings(file.to_string_lossy().into()))
    }

    pub fn misplaced_settings_errors(&self) -> impl Iterator<Item = Diagnostic> {
        self.misplaced_settings.iter().map(|file| {
            let message = "settings are read only at the library's root, so this folder's prompts are served only to admin";
            Diagnostic::new(Code::BadValue, message)
                .in_file(self.resources.location.join(file))
                .hint("move its rules to the root's cuedeck.yaml, with the folder in front of each path, and remove this file")
        })
    }
}

/// `of_skills` has the path of each skill's `SKILL.md` with each of its files.
fn unmatched_among(rules: &Rules, prompts: &[&Path], of_skills: &[(&Path, &str)]) -> Unmatched {
    if of_skills.is_empty() {
        return Unmatched::default();
    }
    let files = (of_skills.iter()).map(|(skill, file)| skill.with_file_name(file));
    let files: Vec<PathBuf> = files.collect();
    let mut paths: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
    paths.extend_from_slice(prompts);
    rules.unmatched(&paths)
}

fn is_misplaced_settings(file: &Path) -> bool {
    let stem = file.file_stem().and_then(|stem| stem.to_str());
    file.iter().count() > 1
        && file
            .extension()
            .is_some_and(|it| !it.eq_ignore_ascii_case("md"))
        && stem.is_some_and(|stem| spelling::near(stem, "cuedeck"))
}

/// Whether `path` is in the folder of `file`, at any depth.
fn is_beside(path: &Path, file: &Path) -> bool {
    file.parent().is_some_and(|folder| path.starts_with(folder))
}
