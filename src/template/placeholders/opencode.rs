//! opencode's rules for placeholders and typed input. `.ci/interop dialects` checks them against
//! the real tool.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::placeholder::{Placeholder, Reads, leading_digits};

static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?i:\[Image\s+[0-9]+\])|"[^"]*"|'[^']*'|[^\s"']+"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// `$ARGUMENTS` and `$N`, wherever they are. The highest number takes the rest of the line.
pub fn find(source: &str) -> Vec<Placeholder<'_>> {
    let at = |start: usize| {
        let (text, reads) = match leading_digits(&source[start + 1..]) {
            "" if source[start..].starts_with("$ARGUMENTS") => ("ARGUMENTS", Reads::Line),
            "" => return None,
            digits => (digits, Reads::Word(digits.parse().unwrap_or(usize::MAX))),
        };
        Some(Placeholder::typed(start..start + 1 + text.len(), reads))
    };
    let dollars = memchr::memchr_iter(b'$', source.as_bytes());
    let mut found: Vec<Placeholder> = dollars.filter_map(at).collect();
    let numbers = found.iter().filter_map(|it| match it.reads {
        Reads::Word(number) => Some(number),
        _ => None,
    });
    let highest = numbers.max().unwrap_or_default();
    for placeholder in &mut found {
        if placeholder.reads == Reads::Word(highest) {
            placeholder.reads = Reads::WordsFrom(highest);
        }
    }
    found
}

/// Every quote ends a word, and a backslash escapes nothing.
pub fn split(line: &str) -> Vec<String> {
    let unquoted = |word: &str| match word.strip_prefix(['"', '\'']) {
        Some(inside) => inside[..inside.len() - 1].to_owned(),
        None => word.to_owned(),
    };
    let words = WORD.find_iter(line);
    words.map(|word| unquoted(word.as_str())).collect()
}

/// The text for `$number`. opencode counts from 1, so `$0` is the index -1 of a JavaScript array.
pub fn word(words: &[String], number: usize, takes_rest: bool) -> Cow<'_, str> {
    match (number.checked_sub(1), takes_rest) {
        (Some(at), true) => words.get(at..).unwrap_or_default().join(" ").into(),
        (Some(at), false) => words.get(at).map_or("", String::as_str).into(),
        (None, true) => words.last().map_or("", String::as_str).into(),
        (None, false) => "undefined".into(),
    }
}
