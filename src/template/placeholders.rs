//! The syntaxes that are plain text with placeholders: Drupal's, and those of other tools' prompt files.

use std::ops::Range;

use minijinja::Value;

use super::analysis::{Analysis, persona_test_in_plain_text};
use super::error::Result;
use super::jinja;
use super::limits::{Budget, Meter};
use crate::prompt::{Argument, Syntax};

/// Something shaped like a placeholder, whether or not it names a declared argument.
#[derive(Debug)]
pub struct Placeholder<'a> {
    pub range: Range<usize>,
    pub name: &'a str,
    /// Where the name is written, if it is: `$ARGUMENTS` and `$0` only stand for one.
    pub name_range: Option<Range<usize>>,
    hint: Option<&'a str>,
    default: Option<&'a str>,
}

impl<'a> Placeholder<'a> {
    fn new(source: &'a str, range: Range<usize>, name: Range<usize>) -> Self {
        Self {
            range,
            name: &source[name.clone()],
            name_range: Some(name),
            hint: None,
            default: None,
        }
    }
}

/// The one free-text argument that a syntax has by convention.
fn free_text(syntax: Syntax) -> Option<&'static str> {
    match syntax {
        Syntax::Claude => Some("arguments"),
        Syntax::Gemini => Some("args"),
        Syntax::Fabric => Some("input"),
        _ => None,
    }
}

/// `arguments` only matters to Claude's `$0` and `$name`, which are otherwise shell code or prices.
pub fn find<'a>(
    syntax: Syntax,
    source: &'a str,
    arguments: &'a [Argument],
) -> Vec<Placeholder<'a>> {
    let opener = match syntax {
        Syntax::Placeholders | Syntax::Gemini | Syntax::Fabric => b'{',
        Syntax::Claude | Syntax::Copilot => b'$',
        Syntax::Jinja | Syntax::Twig | Syntax::Literal => return Vec::new(),
    };
    let mut found: Vec<Placeholder> = Vec::new();
    for start in memchr::memchr_iter(opener, source.as_bytes()) {
        if found.last().is_some_and(|last| start < last.range.end) {
            continue;
        }
        found.extend(match syntax {
            Syntax::Claude => dollar(source, start, arguments),
            Syntax::Copilot => input(source, start),
            Syntax::Gemini => braces(source, start, false).filter(|found| found.name == "args"),
            _ => braces(source, start, syntax == Syntax::Placeholders),
        });
    }
    found
}

fn skip(source: &str, from: usize, over: impl Fn(u8) -> bool) -> usize {
    let rest = source.as_bytes()[from..].iter();
    from + rest.take_while(|&&byte| over(byte)).count()
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// `{{name}}`, or with `spaced` also `{{ name }}`.
fn braces(source: &str, start: usize, spaced: bool) -> Option<Placeholder<'_>> {
    source[start..].strip_prefix("{{")?;
    let space = |byte: u8| spaced && (byte.is_ascii_whitespace() || byte == 0x0b);
    let name_start = skip(source, start + 2, space);
    let name = name_start..skip(source, name_start, is_word);
    let close = skip(source, name.end, space);
    (!name.is_empty() && source[close..].starts_with("}}"))
        .then(|| Placeholder::new(source, start..close + 2, name))
}

/// `${input:name}`, `${input:name:hint}` and `${input:name|default}`.
fn input(source: &str, start: usize) -> Option<Placeholder<'_>> {
    const OPEN: &str = "${input:";
    source[start..].strip_prefix(OPEN)?;
    let name_start = start + OPEN.len();
    let name = name_start..skip(source, name_start, |byte| is_word(byte) || byte == b'-');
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
        ..Placeholder::new(source, start..close + 1, name)
    })
}

