//! How texts differ: a draft from its file, and one persona's result from another's.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{ChangeTag, TextDiff};

use crate::diff::{self, Kind, Report, Sign, Style, WordMarks};
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Mark, Page};

/// The time limit for one whole comparison. After it the diff is coarser, but still correct.
const TIME_LIMIT: Duration = Duration::from_millis(100);

/// Adds the lines that differ, with a few around them.
pub fn lines(page: &mut Page, old: &str, new: &str) {
    for hunk in diff::hunks(old, new) {
        page.paragraph(format!("@@ line {}", hunk.start), StyleRole::Accent);
        for line in &hunk.lines {
            page.line(line.sign.prefix(), role(Style::Line(line.sign)));
            let is_partly_changed = line.is_partly_changed();
            for (text, is_changed) in line.pieces() {
                match is_changed && is_partly_changed {
                    true => page.push(text, role(Style::ChangedWords(line.sign))),
                    false => page.push(text, role(Style::Line(line.sign))),
                };
            }
        }
    }
}

/// Adds a report as `cuedeck diff` prints it.
pub fn report(page: &mut Page, report: &Report) {
    for (at, (style, text)) in diff::layout(report, WordMarks::Styled).0.iter().enumerate() {
        match at {
            0 => page.paragraph(text, role(*style)),
            _ => page.push(text, role(*style)),
        };
    }
}

fn role(style: Style) -> StyleRole {
    match style {
        Style::Plain => StyleRole::Text,
        Style::Heading(Kind::Widened | Kind::Breaking) | Style::Line(Sign::Removed) => {
            StyleRole::Error
        }
        Style::Heading(_) => StyleRole::Heading,
        Style::Name => StyleRole::Strong,
        Style::Line(Sign::Added) => StyleRole::Good,
        Style::ChangedWords(Sign::Added) => StyleRole::Added,
        Style::ChangedWords(Sign::Removed) => StyleRole::Removed,
        Style::Muted | Style::Line(Sign::Same) | Style::ChangedWords(Sign::Same) => {
            StyleRole::Muted
        }
    }
}

/// Marks the words of `text` that any of the `others` lacks.
pub fn words<'a>(text: &str, others: impl Iterator<Item = &'a str>) -> Vec<Mark> {
    let deadline = Instant::now() + TIME_LIMIT;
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
