//! Checks that a partial is safe to include. Whoever gets a prompt gets all of its partials' text.

use std::ops::Range;

use crate::diagnostic::{Code, Diagnostic};
use crate::{format, spelling};

pub(super) fn check(text: &str) -> Result<(), Diagnostic> {
    format::refuse_conflict_markers(text)?;
    let Some(line) = access_line(text) else {
        return Ok(());
    };
    let message = "a partial can't have access of its own, so this one is not included";
    Err(Diagnostic::new(Code::BadValue, message)
        .spanning(text, line)
        .hint("remove the front matter; restrict the prompts that include it, or test `persona` in it"))
}

/// Where the front matter sets `access` or `groups`.
pub(super) fn access_line(text: &str) -> Option<Range<usize>> {
    let line = front_matter(text).into_iter().find(|it| sets_access(it))?;
    let start = line.as_ptr().addr() - text.as_ptr().addr();
    Some(start..start + line.len())
}

/// The lines of the front matter, even if it lacks its opening or its closing `---`.
fn front_matter(text: &str) -> Vec<&str> {
    let is_fence = |line: &&str| ["--", "+++", "—"].iter().any(|it| line.starts_with(it));
    let is_yaml = |line: &&str| line.starts_with([' ', '-']) || line.contains(':');
    let is_preamble =
        |line: &&str| line.trim().is_empty() || line.starts_with("<!--") || line.starts_with("{#");
    let mut lines = text.lines().skip_while(is_preamble).peekable();
    let is_opened = lines.next_if(is_fence).is_some();
    let mut keys = Vec::new();
    while let Some(line) = lines.next_if(|line| !is_fence(line) && (is_opened || is_yaml(line))) {
        keys.push(line);
    }
    match is_opened || lines.peek().is_some_and(is_fence) {
        true => keys,
        false => Vec::new(),
    }
}

/// Prose between two horizontal rules may have a line such as "Access: ask the front desk".
fn sets_access(line: &str) -> bool {
    let line = line.split('#').next().unwrap_or_default();
    let mut words = line.split(|c: char| c.is_whitespace() || ":=\"'{},".contains(c));
    let mut word = || words.find(|word| !word.is_empty());
    match (word(), word(), word()) {
        (Some("groups"), ..) => line.contains(':'),
        (Some(key), Some(list), _) if list.starts_with('[') && spelling::near(key, "groups") => {
            true
        }
        (Some("metadata"), Some(key), _) | (Some(key), _, None) => spelling::near(key, "access"),
        _ => false,
    }
}
