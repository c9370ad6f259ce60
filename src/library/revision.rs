//! A library as it was at a git revision, read by the same scan that reads the disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Library;
use super::git_source::GitSource;
use super::scan::Scan;
use super::source::{FileKind, Source};
use crate::git::{GitError, Repository};
use crate::registry::Snapshot;

pub struct Revision {
    /// Its paths are those that the same files have in the current snapshot.
    pub snapshot: Arc<Snapshot>,
    /// The commit's full hash.
    pub commit: String,
    /// What a reader should know before trusting a comparison, such as errors at that revision.
    pub notes: Vec<String>,
}

impl Library {
    /// Loads the library at a commit, a branch or a tag. Files that have not changed since share
    /// their parsed form with the current snapshot.
    pub fn at_revision(&self, revision: &str) -> Result<Revision, GitError> {
        self.at_revision_of(self.root(), revision)
    }

    /// Like [`Self::at_revision`], for a revision of the repository that holds `folder`.
    pub fn at_revision_of(&self, folder: &Path, revision: &str) -> Result<Revision, GitError> {
        let repository = Repository::containing(folder)?;
        let commit = repository.commit(revision)?;
        let mut source = GitSource::default();
        source.add(repository, &commit)?;
        let mut notes = Vec::new();
        for root in self.roots() {
            if let Err(error) = source.add_repository_of(root, revision) {
                notes.push(format!("{} is taken as it is now: {error}", root.display()));
            }
        }

        let is_folder = |path: &Path| matches!(source.resolve(path), Ok((_, FileKind::Folder)));
        let mut roots: Vec<PathBuf> = self.roots().to_vec();
        for root in roots.iter_mut().filter(|root| !is_folder(root)) {
            // The library's path may go through a link that git does not track.
            match root.canonicalize() {
                Ok(real) if is_folder(&real) => *root = real,
                _ => notes.push(format!("{} did not exist at {revision}", root.display())),
            }
        }

        let (options, latest) = {
            let reloader = self.reloader();
            (reloader.options.clone(), reloader.latest.clone())
        };
        let source = Arc::new(source);
        let as_source: Arc<dyn Source> = source.clone();
        let snapshot = Scan::new(&as_source, &roots, &options, Some(&latest)).snapshot;
        if let Some(error) = source.failure() {
            return Err(error.clone());
        }
        notes.extend(errors_note(&snapshot, revision));
        Ok(Revision {
            snapshot,
            commit,
            notes,
        })
    }
}

fn errors_note(snapshot: &Snapshot, revision: &str) -> Option<String> {
    let mut errors = snapshot.diagnostics();
    errors.retain(|problem| problem.is_error());
    let first = errors.first()?;
    let count = match errors.len() {
        1 => "an error".to_owned(),
        count => format!("{count} errors"),
    };
    Some(format!(
        "at {revision} the library had {count}, so it withheld what was affected: {first}"
    ))
}
