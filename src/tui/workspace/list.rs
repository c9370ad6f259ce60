//! The list's state: which rows of the tree are shown, folded and filtered, and where the cursor is.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::sort::Sort;
use crate::registry::Entry;
use crate::tui::paint::abbreviate;
use crate::tui::widget::{Cursor, Editor};
use crate::tui::work::{Matches, Query, Row, Tree};

#[derive(Default)]
pub struct List {
    pub(super) latest: Arc<Tree>,
    /// Lags behind `latest` and `filter` while the filter runs.
    pub(super) matches: Matches,
    /// The query that the filter job is working on.
    pub(super) requested: Option<Query>,
    /// Indexes into the tree of `matches`.
    pub(super) shown: Vec<usize>,
    /// Whether each folder that has been listed is unfolded.
    unfolded: HashMap<PathBuf, bool>,
    /// The number of rows available for unfolding new folders automatically.
    room: usize,
    /// Whether the files are shown as a table, with no rows for folders.
    pub(super) is_table: bool,
    pub sort: Sort,
    /// The prompts that include the open partial.
    pub(super) includers: Vec<Arc<Entry>>,
    pub cursor: Cursor,
    pub filter: Editor,
    /// Whether `filter` is looked for in the files' text, and not in their names.
    pub searches_text: bool,
}

impl List {
    pub fn tree(&self) -> &Tree {
        &self.matches.query.tree
    }

    pub fn query(&self) -> Query {
        Query {
            text: self.filter.text().trim().to_owned(),
            in_text: self.searches_text,
            tree: self.latest.clone(),
        }
    }

    /// Whether the rows shown are not yet those that the filter asks for.
    pub fn is_outdated(&self) -> bool {
        self.matches.query != self.query()
    }

    pub fn is_table(&self) -> bool {
        self.is_table
    }

    /// Whether the rows are shown under their folders.
    pub fn is_tree(&self) -> bool {
        !self.is_table && self.matches.places.is_none()
    }

    /// Fits a row's `name` in `width` columns, keeping the parts that distinguish it from nearby
    /// rows.
    pub fn abbreviate(&self, row: &Row, name: &str, width: u16) -> String {
        abbreviate(name, width, |prefix| self.matches.count_labels(row, prefix))
    }

    pub fn len(&self) -> usize {
        self.shown.len()
    }

    pub fn row(&self, index: usize) -> Option<&Row> {
        self.tree().rows.get(*self.shown.get(index)?)
    }

    pub fn selected(&self) -> Option<&Row> {
        self.row(self.cursor.index)
    }

    /// The tree's index of the folder under the cursor.
    pub fn selected_folder(&self) -> Option<usize> {
        self.selected().filter(|row| row.is_folder())?;
        Some(self.shown[self.cursor.index])
    }

    pub fn position(&self, path: &Path) -> Option<usize> {
        let index = self.tree().position(path)?;
        self.shown.iter().position(|shown| *shown == index)
    }

    pub fn contains(&self, path: &Path) -> bool {
        (self.latest.position(path)).is_some_and(|index| !self.latest.rows[index].is_folder())
    }

    pub fn is_library_empty(&self) -> bool {
        self.latest.rows.is_empty()
    }

    pub fn clear_filter(&mut self) {
        self.filter = Editor::default();
    }

    pub fn is_filtered(&self) -> bool {
        !self.filter.text().is_empty()
    }

    /// The words of a text search, or nothing.
    pub fn searched_text(&self) -> &str {
        match self.searches_text {
            true => self.filter.text().trim(),
            false => "",
        }
    }

    pub fn is_unfolded(&self, row: &Row) -> bool {
        row.descendants > 0 && self.unfolded.get(&row.path) == Some(&true)
    }

    /// Works out which rows are shown, unfolding the folders that hold `wanted`.
    pub(super) fn show_rows(&mut self, wanted: Option<&Path>) {
        let tree = self.matches.query.tree.clone();
        self.unfold_what_fits(&tree);
        self.shown = match &self.matches.places {
            Some(places) => places.clone(),
            None if self.is_table => {
                let is_file = |index: &usize| !tree.rows[*index].is_folder();
                (0..tree.rows.len()).filter(is_file).collect()
            }
            None => {
                let wanted = wanted.and_then(|path| tree.position(path));
                for folder in wanted.iter().flat_map(|it| tree.ancestors(&tree.rows[*it])) {
                    self.unfolded.insert(folder.path.clone(), true);
                }
                self.unfolded_rows(&tree)
            }
        };
    }

