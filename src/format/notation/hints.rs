//! Hints for the commonest syntax errors, which parsers describe only in their own terms.

use crate::diagnostic::{Code, Diagnostic};

/// Gives a hint for one notation, from the line with the error and the parser's message.
type Hinter = fn(&str, &str) -> Option<&'static str>;

pub fn add(text: &str, problem: Diagnostic, hinter: Hinter) -> Diagnostic {
    let number = problem.line_and_column().0;
    // A parser often reports a typo on the following line.
    let mut nearby = text.lines().take(number).skip(number.saturating_sub(2));
    let hint = if text.trim_start().starts_with("```") {
        Some("remove the ``` lines around the text")
    } else if nearby.any(|line| line.contains('\u{a0}')) {
        Some("there is a no-break space here or just above; type an ordinary one")
    } else {
        let line = text.lines().nth(number - 1).unwrap_or_default();
        hinter(line, &problem.message)
    };
    match hint {
        Some(hint) if problem.code == Code::Syntax => problem.hint(hint),
        _ => problem,
    }
}

pub fn yaml(line: &str, message: &str) -> Option<&'static str> {
    Some(if line.trim_start_matches(' ').starts_with('\t') {
        "indent with spaces: YAML does not allow tabs there"
    } else if line.contains(": {{") || line.contains(": {%") {
        "quote a value that starts with `{`, or put it on its own lines after `|`"
    } else if message.contains("mapping values are not allowed") {
        "quote a value that holds `: `, and check this line's indentation"
    } else if message.contains("expected ':'") {
        "a line just above needs `key: value`, with a space after the colon, or more indentation"
    } else if message.contains("more than one document") {
        "remove each `---` line but the first; front matter belongs in a `.md` file"
    } else {
        return None;
    })
}

pub fn json(line: &str, _: &str) -> Option<&'static str> {
    let is_comment = line.trim_start().starts_with(['/', '#']);
    is_comment.then_some("JSON has no comments; remove this one")
}
