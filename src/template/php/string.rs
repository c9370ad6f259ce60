//! PHP's conversions of a value to a string.

use std::borrow::Cow;

use minijinja::Value;
use minijinja::value::ValueKind;

use super::date::Moment;
use super::number::Number;
use super::value::{date_is_not_text, expected, is_array};
use crate::template::error::Result;

/// The characters that `trim` removes by default.
pub const TRIM_CHARS: [char; 6] = [' ', '\t', '\n', '\r', '\0', '\x0b'];

/// What `echo` prints.
pub fn text(value: &Value) -> Result<Cow<'_, str>> {
    if is_array(value) {
        return Ok("Array".into());
    }
    strict_text(value)
}

/// Converts a value for a string parameter. Unlike `echo`, this rejects arrays.
pub fn strict_text(value: &Value) -> Result<Cow<'_, str>> {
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
