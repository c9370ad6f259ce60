//! Filters and tests that take a value of any kind.

use minijinja::Value;
use minijinja::value::ValueKind;

use super::{Args, Host};
use crate::template::error::Result;
use crate::template::php::{self, array};

fn is_empty_value(value: &Value) -> bool {
    php::is_null(value) || value.kind() != ValueKind::Number && !value.is_true()
}

pub fn default(_: &mut dyn Host, args: Args) -> Result<Value> {
    Ok(match is_empty_value(args.at(0)) {
        true => args.0.get(1).cloned().unwrap_or_else(|| "".into()),
        false => args.at(0).clone(),
    })
}

pub fn unchanged(_: &mut dyn Host, args: Args) -> Result<Value> {
    Ok(args.at(0).clone())
}

pub fn is_empty(_: &mut dyn Host, args: Args) -> Result<Value> {
    Ok(is_empty_value(args.at(0)).into())
}

pub fn is_null(_: &mut dyn Host, args: Args) -> Result<Value> {
    Ok(php::is_null(args.at(0)).into())
}

pub fn is_iterable(_: &mut dyn Host, args: Args) -> Result<Value> {
    php::check_data(args.at(0)).map(|()| array::is_array(args.at(0)).into())
}

fn is_list(host: &mut dyn Host, value: &Value) -> Result<bool> {
    php::check_data(value)?;
    if value.kind() == ValueKind::Map {
        host.spend(array::len(value)? / 4)?;
    }
    Ok(array::is_array(value) && array::is_list(value))
}

pub fn is_sequence(host: &mut dyn Host, args: Args) -> Result<Value> {
    is_list(host, args.at(0)).map(Value::from)
}

/// In Twig any object is a mapping, including a date or captured text.
pub fn is_mapping(host: &mut dyn Host, args: Args) -> Result<Value> {
    let value = args.at(0);
    let is_object = value.as_object().is_some() || php::is_markup(value);
    Ok((is_object && !is_list(host, value)?).into())
}

pub fn is_same(host: &mut dyn Host, args: Args) -> Result<Value> {
    php::is_same(args.at(0), args.at(1), host).map(Value::from)
}
