//! Guards: the checks that patched bytecode calls, to enforce limits and catch type mistakes.
//!
//! Each is registered as a filter whose name starts with `#`, so that no template can call it.

use std::sync::atomic::Ordering::Relaxed;

use indexmap::IndexMap;
use minijinja::machinery::Instruction;
use minijinja::value::{ValueKind, ValueOrKwargs};
use minijinja::{Environment, Error, State, Value};

use super::context::{Arguments, Fuel, Root, printed, raise};
use super::numbers::{Operation, check_alike, check_numerals};
use super::twig_hints;
use crate::template::cms::Branch;
use crate::template::error::{Result, render_error};
use crate::template::lexer::end_line;
use crate::template::limits::{
    Effort, MAX_CALL_DEPTH, Meter, calls_too_deep, charge_size, charge_size_with, check_text,
};
use crate::template::php::{self, Number};

pub const EQ: &str = "#eq";
pub const ORDER: &str = "#order";
pub const CONTAINS: &str = "#contains";
pub const CHAINED: &str = "#chained";
pub const READ: &str = "#read";
pub const SCANNED: &str = "#scanned";
pub const SLICED: &str = "#sliced";
pub const CONCAT: &str = "#concat";
pub const ADDEND: &str = "#addend";
pub const SUM: &str = "#sum";
pub const FACTOR: &str = "#factor";
pub const MATERIALIZE: &str = "#materialize";
pub const BUILT: &str = "#built";
pub const BUILT_MAP: &str = "#map";
pub const STORED: &str = "#stored";
pub const ATTRIBUTE: &str = "#attribute";
pub const INCLUDE: &str = "#include";
pub const EXPORT: &str = "#export";
pub const IMPORT: &str = "#import";
pub const MODULE: &str = "#module";

