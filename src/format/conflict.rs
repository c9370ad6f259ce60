//! Finds the markers that git leaves in a file after a merge conflict.
//!
//! Such a file holds two versions at once, so one side's text could be served under the other
//! side's access.

use std::ops::Range;

use crate::diagnostic::{Code, Diagnostic};

/// The length of git's markers, unless `conflict-marker-size` makes them longer.
const MARKER_LENGTH: usize = 7;
/// Prompts for coding agents describe their edit format with look-alikes that have these labels.
const EDIT_LABELS: [&str; 4] = ["SEARCH", "REPLACE", "ORIGINAL", "UPDATED"];

/// Fails if `text` has conflict markers outside a fenced code block.
pub fn refuse_conflict_markers(text: &str) -> Result<(), Diagnostic> {
    find_marker(text).map_or(Ok(()), |line| Err(conflict_error().spanning(text, line)))
}

pub fn conflict_error() -> Diagnostic {
    Diagnostic::new(Code::Syntax, "the file has an unresolved git conflict").hint(
        "finish the merge; to show conflict markers as an example, put them between ``` lines",
    )
}

/// The first marker line of a conflict, including one whose markers were only partly removed.
pub fn find_marker(text: &str) -> Option<Range<usize>> {
    if !text.contains("<<<<<<<") && !text.contains(">>>>>>>") {
        return None;
    }
    let (mut opening, mut has_divider) = (None, false);
    for (span, line) in lines_outside_fences(text) {
        let (marker, label) = line.split_once(' ').unwrap_or((line, ""));
        let is_run_of = |c| marker.len() >= MARKER_LENGTH && marker.chars().all(|it| it == c);
        if EDIT_LABELS.contains(&label) || label.ends_with(['<', '>']) {
            continue;
        }
        // Any other run of these characters may be decoration, unless all three markers are there.
        let is_certain = marker.len() == MARKER_LENGTH && !label.is_empty();
        if is_run_of('<') && is_certain {
            return Some(span);
        } else if is_run_of('<') {
            (opening, has_divider) = (Some(span), false);
        } else if is_run_of('=') {
            has_divider = true;
        } else if is_run_of('>') && is_certain && (has_divider || !label.contains(' ')) {
            return Some(span);
        } else if is_run_of('>') && has_divider && opening.is_some() {
            return opening;
        }
    }
    None
}

/// The lines outside fenced code blocks. An unclosed fence is ignored, since the conflict may have
/// split it.
fn lines_outside_fences(text: &str) -> Vec<(Range<usize>, &str)> {
    let (mut lines, mut start) = (Vec::new(), 0);
    let mut open_fence: Option<(&str, usize)> = None;
    for raw in text.split_inclusive('\n') {
        let line = raw.trim_end();
        lines.push((start..start + line.len(), line));
        start += raw.len();
        let content = line.trim_start_matches([' ', '\t', '-', '*']);
        let info = content.trim_start_matches(['`', '~']);
        let fence = &content[..content.len() - info.len()];
        match open_fence {
            None if fence.len() >= 3 && !info.contains('`') => {
                open_fence = Some((fence, lines.len()));
            }
            // In TOML, the string's closing quotes may follow the fence.
            Some((opening, kept))
                if fence.starts_with(opening) && !info.contains(char::is_alphanumeric) =>
            {
                lines.truncate(kept);
                open_fence = None;
            }
            _ => {}
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFLICT: &str = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n";

    #[test]
    fn whole_and_half_resolved_conflicts_are_found() {
        for (text, line) in [
            (CONFLICT.to_owned(), 1),
            (format!("```\ncode\n```\n{CONFLICT}"), 4),
            (format!("```\nnever closed\n{CONFLICT}"), 3),
            (format!("```inline``` code\n{CONFLICT}```\n"), 2),
            ("<<<<<<< Updated upstream\nours\n".to_owned(), 1),
            ("a\n=======\nb\n>>>>>>> 1a2b3c4 (Reword it)".to_owned(), 4),
            ("<<<<<<<<< a\nx\n=========\ny\n>>>>>>>>> b\n".to_owned(), 1),
            ("<<<<<<<\nx\n=======\ny\n>>>>>>>\n".to_owned(), 1),
        ] {
            let problem = refuse_conflict_markers(&text).expect_err(&text);
            assert_eq!(problem.line_and_column().0, line, "{text}");
        }
    }

    #[test]
    fn examples_and_look_alikes_are_text() {
        for text in [
            format!("```diff\n{CONFLICT}```\n"),
            format!("<example>\n~~~\n{CONFLICT}~~~\n</example>"),
            format!("````\n```\n{CONFLICT}```\n````\n"),
            "Title\n=======\nRemove each `<<<<<<< HEAD` line.\n".to_owned(),
            "<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n".to_owned(),
            "<<<<<<< INPUT >>>>>>>\n<<<<<<<<<<<<\ntext\n>>>>>>>>>>>>\n".to_owned(),
            ">>>>>>> a deeply quoted reply\n".to_owned(),
        ] {
            assert_eq!(find_marker(&text), None, "{text}");
        }
    }
}
