//! Finds tests of `persona` that can't work as written, and so could send private text to anyone.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{ConditionalError, Operand};
use crate::access::Persona;
use crate::spelling;
use crate::template::error::{BoxedError, ErrorKind, TemplateError, excerpt};

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    /// `==` and `!=`.
    Equality,
    /// The left operand is an item of the right one, or a part of its text.
    PartOf,
}

fn names() -> [&'static str; 3] {
    Persona::ALL.map(Persona::as_str)
}

fn error(message: String, hint: &str, range: &Range<usize>) -> BoxedError {
    let error = TemplateError::new(ErrorKind::PersonaTest, message);
    error.hint(hint).at(range.clone())
}

fn unless_defined(variables: &[&str], error: BoxedError) -> Option<ConditionalError> {
    Some(ConditionalError::new(variables, error))
}

fn not_a_persona(word: &str, range: &Range<usize>) -> Option<ConditionalError> {
    let message = format!("`{}` is not a persona", excerpt(word));
    let hint = "the personas are `public`, `authenticated` and `admin`; test a group with `'name' in groups`";
    unless_defined(
        &["persona"],
        error(message, hint, range).suggest(word, names()),
    )
}

/// Checks one comparison. Anything that doesn't involve `persona`, or a typo of it, passes.
pub fn check(left: &Operand, comparison: Comparison, right: &Operand) -> Option<ConditionalError> {
    use Comparison::{Equality, PartOf};
    use Operand::{List, Text, Variable};
    match (left, comparison, right) {
        (_, PartOf, List(items)) => items.iter().find_map(|item| check(left, Equality, item)),
        (Variable("persona", _), PartOf, Text(words, range)) => {
            let mut words = words.split(|c: char| !c.is_alphanumeric());
            let wrong = words.find(|word| !word.is_empty() && !names().contains(word))?;
            not_a_persona(wrong, range)
        }
        (Text(part, range), PartOf, Variable("persona", _)) => {
            let matches = names().iter().any(|name| name.contains(part));
            not_a_persona(part, range).filter(|_| !matches)
        }
        _ => check_equality(left, right).or_else(|| check_equality(right, left)),
    }
}

/// Checks the right side of `persona == 'admin' or …`, where a bare word is always true.
pub fn check_alternative(right: &Operand) -> Option<ConditionalError> {
    let Operand::Text(word, range) = right else {
        return None;
    };
    let message = format!("`or '{word}'` is true for every caller");
    let error = error(
        message,
        "write `persona in ['admin', 'authenticated']`",
        range,
    );
    unless_defined(&["persona"], error).filter(|_| names().contains(word))
}

fn check_equality(subject: &Operand, other: &Operand) -> Option<ConditionalError> {
    use Operand::{List, Text, Variable};
    match (subject, other) {
        (Variable("persona", _), Text(word, range)) if !word.is_empty() => {
            not_a_persona(word, range).filter(|_| !names().contains(word))
        }
        (Variable("persona", _), Variable(name, range))
            if !matches!(*name, "persona" | "groups" | "args.persona") =>
        {
            let message = format!("`persona` is compared with `{name}`, which is not defined");
            let hint = "put a persona in quotes: 'public', 'authenticated' or 'admin'";
            unless_defined(&["persona", name], error(message, hint, range))
        }
        (Variable("persona", range), List(_)) => {
            let message = "`persona` is one word, and never equals a list".to_owned();
            unless_defined(
                &["persona"],
                error(message, "write `persona in [...]`", range),
            )
        }
        (Variable(name, range), Text(word, _))
            if *name != "persona"
                && names().contains(word)
                && (*name == "args.persona" || spelling::near(name, "persona")) =>
        {
            let message = format!("`{name}` is not defined, so this does not test the caller");
            unless_defined(&[name], error(message, "did you mean `persona`?", range))
        }
        _ => None,
    }
}

/// Finds a test of the caller in text that is sent as written, where it would hide nothing.
///
/// A test in backticks is an example, and is left alone.
pub fn persona_test_in_plain_text(text: &str) -> Option<TemplateError> {
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?xi-u)
            \{[{%] (?: (?u:[^{}])*? [\s(~+-] )?
            (?: persona \s* (?:\|\s*\w+\s*)*
                    (?: [!=]= | =\s*["'](?:admin|public|auth) | ["']
                      | (?:not\s+)?in\s*[\[("'] | is\s+(?:not\s+)?(?:eq|ne|equalto|same|sameas|in|\w+ingwith)\b
                      | (?:starts|ends)\s+with\b )
              | ["'][\w\x20-]+["'] \s* (?: [!=]= | (?:not\s+)?in ) \s* (?:persona|groups) \b )"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    // Most prompts have neither word, and need not pay for building the pattern.
    if !text.contains('{') || !["ersona", "groups"].iter().any(|word| text.contains(word)) {
        return None;
    }
    let found = TEST
        .find_iter(text)
        .find(|found| !text[..found.start()].ends_with('`'))?;
    let message = "this text is not a template, so the test of the caller hides nothing";
    let hint = "test the caller in a body that has `syntax: jinja`; to show a test as an example, put it in backticks";
    Some(*error(message.to_owned(), hint, &found.range()))
}
