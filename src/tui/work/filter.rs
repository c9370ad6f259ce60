//! Which rows of the list match what was typed.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::tree::{Row, Tree};
use crate::access::Persona;
use crate::diagnostic::slash_path;
use crate::registry::Snapshot;
use crate::tui::source::Source;
use crate::tui::widget::Fuzzy;

#[derive(Clone, Default)]
pub struct Query {
    pub text: String,
    /// Whether to look in the prompts' text, and not in their names and descriptions.
    pub in_text: bool,
    pub tree: Arc<Tree>,
}

impl PartialEq for Query {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, self.in_text) == (&other.text, other.in_text)
            && Arc::ptr_eq(&self.tree, &other.tree)
    }
}

#[derive(Default)]
pub struct Matches {
    pub query: Query,
    /// Indices into the query's tree, best first. `None` is all of them.
    pub places: Option<Vec<usize>>,
    by_label: OnceLock<Vec<usize>>,
}

impl Matches {
    pub fn all(query: Query) -> Self {
        Self {
            query,
            ..Self::default()
        }
    }

    /// How many rows near `row` have a label that starts with `prefix`. These are the other matches
    /// or, without a filter, the other rows in its folder.
    pub fn count_labels(&self, row: &Row, prefix: &str) -> usize {
        let rows = &self.query.tree.rows;
        let group = |row: &Row| row.parent.filter(|_| self.places.is_none());
        let key = |index: &usize| (group(&rows[*index]), rows[*index].label.as_str());
        let sorted = self.by_label.get_or_init(|| {
            let mut sorted = (self.places.clone()).unwrap_or_else(|| (0..rows.len()).collect());
            sorted.sort_by_key(key);
            sorted
        });
        let from = sorted.partition_point(|index| key(index) < (group(row), prefix));
        sorted[from..]
            .partition_point(|it| key(it).0 == group(row) && key(it).1.starts_with(prefix))
    }
}

/// A pattern that finds `words` in any letter case, or `None` if they are empty.
pub fn search_pattern(words: &str) -> Option<Regex> {
    let words = Some(words).filter(|words| !words.is_empty())?;
    RegexBuilder::new(&regex::escape(words))
        .case_insensitive(true)
        .build()
        .ok()
}

pub fn run(query: Query, drafts: &[Source], snapshot: &Snapshot) -> Matches {
    let rows = query.tree.rows.iter().enumerate();
    let (indexes, files): (Vec<usize>, Vec<&Row>) = rows.filter(|it| !it.1.is_folder()).unzip();
    let found = match search_pattern(&query.text).filter(|_| query.in_text) {
        Some(words) => {
            let is_match = |row: &&Row| match drafts.iter().find(|draft| draft.path == row.path) {
                Some(draft) => draft.texts().any(|text| words.is_match(text)),
                None => text_matches(row, &words, snapshot),
            };
            files.par_iter().positions(is_match).collect()
        }
        None => rank(&query.text, &files, snapshot),
    };
    let places = Some(found.into_iter().map(|at| indexes[at]).collect());
    Matches {
        places,
        ..Matches::all(query)
    }
}

fn text_matches(row: &Row, words: &Regex, snapshot: &Snapshot) -> bool {
    match row.entry().and_then(|entry| entry.prompt.as_ref()) {
        Some(prompt) => prompt.texts().any(|(_, text)| words.is_match(text)),
        None => Source::find(snapshot, &row.path).is_some_and(|it| words.is_match(&it.text)),
    }
}

/// Each word may match a different field, so that `public billing` finds public prompts about
/// billing.
fn rank(query: &str, files: &[&Row], snapshot: &Snapshot) -> Vec<usize> {
    let details: Vec<String> = files.iter().map(|row| details(row, snapshot)).collect();
    let items = files.iter().zip(&details);
    let mut found = Fuzzy::new(query).rank(items.map(|(row, it)| (row.label.as_str(), [it, ""])));
    // Scattered letters match many long names, so they count only as a last resort, and never
    // together with an access level or a path.
    let query = query.to_lowercase();
    let words = || query.split_whitespace();
    let has_every_word = |at: &usize| {
        let details = details[*at].to_lowercase();
        words().all(|word| details.contains(word))
    };
    let is_exact =
        |word: &str| word.contains('/') || Persona::ALL.iter().any(|it| it.as_str() == word);
    if words().any(is_exact) || found.iter().any(has_every_word) {
        found.retain(has_every_word);
    }
    found
}

/// A row's name, path, access level, groups, title and description.
fn details(row: &Row, snapshot: &Snapshot) -> String {
    let (path, gate) = (slash_path(&row.path), row.gate(snapshot));
    let mut parts = vec![row.label.as_str(), &path];
    if let Some(gate) = &gate {
        parts.extend(gate.level().map(Persona::as_str));
        parts.extend(gate.groups().iter().map(String::as_str));
    }
    if let Some(prompt) = row.entry().and_then(|entry| entry.prompt.as_ref()) {
        parts.extend(
            [&prompt.title, &prompt.description]
                .into_iter()
                .flatten()
                .map(String::as_str),
        );
    }
    parts.join(" ")
}
