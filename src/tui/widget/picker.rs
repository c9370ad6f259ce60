//! A list that narrows as one types.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::{Cursor, Editor, Step};
use crate::tui::theme::StyleRole;

/// Ranks things by how well they match what was typed.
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

    fn best(&mut self, scattered: bool, texts: &[&str]) -> Option<u32> {
        let pattern = if scattered {
            &self.letters
        } else {
            &self.words
        };
        let score =
            |text: &&str| pattern.score(Utf32Str::new(text, &mut self.scratch), &mut self.matcher);
        texts.iter().filter_map(score).max()
    }

    /// Higher is better. The very name comes first, then whole words in a name, then in its
    /// prose, and last, scattered letters in a name.
    fn score(&mut self, name: &str, prose: &[&str]) -> Option<(u8, u32)> {
        if name.eq_ignore_ascii_case(&self.query) {
            return Some((4, 0));
        }
        [
            (3, false, &[name][..]),
            (2, false, prose),
            (1, true, &[name]),
        ]
        .into_iter()
        .find_map(|(tier, scattered, texts)| Some((tier, self.best(scattered, texts)?)))
    }

    /// The places of the things that match, best first. Each thing is a name and some prose.
    pub fn rank<'a>(
        &mut self,
        things: impl Iterator<Item = (&'a str, [&'a str; 2])> + Clone,
    ) -> Vec<usize> {
        if self.query.is_empty() {
            return (0..things.count()).collect();
        }
        let things = things.enumerate();
        let mut scored: Vec<_> = (things.clone())
            .filter_map(|(index, (name, prose))| Some((Reverse(self.score(name, &prose)?), index)))
            .collect();
        // Almost any long sentence holds a few given letters, so those count only when nothing else does.
        if scored.is_empty() {
            scored.extend(things.filter_map(|(index, (_, prose))| {
                Some((Reverse((0, self.best(true, &prose)?)), index))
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
    pub ink: StyleRole,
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
            ink: StyleRole::Text,
            detail: detail.into(),
            tag: String::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Picker<T> {
    pub query: Editor,
    pub choices: Vec<Choice<T>>,
    /// The places in `choices` of those that match.
    pub shown: Vec<usize>,
    pub cursor: Cursor,
    narrowed_by: String,
}

impl<T> Picker<T> {
    pub fn new(choices: Vec<Choice<T>>) -> Self {
        Self {
            query: Editor::default(),
            shown: (0..choices.len()).collect(),
            choices,
            cursor: Cursor::default(),
            narrowed_by: String::new(),
        }
    }

    pub fn starting_at(mut self, index: usize) -> Self {
        self.cursor.index = index;
        self
    }

    /// Catches up with the query.
    pub fn narrow(&mut self) {
        if self.narrowed_by != self.query.text() {
            self.query.text().clone_into(&mut self.narrowed_by);
            let things = self
                .choices
                .iter()
                .map(|choice| (choice.label.as_str(), [choice.detail.as_str(), ""]));
            self.shown = Fuzzy::new(&self.narrowed_by).rank(things);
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
    fn the_very_name_beats_a_longer_one_which_beats_the_prose() {
        let things = [
            ("summary", ["Shorten a post", ""]),
            ("draft_post", ["", ""]),
            ("post", ["", ""]),
            ("audit", ["Proof so that", ""]),
        ];
        assert_eq!(Fuzzy::new("post").rank(things.into_iter()), [2, 1, 0]);
        assert_eq!(Fuzzy::new("drpo").rank(things.into_iter()), [1]);
        assert_eq!(Fuzzy::new("shrtn").rank(things.into_iter()), [0]);
    }
}
