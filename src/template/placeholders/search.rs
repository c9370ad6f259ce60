//! Finds the placeholders in a text, by the rules of its syntax.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::placeholder::{Placeholder, Reads, TYPED_LINE};
use super::{claude, opencode};
use crate::prompt::{Argument, Syntax};
use crate::template::analysis::{Analysis, persona_test_in_plain_text};

/// The one free-text argument that a syntax has by convention.
pub fn free_text(syntax: Syntax) -> Option<&'static str> {
    match syntax {
        Syntax::Claude | Syntax::Skill | Syntax::Opencode => Some(TYPED_LINE),
        Syntax::Gemini => Some("args"),
        Syntax::Fabric => Some("input"),
        _ => None,
    }
}

/// The placeholders, in order. `arguments` only matters to Claude Code's `$name`.
pub fn find<'a>(
    syntax: Syntax,
    source: &'a str,
    arguments: &'a [Argument],
) -> Vec<Placeholder<'a>> {
    let mut found = find_with_escapes(syntax, source, arguments);
    found.retain(|it| it.reads != Reads::Escape);
    found
}

/// The positions of the numbered placeholders, such as `$1`, that the syntax replaces.
pub fn numbered_placeholders(syntax: Syntax, source: &str) -> Vec<Range<usize>> {
    let ranges = find(syntax, source, &[]).into_iter().map(|it| it.range);
    let is_numbered = |range: &Range<usize>| source.as_bytes()[range.start + 1].is_ascii_digit();
    ranges.filter(is_numbered).collect()
}

pub fn find_with_escapes<'a>(
    syntax: Syntax,
    source: &'a str,
    arguments: &'a [Argument],
) -> Vec<Placeholder<'a>> {
    let each = |opener| memchr::memchr_iter(opener, source.as_bytes());
    let in_braces = |spaced| each(b'{').filter_map(move |start| braces(source, start, spaced));
    let mut found: Vec<Placeholder> = match syntax {
        Syntax::Jinja | Syntax::Twig | Syntax::Literal => Vec::new(),
        Syntax::Placeholders => in_braces(true).collect(),
        Syntax::Fabric => in_braces(false).collect(),
        Syntax::Gemini => (in_braces(false).filter(|it| it.name == "args"))
            .map(|found| Placeholder {
                reads: Reads::Line,
                ..found
            })
            .collect(),
        Syntax::Copilot => inputs(source).collect(),
        Syntax::Opencode => opencode::find(source),
        Syntax::Claude | Syntax::Skill => {
            claude::find(source, &word_names(syntax, source, arguments))
        }
    };
    if syntax == Syntax::Skill {
        found.extend(inputs(source));
        found.sort_by_key(|it| it.range.start);
        // An input's hint or default may hold a `$1`.
        found.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    }
    found
}

/// The names of Claude Code's positional arguments, in order.
pub fn word_names<'a>(syntax: Syntax, source: &str, arguments: &'a [Argument]) -> Vec<&'a str> {
    let mut names = indexmap::IndexSet::new();
    if matches!(syntax, Syntax::Claude | Syntax::Skill) {
        names.extend(arguments.iter().map(|it| it.name.as_str()));
        names.retain(|&name| !name.is_empty() && name != TYPED_LINE);
    }
    if syntax == Syntax::Skill && !names.is_empty() {
        let inputs: indexmap::IndexSet<&str> = inputs(source).map(|it| it.name).collect();
        names.retain(|name| !inputs.contains(name));
    }
    names.into_iter().collect()
}

fn skip(source: &str, from: usize, over: impl Fn(char) -> bool) -> usize {
    source.len() - source[from..].trim_start_matches(over).len()
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || is_combining_mark(c)
}

fn inputs(source: &str) -> impl Iterator<Item = Placeholder<'_>> {
    memchr::memchr_iter(b'$', source.as_bytes()).filter_map(|start| input(source, start))
}

/// `{{name}}`, or with `spaced` also `{{ name }}`.
fn braces(source: &str, start: usize, spaced: bool) -> Option<Placeholder<'_>> {
    source[start..].strip_prefix("{{")?;
    let space = |c: char| spaced && (c.is_ascii_whitespace() || c == '\x0b');
    let name_start = skip(source, start + 2, space);
    let name = name_start..skip(source, name_start, is_word);
    let close = skip(source, name.end, space);
    (!name.is_empty() && source[close..].starts_with("}}"))
        .then(|| Placeholder::named(source, start..close + 2, name))
}

/// `${input:name}`, `${input:name:hint}` and `${input:name|default}`.
fn input(source: &str, start: usize) -> Option<Placeholder<'_>> {
    const OPEN: &str = "${input:";
    source[start..].strip_prefix(OPEN)?;
    let name_start = start + OPEN.len();
    let name = name_start..skip(source, name_start, |c| is_word(c) || c == '-');
    // Stopping at the next opener keeps the search linear when none is ever closed.
    let close = source[name.end..]
        .match_indices(['}', '\n', '$'])
        .map(|(at, _)| name.end + at)
        .find(|&at| !source[at..].starts_with('$') || source[at..].starts_with(OPEN))
        .filter(|&at| source[at..].starts_with('}') && !name.is_empty())?;
    let extra = &source[name.end..close];
    let (hint, default) = (extra.strip_prefix(':'), extra.strip_prefix('|'));
    (extra.is_empty() || hint.is_some() || default.is_some()).then(|| Placeholder {
        hint,
        default,
        ..Placeholder::named(source, start..close + 1, name)
    })
}

/// The arguments implied by another tool's placeholders, in order of first use, and its free-text
/// argument.
pub fn arguments_in(syntax: Syntax, source: &str) -> Vec<Argument> {
    let mut arguments = indexmap::IndexMap::new();
    if syntax != Syntax::Placeholders {
        for found in find(syntax, source, &[]) {
            let argument = arguments
                .entry(found.name)
                .or_insert_with(|| Argument::new(found.name));
            let stated = |text: Option<&str>| {
                let text = text.filter(|text| !text.trim().is_empty());
                text.map(str::to_owned)
            };
            argument.description = argument.description.take().or_else(|| stated(found.hint));
            argument.default = argument.default.take().or_else(|| stated(found.default));
        }
    }
    if let Some(name) = free_text(syntax) {
        arguments.entry(name).or_insert_with(|| Argument::new(name));
    }
    arguments.into_values().collect()
}

pub fn analyze(syntax: Syntax, source: &str, arguments: &[Argument]) -> Analysis {
    let mut analysis = Analysis {
        is_parsed: true,
        errors: Vec::from_iter(persona_test_in_plain_text(source)),
        // These syntaxes append the argument if the text has no placeholder for it.
        reads_any_argument: free_text(syntax).is_some(),
        ..Analysis::default()
    };
    for found in find(syntax, source, arguments) {
        analysis.add_printed_argument(found.name, found.range);
        if found.name == TYPED_LINE && matches!(found.reads, Reads::Word(_) | Reads::WordsFrom(_)) {
            analysis.arguments[TYPED_LINE].is_only_printed = false;
        }
    }
    analysis
}
