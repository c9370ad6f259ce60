//! A list that is filtered as the user types.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::{Cursor, Editor, Step};
use crate::tui::theme::StyleRole;

/// Ranks items by how well they match what was typed.
pub struct Fuzzy {
    query: String,
    letters: Pattern,
    words: Pattern,
    matcher: Matcher,
    scratch: Vec<char>,
}

impl Fuzzy {
    pub fn new(query: &str) -> Self {
        let pattern = |kind| Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, kind);
        Self {
            query: query.trim().to_owned(),
            letters: pattern(AtomKind::Fuzzy),
            words: pattern(AtomKind::Substring),
            matcher: Matcher::new(Config::DEFAULT),
            scratch: Vec::new(),
        }
    }

    fn best_score(&mut self, scattered: bool, texts: &[&str]) -> Option<u32> {
        let pattern = if scattered {
            &self.letters
        } else {
            &self.words
        };
        let score =
            |text: &&str| pattern.score(Utf32Str::new(text, &mut self.scratch), &mut self.matcher);
        texts.iter().filter_map(score).max()
    }

    /// Higher is better. An exact name comes first, then a substring of a name, then one of
    /// its descriptions, and last, scattered letters in a name.
    fn score(&mut self, name: &str, descriptions: &[&str]) -> Option<(u8, u32)> {
        if name.eq_ignore_ascii_case(&self.query) {
            return Some((4, 0));
        }
        [
            (3, false, &[name][..]),
            (2, false, descriptions),
            (1, true, &[name]),
        ]
        .into_iter()
        .find_map(|(tier, scattered, texts)| Some((tier, self.best_score(scattered, texts)?)))
    }

    /// The indices of the items that match, best first. Each item is a name and its descriptions.
    pub fn rank<'a>(
        &mut self,
        items: impl Iterator<Item = (&'a str, [&'a str; 2])> + Clone,
    ) -> Vec<usize> {
        if self.query.is_empty() {
            return (0..items.count()).collect();
        }
        let items = items.enumerate();
        let mut scored: Vec<_> = (items.clone())
            .filter_map(|(index, (name, descriptions))| {
                Some((Reverse(self.score(name, &descriptions)?), index))
            })
            .collect();
        // Scattered letters match almost any long sentence, so they count only if nothing else
        // matches.
        if scored.is_empty() {
            scored.extend(items.filter_map(|(index, (_, descriptions))| {
                Some((Reverse((0, self.best_score(true, &descriptions)?)), index))
            }));
        }
        scored.sort_unstable();
        scored.into_iter().map(|(_, index)| index).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Choice<T> {
    pub value: T,
    pub label: String,
    pub role: StyleRole,
    /// Shown after the label, and searched too.
    pub detail: String,
    /// Shown at the right edge.
    pub tag: String,
}

impl<T> Choice<T> {
    pub fn new(value: T, label: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            value,
            label: label.into(),
            role: StyleRole::Text,
            detail: detail.into(),
            tag: String::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Picker<T> {
    pub query: Editor,
    pub choices: Vec<Choice<T>>,
    /// The indices in `choices` of those that match.
    pub shown: Vec<usize>,
    pub cursor: Cursor,
    applied_query: String,
}

impl<T> Picker<T> {
    pub fn new(choices: Vec<Choice<T>>) -> Self {
        Self {
            query: Editor::default(),
            shown: (0..choices.len()).collect(),
            choices,
            cursor: Cursor::default(),
            applied_query: String::new(),
        }
    }

    pub fn starting_at(mut self, index: usize) -> Self {
        self.cursor.index = index;
        self
    }

    /// Filters the choices again if the query has changed.
    pub fn narrow(&mut self) {
        if self.applied_query != self.query.text() {
            self.query.text().clone_into(&mut self.applied_query);
            let items = self
                .choices
                .iter()
                .map(|choice| (choice.label.as_str(), [choice.detail.as_str(), ""]));
            self.shown = Fuzzy::new(&self.applied_query).rank(items);
            self.cursor.index = 0;
        }
    }

    pub fn step(&mut self, step: Step) {
        self.cursor.step(step, self.shown.len());
    }

    pub fn selected(&self) -> Option<&Choice<T>> {
        self.choices.get(*self.shown.get(self.cursor.index)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_name_beats_a_longer_one_which_beats_a_description() {
        let items = [
            ("summary", ["Shorten a post", ""]),
            ("draft_post", ["", ""]),
            ("post", ["", ""]),
            ("audit", ["Proof so that", ""]),
        ];
        assert_eq!(Fuzzy::new("post").rank(items.into_iter()), [2, 1, 0]);
        assert_eq!(Fuzzy::new("drpo").rank(items.into_iter()), [1]);
        assert_eq!(Fuzzy::new("shrtn").rank(items.into_iter()), [0]);
    }
}
