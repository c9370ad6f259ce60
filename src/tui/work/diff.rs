//! How texts differ: a draft from its file, and one persona's result from another's.

use std::ops::Range;
use std::time::Duration;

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
    for other in others.filter(|other| *other != text) {
        let mut at = 0;
        let diff = TextDiff::configure()
            .timeout(PATIENCE)
            .diff_words(other, text);
        for change in diff
            .iter_all_changes()
            .filter(|change| change.tag() != ChangeTag::Delete)
        {
            let range = at..at + change.value().len();
            at = range.end;
            if change.tag() == ChangeTag::Insert {
                ranges.push(range);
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
