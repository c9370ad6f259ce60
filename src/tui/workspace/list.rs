//! The list of prompts and partials, and its filter.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::registry::Snapshot;
use crate::tui::widget::{Cursor, Editor};
use crate::tui::work::{Matches, Query, Row};

#[derive(Default)]
pub struct List {
    all: Arc<[Row]>,
    /// Lags behind `all` and `filter` while the filter runs.
    matches: Matches,
    /// The query that the filter job is working on.
    pub(super) requested: Option<Query>,
    pub cursor: Cursor,
    pub filter: Editor,
    /// Whether `filter` is looked for in the prompts' text, and not in their names.
    pub searches_text: bool,
    /// How many errors loading the library found, in any of its files.
    pub errors: usize,
}

impl List {
    /// `unsaved` are the paths and names of drafts that have no file.
    pub fn fill(&mut self, snapshot: &Snapshot, unsaved: impl Iterator<Item = (PathBuf, String)>) {
        let mut prompts: Vec<Row> = snapshot.entries().iter().cloned().map(Row::Entry).collect();
        let of_folders = snapshot.folders().iter().flat_map(|folder| {
            folder.partials().names().map(|name| Row::Other {
                path: folder.location().partial_path(name),
                name: name.to_owned(),
            })
        });
        let mut partials: Vec<Row> = of_folders.collect();
        partials.sort_by(|a, b| a.name().cmp(b.name()));
        for (path, name) in unsaved {
            let rows = if snapshot.partial_name(&path).is_some() {
                &mut partials
            } else {
                &mut prompts
            };
            rows.insert(
                rows.partition_point(|row| row.name() < name.as_str()),
                Row::Other { path, name },
            );
        }
        self.errors = snapshot
            .diagnostics()
            .iter()
            .filter(|found| found.is_error())
            .count();
        self.all = prompts.into_iter().chain(partials).collect();
    }

    pub fn query(&self) -> Query {
        Query {
            text: self.filter.text().trim().to_owned(),
            in_text: self.searches_text,
            rows: self.all.clone(),
        }
    }

    /// Whether the rows shown are not yet those that the filter asks for.
    pub fn is_outdated(&self) -> bool {
        self.matches.query != self.query()
    }

    /// Shows other rows. The cursor goes to the best match of a new query, and otherwise stays on `open`.
    pub fn show(&mut self, matches: Matches, open: Option<&Path>) {
        let is_new_query =
            matches.query.text != self.matches.query.text && !matches.query.text.is_empty();
        (self.matches, self.requested) = (matches, None);
        let kept = open
            .and_then(|path| self.position(path))
            .unwrap_or(self.cursor.index);
        self.cursor.index = if is_new_query {
            0
        } else {
            kept.min(self.len().saturating_sub(1))
        };
    }

    pub fn len(&self) -> usize {
        self.matches
            .places
            .as_ref()
            .map_or(self.matches.query.rows.len(), Vec::len)
    }

    pub fn clear_filter(&mut self) {
        self.filter = Editor::default();
    }

    /// The words of a text search, or nothing.
    pub fn searched_text(&self) -> &str {
        match self.searches_text {
            true => self.filter.text().trim(),
            false => "",
        }
    }

    pub fn is_filtered(&self) -> bool {
        !self.filter.text().is_empty()
    }

    pub fn is_library_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn row(&self, index: usize) -> Option<&Row> {
        let place = match &self.matches.places {
            Some(places) => *places.get(index)?,
            None => index,
        };
        self.matches.query.rows.get(place)
    }

    pub fn position(&self, path: &Path) -> Option<usize> {
        (0..self.len()).find(|index| {
            self.row(*index)
                .is_some_and(|row| row.path().as_os_str() == path.as_os_str())
        })
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.all.iter().any(|row| row.path() == path)
    }
}
