//! The kinds of file that the workbench opens.

use std::path::{Path, PathBuf};

use crate::content::TargetKind;
use crate::format::data::id_of;
use crate::format::layout::{Layout, Role};
use crate::registry::{Location, SkillFiles, Snapshot, SupportingFile};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileKind {
    #[default]
    Prompt,
    Partial,
    SkillFile,
    /// A skill's file that has been read, and is not text or is too large to edit.
    Binary,
    Settings,
    Collection,
    Object,
    View,
}

impl FileKind {
    /// The kind of the file at `path`, which need not exist.
    pub fn at(snapshot: &Snapshot, path: &Path) -> Self {
        if snapshot.entry_at(path).is_none() && snapshot.skill_owning(path).is_some() {
            return Self::SkillFile;
        }
        let location = snapshot.folder_of(path).location();
        let role = location.layout.role(location.local(path));
        (role.and_then(|role| Self::of(role, location))).unwrap_or_default()
    }

    fn of(role: Role, location: &Location) -> Option<Self> {
        Some(match role {
            Role::Partial => Self::Partial,
            Role::Settings => Self::Settings,
            Role::CollectionSettings => Self::Collection,
            // Total CMS indexes its objects, and would not notice an edit.
            Role::Object if location.layout == Layout::Native => Self::Object,
            Role::View => Self::View,
            _ => return None,
        })
    }

    /// Every saved file that is not a prompt.
    pub fn others(snapshot: &Snapshot) -> impl Iterator<Item = (PathBuf, Self)> {
        let files = (snapshot.folders().iter()).flat_map(|folder| folder.resources().files());
        let shared = files
            .filter_map(|file| Some((file.path.clone(), Self::of(file.role, &file.location)?)));
        shared.chain(snapshot.entries().iter().flat_map(|skill| {
            let files = snapshot
                .skill_files(skill)
                .into_iter()
                .flat_map(|it| it.files());
            files.map(|file| (skill.path.with_file_name(&file.path), Self::SkillFile))
        }))
    }

    /// Whether it is the settings or content.
    pub fn is_data(self) -> bool {
        matches!(
            self,
            Self::Settings | Self::Collection | Self::Object | Self::View
        )
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Prompt => "Prompt",
            Self::Partial => "Partial",
            Self::SkillFile | Self::Binary => "Skill file",
            Self::Settings => "Settings",
            Self::Collection => "Collection",
            Self::Object => "Object",
            Self::View => "View",
        }
    }
}

/// The id of the collection that holds the file at `path`, or of the view that it defines.
pub fn content_id(location: &Location, path: &Path, kind: TargetKind) -> String {
    match kind {
        TargetKind::Collection => location.layout.collection_of(location.local(path)).into(),
        TargetKind::View => id_of(path),
    }
}

/// The saved supporting file at `path`, with the skill's file list, through which it is read.
pub fn skill_file<'a>(
    snapshot: &'a Snapshot,
    path: &Path,
) -> Option<(&'a SkillFiles, &'a SupportingFile)> {
    let (skill, name) = snapshot.skill_owning(path)?;
    let all = snapshot.skill_files(skill)?;
    Some((all, all.files().iter().find(|file| file.path == name)?))
}
