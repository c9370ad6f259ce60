//! The prompts that include the open partial, and which of them the preview shows it in.

use std::sync::Arc;

use super::Workspace;
use crate::registry::Entry;

impl Workspace {
    /// Those that fail come first, and those that are not served last. Empty for any other file.
    pub fn includers(&self) -> &[Arc<Entry>] {
        &self.list.includers
    }

    pub fn is_failing(&self, entry: &Entry) -> bool {
        self.checks.report.counts(&entry.path).errors > 0
    }

    /// Keeps the includer that the user has selected, if it still includes the partial.
    pub(super) fn find_includers(&mut self) {
        let Some(partial) = self.document().filter(|document| document.is_partial()) else {
            return self.list.includers.clear();
        };
        let chosen = self.includer().filter(|_| partial.includer.index > 0);
        let mut includers =
            Vec::from_iter(self.snapshot.includers(&partial.source().path).cloned());
        includers.sort_by_cached_key(|it| {
            (
                self.snapshot.gate(it).level().is_none(),
                !self.is_failing(it),
            )
        });
        let index = includers
            .iter()
            .position(|it| chosen.is_some_and(|chosen| chosen.path == it.path));
        self.with_document(|document| document.includer.index = index.unwrap_or(0));
        self.list.includers = includers;
    }

    /// The prompt that the open partial is previewed in.
    pub fn includer(&self) -> Option<&Arc<Entry>> {
        let (includers, index) = (self.includers(), self.document()?.includer.index);
        includers.get(index)
    }

    /// Steps to another message of a prompt, or to another prompt that includes a partial.
    pub fn show_next_text(&mut self, by: isize) {
        let count = self.includers().len() as isize;
        self.with_document(|document| match count {
            0 => document.show_next_text(by),
            _ => {
                let cursor = &mut document.includer;
                cursor.index = (cursor.index as isize + by).rem_euclid(count) as usize;
            }
        });
    }
}
