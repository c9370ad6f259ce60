//! PHP 8's meaning of values, which Twig inherits: truth, text, numbers, arrays and dates.

mod arithmetic;
pub mod array;
mod compare;
mod date;
mod date_phrase;
mod date_text;
mod interval;
mod number;
mod sort;

use std::borrow::Cow;

use minijinja::Value;
use minijinja::value::ValueKind;

pub use self::arithmetic::Arithmetic;
pub use self::compare::{compare, contains, is_same};
pub use self::date::{Moment, zone_named};
pub use self::interval::Interval;
pub use self::number::{Number, float_text, round};
pub use self::sort::sort;
use super::error::{Fault, Outcome, render_error};

/// What `trim` removes.
pub const BLANKS: [char; 6] = [' ', '\t', '\n', '\r', '\0', '\x0b'];

/// PHP has no undefined value.
pub fn or_null(value: Option<Value>) -> Value {
    let value = value.filter(|value| !value.is_undefined());
    value.unwrap_or_else(|| ().into())
}

/// Refuses `loop`, `cms` and a `diff`, which have attributes here but no items.
pub fn check_data(value: &Value) -> Outcome<()> {
    match value.kind() == ValueKind::Plain && Moment::of(value).is_none() {
        true => Err(
            render_error("`loop`, `cms` and a `diff` are not supported as values")
                .hint("read one of their attributes"),
        ),
        false => Ok(()),
    }
}

pub fn is_null(value: &Value) -> bool {
    value.is_undefined() || value.is_none()
}

pub fn is_true(value: &Value) -> bool {
    match value.as_str() {
        Some(text) => is_markup(value) || !matches!(text, "" | "0"),
        None => value.is_true(),
    }
}

/// Text that a block or a macro produced. Twig keeps it in an object, which is not quite a string.
pub fn is_markup(value: &Value) -> bool {
    value.is_safe()
}

pub fn plain_text(value: &Value) -> Option<&str> {
    value.as_str().filter(|_| !is_markup(value))
}

/// What `echo` prints.
pub fn text(value: &Value) -> Outcome<Cow<'_, str>> {
    if array::is_array(value) {
        return Ok("Array".into());
    }
    strict_text(value)
}

/// What a function that takes a string gets.
pub fn strict_text(value: &Value) -> Outcome<Cow<'_, str>> {
    if let Some(text) = value.as_str() {
        return Ok(text.into());
    }
    match (value.kind(), Number::of(value)) {
        (_, Some(number)) => Ok(number.to_string().into()),
        (ValueKind::Bool, _) if value.is_true() => Ok("1".into()),
        (ValueKind::Bool | ValueKind::None | ValueKind::Undefined, _) => Ok("".into()),
        _ if Moment::of(value).is_some() => Err(date_is_not_text()),
        _ => Err(expected("text", value)),
    }
}

pub fn date_is_not_text() -> Fault {
    render_error("a date is not text").hint("format it, as in `|date('Y-m-d')`")
}

pub fn expected(what: &str, value: &Value) -> Fault {
    let found = match value.kind() {
        ValueKind::Undefined | ValueKind::None => "nothing",
        ValueKind::Bool => "a boolean",
        ValueKind::Number => "a number",
        ValueKind::String if is_markup(value) => "the text of a block",
        ValueKind::String => "text",
        ValueKind::Seq | ValueKind::Iterable => "a list",
        ValueKind::Map => "a map",
        _ if Moment::of(value).is_some() => "a date",
        _ => "an object",
    };
    render_error(format!("expected {what}, not {found}"))
}
