//! PHP's arithmetic: integers until they overflow or leave a fraction, then floats.

use minijinja::Value;

use super::Number::{self, Float, Int};
use super::{array, expected};
use crate::template::error::{Result, render_error};
use crate::template::limits::Meter;

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
}

impl Arithmetic {
    pub fn apply(self, a: &Value, b: &Value, meter: &mut dyn Meter) -> Result<Value> {
        if self == Self::Add && array::is_array(a) && array::is_array(b) {
            let mut entries = array::entries(a, meter)?;
            let added = array::entries(b, meter)?.into_iter();
            entries.extend(added.filter(|(key, _)| array::get(a, key).is_none()));
            return array::from_entries(entries, meter);
        }
        let is_bitwise = matches!(self, Self::BitAnd | Self::BitOr | Self::BitXor);
        // PHP would combine two texts byte by byte.
        if is_bitwise && a.as_str().is_some() && b.as_str().is_some() {
            return Err(expected("a number on one side", a));
        }
        let cost = |side: &Value| side.as_str().map_or(0, Number::cost);
        meter.spend(cost(a) + cost(b))?;
        self.of(Number::operand(a)?, Number::operand(b)?)
            .map(Value::from)
    }

    pub fn of(self, a: Number, b: Number) -> Result<Number> {
        let (x, y) = (a.as_float(), b.as_float());
        let int_or_float = |exact: fn(i64, i64) -> Option<i64>, float: f64| match (a, b) {
            (Int(a), Int(b)) => exact(a, b).map_or(Float(float), Int),
            _ => Float(float),
        };
        Ok(match self {
            Self::Divide | Self::FloorDivide if y == 0.0 => {
                return Err(render_error("division by zero"));
            }
            Self::Remainder if b.as_int()? == 0 => return Err(render_error("modulo by zero")),
            Self::Add => int_or_float(i64::checked_add, x + y),
            Self::Subtract => int_or_float(i64::checked_sub, x - y),
            Self::Multiply => int_or_float(i64::checked_mul, x * y),
            Self::Divide => int_or_float(|a, b| (a.checked_rem(b)? == 0).then(|| a / b), x / y),
            Self::FloorDivide => Int(Float(Self::Divide.of(a, b)?.as_float().floor()).as_int()?),
            Self::Remainder => Int(a.as_int()?.wrapping_rem(b.as_int()?)),
            Self::Power => int_or_float(|a, b| a.checked_pow(b.try_into().ok()?), x.powf(y)),
            Self::BitAnd => Int(a.as_int()? & b.as_int()?),
            Self::BitOr => Int(a.as_int()? | b.as_int()?),
            Self::BitXor => Int(a.as_int()? ^ b.as_int()?),
        })
    }
}
