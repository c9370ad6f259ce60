//! Turns the folders and projects that were given into the list of folders to read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::project::{Contents, Project};
use super::source::{Disk, Source};
use crate::registry::Location;

/// The folders to read, in order and without duplicates. Their layouts are detected later, by the
/// walk.
///
/// Links are resolved here, once, so that repointing one during a scan can't mix two libraries.
pub fn locate(source: &dyn Source, roots: &[PathBuf], previous: &[Arc<Location>]) -> Vec<Location> {
    let resolve = |path: &Path| (source.resolve(path)).map_or(path.to_owned(), |(real, _)| real);
    // Read as a plain library, the home folder would offer all the user's documents as prompts.
    let home = std::env::home_dir().map(|home| Disk.resolve(&home).map_or(home, |(real, _)| real));
    let mut locations = Vec::new();
    for (n, given) in roots.iter().enumerate() {
        let root = resolve(given);
        let path = if n == 0 { Path::new("") } else { given };
        let was_project = previous.iter().any(|it| it.project.as_ref() == Some(given));
        let project = Project {
            source,
            root: &root,
        };
        let Some(Contents {
            folders,
            mut problems,
        }) = project.contents(was_project || home.as_ref() == Some(&root))
        else {
            locations.push(Location {
                path: path.to_owned(),
                root,
                ..Location::default()
            });
            continue;
        };
        (problems.iter_mut()).for_each(|problem| problem.file = path.join(&problem.file));
        locations.extend(folders.into_iter().map(|folder| Location {
            path: path.join(&folder.path),
            root: resolve(&root.join(&folder.path)),
            project: Some(given.clone()),
            plugin: folder.plugin,
            problems: std::mem::take(&mut problems),
            ..Location::default()
        }));
    }
    let mut seen = HashSet::new();
    locations.retain(|location| seen.insert(location.root.clone()));
    for (index, location) in locations.iter_mut().enumerate() {
        location.index = index;
    }
    locations
}

/// Whether opening `folder` would open it as a project.
pub fn is_project(folder: &Path) -> bool {
    on_disk(folder, |project| project.contents(false).is_some())
}

/// The folders in `folder` where other tools keep prompts, relative to it.
pub fn tool_folders(folder: &Path) -> Vec<PathBuf> {
    let folders = on_disk(folder, |project| project.tool_folders());
    folders.into_iter().map(|folder| folder.path).collect()
}

fn on_disk<T: Default>(folder: &Path, ask: impl FnOnce(Project) -> T) -> T {
    let answer = Disk.resolve(folder).map(|(root, _)| {
        ask(Project {
            source: &Disk,
            root: &root,
        })
    });
    answer.unwrap_or_default()
}
