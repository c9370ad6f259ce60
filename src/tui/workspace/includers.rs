//! The prompts that include the open partial, and which of them the preview shows it in.

use std::sync::Arc;

use super::Workspace;
use crate::registry::Entry;

impl Workspace {
    /// In name order, but those that are served come first. Empty for any other kind of file.
    pub fn includers(&self) -> Vec<&Arc<Entry>> {
        let partial = self.document().filter(|document| document.is_partial());
        let includers = partial.map(|it| self.snapshot.includers(&it.source().path));
        let mut includers: Vec<_> = includers.into_iter().flatten().collect();
        includers.sort_by_cached_key(|entry| self.snapshot.gate(entry).level().is_none());
        includers
    }

    /// The prompt that the open partial is previewed in.
    pub fn includer(&self) -> Option<&Arc<Entry>> {
        let (includers, index) = (self.includers(), self.document()?.includer.index);
        includers.get(index).or(includers.last()).copied()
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
