//! Warnings about valid files that probably don't say what their author meant.

use std::path::Path;

use super::descriptor::Skip;
use super::document::Document;
use super::formats::native::MISPLACED_PROMPT_KEY;
use super::notation::{Notation, Outline};
use crate::diagnostic::{Code, Diagnostic, MAX_FINDINGS};

/// The keys whose values are prose.
const PROSE_KEYS: [&str; 7] = [
    "body",
    "content",
    "text",
    "description",
    "title",
    "label",
    "default",
];
/// Words that don't end a sentence.
const UNFINISHED: [&str; 10] = [
    "a", "an", "the", "with", "by", "of", "to", "or", "and", "use",
];

/// Warns where YAML takes the end of a sentence for a comment, as in `body: Close ticket #12`.
pub fn comment_warnings(path: &Path, text: &str) -> Vec<Diagnostic> {
    // Parsing is slow, and few files have a line that could be cut.
    let may_be_cut = |line: &str| {
        line.split_once(':')
            .is_some_and(|(_, rest)| rest.contains(" #"))
    };
    let is_yaml = Notation::of(path).is_none_or(|notation| notation == Notation::Yaml);
    let is_candidate = is_yaml
        && text.contains(" #")
        && (Notation::of(path).is_some() || text.lines().any(may_be_cut));
    let Some(document) = is_candidate
        .then(|| Document::parse(path, text).ok())
        .flatten()
    else {
        return Vec::new();
    };
    let mut comments = Vec::new();
    if let Some(outline) = Outline::yaml(&document.parsed) {
        find_cuts(&outline, false, &document.parsed, &mut comments);
    }
    let warning = |(at, length): (usize, usize)| {
        let start = document.keys.start + at;
        Diagnostic::new(
            Code::CutByComment,
            "YAML reads this as a comment, so the text ends before it",
        )
        .spanning(text, start..start + length)
        .hint("put the whole text in quotes; if it is a comment, give it a line of its own")
    };
    comments
        .into_iter()
        .take(MAX_FINDINGS)
        .map(warning)
        .collect()
}

/// Collects the start and length of each comment that seems to continue the value before it.
fn find_cuts(node: &Outline, is_prose: bool, yaml: &str, found: &mut Vec<(usize, usize)>) {
    for child in &node.children {
        let key = child.key.as_deref();
        find_cuts(
            &child.value,
            key.map_or(is_prose, |key| PROSE_KEYS.contains(&key)),
            yaml,
            found,
        );
    }
    let value = &yaml[node.span.clone()];
    if !is_prose
        || !node.children.is_empty()
        || value.starts_with(['"', '\'', '|', '>', '*', '[', '{'])
    {
        return;
    }
    let rest = yaml[node.span.end..].lines().next().unwrap_or_default();
    let comment = rest.trim_start();
    if comment
        .strip_prefix('#')
        .is_some_and(|it| continues(value, it))
    {
        found.push((node.span.end + rest.len() - comment.len(), comment.len()));
    }
}

/// `comment` is what follows the `#`.
fn continues(value: &str, comment: &str) -> bool {
    let is_note = ["TODO", "FIXME", "NOTE", "XXX"]
        .iter()
        .any(|it| comment.trim().starts_with(it));
    let is_tag = comment.starts_with(|c: char| !c.is_whitespace());
    let ends_sentence = |text: &str| text.trim_end().ends_with(['.', '?', '!']);
    let last_word = value.rsplit(' ').next().unwrap_or_default().to_lowercase();
    let finishes_value = !value.is_empty()
        && !ends_sentence(value)
        && ends_sentence(comment)
        && !comment.trim_start().starts_with(char::is_uppercase);
    !is_note && (is_tag || finishes_value || UNFINISHED.contains(&last_word.as_str()))
}

impl Skip {
    /// A warning, if the skipped file at `path` was probably meant to be a prompt.
    pub fn warning(self, path: &Path) -> Option<Diagnostic> {
        (self == MISPLACED_PROMPT_KEY).then(|| {
            Diagnostic::new(
                Code::SkippedFile,
                format!("this file is not a prompt: {}", self.0),
            )
            .in_file(path)
            .hint("make it a top-level key, above any `[table]`; or start the file's name with `_`")
        })
    }
}