/// `$ARGUMENTS`, and for named arguments `$name`, `$0` and `$ARGUMENTS[0]`.
fn dollar<'a>(source: &'a str, start: usize, arguments: &'a [Argument]) -> Option<Placeholder<'a>> {
    let named = || {
        let names = arguments.iter().map(|argument| argument.name.as_str());
        names.filter(|&name| name != "arguments")
    };
    let stands_for = |name, end| Placeholder {
        name,
        name_range: None,
        ..Placeholder::new(source, start..end, 0..0)
    };
    let end = skip(source, start + 1, is_word);
    let word = &source[start + 1..end];
    if word == "ARGUMENTS" {
        let indexed = source[end..].strip_prefix('[').and_then(|_| {
            let close = skip(source, end + 1, |byte| byte.is_ascii_digit());
            source[close..].strip_prefix(']')?;
            let name = named().nth(source[end + 1..close].parse().ok()?)?;
            Some(stands_for(name, close + 1))
        });
        return indexed.or_else(|| Some(stands_for("arguments", end)));
    }
    if let Ok(position) = word.parse() {
        let is_price = matches!(source.as_bytes()[end..], [b'.' | b',', b'0'..=b'9', ..]);
        let name = named().nth(position).filter(|_| !is_price)?;
        return Some(stands_for(name, end));
    }
    // A declared name may hold hyphens, so the longest one that fits is meant.
    let fits = |name: &&str| {
        let rest = source[start + 1..].strip_prefix(name);
        !name.is_empty() && rest.is_some_and(|rest| !rest.bytes().next().is_some_and(is_word))
    };
    let end = start + 1 + named().filter(fits).map(str::len).max()?;
    Some(Placeholder::new(source, start..end, start + 1..end))
}

/// What a Claude, Copilot, Gemini or Fabric text declares by its placeholders, in order of first use.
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
    if syntax == Syntax::Fabric {
        arguments
            .entry("input")
            .or_insert_with(|| Argument::new("input"));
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
    }
    analysis
}

/// A place where an argument's value goes.
#[derive(Debug)]
pub struct Hole {
    pub range: Range<usize>,
    pub name: Value,
    /// Goes before a given value.
    pub lead: &'static str,
    /// The part of the source that is printed when there is no value.
    pub fallback: Range<usize>,
}

#[derive(Debug)]
pub struct Pattern {
    pub source: Box<str>,
    pub holes: Vec<Hole>,
}

impl Pattern {
    pub fn compile(syntax: Syntax, source: &str, arguments: &[Argument]) -> Self {
        let declared = |name: &str| arguments.iter().any(|argument| argument.name == name);
        let mut holes: Vec<Hole> = find(syntax, source, arguments)
            .into_iter()
            .filter(|found| declared(found.name))
            .map(|found| Hole {
                name: Value::from(found.name),
                lead: "",
                fallback: match found.default {
                    Some(text) => found.range.end - 1 - text.len()..found.range.end - 1,
                    None if syntax == Syntax::Fabric && found.name != "input" => {
                        found.range.clone()
                    }
                    None => 0..0,
                },
                range: found.range,
            })
            .collect();
        let unplaced = free_text(syntax).filter(|&name| {
            declared(name) && !holes.iter().any(|hole| hole.name.as_str() == Some(name))
        });
        if let Some(name) = unplaced {
            holes.push(Hole {
                range: source.len()..source.len(),
                name: Value::from(name),
                lead: match source.as_bytes() {
                    [] | [.., b'\n', b'\n'] => "",
                    [.., b'\n'] => "\n",
                    _ => "\n\n",
                },
                fallback: 0..0,
            });
        }
        Self {
            source: source.into(),
            holes,
        }
    }

    pub fn render(&self, args: &Value, budget: &mut Budget) -> Result<String> {
        let mut text = String::with_capacity(self.source.len() + 32 * self.holes.len().min(32));
        let mut done = 0;
        for hole in &self.holes {
            budget.append(&mut text, &self.source[done..hole.range.start])?;
            let value = args.get_item(&hole.name).unwrap_or_default();
            if value.is_undefined() {
                budget.append(&mut text, &self.source[hole.fallback.clone()])?;
            } else {
                text.push_str(hole.lead);
                let value = jinja::printed(&value, budget)?;
                budget.append(&mut text, &value)?;
            }
            done = hole.range.end;
        }
        budget.append(&mut text, &self.source[done..])?;
        Ok(text)
    }
}
