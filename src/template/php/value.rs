//! PHP's rules for types, null and truthiness, applied to template values.

use minijinja::Value;
use minijinja::value::ValueKind;

use super::date::Moment;
use crate::template::error::{BoxedError, Result, render_error};

pub fn is_array(value: &Value) -> bool {
    matches!(
        value.kind(),
        ValueKind::Seq | ValueKind::Map | ValueKind::Iterable
    )
}

/// Turns a missing or undefined value into null, since PHP has no undefined value.
pub fn or_null(value: Option<Value>) -> Value {
    let value = value.filter(|value| !value.is_undefined());
    value.unwrap_or_else(|| ().into())
}

/// Rejects `loop`, `cms` and the result of `diff` as whole values. Only their attributes work.
pub fn check_data(value: &Value) -> Result<()> {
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

/// Text that a block or a macro produced. Twig wraps it in a `Markup` object, not a string.
pub fn is_markup(value: &Value) -> bool {
    value.is_safe()
}

/// The text of a real string, which excludes markup.
pub fn plain_text(value: &Value) -> Option<&str> {
    value.as_str().filter(|_| !is_markup(value))
}

pub fn date_is_not_text() -> BoxedError {
    render_error("a date is not text").hint("format it, as in `|date('Y-m-d')`")
}

/// The error for a value of the wrong type.
pub fn expected(what: &str, value: &Value) -> BoxedError {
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
