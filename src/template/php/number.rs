//! PHP's numbers: numeric strings, casts, printing and rounding.

use std::fmt;

use minijinja::Value;
use minijinja::value::ValueKind;

use super::value::{expected, is_array, is_markup, is_null, plain_text};
use crate::template::error::{Result, render_error};
use crate::template::lexer::is_space;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    /// The number that `value` is. Strings are not converted.
    pub fn of(value: &Value) -> Option<Self> {
        if !value.is_number() {
            return None;
        }
        let int = value.is_integer().then(|| value.as_i64()).flatten();
        int.map(Self::Int)
            .or_else(|| f64::try_from(value.clone()).ok().map(Self::Float))
    }

    /// A number, or a string that holds a number and nothing else.
    pub fn exactly(value: &Value) -> Option<Self> {
        match value.as_str() {
            Some(text) => Self::parse(text),
            None => Self::of(value),
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (number, rest) = Self::parse_prefix(text)?;
        rest.chars().all(is_space).then_some(number)
    }

    /// The most budget steps that parsing a text as a number can take.
    pub fn cost(text: &str) -> usize {
        match text.as_bytes() {
            [..=b'9', ..] => text.len() / 32,
            _ => 0,
        }
    }

    fn parse_prefix(text: &str) -> Option<(Self, &str)> {
        let text = text.trim_start_matches(is_space);
        text.bytes().next().filter(|&first| first <= b'9')?;
        let bytes = text.as_bytes();
        let sign = |at: usize| at + usize::from(matches!(bytes.get(at), Some(b'+' | b'-')));
        let is_digit = |byte: &&u8| byte.is_ascii_digit();
        let digits = |at: usize| at + bytes[at..].iter().take_while(is_digit).count();
        let mut end = digits(sign(0));
        if bytes.get(end) == Some(&b'.') {
            end = digits(end + 1);
        }
        if matches!(bytes.get(end), Some(b'e' | b'E')) && digits(sign(end + 1)) > sign(end + 1) {
            end = digits(sign(end + 1));
        }
        let (number, rest) = text.split_at(end);
        let int = number.parse().map(Self::Int).ok();
        Some((int.or_else(|| number.parse().map(Self::Float).ok())?, rest))
    }

    /// Converts an operand of arithmetic: `"5 apples"` is 5, and `"apples"` is an error.
    pub fn operand(value: &Value) -> Result<Self> {
        match plain_text(value).and_then(Self::parse_prefix) {
            Some((number, _)) => Ok(number),
            None => Self::parameter(value),
        }
    }

    /// Converts a value for a numeric parameter.
    pub fn parameter(value: &Value) -> Result<Self> {
        if is_null(value) || value.kind() == ValueKind::Bool {
            return Ok(Self::Int(value.is_true().into()));
        }
        let number = Self::exactly(value).filter(|_| !is_markup(value));
        number.ok_or_else(|| expected("a number", value))
    }

    /// Converts a value for an integer parameter.
    pub fn integer(value: &Value) -> Result<i64> {
        Self::parameter(value)?.as_int()
    }

    /// `(float)` and `(int)`, which take any text and any array.
    pub fn cast(value: &Value) -> Result<Self> {
        match plain_text(value) {
            Some(text) => Ok(Self::parse_prefix(text).map_or(Self::Int(0), |start| start.0)),
            None if is_array(value) || is_markup(value) => Ok(Self::Int(value.is_true().into())),
            None => Self::parameter(value),
        }
    }

    pub fn as_float(self) -> f64 {
        match self {
            Self::Int(int) => int as f64,
            Self::Float(float) => float,
        }
    }

    /// Drops the fraction. A value out of range is an error, where PHP would wrap it.
    pub fn as_int(self) -> Result<i64> {
        match self {
            Self::Int(int) => Ok(int),
            Self::Float(float) if float.abs() < i64::MAX as f64 => Ok(float as i64),
            Self::Float(_) => Err(render_error(format!("{self} does not fit an integer"))),
        }
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number {
            Number::Int(int) => int.into(),
            Number::Float(float) => float.into(),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int(int) => int.fmt(f),
            Self::Float(float) => f.write_str(&float_text(float, Some(14))),
        }
    }
}

/// Formats with `digits` significant digits, or with the fewest that parse back to the same number.
pub fn float_text(float: f64, digits: Option<usize>) -> String {
    if !float.is_finite() {
        return float.to_string().to_uppercase();
    }
    let scientific = match digits {
        Some(digits) => format!("{float:.*e}", digits.saturating_sub(1)),
        None => format!("{float:e}"),
    };
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    let sign = if float.is_sign_negative() { "-" } else { "" };
    let figures: String = mantissa.matches(|c: char| c.is_ascii_digit()).collect();
    let figures = figures.trim_end_matches('0');
    let whole = exponent.unsigned_abs() as usize + 1;
    if exponent < -4 || exponent >= digits.unwrap_or(17) as i32 {
        let (first, rest) = figures.split_at(1);
        format!("{sign}{first}.{rest:0<1}E{exponent:+}")
    } else if exponent < 0 {
        format!("{sign}0.{}{figures}", "0".repeat(whole - 2))
    } else if figures.len() <= whole {
        format!("{sign}{figures:0<whole$}")
    } else {
        format!("{sign}{}.{}", &figures[..whole], &figures[whole..])
    }
}

/// Rounds halves away from zero, going by the decimal digits as written: 1.955 gives 1.96.
pub fn round(float: f64, places: i64) -> f64 {
    let places = places.clamp(-400, 400);
    let shift = |float: f64, digits: usize, by: i64| {
        let scientific = format!("{float:.digits$e}");
        let (mantissa, exponent) = scientific.split_once('e')?;
        let exponent = exponent.parse::<i64>().ok()? + by;
        format!("{mantissa}e{exponent}").parse::<f64>().ok()
    };
    shift(float, 14, places)
        .filter(|scaled| scaled.abs() < 1e15)
        .and_then(|scaled| shift(scaled.round(), 15, -places))
        .unwrap_or(float)
}
