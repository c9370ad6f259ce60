//! Finds and renames arguments by their tokens, which also works while the text doesn't parse.

use std::ops::Range;

use super::roles::{Role, roles};
use crate::prompt::{Argument, Syntax};
use crate::template::lexer::{Dialect, Kind, is_name, lex};
use crate::template::placeholders;

/// Each place that names an argument, in order.
pub fn argument_names(dialect: Dialect, source: &str) -> Vec<Range<usize>> {
    let lexemes = lex(dialect, source);
    let roles = roles(dialect, &lexemes);
    let is = |at: usize, text| lexemes.get(at).is_some_and(|lexeme| lexeme.is(text));
    // The inside of a string that is a whole expression.
    let string = |at: usize| {
        let string = lexemes.get(at).filter(|it| it.kind == Kind::String)?;
        let is_whole = [",", ")", "]"].iter().any(|end| is(at + 1, end));
        is_whole.then(|| string.start + 1..string.range().end - 1)
    };
    let name_after = |at: usize| {
        let in_attribute_call = is(at + 1, ",") && at >= 2 && is(at - 2, "attribute");
        if is(at + 1, ".") && is(at + 3, "(") {
            string(at + 4).filter(|_| is(at + 2, "get"))
        } else if is(at + 1, ".") && roles.get(at + 2) == Some(&Some(Role::Attribute)) {
            Some(lexemes[at + 2].range())
        } else {
            string(at + 2).filter(|_| is(at + 1, "[") || in_attribute_call)
        }
    };
    (0..lexemes.len())
        .filter(|&at| is(at, "args") && roles[at] == Some(Role::Variable))
        .filter_map(name_after)
        .collect()
}

/// Changes each place that names the argument, and no other text.
pub fn rename_argument(syntax: Syntax, source: &str, old: &str, new: &str) -> String {
    let declared = [Argument::new(old)];
    let places: Vec<Range<usize>> = match Dialect::of(syntax) {
        Some(dialect) => (argument_names(dialect, source).into_iter())
            .filter(|name| source[name.clone()] == *old)
            .collect(),
        None => (placeholders::find(syntax, source, &declared).into_iter())
            .filter(|found| found.name == old)
            .filter_map(|found| found.name_range)
            .collect(),
    };
    let mut text = String::with_capacity(source.len());
    let mut done = 0;
    for place in places {
        let before = &source[done..place.start];
        match before
            .trim_end()
            .strip_suffix('.')
            .filter(|_| !is_name(new))
        {
            Some(before) => text.extend([before, "['", new, "']"]),
            None => text.extend([before, new]),
        }
        done = place.end;
    }
    text + &source[done..]
}
