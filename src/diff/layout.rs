//! Lays a report out as styled text, for the terminal and the workbench.

use unicode_width::UnicodeWidthStr;

use super::hunks::{Hunk, Line, Sign};
use super::report::{Item, Kind, Report};
use crate::diagnostic::{printable, printable_line};

/// How many characters of a long line are kept on each side of a change.
const CONTEXT_CHARACTERS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Muted,
    Heading(Kind),
    Name,
    Line(Sign),
    ChangedWords(Sign),
}

/// How changed words are told from the rest of their line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WordMarks {
    Styled,
    /// A line of `^` below them, for output without colour.
    Carets,
}

/// Pieces of text with their styles. Users' control codes have been made visible.
#[derive(Default)]
pub struct Spans(pub Vec<(Style, String)>);

impl Spans {
    fn push(&mut self, style: Style, text: &str) -> &mut Self {
        self.0.push((style, printable(text).into_owned()));
        self
    }

    fn plain(&mut self, text: &str) -> &mut Self {
        self.push(Style::Plain, text)
    }

    pub(super) fn hunks(&mut self, hunks: &[Hunk], indent: &str, marks: WordMarks) {
        for (at, hunk) in hunks.iter().enumerate() {
            if at > 0 {
                self.plain(indent).push(Style::Muted, "  …").plain("\n");
            }
            hunk.lines
                .iter()
                .for_each(|line| self.line(line, indent, marks));
        }
    }

    fn line(&mut self, line: &Line, indent: &str, marks: WordMarks) {
        let (sign, pieces) = (line.sign, line.pieces());
        let is_partly_changed = line.is_partly_changed();
        self.plain(indent).push(Style::Line(sign), sign.prefix());
        let mut carets = String::new();
        for (at, &(text, is_changed)) in pieces.iter().enumerate() {
            let text = match is_changed {
                true => text.to_owned(),
                false => shortened(text, at > 0 || pieces.len() == 1, at + 1 < pieces.len()),
            };
            let text = printable(&text).replace('\t', "    ");
            carets += &(if is_changed { "^" } else { " " }).repeat(text.width());
            // A line of nothing but spaces shows only by its highlight.
            match is_changed && (is_partly_changed || text.trim().is_empty()) {
                true => self.push(Style::ChangedWords(sign), &text),
                false => self.push(Style::Line(sign), &text),
            };
        }
        self.plain("\n");
        if marks == WordMarks::Carets && is_partly_changed {
            self.plain(&format!("{indent}  {}\n", carets.trim_end()));
        }
    }

    fn item(&mut self, Item { finding, subjects }: &Item, marks: WordMarks) {
        let names: Vec<String> = subjects
            .iter()
            .map(|it| printable_line(&it.to_string()))
            .collect();
        self.plain("  ").push(Style::Name, &names.join(", "));
        let mut tags: Vec<String> = finding.kinds.iter().skip(1).map(Kind::to_string).collect();
        tags.extend((names.len() > 3).then(|| format!("{} in all", names.len())));
        if !tags.is_empty() {
            self.push(Style::Muted, &format!(" ({})", tags.join(", ")));
        }
        self.plain(&format!("\n    {}\n", printable_line(&finding.summary)));
        self.hunks(&finding.hunks, "    ", marks);
    }
}

/// Lays out the most important changes first. Each distinct change is shown once, with everything
/// that it affects.
pub fn layout(report: &Report, marks: WordMarks) -> Spans {
    let mut spans = Spans::default();
    for (kind, items) in report.sections() {
        spans.push(Style::Heading(kind), heading(kind)).plain("\n");
        for item in &items {
            spans.item(item, marks);
            spans.plain("\n");
        }
    }
    spans
}

pub(super) fn heading(kind: Kind) -> &'static str {
    match kind {
        Kind::Widened => "Access widened",
        Kind::Breaking => "Breaking",
        Kind::Narrowed => "Access narrowed",
        Kind::Removed => "Removed",
        Kind::Added => "Added",
        Kind::Listing => "Listing",
        Kind::Text => "Text",
    }
}

/// Unchanged text without its middle, or without an end that is far from any change.
fn shortened(text: &str, keeps_start: bool, keeps_end: bool) -> String {
    let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    if starts.len() <= 3 * CONTEXT_CHARACTERS {
        return text.to_owned();
    }
    let start = &text[..starts[CONTEXT_CHARACTERS * usize::from(keeps_start)]];
    let end = starts.get(starts.len() - CONTEXT_CHARACTERS * usize::from(keeps_end));
    format!("{start}…{}", end.map_or("", |&at| &text[at..]))
}
