//! One opened folder within a snapshot: the settings, content and partials that its prompts share.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::Entry;
use super::extensions::Extensions;
use super::location::Location;
use super::path_access::PathAccess;
use super::resources::Resources;
use super::skill_files::SkillFiles;
use crate::access::{Caller, Grants};
use crate::content::{Content, Reader, Target};
use crate::diagnostic::Diagnostic;
use crate::format::Skip;
use crate::format::layout::Role;
use crate::settings::{Rule, Settings};
use crate::template::Partials;

/// A prompt sees only its own folder's rules, groups, content, partials and assets.
#[derive(Clone)]
pub struct Folder {
    pub(super) resources: Arc<Resources>,
    /// The same partials as in `resources`, unless one of them has a draft.
    pub(super) partials: Arc<Partials>,
    pub(super) extensions: Arc<Extensions>,
    pub(super) skipped: Arc<[(PathBuf, Skip)]>,
    /// By the path of the skill's folder.
    pub(super) skill_files: Arc<HashMap<PathBuf, Arc<SkillFiles>>>,
    /// The index among the snapshot's entries of each skill, by its name in `skill://NAME`.
    pub(super) skill_positions: Arc<HashMap<String, usize>>,
    pub(super) path_access: Arc<PathAccess>,
    /// The indexes of the rules that have a mistake but were applied anyway.
    pub(super) mistaken_rules: BTreeSet<usize>,
}

impl Folder {
    pub(super) fn new(
        resources: Arc<Resources>,
        extensions: Arc<Extensions>,
        entries: &[Arc<Entry>],
        skipped: Arc<[(PathBuf, Skip)]>,
        skill_files: HashMap<PathBuf, Arc<SkillFiles>>,
    ) -> Self {
        let path_access = PathAccess::new(resources.clone(), entries, &skipped, &skill_files);
        Self {
            skill_files: skill_files.into(),
            skill_positions: Arc::default(),
            partials: resources.partials.clone(),
            path_access: path_access.into(),
            mistaken_rules: BTreeSet::new(),
            resources,
            extensions,
            skipped,
        }
    }

    pub fn location(&self) -> &Arc<Location> {
        &self.resources.location
    }

    pub fn resources(&self) -> &Arc<Resources> {
        &self.resources
    }

    /// The settings, or the defaults if the file is missing or has an error.
    pub fn settings(&self) -> &Settings {
        &self.resources.settings
    }

    pub fn settings_error(&self) -> Option<&Diagnostic> {
        self.resources.settings_error.as_ref()
    }

    pub fn settings_file(&self) -> Option<&Path> {
        self.resources.definition(Role::Settings, "")
    }

    /// The rules that match no prompt, not even loosely, with their indexes.
    pub fn unused_rules(&self) -> impl Iterator<Item = (usize, &Rule)> {
        let rules = self.settings().rules.iter().enumerate();
        rules.filter(|&(n, _)| {
            self.path_access.matches_nothing(n) && !self.mistaken_rules.contains(&n)
        })
    }

    pub fn content(&self) -> &Content {
        &self.resources.content
    }

    pub fn reader(&self, caller: &Caller) -> Reader {
        Reader::new(self.resources.content.clone(), caller.clone())
    }

    pub fn targets(&self) -> Vec<Target> {
        self.content().targets()
    }

    pub fn groups(&self) -> &Grants {
        &self.content().grants
    }

    pub fn partials(&self) -> &Partials {
        &self.partials
    }
}
