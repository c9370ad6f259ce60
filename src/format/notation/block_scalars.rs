//! Takes simple `key: |` blocks out of YAML before it is parsed, for speed.
//!
//! A prompt is mostly one such block, and the parser spends over a hundred instructions on each
//! byte. A placeholder replaces each block. Unless the parser returns every placeholder as a whole
//! value, the caller must parse the original text instead.

use std::cell::Cell;

use super::emit::needs_escape;
use super::outline::{indentation, line_start};

/// The bracket makes it a syntax error inside `[]` or `{}`, as a block would be.
const PLACEHOLDER: &str = "cuedeck-block[";

pub struct Blocks {
    /// The text, with a placeholder for each block.
    pub rest: String,
    /// Each block's text, and whether the parser has asked for it.
    texts: Vec<(String, Cell<bool>)>,
}

impl Blocks {
    pub fn extract(text: &str) -> Option<Self> {
        let (mut rest, mut texts, mut copied) = (String::new(), Vec::new(), 0);
        for colon in memchr::memmem::find_iter(text.as_bytes(), ": |") {
            if let Some(header) = Header::at(text, colon).filter(|_| colon >= copied) {
                rest += &text[copied..colon];
                rest += &format!(": {PLACEHOLDER}{}\n", texts.len());
                let (value, after) = header.value()?;
                texts.push((value, Cell::new(false)));
                copied = text.len() - after.len();
            }
        }
        (!texts.is_empty() && !text.contains(PLACEHOLDER)).then(|| Self {
            rest: rest + &text[copied..],
            texts,
        })
    }

    /// The block's text, if `value` is a placeholder.
    pub fn text_for(&self, value: &str) -> Option<&str> {
        let number: usize = value.strip_prefix(PLACEHOLDER)?.parse().ok()?;
        let (text, used) = self.texts.get(number)?;
        used.set(true);
        Some(text)
    }

    pub fn were_all_used(&self) -> bool {
        self.texts.iter().all(|(_, used)| used.get())
    }
}

/// A line that ends in `word: |` or `word: |-`, with text on the next.
struct Header<'a> {
    below: &'a str,
    key_column: usize,
    text_column: usize,
    strips_newline: bool,
}

impl<'a> Header<'a> {
    fn at(text: &'a str, colon: usize) -> Option<Self> {
        let indicators = &text[colon + 3..];
        let below = indicators
            .strip_prefix('\n')
            .or(indicators.strip_prefix("-\n"))?;
        let before = &text[line_start(text, colon)..colon];
        let key = before.trim_start_matches(' ').trim_start_matches("- ");
        let is_word =
            !key.is_empty() && key.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        let (key_column, text_column) = (before.len() - key.len(), indentation(below));
        (is_word && text_column > key_column && !below[text_column..].starts_with(['\n', '\t']))
            .then(|| Self {
                below,
                key_column,
                text_column,
                strips_newline: indicators.starts_with('-'),
            })
    }

    /// The block's value and the text after it. `None` for a block that needs the real parser.
    fn value(&self) -> Option<(String, &'a str)> {
        let (mut value, mut after) = (String::new(), self.below);
        for line in self.below.split_inclusive('\n') {
            let (spaces, content) = line.split_at(indentation(line).min(self.text_column));
            if spaces.len() < self.text_column && !matches!(content, "" | "\n") {
                if spaces.len() > self.key_column || content.starts_with(needs_escape) {
                    return None;
                }
                break;
            }
            value += content;
            after = &after[line.len()..];
        }
        let keeps_newline = !self.strips_newline && value.ends_with('\n');
        value.truncate(value.trim_end_matches('\n').len() + usize::from(keeps_newline));
        // With no early exit, this is vectorised.
        let is_ascii = (value.bytes()).fold(true, |all, b| all & matches!(b, b' '..=b'~' | b'\n'));
        let is_plain = is_ascii || !value.contains(|c| needs_escape(c) && c != '\n' && c != '\t');
        is_plain.then_some((value, after))
    }
}
