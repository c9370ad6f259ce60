//! Escapes directives, so that a client passes text to its model and does not execute or expand it.

use std::borrow::Cow;

/// U+2060 WORD JOINER. The clients have no escape for their directives, and this one has no
/// width, so the text still reads the same.
pub(super) const JOINER: char = '\u{2060}';

/// Breaks up every shell directive, file mention and placeholder that a known client
/// acts on. Give it the whole final text, since a directive can span two parts.
pub fn escape_directives(text: &str) -> Cow<'_, str> {
    let (mut out, mut done) = (String::new(), 0);
    for at in memchr::memchr3_iter(b'!', b'$', b'@', text.as_bytes()) {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let (break_before, break_after) = match text.as_bytes()[at] {
            // A placeholder that expands to nothing would put `!` next to a backtick, forming a
            // directive.
            b'!' => (before.ends_with("```"), after.starts_with(['`', '$'])),
            b'$' => (false, is_placeholder(after)),
            // Claude Code looks for a space before `@`. opencode only rules out a word there.
            _ if !is_mention(before, after) => (false, false),
            _ => (before.chars().next_back().is_none_or(is_space), true),
        };
        for (is_needed, position) in [(break_before, at), (break_after, at + 1)] {
            if is_needed {
                out.push_str(&text[done..position]);
                out.push(JOINER);
                done = position;
            }
        }
    }
    match out.is_empty() {
        true => text.into(),
        false => (out + &text[done..]).into(),
    }
}

fn is_placeholder(after: &str) -> bool {
    let names = ["ARGUMENTS", "{CLAUDE_", "{input:"];
    after.starts_with(|c: char| c.is_ascii_digit()) || names.iter().any(|it| after.starts_with(it))
}

/// Whether the `@` between these may name a file. An e-mail address or a diff's `@@` does not.
fn is_mention(before: &str, after: &str) -> bool {
    let name = after.strip_prefix('@').unwrap_or(after);
    !before.ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '`'))
        && name.starts_with(|c: char| !c.is_ascii_whitespace())
}

/// JavaScript's `\s` also matches a byte order mark.
fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}
