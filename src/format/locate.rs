//! From a diagnostic's field to its line and column in the real file.

use std::ops::Range;
use std::path::Path;

use super::document::Document;
use super::notation::Outline;
use crate::diagnostic::{Code, Diagnostic, MAX_FINDINGS, Severity, Step};
use crate::prompt::{Prompt, Slot};

/// What the formats call the model's keys, where they call them something else.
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

/// Placing a diagnostic may read the whole text, so this bounds their number times its length.
const MAX_READING: usize = 128 << 20;

/// Gives each of one file's diagnostics that file's path and a position in its text.
pub fn locate(path: &Path, text: &str, prompt: Option<&Prompt>, diagnostics: &mut Vec<Diagnostic>) {
    let most = (MAX_READING / (text.len() + 1)).clamp(1, MAX_FINDINGS);
    if diagnostics.len() > most {
        diagnostics.sort_by_key(|diagnostic| !diagnostic.is_error());
        diagnostics.truncate(most);
        let message = format!("only the first {most} findings in this file are listed");
        let note = Diagnostic::new(Code::Limit, message).hint("fix these to see the rest");
        diagnostics.push(Diagnostic {
            severity: Severity::Note,
            ..note
        });
    }
    let needed = diagnostics
        .iter()
        .any(|d| d.position.is_none() && !d.field.0.is_empty());
    let document = needed.then(|| Document::parse(path, text).ok()).flatten();
    let outline = document
        .as_ref()
        .and_then(|document| document.notation.outline(&document.parsed));
    for diagnostic in diagnostics {
        diagnostic.file = path.to_owned();
        let Some(document) = document.as_ref().filter(|_| diagnostic.position.is_none()) else {
            continue;
        };
        let slot = Slot::of(&diagnostic.field);
        let span = match (document.body_start.filter(|_| slot.is_some()), &outline) {
            (Some(body), _) => shifted(diagnostic.range.clone().unwrap_or_default(), body),
            (None, Some(outline)) => {
                let (key, value) = find(outline, &diagnostic.field.0);
                let raw = &document.parsed[value.span.clone()];
                let narrowed = slot
                    .and_then(|slot| prompt?.text(slot))
                    .zip(diagnostic.range.clone());
                let span = match narrowed {
                    Some((decoded, range)) => {
                        shifted(within(raw, decoded, range), value.span.start)
                    }
                    None if diagnostic.code == Code::UnknownKey
                        || raw.is_empty()
                        || raw.contains('\n') =>
                    {
                        key
                    }
                    None => value.span.clone(),
                };
                shifted(span, document.keys.start)
            }
            (None, None) => continue,
        };
        *diagnostic = diagnostic.clone().spanning(text, span);
    }
}

fn shifted(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

/// The key and the value as far along `steps` as the file goes.
fn find<'a>(root: &'a Outline, steps: &[Step]) -> (Range<usize>, &'a Outline) {
    let mut found = (root.span.start..root.span.start, root);
    for step in steps {
        let here = found.1;
        let child = match step {
            Step::Key(key) => {
                let others = SPELLINGS
                    .iter()
                    .filter(|(ours, _)| ours == key)
                    .flat_map(|(_, others)| others.iter().copied());
                let spelt = [key.as_str()]
                    .into_iter()
                    .chain(others)
                    .find_map(|key| here.child(key));
                spelt.or_else(|| here.child("resource")?.value.child(key))
            }
            // A lone item may stand where a list of them could.
            Step::Index(_)
                if here
                    .child("type")
                    .is_some_and(|kind| kind.value.children.is_empty()) =>
            {
                None
            }
            Step::Index(index) => here.children.get(*index),
        };
        if let Some(child) = child {
            found = (child.head.clone(), &child.value);
        }
    }
    found
}

/// Where `range` of a string's value stands in its written form. Quoting, indenting and folding
/// change only white space and escapes, so the other characters of the two line up.
fn within(raw: &str, decoded: &str, range: Range<usize>) -> Range<usize> {
    let solid_before = |at: usize| {
        decoded[..decoded.floor_char_boundary(at)]
            .chars()
            .filter(|c| !c.is_whitespace())
            .count()
    };
    let (first, past) = (solid_before(range.start), solid_before(range.end));
    let mut written = solid_characters(raw).skip(first);
    let start = written.next().unwrap_or(raw.len()..raw.len());
    let end = written
        .take(past.saturating_sub(first + 1))
        .last()
        .map_or(start.end, |last| last.end);
    start.start..end
}

/// The bytes that write each character of a scalar, white space aside.
fn solid_characters(raw: &str) -> impl Iterator<Item = Range<usize>> {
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
        let (length, blank) = match (quote, rest.as_bytes()) {
            (Some('\''), [b'\'', b'\'', ..]) if !triple => (2, false),
            (
                Some('"'),
                [
                    b'\\',
                    b'u',
                    b'd' | b'D',
                    b'8'..=b'9' | b'a'..=b'b' | b'A'..=b'B',
                    ..,
                ],
            ) => (12, false),
            (Some('"'), [b'\\', kind @ (b'x' | b'u' | b'U'), ..]) => {
                let length = match kind {
                    b'x' => 4,
                    b'u' => 6,
                    _ => 10,
                };
                let code = rest
                    .get(2..length)
                    .and_then(|hex| u32::from_str_radix(hex, 16).ok());
                (
                    length,
                    code.and_then(char::from_u32)
                        .is_some_and(char::is_whitespace),
                )
            }
            (Some('"'), [b'\\', kind, ..]) => (2, b"ntrfvN_LP \t\n".contains(kind)),
            _ => (c.len_utf8(), c.is_whitespace()),
        };
        at += length;
        Some((!blank).then(|| at - length..at))
    };
    std::iter::from_fn(next).flatten()
}
