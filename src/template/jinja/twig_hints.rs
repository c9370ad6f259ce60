//! Recognizes Twig in a `jinja` template, and says how to write the same in Jinja.

use minijinja::Value;
use minijinja::value::ValueKind;

use crate::template::error::{BoxedError, ErrorKind, Result, TemplateError};

/// Twig syntax that Jinja can't parse, each with a hint for the Jinja equivalent.
const SPELLINGS: &[(&str, &str)] = &[
    ("elseif", "write `elif`"),
    ("endverbatim", "write `raw` and `endraw`"),
    ("verbatim", "write `raw` and `endraw`"),
    ("endapply", "write `filter` and `endfilter`"),
    ("apply", "write `filter` and `endfilter`"),
    ("??", "write `a|default(b)`"),
    ("?:", "write `a or b`"),
    ("?", "write `b if a else c`"),
    ("<=>", "write `sort(attribute='name')`"),
    ("=>", "use `map`, `select` or `selectattr`"),
    ("...", "join lists with `+`, or write `*list` in a call"),
    ("xor", "write `(not a) != (not b)`"),
    ("..", "write `range(first, last + 1)`"),
    ("starts with", "write `a is startingwith(b)`"),
    ("ends with", "write `a is endingwith(b)`"),
    ("same as", "write `a is sameas(b)`"),
    ("divisible by", "write `a is divisibleby(b)`"),
    ("has some", "use `select`"),
    ("has every", "use `reject`"),
    ("matches", "use `in`, as Jinja has no regular expressions"),
    ("b-and", "use arithmetic, as Jinja has no bit operators"),
    ("b-or", "use arithmetic, as Jinja has no bit operators"),
    ("b-xor", "use arithmetic, as Jinja has no bit operators"),
    (
        "only",
        "leave it out, as a partial always sees its includer's variables",
    ),
    ("with {", "`set` the variables first"),
    ("{{~", "trim with `-`"),
    ("{%~", "trim with `-`"),
    ("~}}", "trim with `-`"),
    ("~%}", "trim with `-`"),
];

pub fn needs_twig(message: impl Into<String>, fix: &str) -> BoxedError {
    TemplateError::new(ErrorKind::NeedsTwig, message).hint(format!("{fix}, or set `syntax: twig`"))
}

/// Looks for Twig in the tag where Jinja's parser gave up.
pub fn in_tag(source: &str, failed_at: usize) -> Option<BoxedError> {
    let before = source.get(..source.ceil_char_boundary(failed_at + 1))?;
    let start = before.rfind("{{").max(before.rfind("{%"))?;
    let mut quote = None;
    let mut tag: Vec<u8> = Vec::new();
    for &byte in &source.as_bytes()[start..] {
        let is_quoted = quote.is_some();
        quote = match quote {
            None if byte == b'"' || byte == b'\'' => Some(byte),
            Some(open) if open == byte => None,
            same => same,
        };
        tag.push(if is_quoted { b'\'' } else { byte });
        if start + tag.len() > failed_at && (tag.ends_with(b"}}") || tag.ends_with(b"%}")) {
            break;
        }
    }
    if !tag.ends_with(b"}") {
        return None;
    }
    let found = SPELLINGS.iter().filter_map(|&(twig, fix)| {
        let mut places = memchr::memmem::find_iter(&tag, twig).map(|at| start + at);
        // Jinja reads `..` and the second word of a test before it fails.
        let at = places.find(|at| (*at..=at + twig.len()).contains(&failed_at))?;
        Some((at..at + twig.len(), twig, fix))
    });
    let (range, twig, fix) = found.min_by_key(|(range, ..)| range.start)?;
    Some(needs_twig(format!("`{twig}` is Twig, not Jinja"), fix).at(range))
}

pub fn range() -> BoxedError {
    needs_twig("`..` is Twig, not Jinja", "write `range(first, last + 1)`")
}

