//! PHP 8's comparisons: loose, strict, and Twig's `in`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use minijinja::Value;
use minijinja::value::ValueKind;

use super::{
    Moment, Number, array, check_data, expected, is_markup, is_null, is_true, strict_text,
};
use crate::template::error::Result;
use crate::template::limits::Meter;

/// `<=>`. Values with no order, such as maps with different keys, compare as greater both ways.
pub fn compare(a: &Value, b: &Value, meter: &mut dyn Meter) -> Result<Ordering> {
    let is_null_or_bool = |value: &Value| is_null(value) || value.kind() == ValueKind::Bool;
    Ok(match (a.as_str(), b.as_str()) {
        (Some(a), Some(b)) => return compare_strings(a, b, meter),
        (Some(text), None) if is_null(b) => text.cmp(""),
        (None, Some(text)) if is_null(a) => "".cmp(text),
        _ if is_null_or_bool(a) || is_null_or_bool(b) => is_true(a).cmp(&is_true(b)),
        _ if a.as_object().is_some() || b.as_object().is_some() => {
            return compare_objects(a, b, meter);
        }
        _ => match (as_number(a, meter)?, as_number(b, meter)?) {
            (Some(a), Some(b)) => compare_numbers(a, b),
            (Some(Number::Float(nan)), _) | (_, Some(Number::Float(nan))) if nan.is_nan() => {
                Greater
            }
            _ => strict_text(a)?.cmp(&strict_text(b)?),
        },
    })
}

/// An object that is compared with a number counts as 1.
fn as_number(value: &Value, meter: &mut dyn Meter) -> Result<Option<Number>> {
    meter.spend(value.as_str().map_or(0, Number::cost))?;
    Ok(match is_markup(value) {
        true => Some(Number::Int(1)),
        false => Number::exactly(value),
    })
}

fn compare_numbers(a: Number, b: Number) -> Ordering {
    match (a, b) {
        (Number::Int(a), Number::Int(b)) => a.cmp(&b),
        _ => a.as_float().partial_cmp(&b.as_float()).unwrap_or(Greater),
    }
}

fn compare_strings(a: &str, b: &str, meter: &mut dyn Meter) -> Result<Ordering> {
    meter.spend(a.len().min(b.len()) / 512 + Number::cost(a) + Number::cost(b))?;
    let Some((x, y)) = Number::parse(a).and_then(|x| Some((x, Number::parse(b)?))) else {
        return Ok(a.cmp(b));
    };
    // Huge numbers that are equal only after rounding to a float are compared as strings.
    let is_huge = |text: &str, number| match number {
        Number::Float(float) => !text.contains(['.', 'e', 'E']) || float.is_infinite(),
        Number::Int(_) => false,
    };
    Ok(match compare_numbers(x, y) {
        Equal if is_huge(a, x) && is_huge(b, y) => a.cmp(b),
        order => order,
    })
}

fn compare_objects(a: &Value, b: &Value, meter: &mut dyn Meter) -> Result<Ordering> {
    for value in [a, b] {
        check_data(value)?;
    }
    match (Moment::of(a), Moment::of(b)) {
        (Some(a), Some(b)) => return Ok(a.at.cmp(&b.at)),
        (None, None) => {}
        (date, _) => {
            let other = if date.is_some() { b } else { a };
            return Err(expected("a date to compare with", other).hint("make one with `date(…)`"));
        }
    }
    match (array::is_array(a), array::is_array(b)) {
        (true, false) => return Ok(if is_markup(b) { Less } else { Greater }),
        (false, true) => return Ok(if is_markup(a) { Greater } else { Less }),
        _ => {}
    }
    let by_length = array::len(a)?.cmp(&array::len(b)?);
    if by_length != Equal {
        return Ok(by_length);
    }
    meter.spend(2)?;
    for (key, item) in array::iter(a) {
        meter.spend(1 + key.as_str().map_or(0, str::len) / 64)?;
        let other = array::get(b, &key).map(|other| compare(&item, &other, meter));
        match other.transpose()?.unwrap_or(Greater) {
            Equal => {}
            order => return Ok(order),
        }
    }
    Ok(Equal)
}

/// `===`.
pub fn is_same(a: &Value, b: &Value, meter: &mut dyn Meter) -> Result<bool> {
    let is_object = |value: &Value| is_markup(value) || value.kind() == ValueKind::Plain;
    meter.spend(1 + a.as_str().map_or(0, str::len) / 512)?;
    if is_object(a) && is_object(b) {
        return Err(expected("a value that has no identity", a).hint("compare with `==`"));
    }
    if !array::is_array(a) || !array::is_array(b) {
        let same_type = a.kind() == b.kind()
            && a.is_integer() == b.is_integer()
            && !is_object(a)
            && !is_object(b);
        let is_nan = Number::of(a).is_some_and(|number| number.as_float().is_nan());
        return Ok(is_null(a) && is_null(b) || same_type && !is_nan && a == b);
    }
    if array::len(a)? != array::len(b)? {
        return Ok(false);
    }
    for (a, b) in array::iter(a).zip(array::iter(b)) {
        if !is_same(&a.0, &b.0, meter)? || !is_same(&a.1, &b.1, meter)? {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn contains(haystack: &Value, needle: &Value, meter: &mut dyn Meter) -> Result<bool> {
    check_data(haystack)?;
    if let Some(text) = haystack.as_str() {
        if needle.as_str().is_none() && !needle.is_number() {
            return Ok(false);
        }
        let needle = strict_text(needle)?;
        meter.spend(text.len() / 256 + needle.len() / 16)?;
        return Ok(memchr::memmem::find(text.as_bytes(), needle.as_bytes()).is_some());
    }
    let needle = match needle.to_str() {
        Some(text) => Value::from(text),
        None => needle.clone(),
    };
    for (_, item) in array::iter(haystack) {
        meter.spend(1)?;
        let is_found = match needle.kind() {
            ValueKind::Plain => is_same(&needle, &item, meter)?,
            _ => compare(&needle, &item, meter)? == Equal,
        };
        if is_found {
            return Ok(true);
        }
    }
    Ok(false)
}
