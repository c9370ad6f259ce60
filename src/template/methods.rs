//! Python's methods, which neither syntax has, and what to write in their place.

use super::error::{BoxedError, unknown_name};
use crate::prompt::Syntax;

/// Each method with its equivalent in Jinja and in Twig.
#[rustfmt::skip]
const SPELLINGS: &[(&str, &str, &str)] = &[
    ("append", "set list = list + [item]", "set list = list|merge([item])"),
    ("capitalize", "value|capitalize", "value|capitalize"),
    ("count", "value|split(part)|length - 1", "value|split(part)|length - 1"),
    ("endswith", "value is endingwith(text)", "value ends with text"),
    ("find", "part in value", "part in value"),
    ("format", "'%s'|format(value)", "'%s'|format(value)"),
    ("get", "map.key|default(other)", "map.key ?? other"),
    ("islower", "value is lower", "value == value|lower"),
    ("isupper", "value is upper", "value == value|upper"),
    ("items", "map|items", "for key, value in map"),
    ("join", "list|join(separator)", "list|join(separator)"),
    ("keys", "map|keys", "map|keys"),
    ("lower", "value|lower", "value|lower"),
    ("lstrip", "value|trim", "value|trim(side='left')"),
    ("replace", "value|replace(old, new)", "value|replace({(old): new})"),
    ("rstrip", "value|trim", "value|trim(side='right')"),
    ("split", "value|split(separator)", "value|split(separator)"),
    ("splitlines", "value|lines", "value|split(\"\\n\")"),
    ("startswith", "value is startingwith(text)", "value starts with text"),
    ("strftime", "value|date('Y-m-d')", "value|date('Y-m-d')"),
    ("strip", "value|trim", "value|trim"),
    ("title", "value|title", "value|title"),
    ("upper", "value|upper", "value|upper"),
    ("values", "map|items|map('last')", "for value in map"),
];

fn spelling(syntax: Syntax, name: &str) -> Option<&'static str> {
    let &(_, jinja, twig) = SPELLINGS.iter().find(|row| row.0 == name)?;
    Some(if syntax == Syntax::Twig { twig } else { jinja })
}

pub fn is_pythons(name: &str) -> bool {
    spelling(Syntax::Jinja, name).is_some()
}

/// `key` is the first argument of a method of `args`, where it is plain text.
pub fn unknown(syntax: Syntax, name: &str, key: Option<&str>) -> BoxedError {
    let hint = match (spelling(syntax, name), key) {
        (_, Some(key)) if name == "get" => {
            format!("write `args.{key}`, or `args.{key}|default(other)`")
        }
        (Some(spelling), _) => format!("write `{spelling}`"),
        (None, _) => "values have no methods; use a filter, as in `value|trim`".to_owned(),
    };
    unknown_name("method", name).hint(hint)
}
