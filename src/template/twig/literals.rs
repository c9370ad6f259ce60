//! Decodes plain text, string literals and number literals.

use std::borrow::Cow;

use crate::template::error::{Result, syntax_error};
use crate::template::lexer::{Kind, Lexeme, is_space};
use crate::template::php::{Number, TRIM_CHARS};

const INLINE_SPACE: [char; 4] = [' ', '\t', '\0', '\x0b'];

/// Twig reads every line end as a line feed.
fn with_line_feeds(text: &str) -> Cow<'_, str> {
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        None => text.into(),
    }
}

/// Plain text after whitespace control. `before` holds the two lexemes that precede it.
pub fn text(before: [Option<Lexeme>; 2], text: &str, after: Lexeme) -> Box<str> {
    let whole = with_line_feeds(text);
    let mut text = &*whole;
    if let [word, Some(closer)] = before {
        let inside = match closer.kind {
            Kind::Comment => &closer.text[2..],
            _ => closer.text,
        };
        // In `{#-#}` the `-` belongs to the opening delimiter.
        let belongs_to_opener = closer.kind == Kind::Comment && inside.len() == 3;
        let keeps_line = closer.kind == Kind::ClosePrint
            || closer.kind == Kind::CloseTag
                && word.is_some_and(|word| word.is("verbatim") || word.is("endverbatim"));
        text = match inside.as_bytes() {
            [.., b'-', _, _] if !belongs_to_opener => text.trim_start_matches(is_space),
            [.., b'~', _, _] if !belongs_to_opener => text.trim_start_matches(INLINE_SPACE),
            _ if keeps_line => text,
            _ => text.strip_prefix('\n').unwrap_or(text),
        };
    }
    match after.text.as_bytes().get(2) {
        Some(b'-') => text.trim_end_matches(TRIM_CHARS).into(),
        Some(b'~') => text.trim_end_matches(INLINE_SPACE).into(),
        _ => text.into(),
    }
}

/// A string, or a part of one. Escapes are C's, and any other backslash is dropped.
pub fn string(lexeme: Lexeme<'_>) -> Result<Cow<'_, str>> {
    let closer = match lexeme.kind {
        Kind::StringStart | Kind::StringMiddle => "#{",
        _ => "'",
    };
    let written = with_line_feeds(&lexeme.text[1..lexeme.text.len() - closer.len()]);
    if !written.contains('\\') {
        return Ok(written);
    }
    let mut bytes = Vec::with_capacity(written.len());
    let mut rest = written.as_bytes();
    while let Some((&byte, after)) = rest.split_first() {
        let (byte, length) = match (byte, after) {
            (b'\\', [b'x', first, ..]) if first.is_ascii_hexdigit() => {
                let (code, digits) = parse_byte(&after[1..], 16, 2);
                (code, digits + 1)
            }
            (b'\\', [b'0'..=b'7', ..]) => parse_byte(after, 8, 3),
            (b'\\', [letter, ..]) => match b"abtnvfr".iter().position(|known| known == letter) {
                Some(at) => (7 + at as u8, 1),
                None => (*letter, 1),
            },
            _ => (byte, 0),
        };
        bytes.push(byte);
        rest = &after[length..];
    }
    let not_text = |_| syntax_error("the escapes in this string do not make UTF-8 text");
    let text = String::from_utf8(bytes).map_err(not_text);
    text.map(Cow::Owned)
        .map_err(|fault| fault.at(lexeme.range()))
}

/// Parses up to `max_digits` digits, and returns the byte and the number of digits.
fn parse_byte(bytes: &[u8], radix: u32, max_digits: usize) -> (u8, usize) {
    let digits =
        (bytes.iter().take(max_digits)).map_while(|&byte| char::from(byte).to_digit(radix));
    let (code, count) = digits.fold((0, 0), |(code, count), digit| {
        (code * radix + digit, count + 1)
    });
    (code as u8, count)
}

pub fn number(lexeme: Lexeme) -> Result<Number> {
    Number::parse(lexeme.text)
        .ok_or_else(|| syntax_error("this is not a number").at(lexeme.range()))
}
