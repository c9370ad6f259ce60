//! Finds a snapshot's skills by name and by path, for the library's owner. It checks no access.

use std::path::Path;
use std::sync::Arc;

use super::entry::Entry;
use super::skill_files::{SkillFiles, folder_of_skill};
use super::snapshot::Snapshot;
use crate::access::Audience;
use crate::diagnostic::slash_path;
use crate::format::layout::{self, Role};

impl Snapshot {
    /// The files beside a skill's `SKILL.md`. `None` if it has none, or is not a skill.
    pub fn skill_files(&self, entry: &Entry) -> Option<&Arc<SkillFiles>> {
        let folder = entry.is_skill().then(|| folder_of_skill(&entry.path))?;
        self.folder(entry).skill_files.get(folder)
    }

    /// The skill whose `SKILL.md` is at `path`, unless it has no other files.
    pub fn skill_with_folder(&self, path: &Path) -> Option<&Arc<Entry>> {
        let has_folder =
            |it: &Entry| it.local_path().iter().count() > 1 || self.skill_files(it).is_some();
        self.entry_at(path)
            .filter(|it| it.is_skill() && has_folder(it))
    }

    /// The skill that owns the file at `path`, which need not exist, and the file's path in that
    /// skill.
    pub fn skill_owning(&self, path: &Path) -> Option<(&Arc<Entry>, String)> {
        let location = self.folder_of(path).location();
        let local = location.local(path);
        let skill_in = |folder: &Path| {
            let at = |name| self.entry_at(&location.join(folder).join(name));
            let mut candidates = ["SKILL.md", "skill.md", "Skill.md"]
                .into_iter()
                .filter_map(at);
            let entry = candidates.find(|entry| entry.is_skill())?;
            Some((entry, slash_path(local.strip_prefix(folder).ok()?)))
        };
        let is_read_by_library = local.iter().next().is_some_and(layout::is_reserved_folder)
            || location.layout.role(local) == Some(Role::Settings)
            || (path.file_name()?.to_str()).is_some_and(layout::is_skill_file_name);
        let mut folders = local.ancestors().skip(1).filter(|_| !is_read_by_library);
        let owner = folders.find_map(skill_in)?;
        (owner.1.split('/').all(layout::may_go_with_skill)).then_some(owner)
    }

    /// This snapshot with `text` in a skill's file. `None` if no skill's file can be at `path`.
    pub(super) fn with_skill_file(&self, path: &Path, text: &str) -> Option<Self> {
        let (skill, file) = self.skill_owning(path)?;
        let files = SkillFiles::with_draft(self.skill_files(skill).cloned(), file, text.to_owned());
        let mut folders = self.folders.clone();
        let all = Arc::make_mut(&mut folders[skill.location.index].skill_files);
        all.insert(folder_of_skill(&skill.path).to_owned(), files.into());
        let stored = self.entries.iter().filter(|entry| entry.format.is_some());
        Some(Self::index(
            stored.cloned().collect(),
            folders,
            self.skipped.clone(),
        ))
    }

    /// The audiences from rules that match a skill's file but not the skill itself.
    pub fn audiences_of_skill_file(&self, skill: &Path, file: &str) -> Vec<(usize, &Audience)> {
        let folder = self.folder_of(skill);
        (folder.path_access).for_skill_file(folder.location().local(skill), file)
    }

    /// The skill that callers get at `skill://NAME`. Two names, such as `a_b` and `a-b`, can give
    /// the same one there. The earlier folder wins, and within a folder the name that needed no change.
    pub fn skill_named(&self, name: &str) -> Option<&Arc<Entry>> {
        self.skill_position(name).map(|at| &self.entries[at])
    }

    /// A skill's prompt can also be requested by its skill name.
    pub(super) fn skill_position(&self, name: &str) -> Option<usize> {
        let mut folders = self.folders.iter();
        folders.find_map(|folder| folder.skill_positions.get(name).copied())
    }
}