    /// Moves the cursor to a path if that is shown, and otherwise keeps it within the list.
    pub(super) fn move_to(&mut self, path: Option<&Path>) {
        let index = path.and_then(|path| self.position(path));
        let last = self.len().saturating_sub(1);
        self.cursor.index = index.unwrap_or(self.cursor.index).min(last);
    }

    pub(super) fn move_to_first_prompt(&mut self) {
        let mut rows = self.shown.iter().map(|index| &self.tree().rows[*index]);
        let first = rows.position(|row| row.prompts > 0 && !row.is_folder());
        self.cursor.index = first.unwrap_or(0);
    }

    fn unfolded_rows(&self, tree: &Tree) -> Vec<usize> {
        let (mut shown, mut index) = (Vec::new(), 0);
        while let Some(row) = tree.rows.get(index) {
            shown.push(index);
            index += 1 + row.descendants * usize::from(!self.is_unfolded(row));
        }
        shown
    }

    /// Resets which folders are unfolded, for a pane that has `room` rows.
    pub(super) fn fit(&mut self, room: usize) {
        self.room = room;
        self.unfolded.clear();
        self.show_rows(None);
        self.move_to_first_prompt();
    }

    /// Decides which new folders start unfolded. Outer folders are unfolded first, and folders of
    /// prompts before others. Skills start folded.
    fn unfold_what_fits(&mut self, tree: &Tree) {
        let is_new =
            |(_, row): &(usize, &Row)| row.is_folder() && !self.unfolded.contains_key(&row.path);
        let mut folders: Vec<_> = tree.rows.iter().enumerate().filter(is_new).collect();
        if folders.is_empty() {
            return;
        }
        folders.sort_by_key(|(_, row)| (row.prompts == 0, row.depth));
        let shown = self.unfolded_rows(tree);
        let mut used = shown.len();
        let supporting = shown
            .iter()
            .filter(|it| tree.rows[**it].prompts == 0)
            .count();
        let all_prompts: usize = tree.children(None).map(|it| tree.rows[it].prompts).sum();
        for (index, row) in folders {
            let size = tree.children(Some(index)).count();
            let fits = match row.prompts {
                0 => used + size <= self.room,
                // Always unfold a folder that holds every prompt, or none would be visible.
                count => count == all_prompts || used + size <= self.room + supporting,
            };
            let unfolds = fits && tree.ancestors(row).all(|it| self.is_unfolded(it));
            used += size * usize::from(unfolds);
            self.unfolded.insert(row.path.clone(), unfolds);
        }
    }

    /// Folds or unfolds the row under the cursor. Returns false if that changes nothing.
    pub fn set_unfolded(&mut self, unfolded: bool) -> bool {
        let changes = |row: &&Row| row.descendants > 0 && self.is_unfolded(row) != unfolded;
        let Some(row) = self.selected().filter(|_| self.is_tree()).filter(changes) else {
            return false;
        };
        self.unfolded.insert(row.path.clone(), unfolded);
        self.show_rows(None);
        true
    }

    /// Moves the cursor to the folder that holds its row. Returns false at the top of the tree.
    pub fn move_to_parent(&mut self) -> bool {
        let parent = self.selected().filter(|_| self.is_tree());
        let index = parent.and_then(|row| self.shown.binary_search(&row.parent?).ok());
        index.map(|index| self.cursor.index = index).is_some()
    }

    pub(super) fn set_all_unfolded(&mut self, unfolded: bool) {
        while !unfolded && self.move_to_parent() {}
        let selected = self.selected().map(|row| row.path.clone());
        let tree = self.matches.query.tree.clone();
        let folders = tree.rows.iter().filter(|row| row.descendants > 0);
        self.unfolded = folders.map(|row| (row.path.clone(), unfolded)).collect();
        self.show_rows(None);
        self.move_to(selected.as_deref());
    }
}
