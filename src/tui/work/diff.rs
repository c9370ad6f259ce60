//! How texts differ: a draft from its file, and one persona's result from another's.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{ChangeTag, TextDiff};

use crate::tui::theme::StyleRole;
use crate::tui::widget::{Mark, Page};

/// The time for one whole comparison. Past it a diff is coarser, but still correct.
const TIME_LIMIT: Duration = Duration::from_millis(100);

/// Adds the lines that differ, with a few around them.
pub fn lines(page: &mut Page, old: &str, new: &str) {
    let deadline = Instant::now() + TIME_LIMIT;
    let diff = TextDiff::configure()
        .deadline(deadline)
        .diff_lines(old, new);
    for hunk in diff.grouped_ops(3) {
        let line = hunk.first().map_or(0, |first| first.new_range().start) + 1;
        page.paragraph(format!("@@ line {line}"), StyleRole::Accent);
        for step in &hunk {
            // A line is often a whole paragraph, so its changed words are marked against its partner.
            let mut olds = step.old_range().filter_map(|line| diff.old_slice(line));
            let mut news = step.new_range().filter_map(|line| diff.new_slice(line));
            for change in diff.iter_changes(step) {
                let (sign, role, changed, partner) = match change.tag() {
                    ChangeTag::Delete => ("- ", StyleRole::Error, StyleRole::Removed, news.next()),
                    ChangeTag::Insert => ("+ ", StyleRole::Good, StyleRole::Added, olds.next()),
                    ChangeTag::Equal => ("  ", StyleRole::Muted, StyleRole::Muted, None),
                };
                let text = change.value().trim_end_matches('\n');
                let partner = partner
                    .filter(|_| Instant::now() < deadline)
                    .map(|line| line.trim_end_matches('\n'));
                page.line(sign, role);
                let mut at = 0;
                for Mark { range, .. } in words_until(deadline, text, partner.into_iter()) {
                    page.push(&text[at..range.start], role);
                    at = range.end;
                    page.push(&text[range], changed);
                }
                page.push(&text[at..], role);
            }
        }
    }
}

/// Marks the words of `text` that any of the `others` lacks.
pub fn words<'a>(text: &str, others: impl Iterator<Item = &'a str>) -> Vec<Mark> {
    words_until(Instant::now() + TIME_LIMIT, text, others)
}

fn words_until<'a>(
    deadline: Instant,
    text: &str,
    others: impl Iterator<Item = &'a str>,
) -> Vec<Mark> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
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
            role: StyleRole::Difference,
        })
        .collect()
}
