//! What to do about the slips that people make most, which parsers name in their own terms.

use super::Notation;
use crate::diagnostic::{Code, Diagnostic};

pub fn advise(notation: Notation, text: &str, problem: Diagnostic) -> Diagnostic {
    let number = problem.line_and_column().0;
    let line = text.lines().nth(number - 1).unwrap_or_default();
    // A slip in one line often shows only at the next.
    let mut near = text.lines().take(number).skip(number.saturating_sub(2));
    let hint = match notation {
        _ if problem.code != Code::Syntax => return problem,
        _ if text.trim_start().starts_with("```") => "remove the ``` lines around the text",
        _ if near.any(|line| line.contains('\u{a0}')) => {
            "there is a no-break space here or just above; type an ordinary one"
        }
        Notation::Yaml if line.trim_start_matches(' ').starts_with('\t') => {
            "indent with spaces: YAML does not allow tabs there"
        }
        Notation::Yaml if line.contains(": {{") || line.contains(": {%") => {
            "quote a value that starts with `{`, or put it on its own lines after `|`"
        }
        Notation::Yaml if problem.message.contains("mapping values are not allowed") => {
            "quote a value that holds `: `, and check this line's indentation"
        }
        Notation::Yaml if problem.message.contains("expected ':'") => {
            "a line just above needs `key: value`, with a space after the colon, or more indentation"
        }
        Notation::Yaml if problem.message.contains("more than one document") => {
            "remove each `---` line but the first; front matter belongs in a `.md` file"
        }
        Notation::Json if line.trim_start().starts_with(['/', '#']) => {
            "JSON has no comments; remove this one"
        }
        _ => return problem,
    };
    problem.hint(hint)
}
