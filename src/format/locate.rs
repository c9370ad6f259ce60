//! Finds the line and column in the real file of the field that a diagnostic is about.

use std::ops::Range;
use std::path::Path;

use super::document::Document;
use super::notation::{Child, Outline};
use crate::diagnostic::{Code, Diagnostic, MAX_FINDINGS, Position, Severity, Step};
use crate::prompt::{Prompt, Slot};

/// The other names that file formats have for the model's keys.
const SPELLINGS: [(&str, &[&str]); 8] = [
    ("messages", &["body", "prompt"]),
    ("arguments", &["args", "argument-hint"]),
    ("name", &["machine_name", "id"]),
    ("target", &["targetCollection"]),
    ("enabled", &["status"]),
    ("choices", &["completion_providers"]),
    ("choices_from", &["completion_providers"]),
    ("data", &["blob"]),
];

/// Locating a diagnostic may scan the whole text, so this limits their number times its length.
const MAX_BYTES_SCANNED: usize = 128 << 20;

/// Gives each of one file's diagnostics that file's path and a position in its text.
pub fn locate(path: &Path, text: &str, prompt: Option<&Prompt>, diagnostics: &mut Vec<Diagnostic>) {
    let max_findings = (MAX_BYTES_SCANNED / (text.len() + 1)).clamp(1, MAX_FINDINGS);
    if diagnostics.len() > max_findings {
        diagnostics.sort_by_key(|diagnostic| !diagnostic.is_error());
        diagnostics.truncate(max_findings);
        let message = format!("only the first {max_findings} findings in this file are listed");
        let note = Diagnostic::new(Code::Limit, message).hint("fix these to see the rest");
        diagnostics.push(Diagnostic {
            severity: Severity::Note,
            ..note
        });
    }
    let is_unlocated = |it: &Diagnostic| it.position.is_none() && !it.field.0.is_empty();
    let needs_outline = diagnostics.iter().any(is_unlocated);
    let document = needs_outline
        .then(|| Document::parse(path, text).ok())
        .flatten();
    let outline = document
        .as_ref()
        .and_then(|it| it.notation.outline(&it.parsed));
    for diagnostic in diagnostics {
        diagnostic.file = path.to_owned();
        if diagnostic.position.is_none()
            && let Some(document) = &document
            && let Some(span) = span_of(diagnostic, document, outline.as_ref(), prompt)
        {
            diagnostic.position = Some(Position::new(text, span));
        }
    }
}

/// The bytes of the file that `diagnostic` is about.
fn span_of(
    diagnostic: &Diagnostic,
    document: &Document,
    outline: Option<&Outline>,
    prompt: Option<&Prompt>,
) -> Option<Range<usize>> {
    let (slot, range) = (Slot::of(&diagnostic.field), diagnostic.range.clone());
    if let Some(body_start) = document.body_start.filter(|_| slot.is_some()) {
        return Some(shifted(range.unwrap_or_default(), body_start));
    }
    let (key, value) = find(outline?, &diagnostic.field.0);
    let raw = &document.parsed[value.span.clone()];
    let is_about_key = diagnostic.code == Code::UnknownKey || raw.is_empty() || raw.contains('\n');
    let span = match slot.and_then(|slot| prompt?.text(slot)).zip(range) {
        Some((decoded, range)) => shifted(within(raw, decoded, range), value.span.start),
        None if is_about_key => key,
        None => value.span.clone(),
    };
    Some(shifted(span, document.keys.start))
}

fn shifted(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

/// The key and the value at `steps`, or else those of the deepest ancestor that the file has.
fn find<'a>(root: &'a Outline, steps: &[Step]) -> (Range<usize>, &'a Outline) {
    let is_scalar = |child: &Child| child.value.children.is_empty();
    let mut found = (root.span.start..root.span.start, root);
    for step in steps {
        let here = found.1;
        let child = match step {
            Step::Key(key) => {
                let alternatives = SPELLINGS.iter().find(|(ours, _)| ours == key);
                here.child(key)
                    .or_else(|| alternatives?.1.iter().find_map(|key| here.child(key)))
                    .or_else(|| here.child("resource")?.value.child(key))
            }
            // A single content item may be written without a list around it.
            Step::Index(_) if here.child("type").is_some_and(is_scalar) => None,
            Step::Index(index) => here.children.get(*index),
        };
        if let Some(child) = child {
            found = (child.head.clone(), &child.value);
        }
    }
    found
}

/// Where `range` of a string's value is in its written form. Quoting, indenting and folding
/// change only white space and escapes, so the other characters of the two line up.
fn within(raw: &str, decoded: &str, range: Range<usize>) -> Range<usize> {
    let visible_before = |at: usize| {
        decoded[..decoded.floor_char_boundary(at)]
            .chars()
            .filter(|c| !c.is_whitespace())
            .count()
    };
    let (first, end_count) = (visible_before(range.start), visible_before(range.end));
    let mut written = visible_characters(raw).skip(first);
    let start = written.next().unwrap_or(raw.len()..raw.len());
    let end = written
        .take(end_count.saturating_sub(first + 1))
        .last()
        .map_or(start.end, |last| last.end);
    start.start..end
}

/// For each character of a scalar that is not white space, its byte range in the source.
fn visible_characters(raw: &str) -> impl Iterator<Item = Range<usize>> {
    let quote = raw.chars().next().filter(|c| matches!(c, '"' | '\''));
    let triple = (raw.starts_with("\"\"\"") || raw.starts_with("'''")) && raw.contains('\n');
    let mut at = match quote {
        Some(_) if triple => 3,
        Some(_) => 1,
        None if raw.starts_with(['|', '>']) => raw.find('\n').unwrap_or(raw.len()),
        None => 0,
    };
    let next = move || {
        let rest = raw.get(at..)?;
        let c = rest.chars().next()?;
        let (length, is_blank) = match quote {
            Some('\'') if !triple && rest.starts_with("''") => (2, false),
            Some('"') if c == '\\' && rest.len() > 1 => escape_at(rest),
            _ => (c.len_utf8(), c.is_whitespace()),
        };
        at += length;
        Some((!is_blank).then(|| at - length..at))
    };
    std::iter::from_fn(next).flatten()
}

/// The length of the backslash escape that `text` starts with, and whether it is white space.
fn escape_at(text: &str) -> (usize, bool) {
    let length = match text.as_bytes()[1] {
        b'x' => 4,
        b'u' => 6,
        b'U' => 10,
        letter => return (2, b"ntrfvN_LP \t\n".contains(&letter)),
    };
    let hex = text.get(2..length).unwrap_or_default();
    match u32::from_str_radix(hex, 16).unwrap_or_default() {
        // JSON writes one character outside the basic plane as two escapes.
        0xd800..=0xdbff if length == 6 => (12, false),
        code => (
            length,
            char::from_u32(code).is_some_and(char::is_whitespace),
        ),
    }
}
