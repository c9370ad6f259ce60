//! Refuses to compare text with a number. Twig would convert it, and Jinja would silently be wrong.

use minijinja::Value;
use minijinja::value::ValueKind;

use super::twig_hints;
use crate::template::error::Result;
use crate::template::limits::Meter;
use crate::template::php::Number;

/// What an operator or a test does with its operands.
#[derive(Clone, Copy)]
pub enum Operation {
    Equality,
    Order,
    Membership,
    Arithmetic,
}

/// Whether `text` is `number` written out, as "1" is for 1.
pub fn is_text_of(text: &Value, number: &Value) -> bool {
    let written = text.as_str().filter(|_| number.is_number());
    (written.and_then(Number::parse)).is_some_and(|written| Value::from(written) == *number)
}

impl Operation {
    pub fn of_test(name: &str) -> Option<Self> {
        Some(match name {
            "eq" | "equalto" | "==" | "ne" | "!=" => Self::Equality,
            "lt" | "lessthan" | "<" | "le" | "<=" => Self::Order,
            "gt" | "greaterthan" | ">" | "ge" | ">=" => Self::Order,
            "in" => Self::Membership,
            "odd" | "even" | "divisibleby" => Self::Arithmetic,
            _ => return None,
        })
    }

    /// Fails where Twig could give a different result.
    pub fn check(self, operands: &[Value], meter: &mut dyn Meter) -> Result<()> {
        let differ_only_in_type = |a: &Value, b: &Value| is_text_of(a, b) || is_text_of(b, a);
        let is_numeral = |value: &Value| value.as_str().and_then(Number::parse).is_some();
        let is_misread = match (self, operands) {
            (Self::Arithmetic, _) => operands.iter().any(is_numeral),
            (Self::Equality, [a, b]) => differ_only_in_type(a, b),
            (Self::Order, [a, b]) => return check_alike(a, b),
            (Self::Membership, [item, list])
                if matches!(list.kind(), ValueKind::Seq | ValueKind::Iterable)
                    && (item.is_number() || is_numeral(item)) =>
            {
                let mut found_in_other_type = false;
                for other in list.try_iter().into_iter().flatten() {
                    if other == *item {
                        return Ok(());
                    }
                    let read = [item, &other].map(|it| it.as_str().map_or(0, str::len));
                    meter.spend(1 + (read[0] + read[1]) / 128)?;
                    found_in_other_type |= differ_only_in_type(item, &other);
                }
                found_in_other_type
            }
            _ => false,
        };
        match is_misread {
            true => Err(twig_hints::text_as_number(None)),
            false => Ok(()),
        }
    }
}

pub fn check_alike(a: &Value, b: &Value) -> Result<()> {
    match (a.kind(), b.kind()) {
        (ValueKind::String, ValueKind::Number) | (ValueKind::Number, ValueKind::String) => {
            Err(twig_hints::text_as_number(None))
        }
        _ => Ok(()),
    }
}

/// Only numeric text is refused. Other text differs from every number in Twig too.
pub fn check_numerals(a: &Value, b: &Value) -> Result<()> {
    match Number::exactly(a).is_some() && Number::exactly(b).is_some() {
        true => check_alike(a, b),
        false => Ok(()),
    }
}
