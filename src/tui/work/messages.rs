//! A result's messages as a page: text as it is, and a line for anything else.

use std::ops::Range;
use std::time::{Duration, Instant};

use rmcp::model::{ContentBlock, PromptMessage, Role};

use super::source_map::Section;
use crate::registry::{Placeholder, Rendered};
use crate::template::{Origin, Piece, Traced};
use crate::text::counted;
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Mark, Page, markdown};

/// The usual rule of thumb for English.
const BYTES_PER_TOKEN: usize = 4;

/// A value is folded if it has more lines or bytes than this.
const LONG_VALUE: (usize, usize) = (8, 800);
/// A folded value shows this many lines or bytes, whichever is less.
const FOLDED_VALUE: (usize, usize) = (3, 240);
/// The time limit for matching traces with messages that were adapted for a client.
const MATCHING_TIME: Duration = Duration::from_millis(100);

/// Which long values are shown whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unfolded {
    All,
    /// By their position among the long values.
    Only(Vec<usize>),
}

impl Default for Unfolded {
    fn default() -> Self {
        Self::Only(Vec::new())
    }
}

/// Splits off the summary line that any content other than text starts with.
fn split_summary<'a>(content: &ContentBlock, text: &'a str) -> (&'a str, &'a str) {
    match content {
        ContentBlock::Text(_) => ("", text),
        _ => text.split_at(text.find('\n').map_or(text.len(), |at| at + 1)),
    }
}

/// The messages under their roles, and the pieces that their `traces` cut them into.
///
/// The text always comes from the messages, so a trace can't change what is shown.
pub fn page(
    messages: &[PromptMessage],
    traces: &[Traced],
    unfolded: &Unfolded,
) -> (Page, Vec<Section>) {
    let (mut page, mut sections) = (Page::default(), Vec::new());
    let mut long_values = 0;
    let deadline = Instant::now() + MATCHING_TIME;
    // A client that takes only one message gets them all joined.
    let mut joined = Traced::default();
    let traces = match messages.len() == traces.len() {
        true => traces,
        false => {
            traces.iter().cloned().for_each(|it| joined.append(it));
            &std::slice::from_ref(&joined)[..usize::from(messages.len() == 1)]
        }
    };
    for (index, message) in messages.iter().enumerate() {
        match message.role {
            Role::User => page.paragraph("user", StyleRole::Heading),
            Role::Assistant => page.paragraph("assistant", StyleRole::Reply),
        };
        page.push("\n", StyleRole::Text);
        let text = Rendered::text_of(&message.content);
        let (summary, text) = split_summary(&message.content, &text);
        page.push(summary, StyleRole::Muted);
        let styles = markdown::marks(text);
        let Some(trace) = traces.get(index).filter(|it| !it.pieces.is_empty()) else {
            push_styled(&mut page, text, 0..text.len(), &styles);
            continue;
        };
        let mut done = 0;
        for piece in trace.fit(text, deadline) {
            let value = &text[done..done + piece.length];
            let fold = folded_length(&piece, value).zip(Some(long_values));
            long_values += usize::from(fold.is_some());
            let fold = fold.filter(|(_, number)| match unfolded {
                Unfolded::All => false,
                Unfolded::Only(numbers) => !numbers.contains(number),
            });
            let shown = fold.map_or(value.len(), |(length, _)| length);
            let range = push_styled(&mut page, text, done..done + shown, &styles);
            let marker = fold.map(|(_, number)| Section {
                range: push_fold_marker(&mut page, &value[shown..]),
                piece: piece.clone(),
                fold: Some(number),
            });
            let fold = None;
            sections.push(Section { range, piece, fold });
            sections.extend(marker);
            done += value.len();
        }
    }
    (page, sections)
}

/// Adds a part of `text` with its share of the `styles`, and returns where it is on the page.
fn push_styled(page: &mut Page, text: &str, part: Range<usize>, styles: &[Mark]) -> Range<usize> {
    let start = page.text.len();
    page.text.push_str(&text[part.clone()]);
    let on_page = |offset: usize| start + offset.clamp(part.start, part.end) - part.start;
    let ahead = &styles[styles.partition_point(|it| it.range.end <= part.start)..];
    let within = ahead.iter().take_while(|it| it.range.start < part.end);
    page.marks.extend(within.map(|Mark { range, role }| Mark {
        range: on_page(range.start)..on_page(range.end),
        role: *role,
    }));
    start..page.text.len()
}

/// How many bytes of a value stay visible, if it is long enough to fold.
fn folded_length(piece: &Piece, value: &str) -> Option<usize> {
    let line_end = |line: usize| Some(value.trim_end().match_indices('\n').nth(line - 1)?.0);
    let is_long = || value.len() > LONG_VALUE.1 || line_end(LONG_VALUE.0).is_some();
    (piece.origin != Origin::Template && is_long()).then(|| {
        let end = value.floor_char_boundary(FOLDED_VALUE.1);
        let head = &value[..line_end(FOLDED_VALUE.0).map_or(end, |line| line.min(end))];
        head.trim_end().len()
    })
}

fn push_fold_marker(page: &mut Page, hidden: &str) -> Range<usize> {
    let marker = match hidden.trim_end().matches('\n').count() {
        0 | 1 => format!(" ⋯ {} more characters", hidden.chars().count()),
        lines => format!(" ⋯ {lines} more lines"),
    };
    let start = page.text.len();
    page.text.push_str(&marker);
    if hidden.ends_with('\n') {
        page.text.push('\n');
    }
    start..start + marker.len()
}

/// Marks each `‹name›` placeholder. A number can't be recognised, so the notes name it.
pub fn placeholder_marks(text: &str, placeholders: &[Placeholder]) -> Vec<Mark> {
    let mark = |(at, _)| {
        let mut texts = placeholders.iter().map(|placeholder| &placeholder.text);
        let found = texts.find(|found| text[at..].starts_with(*found))?;
        let (range, role) = (at..at + found.len(), StyleRole::Placeholder);
        Some(Mark { range, role })
    };
    text.match_indices('‹').filter_map(mark).collect()
}

/// What `render --json` prints.
pub fn wire(messages: &[PromptMessage]) -> String {
    format!("{:#}", serde_json::json!({ "messages": messages }))
}

/// The same, with its keys highlighted.
pub fn wire_page(messages: &[PromptMessage]) -> Page {
    let mut page = Page::default();
    for line in wire(messages).split_inclusive('\n') {
        let key = line
            .find("\": ")
            .filter(|_| line.trim_start().starts_with('"'))
            .map_or(0, |at| at + 1);
        page.push(&line[..key], StyleRole::Variable)
            .push(&line[key..], StyleRole::Text);
    }
    page
}

pub fn tokens(messages: &[PromptMessage]) -> String {
    let length = |message: &PromptMessage| {
        split_summary(&message.content, &Rendered::text_of(&message.content))
            .1
            .len()
    };
    let bytes: usize = messages.iter().map(length).sum();
    let count = bytes.div_ceil(BYTES_PER_TOKEN);
    format!("about {}", counted(count, "token"))
}
