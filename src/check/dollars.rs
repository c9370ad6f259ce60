//! Finds a `$1` that looks like a price or like shell code, but would be replaced as a placeholder.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::directives::code_ranges;
use crate::diagnostic::{Code, Diagnostic, MAX_FINDINGS};
use crate::prompt::{Prompt, Syntax};
use crate::registry::Text;
use crate::template::numbered_placeholders;

/// How many bytes to either side of a placeholder are read.
const CONTEXT: usize = 120;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

static BEFORE_PRICE: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "costs?|costing|priced?|pays?|paid|charges?|spends?|spent|worth|fee|budget";
    let links = "is|of|at|only|just|about|around|under|over|up to";
    regex(&format!(r"(?i)\b({verbs}):?( +({links}))* +$"))
});
static AFTER_PRICE: LazyLock<Regex> = LazyLock::new(|| {
    let periods = "mo|month|yr|year|day|week|hr|hour|user|seat";
    let words = format!("million|billion|dollars?|USD|each|off|(a|an|per) ({periods})");
    regex(&format!(
        r"^([.,][0-9]|[0-9]|[kKMB]\b|/({periods})\b| ({words})\b)"
    ))
});
/// Inside a quoted program, or where a script reads its own parameter.
static BEFORE_SHELL: LazyLock<Regex> = LazyLock::new(|| {
    let program = r#"\b([gmn]?awk|perl|sed)\b[^'\n]*('[^'\n]*'[^'\n]*)* '[^'\n]*"#;
    let parameter = r#"\b(local|readonly|declare) +\w+="?|\bcase +"?|\[\[? +(-[a-z] +)?"?"#;
    regex(&format!(r"({program}|{parameter}|\(\) *\{{[^}}]*)$"))
});

#[derive(Clone, Copy, Debug, PartialEq)]
enum Looks {
    Price,
    Shell,
}

pub fn lint(prompt: &Prompt, text: &Text) -> Vec<Diagnostic> {
    let has_hint = |it: &crate::prompt::Argument| it.description.is_some();
    let declares_words = prompt.arguments.len() > 1 || prompt.arguments.iter().any(has_hint);
    let finding = |(range, looks): (Range<usize>, Looks)| {
        let written = &text.source[range.clone()];
        let looks = match looks {
            Looks::Price => "a price",
            Looks::Shell => "shell code",
        };
        let message = format!("`{written}` looks like {looks}, but a typed word replaces it");
        let hint = match text.syntax {
            Syntax::Opencode => {
                "opencode has no escape; write `USD 5` or `${1}` instead".to_owned()
            }
            _ => format!("to keep it, write `\\{written}`"),
        };
        let finding = Diagnostic::new(Code::AccidentalPlaceholder, message).hint(hint);
        text.in_own_file(finding, &range)
    };
    let found = find(text.syntax, text.source, declares_words).into_iter();
    found.take(MAX_FINDINGS + 1).map(finding).collect()
}

/// A `$1` in Markdown code is probably not meant as a placeholder, unless the rest of the file
/// shows that it takes positional arguments.
fn find(syntax: Syntax, source: &str, declares_words: bool) -> Vec<(Range<usize>, Looks)> {
    let numbered = numbered_placeholders(syntax, source);
    if numbered.is_empty() {
        return Vec::new();
    }
    let mut code = code_ranges(source);
    // In a shell directive, `$1` is usually meant as a placeholder.
    code.retain(|range| !source[..range.start].ends_with('!'));
    let is_code = |at: usize| {
        let next = code.partition_point(|range| range.end <= at);
        code.get(next).is_some_and(|range| range.contains(&at))
    };
    let judged = numbered.into_iter().map(|range| {
        let start = source.floor_char_boundary(range.start.saturating_sub(CONTEXT));
        let (before, after) = (&source[start..range.start], &source[range.start + 2..]);
        let is_price = BEFORE_PRICE.is_match(before) || AFTER_PRICE.is_match(after);
        let is_shell = BEFORE_SHELL.is_match(before);
        let looks = (is_price.then_some(Looks::Price)).or(is_shell.then_some(Looks::Shell));
        (range, looks)
    });
    let judged: Vec<_> = judged.collect();
    let takes_words = declares_words
        || (judged.iter()).any(|(range, looks)| looks.is_none() && !is_code(range.start));
    let suspect = |(range, looks): (Range<usize>, Option<Looks>)| {
        let in_code = (!takes_words && is_code(range.start)).then_some(Looks::Shell);
        Some((range, looks.or(in_code)?))
    };
    judged.into_iter().filter_map(suspect).collect()
}

#[cfg(test)]
mod tests {
    use super::Looks::{Price, Shell};
    use super::*;

    #[test]
    fn only_prices_and_shell_code_that_would_be_replaced_are_reported() {
        use Syntax::{Claude, Opencode};
        for (syntax, source, expected) in [
            (Claude, "A ticket costs only $5 now.", Some(Price)),
            (Claude, "Sell $0 at $9/month.", Some(Price)),
            (Claude, "Sum $0 with awk -F',' '{n += $2}'", Some(Shell)),
            (
                Claude,
                "Fix $0:\n```\ngreet() {\n  echo $1\n}\n```",
                Some(Shell),
            ),
            (Claude, "Use this:\n```sh\ncp \"$1\" out\n```", Some(Shell)),
            (Opencode, "Tea is $2.75.", Some(Price)),
            (Opencode, "Run awk '{print $3}'", Some(Shell)),
            (Claude, r"Tea is $2.75, US$3, $40 or \$5 each.", None),
            (Claude, "Run awk '{print $3}'", None),
            (Claude, "Paint $0 in $1.", None),
            (Claude, "Close $0 with `gh issue close $0`.", None),
            (Claude, "Log: !`git log $0`", None),
            (Syntax::Literal, "A ticket costs $5.", None),
        ] {
            let found = find(syntax, source, false);
            let looks = Vec::from_iter(found.into_iter().map(|(_, looks)| looks));
            assert_eq!(looks, Vec::from_iter(expected), "{source}");
        }
        assert_eq!(find(Claude, "Run `gh issue close $0`.", true), []);
    }
}
