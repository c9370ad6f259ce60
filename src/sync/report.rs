//! What a sync did, or in a check what it would do.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Created,
    Updated,
    Removed,
    Unchanged,
    /// The folder is the skill's own source.
    LeftAlone,
}

#[derive(Debug, Default)]
pub struct Report {
    pub is_check: bool,
    /// Each skill's folder, as it is shown to the user.
    pub folders: Vec<(PathBuf, Change)>,
    /// What could not be done, each with its reason.
    pub problems: Vec<String>,
}

impl Change {
    /// The word for a change that was made, and for one that a check found missing.
    fn words(self) -> [&'static str; 2] {
        match self {
            Self::Created => ["created", "missing"],
            Self::Updated => ["updated", "outdated"],
            Self::Removed => ["removed", "obsolete"],
            Self::Unchanged => ["unchanged", "up to date"],
            Self::LeftAlone => ["left alone as the source"; 2],
        }
    }
}

impl Report {
    pub(super) fn merge(mut self, other: Self) -> Self {
        self.folders.extend(other.folders);
        self.problems.extend(other.problems);
        self
    }

    /// A line for each folder that changed, or would change.
    pub fn changes(&self) -> impl Iterator<Item = String> {
        let changed = (self.folders.iter())
            .filter(|(_, change)| !matches!(change, Change::Unchanged | Change::LeftAlone));
        changed.map(|(path, change)| {
            let word = change.words()[usize::from(self.is_check)];
            format!("{word:<8} {}", crate::diagnostic::slash_path(path))
        })
    }

    /// The number of skill folders for each kind of change.
    pub fn summary(&self) -> String {
        use Change::*;
        let counted = [Created, Updated, Removed, Unchanged, LeftAlone].map(|kind| {
            let count = self.folders.iter().filter(|(_, it)| *it == kind).count();
            (count > 0).then(|| format!("{count} {}", kind.words()[usize::from(self.is_check)]))
        });
        match Vec::from_iter(counted.into_iter().flatten()).join(", ") {
            counts if counts.is_empty() => "no skill folders were written".to_owned(),
            counts => format!("skill folders: {counts}"),
        }
    }

    /// Whether the folders now hold exactly what the caller gets.
    pub fn is_in_sync(&self) -> bool {
        self.problems.is_empty() && !(self.is_check && self.changes().next().is_some())
    }
}
