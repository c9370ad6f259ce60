//! Finds front matter that would be sent as text, because its `---` lines are missing, mistyped
//! or out of place.

use super::notation::Reading;
use super::restricting_keys::{KEYS, METADATA, restricts};
use crate::diagnostic::{Code, Diagnostic};
use crate::spelling::nearest;

/// Front matter is near the top, so only this many lines are looked at.
const MAX_LINES: usize = 500;

/// Lines that look like front matter.
struct Block<'a> {
    /// The line that seems to be meant as the opening `---`, if there is one.
    opener: Option<&'a str>,
    keys: &'a [&'a str],
    closer: Option<&'a str>,
    /// Whether other text comes before it.
    is_below_text: bool,
}

/// Fails if `text[start..]` begins with something like front matter that would have restricted the
/// file. `follows_keys` says that real front matter comes before `start`.
pub fn refuse(
    text: &str,
    start: usize,
    reading: Reading,
    follows_keys: bool,
) -> Result<(), Diagnostic> {
    let lines: Vec<&str> = text[start..].trim_start().lines().take(MAX_LINES).collect();
    let is_heading = |line: &&&str| line.trim().is_empty() || line.starts_with(['#', '/', '%']);
    let is_mistake = |block: &Block| match (reading, block.opener) {
        _ if block.is_below_text && !block.closer.is_some_and(is_dashes) => false,
        _ if follows_keys && (block.is_below_text || !block.opener.is_none_or(is_dashes)) => false,
        // An object's collection decides what its keys mean, and any of them may be a hidden field.
        (Reading::Data, None) => false,
        (Reading::Data, Some(opener)) => {
            let is_plain =
                !block.is_below_text && !follows_keys && (is_dashes(opener) || opener == "{");
            let is_draft = block.pairs().any(|pair| pair == ("status", "draft"));
            block.closer.is_some() && (is_plain || is_draft || block.restricts())
        }
        _ => block.restricts(),
    };
    let starts = [0, 1, lines.iter().take_while(is_heading).count()];
    let mut blocks = starts
        .into_iter()
        .filter_map(|skipped| Block::at(&lines, skipped));
    let Some(block) = blocks.find(is_mistake) else {
        return Ok(());
    };
    let line = block.opener.unwrap_or(block.keys[0]);
    let at = line.as_ptr().addr() - text.as_ptr().addr();
    let hint = match follows_keys {
        true => "move these keys up, between the first two `---` lines",
        false => "put the keys between two lines of `---`, at the top of the file",
    };
    let message = "this looks like front matter, but would be sent as text";
    Err(Diagnostic::new(Code::Syntax, message)
        .spanning(text, at..at + line.len())
        .hint(hint))
}

impl<'a> Block<'a> {
    fn at(lines: &'a [&'a str], skipped: usize) -> Option<Self> {
        let is_blank = |line: &&&str| line.trim().is_empty();
        let after_blanks =
            |lines: &'a [&'a str]| &lines[lines.iter().take_while(is_blank).count()..];
        let lines = after_blanks(lines.get(skipped..)?);
        let opener = lines.first().copied().filter(|line| is_fence(line));
        let lines = after_blanks(&lines[usize::from(opener.is_some())..]);
        key_and_value(lines.first()?)?;
        let is_yaml = |line: &&&str| {
            let continues = is_blank(line) || line.starts_with([' ', '\t', '#', '-']);
            !is_fence(line) && (continues || key_and_value(line).is_some())
        };
        let keys = &lines[..lines.iter().take_while(is_yaml).count()];
        let closer = lines.get(keys.len()).copied().filter(|line| is_fence(line));
        // With no closing `---`, only the first paragraph can have been meant as keys.
        let end = keys
            .iter()
            .position(|line| is_blank(&line) && closer.is_none());
        Some(Self {
            opener,
            keys: &keys[..end.unwrap_or(keys.len())],
            closer,
            is_below_text: skipped > 0,
        })
    }

    /// The top-level key-value pairs, and any nested ones that might be cuedeck's.
    fn pairs(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let has_metadata = self.keys.iter().any(|line| line.contains(METADATA));
        let is_nested_ours = has_metadata || self.opener == Some("{");
        let lines = self.keys.iter();
        lines
            .filter(move |line| is_nested_ours || !line.starts_with([' ', '\t']))
            .filter_map(|line| key_and_value(line))
    }

    fn restricts(&self) -> bool {
        let is_json = self.opener == Some("{");
        let is_fenced = self.closer.is_some() && !is_json;
        self.pairs().any(|(key, value)| {
            // Prose also has lines such as `Target: developers`, so more evidence is needed to
            // treat them as keys.
            let is_at_top = !self.is_below_text && key.starts_with(char::is_lowercase);
            let is_yaml = is_fenced && (self.opener.is_some() || is_at_top);
            match nearest(key, KEYS) {
                Some("groups") if value.starts_with('[') => true,
                Some("groups" | "target") => is_yaml && !value.contains(' '),
                Some("access") if is_yaml && key == "access" => value != "public",
                meant => (meant.is_some() || self.closer.is_some()) && restricts(key, value),
            }
        })
    }
}

/// Splits a line such as `key: value`, `"key": "value",` or `key = "value"`.
pub fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split(" #").next()?.split_once([':', '='])?;
    let [key, value] = [key, value].map(|part| part.trim_matches([' ', '\t', '"', '\'', ',']));
    // The line break after the opening `---` may be what is missing.
    let key = key.trim_start_matches("---").trim_start();
    let is_word = key.starts_with(char::is_alphabetic)
        && key
            .chars()
            .all(|c| c.is_alphanumeric() || "_-.".contains(c));
    is_word.then_some((key, value))
}

/// Word processors turn `---` into a dash.
fn is_dashes(line: &str) -> bool {
    let line = line.trim();
    (line.starts_with("--") && key_and_value(line).is_none())
        || line.starts_with(['—', '–'])
        || matches!(line, "-" | "- - -")
}

fn is_fence(line: &str) -> bool {
    let line = line.trim();
    let is_rule = line.len() > 1 && line.chars().all(|c| "-_*=+~.; ".contains(c));
    is_dashes(line) || is_rule || line.starts_with("```") || matches!(line, "{" | "}" | "<!--")
}