/// The instruction that passes the top `values` of the stack to a hidden filter.
pub fn call(name: &'static str, values: u16) -> Instruction<'static> {
    Instruction::ApplyFilter(name, Some(values), !0)
}

pub fn install(env: &mut Environment) {
    let mut unary = |name, guard: fn(&mut Fuel, Value) -> Result<Value>| {
        env.add_filter(name, move |state: &mut State, value: ValueOrKwargs| {
            guard(&mut Fuel(state), value.into_value()).map_err(raise)
        });
    };
    unary(READ, |fuel, value| {
        charge_read(fuel, &value).map(|()| value)
    });
    unary(SCANNED, |fuel, value| {
        charge_scan(fuel, &value).map(|()| value)
    });
    // Lazy lists on both sides of `+` would make a tree that is slow to walk.
    unary(ADDEND, |fuel, value| match value.kind() {
        ValueKind::Iterable => materialize(fuel, value),
        _ => Ok(value),
    });
    unary(SUM, |fuel, value| {
        check_text(value.as_str().map_or(0, str::len))?;
        // minijinja concatenates lists lazily, and copies them at every 32nd concatenation.
        let items = value.as_object().and_then(|list| list.enumerator_len());
        match items.unwrap_or(0) {
            items if items as u64 > Effort::Full.steps() => Err(Effort::Full.exhausted()),
            items => fuel.spend(items / 32).map(|()| value),
        }
    });
    // Jinja would repeat "5" where Twig multiplies it.
    unary(FACTOR, |_, value| {
        match value.as_str().and_then(Number::parse) {
            Some(_) => Err(twig_hints::text_as_number(None)),
            None => Ok(value),
        }
    });
    unary(MATERIALIZE, materialize);
    unary(BUILT, check_container);
    unary(BUILT_MAP, |fuel, map| {
        for (key, _) in php::array::iter(&map) {
            if key.is_undefined() {
                return Err(twig_hints::bare_key());
            }
            charge_scan(fuel, &key)?;
        }
        check_container(fuel, map)
    });
    unary(STORED, |_, value| check_storable(&value).map(|()| value));

    let mut binary = |name, guard: fn(&mut Fuel, &Value, &Value) -> Result<Value>| {
        env.add_filter(name, move |state: &mut State, a: &Value, b: &Value| {
            guard(&mut Fuel(state), a, b).map_err(raise)
        });
    };
    binary(EQ, |fuel, a, b| {
        check_numerals(a, b)?;
        charge_comparison(fuel, a, b).map(|()| (a == b).into())
    });
    binary(ORDER, |fuel, a, b| {
        check_alike(a, b)?;
        charge_comparison(fuel, a, b).map(|()| (a.cmp(b) as i8).into())
    });
    binary(CONCAT, |fuel, a, b| {
        let both = [printed(a, fuel)?, printed(b, fuel)?];
        check_text(both[0].len() + both[1].len())?;
        Ok(both.concat().into())
    });
    binary(ATTRIBUTE, |fuel, value, name| {
        match (value.downcast_object_ref::<Branch>(), name.as_str()) {
            (Some(branch), Some(name)) => branch.read(name, &*Root::of(fuel.0)?.site, fuel),
            _ => Ok(value.get_item(name).unwrap_or_default()),
        }
    });

    // These return their operands reversed, so that `UnpackList` restores their order.
    env.add_filter(SLICED, |state: &mut State, operands: Arguments| {
        let operands = operands.into_values();
        charge_scan(&mut Fuel(state), &operands[0]).map_err(raise)?;
        Ok::<Value, Error>(operands.into_iter().rev().collect())
    });
    for name in [CONTAINS, CHAINED] {
        env.add_filter(name, move |state: &mut State, a: Value, b: Value| {
            let (fuel, operands) = (&mut Fuel(state), [a, b]);
            charge_read(fuel, &operands[0]).map_err(raise)?;
            Operation::Membership
                .check(&operands, fuel)
                .map_err(raise)?;
            // minijinja does not show which comparison a link of `a < b < c` is.
            if name == CHAINED {
                check_numerals(&operands[0], &operands[1]).map_err(raise)?;
            }
            Ok::<Value, Error>(operands.into_iter().rev().collect())
        });
    }
    env.add_filter(INCLUDE, include);
    env.add_filter(EXPORT, |state: &mut State, module: Value| {
        state.set_temp(MODULE, module);
    });
    env.add_filter(MODULE, |state: &mut State, _text: Value| {
        state.get_temp(MODULE).unwrap_or_default()
    });
    env.add_filter(IMPORT, |state: &mut State, name: &Value| {
        state.get_temp(MODULE).unwrap_or_default().get_item(name)
    });
}

fn charge_comparison(fuel: &mut Fuel, a: &Value, b: &Value) -> Result<()> {
    match a.as_object().and(b.as_object()) {
        Some(_) if a.len() != Some(0) && b.len() != Some(0) => charge_read(fuel, a),
        _ => Ok(()),
    }
}

/// Charges for walking a text or a lazy list, which minijinja does without using fuel.
fn charge_scan(fuel: &mut Fuel, value: &Value) -> Result<()> {
    fuel.spend(match value.kind() {
        ValueKind::Iterable => value.len().unwrap_or(0) / 12,
        _ => value.as_str().map_or(0, str::len) / 128,
    })
}

/// Charges for comparing or hashing all of a value.
pub fn charge_read(fuel: &mut Fuel, value: &Value) -> Result<()> {
    let bytes = charge_size(value, fuel)?;
    fuel.spend(bytes / 512)
}

/// Refuses to store a namespace or `loop` in another value. A namespace is mutable and `loop`
/// holds its list, so either could form a cycle or nest too deeply to drop.
pub fn check_storable(value: &Value) -> Result<()> {
    let kind = value.as_object().map(|object| object.type_name());
    if kind.is_some_and(|kind| kind.ends_with("::Namespace") || kind.ends_with("::Loop")) {
        let message = "a namespace or `loop` cannot be kept inside another value";
        return Err(render_error(message).hint("keep the attributes that you need"));
    }
    Ok(())
}

pub fn check_container(fuel: &mut Fuel, value: Value) -> Result<Value> {
    charge_size_with(&value, fuel, &check_storable).map(|_| value)
}

/// Copies a lazy list or map. Lazy values can wrap each other to any depth, unseen by the limit.
pub fn materialize(fuel: &mut Fuel, value: Value) -> Result<Value> {
    let Some(object) = value.as_object() else {
        return check_text(value.as_str().map_or(0, str::len)).map(|()| value);
    };
    if object.is::<Vec<Value>>() || value.is_tuple() {
        return Ok(value);
    }
    if value.kind() == ValueKind::Map {
        fuel.spend(value.len().unwrap_or(0))?;
        let pairs = object.try_iter_pairs().into_iter().flatten();
        return Ok(Value::from_object(pairs.collect::<IndexMap<_, _>>()));
    }
    let items = object.try_iter().into_iter().flatten();
    let items = items.map(|item| fuel.spend(1).map(|()| item));
    items.collect::<Result<Vec<Value>>>().map(Value::from)
}

/// Renders the first of `names` that is a partial, with access to the includer's variables.
fn include(
    state: &mut State,
    names: &Value,
    optional: bool,
    ends_line: bool,
) -> Result<Value, Error> {
    let root = Root::of(state).map_err(raise)?;
    let Some(partials) = &root.partials else {
        return Ok(Value::UNDEFINED);
    };
    let names = match names.as_object() {
        Some(_) => php::array::values(names, &mut Fuel(state)).map_err(raise)?,
        None => vec![names.clone()],
    };
    let mut name = "";
    for candidate in &names {
        name = candidate.as_str().unwrap_or_default();
        if !partials.has_jinja(name).map_err(raise)? {
            continue;
        }
        if root.include_depth.fetch_add(1, Relaxed) >= MAX_CALL_DEPTH {
            return Err(raise(calls_too_deep()));
        }
        state.consume_fuel(8)?;
        let printed_before = root.printed_bytes.load(Relaxed);
        let mut text = state.render_block(name)?;
        // The text is counted when the includer prints it, so it must not count here too.
        root.printed_bytes.store(printed_before, Relaxed);
        root.include_depth.fetch_sub(1, Relaxed);
        if ends_line {
            end_line(&mut text);
        }
        return Ok(text.into());
    }
    match optional {
        true => Ok(Value::UNDEFINED),
        false => Err(raise(partials.not_found(name))),
    }
}
