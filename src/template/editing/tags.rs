//! Finds the tags of a text, each with the part of the text that it controls.

use std::ops::Range;

use crate::prompt::Syntax;
use crate::template::lexer::{Dialect, Kind, lex};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    pub range: Range<usize>,
    /// The whole block that the tag opens or closes, or else the tag itself.
    pub extent: Range<usize>,
}

/// The tags of a Jinja or Twig text, in order.
pub fn tags(syntax: Syntax, source: &str) -> Vec<Tag> {
    let lexemes = Dialect::of(syntax).map(|dialect| lex(dialect, source));
    let lexemes = lexemes.unwrap_or_default();
    let mut tags: Vec<Tag> = Vec::new();
    // The name and index of each tag that may still turn out to open a block.
    let mut open: Vec<(&str, usize)> = Vec::new();
    let ends_tag = |kind| {
        matches!(
            kind,
            Kind::ClosePrint | Kind::CloseTag | Kind::Text | Kind::Comment
        )
    };
    for tag in lexemes.split_inclusive(|lexeme| ends_tag(lexeme.kind)) {
        let [first, name, .., last] = tag else {
            continue;
        };
        let range = first.start..last.range().end;
        let mut extent = range.clone();
        if first.kind == Kind::OpenTag {
            let is_branch = |name: &str| matches!(name, "else" | "elif" | "elseif");
            let closed = name.text.strip_prefix("end");
            if closed.is_some() || is_branch(name.text) {
                // A branch ends where the next one starts.
                if let Some((_, branch)) = open.pop_if(|(name, _)| is_branch(name)) {
                    tags[branch].extent.end = range.start;
                }
            }
            let opens = match name.text {
                "set" => !tag.iter().any(|lexeme| lexeme.is("=")),
                "do" | "include" | "import" | "from" | "break" | "continue" => false,
                _ => closed.is_none(),
            };
            if opens {
                open.push((name.text, tags.len()));
            } else if let Some((_, opener)) = open.pop_if(|(name, _)| Some(*name) == closed) {
                tags[opener].extent.end = range.end;
                extent = tags[opener].extent.clone();
            }
        }
        tags.push(Tag { range, extent });
    }
    tags
}