pub fn bare_key() -> BoxedError {
    needs_twig(
        "a key of this map is undefined: Jinja reads a bare key as a variable",
        "put the key in quotes",
    )
}

pub fn text_as_number(argument: Option<&str>) -> BoxedError {
    let what = argument.map_or("text".into(), |name| format!("the text argument `{name}`"));
    needs_twig(
        format!("{what} is used as a number, which Jinja does not convert"),
        "give the argument `type: integer` or `type: number`, or add `|int`",
    )
}

pub fn text_as_factor(argument: &str) -> BoxedError {
    let mut error = text_as_number(Some(argument));
    let hint = error.hint.get_or_insert_default();
    hint.push_str("; to repeat the text, add `|string`");
    error
}

pub fn unpacking(message: &str) -> BoxedError {
    needs_twig(
        message,
        "to loop over a map's keys and values, write `for key, value in map|items`",
    )
}

/// `written` is a string with its quotes.
pub fn check_string(written: &str) -> Result<()> {
    let inserts = |(_, rest): (&str, &str)| rest.contains('}');
    if written.starts_with('"') && written.split_once("#{").is_some_and(inserts) {
        return Err(needs_twig(
            "`#{…}` in a string is Twig, and Jinja would print it as it stands",
            "join the parts with `~`, use single quotes to keep it as text",
        ));
    }
    Ok(())
}

/// A name that only Twig has.
pub fn by_name(what: &str, name: &str) -> Option<BoxedError> {
    let fix = match (what, name) {
        ("test", "empty") => "write `not value`",
        ("test", "null") => "write `is none`",
        ("test", "same") => "write `is sameas(value)`",
        ("test", "divisible") => "write `is divisibleby(number)`",
        ("filter", "filter") => "use `select` or `selectattr`",
        ("filter", "find") => "use `select` or `selectattr`, then `first`",
        ("filter", "reduce") => "use `sum` or a loop",
        ("function", "max" | "min") => "write `[a, b]|max` or `[a, b]|min`",
        ("function", "attribute") => "write `value[name]`",
        ("function", "cycle") => "write `loop.cycle(a, b)`",
        ("function", "include" | "source") => "use the `include` tag",
        ("function", "constant" | "random") => "write the value out",
        ("name", "null" | "NULL" | "NONE") => "write `none`",
        ("name", "TRUE" | "FALSE") => "write it in lower case",
        ("name", "_self") => "call the macro by its name alone",
        ("name", "loop.parent") => "`set` a variable to `loop.index` in the outer loop",
        _ => return None,
    };
    Some(needs_twig(
        format!("the {what} `{name}` is Twig, not Jinja"),
        fix,
    ))
}

/// Jinja has these filters too, but would take Twig's arguments to mean something else.
pub fn check_filter_call(name: &str, args: &[Value]) -> Result<()> {
    let is_text = |value: &Value| value.as_str().is_some();
    let holds_text = |list: &Value| list.get_item_by_index(0).is_ok_and(|first| is_text(&first));
    let fix = match (name, args) {
        ("slice", [subject, _, rest @ ..])
            if is_text(subject) || rest.first().is_some_and(Value::is_number) =>
        {
            "write `value[start:end]`"
        }
        ("replace", [_, pairs]) if pairs.kind() == ValueKind::Map && !pairs.is_kwargs() => {
            "write `replace(old, new)`"
        }
        ("join", [list, _, last]) if is_text(last) && holds_text(list) => {
            "write the last separator in a loop, with `loop.last`"
        }
        ("round", [_, _, method]) if is_text(method) => "use `//` or `int` to round down",
        ("trim", [_, _, _]) => "trim both ends",
        ("e" | "escape", [_, _]) => "use `tojson` or `urlencode`",
        _ => return Ok(()),
    };
    let message = format!("`{name}` with these arguments is Twig, not Jinja");
    Err(needs_twig(message, fix))
}
