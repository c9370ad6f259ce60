//! Where text meets a number, Twig converts it and Jinja gives a wrong answer without a word.

use minijinja::Value;
use minijinja::value::ValueKind;

use super::twig_hints;
use crate::template::error::Outcome;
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

/// Whether the first is the text of the second.
pub fn spells(text: &Value, number: &Value) -> bool {
    let spelt = text.as_str().filter(|_| number.is_number());
    (spelt.and_then(Number::parse)).is_some_and(|spelt| Value::from(spelt) == *number)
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

    /// Fails where Twig's answer could be another.
    pub fn check(self, operands: &[Value], meter: &mut dyn Meter) -> Outcome<()> {
        let is_twin = |a: &Value, b: &Value| spells(a, b) || spells(b, a);
        let is_numeral = |value: &Value| value.as_str().and_then(Number::parse).is_some();
        let is_misread = match (self, operands) {
            (Self::Arithmetic, _) => operands.iter().any(is_numeral),
            (Self::Equality, [a, b]) => is_twin(a, b),
            (Self::Order, [a, b]) => return check_alike(a, b),
            (Self::Membership, [item, list])
                if matches!(list.kind(), ValueKind::Seq | ValueKind::Iterable)
                    && (item.is_number() || is_numeral(item)) =>
            {
                let mut has_twin = false;
                for other in list.try_iter().into_iter().flatten() {
                    if other == *item {
                        return Ok(());
                    }
                    let read = [item, &other].map(|it| it.as_str().map_or(0, str::len));
                    meter.spend(1 + (read[0] + read[1]) / 128)?;
                    has_twin |= is_twin(item, &other);
                }
                has_twin
            }
            _ => false,
        };
        match is_misread {
            true => Err(twig_hints::text_as_number(None)),
            false => Ok(()),
        }
    }
}

pub fn check_alike(a: &Value, b: &Value) -> Outcome<()> {
    match (a.kind(), b.kind()) {
        (ValueKind::String, ValueKind::Number) | (ValueKind::Number, ValueKind::String) => {
            Err(twig_hints::text_as_number(None))
        }
        _ => Ok(()),
    }
}

/// Text that is no number is unequal to one in Twig too.
pub fn check_numerals(a: &Value, b: &Value) -> Outcome<()> {
    match Number::exactly(a).is_some() && Number::exactly(b).is_some() {
        true => check_alike(a, b),
        false => Ok(()),
    }
}
