//! The lines in which two texts differ, with the changed words marked.

use std::fmt;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{DiffOp, DiffTag, TextDiff};

/// The time limit for one comparison. After it the diff is coarser, but still correct.
const TIME_LIMIT: Duration = Duration::from_millis(200);
const CONTEXT_LINES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Same,
    Removed,
    Added,
}

impl Sign {
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Same => "  ",
            Self::Removed => "- ",
            Self::Added => "+ ",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Line {
    pub sign: Sign,
    /// Without its line break.
    pub text: String,
    /// The byte ranges of the words that differ from the other text, in order.
    pub changed: Vec<Range<usize>>,
}

impl Line {
    /// Whether only part of the line changed, so that its changed words need highlighting.
    pub fn is_partly_changed(&self) -> bool {
        self.changed
            .first()
            .is_some_and(|first| first.len() < self.text.len())
    }

    /// The text in pieces, each with whether it changed.
    pub fn pieces(&self) -> Vec<(&str, bool)> {
        let (mut pieces, mut at) = (Vec::new(), 0);
        for range in &self.changed {
            pieces.push((&self.text[at..range.start], false));
            pieces.push((&self.text[range.clone()], true));
            at = range.end;
        }
        pieces.push((&self.text[at..], false));
        pieces.retain(|(text, _)| !text.is_empty());
        pieces
    }
}

/// Neighbouring changed lines, with a few unchanged ones around them.
#[derive(Clone, Debug)]
pub struct Hunk {
    /// The number of its first line in the new text.
    pub start: usize,
    pub lines: Vec<Line>,
}

impl Hunk {
    /// The removed and added fragments, without their context. Callers compare these to recognize
    /// the same edit in different places.
    pub fn edits(&self) -> Vec<(Sign, &str)> {
        let mut edits = Vec::new();
        for line in self.lines.iter().filter(|line| line.sign != Sign::Same) {
            let changed = line.changed.iter().map(|range| &line.text[range.clone()]);
            edits.extend(changed.map(|text| (line.sign, text)));
            edits.extend(line.text.is_empty().then_some((line.sign, "")));
        }
        edits
    }

    pub fn changed_words(&self) -> impl Iterator<Item = (Sign, &str)> {
        let edits = self.edits().into_iter();
        edits.flat_map(|(sign, text)| {
            let words = words(text).into_iter().filter(|it| !it.trim().is_empty());
            words.map(move |word| (sign, word))
        })
    }
}

impl fmt::Display for Hunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.lines.iter()).try_for_each(|line| writeln!(f, "{}{}", line.sign.prefix(), line.text))
    }
}

pub fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let deadline = Instant::now() + TIME_LIMIT;
    // Splitting this way shows a final line break as an empty last line, so a change to it is seen.
    let both_end_a_line = [old, new]
        .iter()
        .all(|it| it.is_empty() || it.ends_with('\n'));
    let [old, new] = [old, new].map(|text| -> Vec<&str> {
        match both_end_a_line {
            true => text.split_terminator('\n').collect(),
            false => text.split('\n').collect(),
        }
    });
    let lines_of = |step: &DiffOp| {
        let (old, new) = (&old[step.old_range()], &new[step.new_range()]);
        match step.tag() {
            DiffTag::Equal => marked(Sign::Same, new, &[]),
            _ => replacement(old, new, deadline),
        }
    };
    let diff = TextDiff::configure()
        .deadline(deadline)
        .diff_slices(&old, &new);
    let groups = diff.grouped_ops(CONTEXT_LINES).into_iter();
    let hunk = |steps: Vec<DiffOp>| Hunk {
        start: steps.first().map_or(0, |first| first.new_range().start) + 1,
        lines: steps.iter().flat_map(lines_of).collect(),
    };
    groups.map(hunk).collect()
}

/// Words are compared across the whole block, so that rewrapping a paragraph marks little.
fn replacement(old: &[&str], new: &[&str], deadline: Instant) -> Vec<Line> {
    let texts = [old.join("\n"), new.join("\n")];
    let [old_words, new_words] = [words(&texts[0]), words(&texts[1])];
    let diff = (TextDiff::configure().deadline(deadline)).diff_slices(&old_words, &new_words);
    let ranges = |text: &str, words: &[&str], side: fn(&DiffOp) -> Range<usize>| {
        let (mut ranges, mut at) = (Vec::<Range<usize>>::new(), 0);
        for step in diff.ops() {
            let start = at;
            at += words[side(step)].iter().map(|it| it.len()).sum::<usize>();
            match ranges.last_mut() {
                _ if step.tag() == DiffTag::Equal || start == at => {}
                Some(last) if text[last.end..start].trim().is_empty() => last.end = at,
                _ => ranges.push(start..at),
            }
        }
        ranges
    };
    let removed = ranges(&texts[0], &old_words, DiffOp::old_range);
    let added = ranges(&texts[1], &new_words, DiffOp::new_range);
    let mut lines = marked(Sign::Removed, old, &removed);
    lines.extend(marked(Sign::Added, new, &added));
    lines
}

/// `changed` holds ranges of the lines as joined by line breaks.
fn marked(sign: Sign, lines: &[&str], mut changed: &[Range<usize>]) -> Vec<Line> {
    let mut start = 0;
    let line = |text: &&str| {
        let end = start + text.len();
        changed = &changed[changed.partition_point(|range| range.end <= start)..];
        let within = changed.iter().take_while(|range| range.start < end);
        let within = within.map(|it| it.start.max(start) - start..it.end.min(end) - start);
        let changed = within.filter(|range| !range.is_empty()).collect();
        start = end + 1;
        Line {
            sign,
            text: (*text).to_owned(),
            changed,
        }
    };
    lines.iter().map(line).collect()
}

fn words(text: &str) -> Vec<&str> {
    unicode_segmentation::UnicodeSegmentation::split_word_bounds(text).collect()
}
