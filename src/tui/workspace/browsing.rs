//! Keeps the list in step with the library and the filter, and opens the file under its cursor.

use std::path::{Path, PathBuf};

use super::{Document, Pane, Workspace};
use crate::tui::event::Effect;
use crate::tui::source::Source;
use crate::tui::work::{Job, Matches, Tree};

impl Workspace {
    /// Unfolds as many folders as fit in `rows`, and opens the first prompt.
    pub fn fit_list(&mut self, rows: u16) {
        self.list.fit(rows.into());
        self.open_selected();
    }

    pub(super) fn rebuild_list(&mut self) {
        self.rebuild_tree();
        self.refresh();
    }

    pub(super) fn rebuild_tree(&mut self) {
        let unsaved = self.documents.iter().filter(|(_, it)| it.saved().is_none());
        let unsaved = unsaved.map(|(path, it)| (path.clone(), it.name(), it.source().kind));
        self.list.latest = Tree::new(&self.snapshot, unsaved).into();
    }

    pub(super) fn refresh_list(&mut self) {
        let is_table = self.focus.zoomed && self.focus.pane == Pane::List;
        if is_table != self.list.is_table {
            // The table has no row for a folder, so the cursor goes to the folder's first file.
            let rows = self.list.shown.get(self.list.cursor.index);
            let mut rows = rows.iter().flat_map(|it| &self.list.tree().rows[**it..]);
            let file = rows.find(|row| !row.is_folder()).map(|it| it.path.clone());
            self.list.is_table = is_table;
            self.show_rows(file.as_deref());
            self.open_selected();
        }
        if !self.list.is_outdated() {
            return;
        }
        let query = self.list.query();
        if query.text.is_empty() {
            self.show_matches(Matches::all(query));
        } else if self.list.requested.as_ref() != Some(&query) {
            self.list.requested = Some(query.clone());
            let job = Job::Filter(query, self.draft_sources(), self.snapshot.clone());
            self.effects.push(Effect::Job(job));
        }
    }

    /// The cursor goes to the best match of a new query, and otherwise stays on its file.
    pub fn show_matches(&mut self, matches: Matches) {
        if matches.query != self.list.query() {
            return;
        }
        let (old, new) = (&self.list.matches.query, &matches.query);
        let is_new_query = new.text != old.text && !new.text.is_empty();
        let was_empty = old.tree.rows.is_empty();
        let selected = self.selected_path();
        (self.list.matches, self.list.requested) = (matches, None);
        self.show_rows(selected.as_deref());
        if is_new_query {
            self.list.cursor.index = 0;
        } else if was_empty {
            self.list.move_to_first_prompt();
        }
        // A prompt that is in use stays open, even if a change on disk stops it matching.
        let in_use = self.focus.editing || self.focus.has_popup;
        let is_hidden = |path| self.list.is_filtered() && self.list.position(path).is_none();
        match &self.open {
            Some(path) if in_use && is_hidden(path) => self.select(&path.clone()),
            _ => self.open_selected(),
        }
    }

    /// Folds or unfolds every folder. The cursor stays on its row, or on the folder that hides it.
    pub fn fold_all(&mut self, unfolded: bool) {
        self.list.set_all_unfolded(unfolded);
        self.sort_table();
        self.open_selected();
    }

    fn selected_path(&self) -> Option<PathBuf> {
        self.list.selected().map(|row| row.path.clone())
    }

    fn show_rows(&mut self, selected: Option<&Path>) {
        self.list.show_rows(selected);
        if self.list.is_table {
            self.list.shown = self.sorted(&self.list.shown);
        }
        self.list.move_to(selected);
    }

    /// Sorts the table again, after its order or a column's values have changed.
    pub fn sort_table(&mut self) {
        if self.list.is_table {
            self.show_rows(self.selected_path().as_deref());
        }
    }

    /// Opens the file at `path`, clearing a filter and unfolding the folders that hide it.
    pub fn select(&mut self, path: &Path) {
        if self.list.is_outdated() || self.list.position(path).is_none() {
            self.list.clear_filter();
            self.list.matches = Matches::all(self.list.query());
        }
        self.show_rows(Some(path));
        self.open_selected();
    }

    /// Opens the file under the list's cursor. On a folder, nothing is open.
    pub fn open_selected(&mut self) {
        let file = self.list.selected().filter(|row| !row.is_folder());
        let path = file.map(|row| row.path.clone());
        if path != self.open {
            self.autosave();
            self.documents.retain(|_, it| it.touched || it.is_dirty());
            self.focus.argument = Some(0);
            self.focus.editing = false;
            self.open = path;
        }
        if self.document().is_none()
            && let Some(path) = &self.open
            && let Some(saved) = Source::find(&self.snapshot, path)
        {
            self.insert_document(Document::new(saved.clone(), Some(saved)));
        }
        self.find_includers();
        self.show_search_match();
    }
}
