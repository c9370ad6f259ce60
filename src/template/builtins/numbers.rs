//! Filters, functions and tests on numbers.

use minijinja::Value;

use super::{Args, Host, unsupported};
use crate::template::clock;
use crate::template::error::{Result, render_error};
use crate::template::php::Number::{self, Float, Int};
use crate::template::php::{self, Arithmetic, array};

pub fn abs(_: &mut dyn Host, args: Args) -> Result<Value> {
    Ok(match Number::parameter(args.at(0))? {
        Int(int) => int.checked_abs().map_or(Float(-(int as f64)), Int).into(),
        Float(float) => float.abs().into(),
    })
}

pub fn round(_: &mut dyn Host, args: Args) -> Result<Value> {
    let number = Number::cast(args.at(0))?.as_float();
    let direction = match args.keyword(2, "common") {
        Some("common") => return Ok(php::round(number, args.integer(1)?.unwrap_or(0)).into()),
        Some("ceil") => f64::ceil,
        Some("floor") => f64::floor,
        _ => {
            return Err(render_error(
                "the method must be 'common', 'ceil' or 'floor'",
            ));
        }
    };
    let scale = Arithmetic::Power.of(Int(10), Number::operand(args.at(1))?)?;
    Arithmetic::Divide
        .of(Float(direction(number * scale.as_float())), scale)
        .map(Value::from)
}

pub fn number_format(host: &mut dyn Host, args: Args) -> Result<Value> {
    let places = args.integer(1)?.unwrap_or(0).max(0);
    if places > 53 {
        return unsupported("more than 53 decimal places");
    }
    let number = php::round(Number::cast(args.at(0))?.as_float(), places);
    if !number.is_finite() {
        return unsupported("formatting a number that is not finite");
    }
    host.spend(8)?;
    let digits = format!("{:.*}", places as usize, number.abs());
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let separator = args.text_or(3, ",")?;
    let mut text = String::from(if number < 0.0 { "-" } else { "" });
    for (at, digit) in whole.char_indices() {
        if at > 0 && (whole.len() - at).is_multiple_of(3) {
            host.append(&mut text, &separator)?;
        }
        text.push(digit);
    }
    if places > 0 {
        text.extend([&args.text_or(2, ".")?, fraction]);
    }
    Ok(text.into())
}

/// Both ends are included. Two strings give a range of letters, from their first characters.
pub fn range(host: &mut dyn Host, args: Args) -> Result<Value> {
    let step = args.0.get(2).map_or(Ok(Int(1)), Number::parameter)?;
    let ends = [args.at(0), args.at(1)];
    let texts = ends.map(|end| php::plain_text(end).filter(|text| !text.is_empty()));
    let is_float = |end: &&Value| {
        let number = match texts.contains(&None) {
            true => Number::of(end),
            false => Number::exactly(end),
        };
        matches!(number, Some(Float(_)))
    };
    let (low, high) = (Number::cast(ends[0])?, Number::cast(ends[1])?);
    if ends.iter().any(is_float) || matches!(step, Float(_)) {
        return float_range(host, low.as_float(), high.as_float(), step.as_float().abs());
    }
    let letters = texts.map(|text| text.filter(|text| Number::parse(text).is_none()));
    let (low, high, are_letters) = match letters {
        [Some(low), Some(high)] => (low.as_bytes()[0].into(), high.as_bytes()[0].into(), true),
        _ => (low.as_int()?, high.as_int()?, false),
    };
    if are_letters && low.max(high) > 127 {
        return unsupported("a range of letters outside ASCII");
    }
    let step = step.as_int()?.unsigned_abs();
    if step == 0 && !(are_letters && low == high) || low != high && step > low.abs_diff(high) {
        return Err(bad_step());
    }
    let steps = low.abs_diff(high) / step.max(1);
    host.spend((steps as usize).saturating_add(1))?;
    let items = (0..=steps).map(|at| match low < high {
        true => low.wrapping_add_unsigned(at * step),
        false => low.wrapping_sub_unsigned(at * step),
    });
    Ok(match are_letters {
        true => items.map(|code| char::from(code as u8)).collect(),
        false => items.collect(),
    })
}

fn bad_step() -> crate::template::error::BoxedError {
    render_error("the step of a range must be above 0 and no larger than the range")
}

fn float_range(host: &mut dyn Host, low: f64, high: f64, step: f64) -> Result<Value> {
    let span = (high - low).abs();
    if span == 0.0 {
        return Ok(vec![Value::from(low)].into());
    }
    if !(step > 0.0 && step <= span && span.is_finite()) {
        return Err(bad_step());
    }
    let count = php::round(span / step + 1.0, 0) as usize;
    host.spend(count)?;
    let items = (0..count).map(|at| low + (at as f64 * step).copysign(high - low));
    let is_in_range = |item: &f64| (low.min(high)..=low.max(high)).contains(item);
    Ok(items.take_while(is_in_range).collect())
}

pub fn random(host: &mut dyn Host, args: Args) -> Result<Value> {
    host.spend(16)?;
    let random_bits = clock::random_bits().map_err(|error| render_error(error.to_string()))?;
    let items = match (args.given(0), args.integer(1)?) {
        (Some(items), _) if array::is_array(items) => array::values(items, host)?,
        (Some(text), _) if let Some(text) = php::plain_text(text) => {
            let at = random_bits as usize % text.chars().count().max(1);
            return Ok(text.chars().nth(at).map_or("".into(), Value::from));
        }
        (Some(other), _) if !other.is_number() => return Ok(other.clone()),
        (first, second) => {
            let (low, high) = match (first.map(Number::integer).transpose()?, second) {
                (None, high) => (0, high.unwrap_or(i32::MAX.into())),
                (Some(end), None) => (end.min(0), end.max(0)),
                (Some(low), Some(high)) => (low, high),
            };
            if high < low {
                return Err(render_error(
                    "the second number must not be below the first",
                ));
            }
            return Ok(low
                .wrapping_add_unsigned(random_bits % high.abs_diff(low).saturating_add(1))
                .into());
        }
    };
    let picked = items
        .get(random_bits as usize % items.len().max(1))
        .cloned();
    picked.ok_or_else(|| render_error("there is nothing to choose from"))
}

fn is_multiple_of(args: &Args, divisor: Number) -> Result<bool> {
    Ok(Arithmetic::Remainder.of(Number::operand(args.at(0))?, divisor)? == Int(0))
}

pub fn is_even(_: &mut dyn Host, args: Args) -> Result<Value> {
    is_multiple_of(&args, Int(2)).map(Value::from)
}

pub fn is_odd(_: &mut dyn Host, args: Args) -> Result<Value> {
    is_multiple_of(&args, Int(2)).map(|is_even| (!is_even).into())
}

pub fn is_divisible(_: &mut dyn Host, args: Args) -> Result<Value> {
    is_multiple_of(&args, Number::operand(args.at(1))?).map(Value::from)
}
