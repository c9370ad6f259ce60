//! Bytes to text and back. Text has LF line ends, and a save gives the file its own again.

use std::borrow::Cow;
use std::cmp::Reverse;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use similar::{Algorithm, DiffOp};

use crate::diagnostic::{Code, Diagnostic};

/// Whether a file's last line is given the line end that some editors leave off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastLine {
    Ended,
    /// For text that may be included in the middle of a line.
    AsWritten,
}

/// With the error comes as much of the text as could be read.
pub fn decode(bytes: &[u8], last_line: LastLine) -> (String, Option<Diagnostic>) {
    let (text, _, malformed) = UTF_8.decode(bytes);
    let text = normalise(&text, last_line).into_owned();
    let fault = if malformed {
        text.find('\u{fffd}')
    } else {
        text.find('\0')
    };
    let problem = fault.map(|at| {
        Diagnostic::new(
            Code::Unreadable,
            "the file's encoding is not UTF-8, or UTF-16 with a byte order mark",
        )
        .spanning(&text, at..at + 1)
        .hint("save it as UTF-8")
    });
    (text, problem)
}

/// What `text` reads as once it has been through a file.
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
    let unended = last_line == LastLine::Ended && !old.is_empty() && !old.ends_with(['\n', '\r']);
    let text = text
        .strip_suffix('\n')
        .filter(|rest| unended && !rest.ends_with('\n'))
        .unwrap_or(text);
    let mark = if Encoding::for_bom(original).is_some() {
        "\u{feff}"
    } else {
        ""
    };
    let text = format!("{mark}{}", with_line_ends_of(&old, text));
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    }
}

/// A line that is unchanged or edited keeps its own end, and a new one takes the commonest.
fn with_line_ends_of(old: &str, text: &str) -> String {
    let (ends, windows) = (old.matches('\n').count(), old.matches("\r\n").count());
    let usual = match () {
        _ if ends == 0 && old.contains('\r') => "\r",
        _ if 2 * windows > ends => "\r\n",
        _ => "\n",
    };
    if windows == 0 || windows == ends {
        return text.replace('\n', usual);
    }
    let written: Vec<&str> = old.split_inclusive('\n').collect();
    let plain = old.replace("\r\n", "\n");
    let [before, after] = [&plain, text].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let lines = |change: DiffOp| match change {
        DiffOp::Equal { .. } => written[change.old_range()].concat(),
        _ => replacing(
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

/// The `new` lines, each with the end of the `old` line that it replaces.
fn replacing(old: &[&str], new: &[&str], usual: &str) -> String {
    let mut ends = vec![usual; new.len()];
    let pairs = match old.len() <= new.len() {
        true => partners(old, new)
            .zip(0..)
            .map(|(new, old)| (old, new))
            .collect(),
        false => Vec::from_iter(partners(new, old).zip(0..)),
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

/// For each of the `few` lines in turn, the place of the one most like it among the `many`.
fn partners(few: &[&str], many: &[&str]) -> impl Iterator<Item = usize> {
    /// Keeps the work linear when a long text is pasted in.
    const REACH: usize = 64;
    let mut next = 0;
    few.iter().enumerate().map(move |(at, line)| {
        let last = (many.len() - (few.len() - at)).min(next + REACH);
        let best = (next..=last).min_by_key(|&other| Reverse(likeness(line, many[other])));
        next = best.unwrap_or(next) + 1;
        next - 1
    })
}

/// How many bytes two lines share at their starts and at their ends.
fn likeness(one: &str, other: &str) -> usize {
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
