//! Decodes a file's bytes into text with LF line ends. Saving restores its encoding and line ends.

use std::borrow::Cow;
use std::cmp::Reverse;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use similar::{Algorithm, DiffOp};

use crate::diagnostic::{Code, Diagnostic};

/// Whether to add the final line end that some editors leave off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastLine {
    Ended,
    /// For text that may be included in the middle of a line.
    AsWritten,
}

/// Returns as much of the text as can be read, and an error if that is not all of it.
pub fn decode(bytes: &[u8], last_line: LastLine) -> (String, Option<Diagnostic>) {
    let (text, _, malformed) = UTF_8.decode(bytes);
    let text = normalise(&text, last_line).into_owned();
    let bad_byte = if malformed {
        text.find('\u{fffd}')
    } else {
        text.find('\0')
    };
    let problem = bad_byte.map(|at| {
        Diagnostic::new(
            Code::Unreadable,
            "the file's encoding is not UTF-8, or UTF-16 with a byte order mark",
        )
        .spanning(&text, at..at + 1)
        .hint("save it as UTF-8")
    });
    (text, problem)
}

/// The text that saving `text` and reading it back would give.
pub fn normalise(text: &str, last_line: LastLine) -> Cow<'_, str> {
    let mut text = match text.contains('\r') {
        false => Cow::Borrowed(text),
        true if text.contains('\n') => text.replace("\r\n", "\n").into(),
        true => text.replace('\r', "\n").into(),
    };
    if last_line == LastLine::Ended && !text.is_empty() && !text.ends_with('\n') {
        text.to_mut().push('\n');
    }
    text
}

/// `text` in the encoding and with the line ends of the file that it replaces.
pub fn encode_like(original: &[u8], text: &str, last_line: LastLine) -> Vec<u8> {
    let (old, encoding, _) = UTF_8.decode(original);
    let lacks_final_newline =
        last_line == LastLine::Ended && !old.is_empty() && !old.ends_with(['\n', '\r']);
    let text = text
        .strip_suffix('\n')
        .filter(|rest| lacks_final_newline && !rest.ends_with('\n'))
        .unwrap_or(text);
    let bom = if Encoding::for_bom(original).is_some() {
        "\u{feff}"
    } else {
        ""
    };
    let text = format!("{bom}{}", with_line_ends_of(&old, text));
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    }
}

/// Restores line endings: an unchanged or edited line keeps its own, and a new line gets the most
/// common one.
fn with_line_ends_of(old: &str, text: &str) -> String {
    let (line_count, crlf_count) = (old.matches('\n').count(), old.matches("\r\n").count());
    let usual = match () {
        _ if line_count == 0 && old.contains('\r') => "\r",
        _ if 2 * crlf_count > line_count => "\r\n",
        _ => "\n",
    };
    if crlf_count == 0 || crlf_count == line_count {
        return text.replace('\n', usual);
    }
    let written: Vec<&str> = old.split_inclusive('\n').collect();
    let plain = old.replace("\r\n", "\n");
    let [before, after] = [&plain, text].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let lines = |change: DiffOp| match change {
        DiffOp::Equal { .. } => written[change.old_range()].concat(),
        _ => with_ends_of_replaced(
            &written[change.old_range()],
            &after[change.new_range()],
            usual,
        ),
    };
    similar::capture_diff_slices(Algorithm::Patience, &before, &after)
        .into_iter()
        .map(lines)
        .collect()
}

/// The `new` lines, each with the line ending of the `old` line that it replaces.
fn with_ends_of_replaced(old: &[&str], new: &[&str], usual: &str) -> String {
    let mut ends = vec![usual; new.len()];
    let pairs = match old.len() <= new.len() {
        true => closest_lines(old, new)
            .zip(0..)
            .map(|(new, old)| (old, new))
            .collect(),
        false => Vec::from_iter(closest_lines(new, old).zip(0..)),
    };
    for (from, to) in pairs {
        let own = ["\r\n", "\n"]
            .into_iter()
            .find(|end| old[from].ends_with(end));
        ends[to] = own.unwrap_or(usual);
    }
    let lines = new.iter().zip(ends);
    lines.map(|(line, end)| line.replace('\n', end)).collect()
}

/// For each of the `few` lines in turn, the index of the most similar of the `many` lines.
fn closest_lines(few: &[&str], many: &[&str]) -> impl Iterator<Item = usize> {
    /// Keeps the work linear when a long text is pasted in.
    const MAX_LOOKAHEAD: usize = 64;
    let mut next = 0;
    few.iter().enumerate().map(move |(at, line)| {
        let last = (many.len() - (few.len() - at)).min(next + MAX_LOOKAHEAD);
        let best = (next..=last).min_by_key(|&other| Reverse(similarity(line, many[other])));
        next = best.unwrap_or(next) + 1;
        next - 1
    })
}

/// How many bytes two lines share at their starts and at their ends.
fn similarity(one: &str, other: &str) -> usize {
    let [one, other] = [one, other].map(|line| line.trim_end().bytes());
    let starts = one.clone().zip(other.clone()).take_while(|(a, b)| a == b);
    let ends = one.rev().zip(other.rev()).take_while(|(a, b)| a == b);
    starts.count() + ends.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn among_mixed_line_ends_an_edited_line_keeps_its_own() {
        for (old, saved) in [
            ("one\r\ntwo\nthree\n", "Xone\r\ntwo\nthree\n"),
            ("one\r\ntwo\nthree\r\n", "one\r\n2\nthree\r\n"),
            ("one\r\ntwo\nthree\n", "1\r\n2\n3\n"),
            ("one\r\ntwo\nthree\n", "added\none!\r\nadded\ntwo\nthree\n"),
            ("one\ntwo\r\nthree\n", "two!\r\nthree\n"),
            (
                "one\r\ntwo\r\nthree\nfour",
                "one\r\ntwo\r\nthree\nfour\r\nfive",
            ),
        ] {
            let text = normalise(saved, LastLine::Ended);
            let bytes = encode_like(old.as_bytes(), &text, LastLine::Ended);
            assert_eq!(String::from_utf8_lossy(&bytes), saved);
        }
    }
}
