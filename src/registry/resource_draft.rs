//! The snapshot that saving a file other than a prompt would give.

use std::path::Path;
use std::sync::Arc;

use super::draft::Draft;
use super::files::{File, FileContents};
use super::folder::Folder;
use super::path_access::PathAccess;
use super::resources::Resources;
use super::snapshot::Snapshot;
use crate::format::encoding::normalise;
use crate::format::layout::Role;
use crate::template::Partials;

/// Whether files in this role are text that prompts share and that can be edited.
pub fn is_shared_text(role: Role) -> bool {
    use Role::*;
    matches!(
        role,
        Partial | Settings | CollectionSettings | Object | View
    )
}

impl Snapshot {
    /// `None` if the draft is not of a partial, the settings or content.
    pub(super) fn with_resource_draft(&self, draft: &Draft) -> Option<Self> {
        let (path, location) = (&draft.path, self.folder_of(&draft.path).location());
        let role = location.layout.role(location.local(path));
        let role = role.filter(|role| is_shared_text(*role))?;
        let text: Arc<str> = normalise(&draft.text, role.last_line()).into();
        let file = match text.len() as u64 > role.max_bytes() {
            true => File::unreadable(location, path, role, text, role.too_large()),
            false => File::read(location, path, role, text),
        };
        let mut entries = self.entries.clone();
        entries.retain(|entry| entry.format.is_some());
        let mut folders = self.folders.clone();
        let folder = &mut folders[location.index];
        if !folder.replace_partial(&file) {
            folder.replace_file(file);
            let mut own = entries.clone();
            own.retain(|entry| entry.location.index == location.index);
            let resources = folder.resources.clone();
            folder.path_access =
                PathAccess::new(resources, &own, &folder.skipped, &folder.skill_files).into();
        }
        Some(Self::index(entries, folders, self.skipped.clone()))
    }
}

impl Folder {
    /// A usable partial that stays usable affects no other resource, so the content is not rebuilt.
    /// Returns false for any other file.
    fn replace_partial(&mut self, file: &File) -> bool {
        let drafted = self.location().partial_name(&file.path);
        let drafted = drafted.filter(|name| self.partials.source(name).is_some());
        let (Some(drafted), FileContents::Plain, Some(text)) =
            (drafted, &file.contents, &file.text)
        else {
            return false;
        };
        let source = |name: &str| match name == drafted {
            true => Some((name.to_owned(), text.clone())),
            false => Some((name.to_owned(), self.partials.source(name)?.into())),
        };
        self.partials = Partials::new(self.partials.names().filter_map(source)).into();
        true
    }

    fn replace_file(&mut self, file: File) {
        let location = self.location().clone();
        let mut files = self.resources.files().to_vec();
        files.retain(|other| other.path != file.path);
        // A collection exists by its folder, which saving its first file would make.
        let is_content = matches!(file.role, Role::CollectionSettings | Role::Object);
        let is_collection = |path: &&Path| location.layout.is_collection(location.local(path));
        if let Some(path) = file
            .path
            .ancestors()
            .find(is_collection)
            .filter(|_| is_content)
            && !files.iter().any(|other| other.path == path)
        {
            files.push(File::new(&location, path, Role::Folder, FileContents::Plain).into());
        }
        let at = files.partition_point(|other| other.path < file.path);
        files.insert(at, file.into());
        let links = self.resources.rules.links.clone();
        self.resources = Resources::new(location, files).with_links(links).into();
        // Earlier drafts of partials are only in `partials`.
        let (drafted, saved) = (&self.partials, &self.resources.partials);
        let source = |name: &str| {
            Some((
                name.into(),
                drafted.source(name).or(saved.source(name))?.into(),
            ))
        };
        self.partials = Partials::new(saved.names().filter_map(source)).into();
    }
}
