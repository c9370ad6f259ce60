//! Claude Code's rules for placeholders and typed input. `.ci/interop dialects` checks them against
//! the real tool.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::placeholder::{Placeholder, Reads, TYPED_LINE, is_space, leading_digits};

/// The prefix for input that is appended because no placeholder used it.
pub const APPENDED: &str = "\n\nARGUMENTS: ";

/// The only awk programs that are left alone: those that just print fields.
static AWK: LazyLock<Regex> = LazyLock::new(|| {
    let separator = r#"(?:-F *(?:'[^'\n$]*'|"[^"\n$]*"|[^\s'"$]+) +)?"#;
    let program = r"'\{ *print *\$[0-9]+(?:[ ,]*\$[0-9]+)* *\}'";
    Regex::new(&format!(r"(?-u:\b)[gmn]?awk +{separator}{program}")).expect("a valid pattern")
});

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The placeholders and their escapes, in order. `names` are those under `arguments` in the front matter.
pub fn find<'a>(source: &'a str, names: &[&'a str]) -> Vec<Placeholder<'a>> {
    let mut awk_programs = AWK.find_iter(source).peekable();
    let mut found: Vec<Placeholder> = Vec::new();
    for start in memchr::memchr_iter(b'$', source.as_bytes()) {
        if found.last().is_some_and(|last| start < last.range.end) {
            continue;
        }
        let (before, after) = (&source[..start], &source[start + 1..]);
        let placeholder = named(source, start, names).or_else(|| spelled_out(source, start));
        let digits = leading_digits(after);
        match before.len() - before.trim_end_matches('\\').len() {
            _ if placeholder.is_none() && digits.is_empty() => {}
            1 => found.push(Placeholder::typed(start - 1..start, Reads::Escape)),
            backslashes if backslashes % 2 == 1 => {}
            _ if placeholder.is_some() => found.extend(placeholder),
            _ => {
                while awk_programs.next_if(|it| it.end() <= start).is_some() {}
                let is_awk = awk_programs.peek().is_some_and(|it| it.start() < start);
                if let [digit] = digits.as_bytes()
                    && !(is_awk || after[1..].starts_with(is_word) || is_price(before, &after[1..]))
                {
                    let word = Reads::Word(usize::from(digit - b'0'));
                    found.push(Placeholder::typed(start..start + 2, word));
                }
            }
        }
    }
    for placeholder in &mut found {
        if let Reads::Word(position) = placeholder.reads {
            placeholder.name = names.get(position).unwrap_or(&TYPED_LINE);
        }
    }
    found
}

/// `$name`. A name may hold hyphens, so the longest one that fits is meant.
fn named<'a>(source: &'a str, start: usize, names: &[&str]) -> Option<Placeholder<'a>> {
    let fits = |(_, name): &(usize, &&str)| {
        let rest = source[start + 1..].strip_prefix(**name);
        rest.is_some_and(|rest| !rest.starts_with(|c| is_word(c) || c == '['))
    };
    let candidates = names.iter().enumerate().filter(fits);
    let (position, name) = candidates.max_by_key(|(_, name)| name.len())?;
    let end = start + 1 + name.len();
    Some(Placeholder {
        reads: Reads::NamedWord(position),
        ..Placeholder::named(source, start..end, start + 1..end)
    })
}

/// `$ARGUMENTS` or `$ARGUMENTS[0]`.
fn spelled_out(source: &str, start: usize) -> Option<Placeholder<'_>> {
    let after = source[start..].strip_prefix("$ARGUMENTS")?;
    let index = after.strip_prefix('[').and_then(|inside| {
        let digits = Some(leading_digits(inside)).filter(|it| !it.is_empty())?;
        let rest = inside[digits.len()..].strip_prefix(']')?;
        Some((rest, Reads::Word(digits.parse().unwrap_or(usize::MAX))))
    });
    let (rest, reads) = index.unwrap_or((after, Reads::Line));
    Some(Placeholder::typed(start..source.len() - rest.len(), reads))
}

/// Whether a `$` and one digit between these texts are a price: `$1.50`, `$1,000` or `US$1`.
fn is_price(before: &str, after: &str) -> bool {
    let digits_after = |mark| after.strip_prefix(mark).map_or("", leading_digits).len();
    let before_currency = before.trim_end_matches(|c: char| c.is_ascii_uppercase());
    let has_currency = matches!(before.len() - before_currency.len(), 1 | 2)
        && !before_currency.ends_with(|c| is_word(c) || c == '-');
    digits_after('.') > 0 || digits_after(',') == 3 || has_currency
}

/// Splits a typed line much as a shell would. Apostrophes and Windows paths survive, and nothing is expanded.
pub fn split(line: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let mut chars = line.chars();
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        match c {
            ' ' | '\t' | '\n' | '\r' => words.extend(word.take()),
            '\\' if !rest.is_empty() && !rest.starts_with(is_word) => {
                if let Some(escaped) = chars.next().filter(|&next| next != '\n') {
                    word.get_or_insert_default().push(escaped);
                }
            }
            '"' | '\'' if let Some(end) = closing_quote(c, rest) => {
                word.get_or_insert_default().push_str(&rest[..end]);
                chars = rest[end + 1..].chars();
            }
            '"' | '\'' if word.is_none() => {
                word = Some(format!("{c}{rest}"));
                break;
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    words
}

fn closing_quote(quote: char, text: &str) -> Option<usize> {
    let mut is_escaped = false;
    text.find(|c| {
        let closes = c == quote && !is_escaped;
        is_escaped = quote == '"' && c == '\\' && !is_escaped;
        closes
    })
}

/// Quotes a value so that it is split as a single word.
pub fn quote(value: &str) -> Cow<'_, str> {
    match value {
        _ if !value.is_empty() && !value.contains(is_space) => value.into(),
        _ if value.contains('"') && !value.contains('\'') => format!("'{value}'").into(),
        _ => format!("\"{value}\"").into(),
    }
}

/// Typed text as it is inserted, with each `!` that could start a shell directive escaped.
pub fn escape(value: &str) -> Cow<'_, str> {
    if !value.contains('!') {
        return value.into();
    }
    let mut escaped = String::with_capacity(value.len() + 4);
    for c in value.replace("`!", "` !").replace("!`", "! `").chars() {
        if c == '!' && escaped.chars().next_back().is_none_or(is_space) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped.into()
}

/// Where in `next` a space goes, if joining it to `text` at a placeholder would form a shell directive.
pub fn directive_break(text: &str, next: &str) -> Option<usize> {
    let starts_word = |text: &str| text.chars().next_back().is_none_or(is_space);
    let ticks = next.bytes().take(3).take_while(|&it| it == b'`').count();
    if ticks > 0 && text.strip_suffix('!').is_some_and(starts_word) {
        Some(0)
    } else if ticks < 3 && next[ticks..].starts_with('!') && text.ends_with(&"```"[ticks..]) {
        Some(ticks)
    } else {
        (next.starts_with("!`") && starts_word(text)).then_some(1)
    }
}
