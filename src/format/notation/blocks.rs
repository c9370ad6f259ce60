//! Takes plain `key: |` blocks out of YAML before the parser sees it, and hands them back after.
//!
//! A prompt is mostly one such block, and the parser spends over a hundred instructions on each
//! byte. A mark stands in each block's place. Unless every mark comes back as a whole value, the
//! caller must parse the text as it was.

use std::cell::Cell;

use super::emit::needs_escape;
use super::outline::{indentation, line_start};

/// Its bracket makes it an error wherever a block would be one.
const MARK: &str = "cuedeck-block[";

pub struct Blocks {
    /// The text, with marks.
    pub rest: String,
    texts: Vec<(String, Cell<bool>)>,
}

impl Blocks {
    pub fn lift(text: &str) -> Option<Self> {
        let (mut rest, mut texts, mut copied) = (String::new(), Vec::new(), 0);
        for colon in memchr::memmem::find_iter(text.as_bytes(), ": |") {
            if let Some(header) = Header::at(text, colon).filter(|_| colon >= copied) {
                rest += &text[copied..colon];
                rest += &format!(": {MARK}{}\n", texts.len());
                let (value, after) = header.value()?;
                texts.push((value, Cell::new(false)));
                copied = text.len() - after.len();
            }
        }
        (!texts.is_empty() && !text.contains(MARK)).then(|| Self {
            rest: rest + &text[copied..],
            texts,
        })
    }

    /// The block that `value` marks, if it does.
    pub fn behind(&self, value: &str) -> Option<&str> {
        let number: usize = value.strip_prefix(MARK)?.parse().ok()?;
        let (text, met) = self.texts.get(number)?;
        met.set(true);
        Some(text)
    }

    pub fn were_all_met(&self) -> bool {
        self.texts.iter().all(|(_, met)| met.get())
    }
}

/// A line that ends in `word: |` or `word: |-`, with text on the next.
struct Header<'a> {
    below: &'a str,
    /// The columns of the key and of the text.
    parent: usize,
    depth: usize,
    strips: bool,
}

impl<'a> Header<'a> {
    fn at(text: &'a str, colon: usize) -> Option<Self> {
        let marks = &text[colon + 3..];
        let below = marks.strip_prefix('\n').or(marks.strip_prefix("-\n"))?;
        let before = &text[line_start(text, colon)..colon];
        let key = before.trim_start_matches(' ').trim_start_matches("- ");
        let is_word =
            !key.is_empty() && key.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        let (parent, depth) = (before.len() - key.len(), indentation(below));
        (is_word && depth > parent && !below[depth..].starts_with(['\n', '\t'])).then(|| Self {
            below,
            parent,
            depth,
            strips: marks.starts_with('-'),
        })
    }

    /// With the text that follows it. `None` where only the parser can tell.
    fn value(&self) -> Option<(String, &'a str)> {
        let (mut value, mut after) = (String::new(), self.below);
        for line in self.below.split_inclusive('\n') {
            let (spaces, content) = line.split_at(indentation(line).min(self.depth));
            if spaces.len() < self.depth && !matches!(content, "" | "\n") {
                if spaces.len() > self.parent || content.starts_with(needs_escape) {
                    return None;
                }
                break;
            }
            value += content;
            after = &after[line.len()..];
        }
        let keeps_newline = !self.strips && value.ends_with('\n');
        value.truncate(value.trim_end_matches('\n').len() + usize::from(keeps_newline));
        // With no early exit, this is vectorised.
        let is_ascii = (value.bytes()).fold(true, |all, b| all & matches!(b, b' '..=b'~' | b'\n'));
        let is_plain = is_ascii || !value.contains(|c| needs_escape(c) && c != '\n' && c != '\t');
        is_plain.then_some((value, after))
    }
}
