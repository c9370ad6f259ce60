//! The list of prompts and partials, and its filter.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::format::layout::PARTIALS;
use crate::registry::Snapshot;
use crate::tui::source::partial_name;
use crate::tui::widget::{Cursor, Editor};
use crate::tui::work::{Matches, Query, Row};

#[derive(Default)]
pub struct List {
    all: Arc<[Row]>,
    /// Lags behind `all` and `typed` while the filter runs.
    matches: Matches,
    pub cursor: Cursor,
    pub typed: Editor,
    /// Whether `typed` is looked for in the prompts' text, and not in their names.
    pub in_text: bool,
    /// How many errors loading the library found, in any of its files.
    pub errors: usize,
}

impl List {
    /// `unsaved` are the paths and names of drafts that have no file.
    pub fn fill(&mut self, snapshot: &Snapshot, unsaved: impl Iterator<Item = (PathBuf, String)>) {
        let mut prompts: Vec<Row> = snapshot.entries().iter().cloned().map(Row::Entry).collect();
        let mut partials: Vec<Row> = (snapshot.partials().names())
            .map(|name| Row::Other {
                path: Path::new(PARTIALS).join(name),
                name: name.to_owned(),
            })
            .collect();
        for (path, name) in unsaved {
            let rows = if partial_name(&path).is_some() {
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
            text: self.typed.text().trim().to_owned(),
            in_text: self.in_text,
            rows: self.all.clone(),
        }
    }

    /// Whether the rows shown are not yet those that the filter asks for.
    pub fn is_behind(&self) -> bool {
        self.matches.query != self.query()
    }

    /// Shows other rows. The selection goes to the best match of new words, and else stays with `open`.
    pub fn show(&mut self, matches: Matches, open: Option<&Path>) {
        let reworded =
            matches.query.text != self.matches.query.text && !matches.query.text.is_empty();
        self.matches = matches;
        let kept = open
            .and_then(|path| self.position(path))
            .unwrap_or(self.cursor.index);
        self.cursor.index = if reworded {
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

    pub fn is_filtered(&self) -> bool {
        !self.typed.text().is_empty()
    }

    pub fn is_bare(&self) -> bool {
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

    pub fn has(&self, path: &Path) -> bool {
        self.all.iter().any(|row| row.path() == path)
    }
}
