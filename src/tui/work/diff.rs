//! How texts differ: a draft from its file, and one persona's result from another's.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{ChangeTag, TextDiff};

use crate::tui::theme::Ink;
use crate::tui::widget::{Mark, Page};

/// Past this a diff is coarser, but still true.
const PATIENCE: Duration = Duration::from_millis(200);

/// Adds the lines that differ, with a few around them.
pub fn lines(page: &mut Page, old: &str, new: &str) {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    for hunk in diff.grouped_ops(3) {
        let line = hunk.first().map_or(0, |first| first.new_range().start) + 1;
        page.paragraph(format!("@@ line {line}"), Ink::Accent);
        for change in hunk.iter().flat_map(|step| diff.iter_changes(step)) {
            let (sign, ink) = match change.tag() {
                ChangeTag::Delete => ('-', Ink::Error),
                ChangeTag::Insert => ('+', Ink::Good),
                ChangeTag::Equal => (' ', Ink::Muted),
            };
            page.line(
                format!("{sign} {}", change.value().trim_end_matches('\n')),
                ink,
            );
        }
    }
}

/// Marks the words of `text` that any of the `others` lacks.
pub fn words<'a>(text: &str, others: impl Iterator<Item = &'a str>) -> Vec<Mark> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let deadline = Instant::now() + PATIENCE;
    for other in others.filter(|other| *other != text) {
        // Lines first, or a new line would be marked from the middle of its neighbour.
        let lines = TextDiff::configure()
            .deadline(deadline)
            .diff_lines(other, text);
        let mut at = 0;
        for step in lines.ops() {
            let old: String = step
                .old_range()
                .filter_map(|line| lines.old_slice(line))
                .collect();
            let new: String = step
                .new_range()
                .filter_map(|line| lines.new_slice(line))
                .collect();
            let words = TextDiff::configure()
                .deadline(deadline)
                .diff_words(&old, &new);
            for change in words
                .iter_all_changes()
                .filter(|change| change.tag() != ChangeTag::Delete)
            {
                let range = at..at + change.value().len();
                at = range.end;
                ranges.extend((change.tag() == ChangeTag::Insert).then_some(range));
            }
        }
    }
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let joins = later.start <= earlier.end || text[earlier.end..later.start].trim().is_empty();
        if joins {
            earlier.end = earlier.end.max(later.end);
        }
        joins
    });
    ranges
        .into_iter()
        .map(|range| Mark {
            range,
            ink: Ink::Difference,
        })
        .collect()
}
