//! Bytes to text and back. Text has LF line ends, and a save gives the file its own again.

use std::borrow::Cow;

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

/// A line that is unchanged keeps its own end, and a new one takes the commonest.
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
        _ => after[change.new_range()].concat().replace('\n', usual),
    };
    similar::capture_diff_slices(Algorithm::Patience, &before, &after)
        .into_iter()
        .map(lines)
        .collect()
}
