//! Which rows of the list match what was typed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use crate::registry::{Entry, Snapshot};
use crate::tui::source::Source;
use crate::tui::widget::Fuzzy;

pub enum Row {
    Entry(Arc<Entry>),
    /// A partial, or a draft that has no file yet.
    Other {
        path: PathBuf,
        name: String,
    },
}

impl Row {
    pub fn path(&self) -> &Path {
        match self {
            Self::Entry(entry) => &entry.path,
            Self::Other { path, .. } => path,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Entry(entry) => &entry.name,
            Self::Other { name, .. } => name,
        }
    }

    fn title_and_description(&self) -> [&str; 2] {
        let Self::Entry(entry) = self else {
            return [""; 2];
        };
        let texts = entry
            .prompt
            .as_ref()
            .map(|prompt| [&prompt.title, &prompt.description]);
        texts.map_or([""; 2], |texts| {
            texts.map(|text| text.as_deref().unwrap_or_default())
        })
    }

    fn text_matches(&self, words: &Regex, snapshot: &Snapshot) -> bool {
        match self {
            Self::Entry(entry) => match &entry.prompt {
                Some(prompt) => prompt.texts().any(|(_, text)| words.is_match(text)),
                None => words.is_match(&entry.text),
            },
            Self::Other { name, path } => snapshot
                .folder_of(path)
                .partials()
                .source(name)
                .is_some_and(|text| words.is_match(text)),
        }
    }
}

#[derive(Clone, Default)]
pub struct Query {
    pub text: String,
    /// Whether to look in the prompts' text, and not in their names and descriptions.
    pub in_text: bool,
    pub rows: Arc<[Row]>,
}

impl PartialEq for Query {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, self.in_text) == (&other.text, other.in_text)
            && Arc::ptr_eq(&self.rows, &other.rows)
    }
}

#[derive(Default)]
pub struct Matches {
    pub query: Query,
    /// Indices into the query's rows, best first. `None` is all of them.
    pub places: Option<Vec<usize>>,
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
    let rows = &query.rows;
    let places = match search_pattern(&query.text).filter(|_| query.in_text) {
        Some(words) => {
            let is_match = |row: &Row| match drafts.iter().find(|draft| draft.path == row.path()) {
                Some(draft) => draft.texts().any(|text| words.is_match(text)),
                None => row.text_matches(&words, snapshot),
            };
            rows.par_iter().positions(is_match).collect()
        }
        None => Fuzzy::new(&query.text).rank(
            rows.iter()
                .map(|row| (row.name(), row.title_and_description())),
        ),
    };
    Matches {
        query,
        places: Some(places),
    }
}
