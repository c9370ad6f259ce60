//! Installs the filters, tests and functions of `jinja`: minijinja's own, metered, and the shared ones.

use std::sync::LazyLock;

use minijinja::value::{Kwargs, ValueKind};
use minijinja::{Environment, Error, ErrorKind, State, Value, filters, functions};
use regex::Regex;

use super::context::{Arguments, BuiltinHost, Fuel, Root, printed, raise};
use super::natives::{self, Native, Work};
use super::numbers::Operation;
use super::{guards, twig_hints};
use crate::template::builtins::{self, Builtin};
use crate::template::error::{Result, while_rendering};
use crate::template::limits::{Effort, Meter, charge_size, check_text, limit, text_too_large};
use crate::template::php::{self, array};

/// Enough fuel to build any text within the size limit, and too little to allocate a larger one.
const TEXT_STEPS: u64 = 1_000_000;

pub fn install(env: &mut Environment) {
    env.remove_global("debug");
    for native in natives::FILTERS.iter().filter(|it| it.work != Work::Picks) {
        let own = reentrant(native.name());
        env.add_filter(native.name(), move |state: &mut State, args: Arguments| {
            run_filter(state, native, own.as_ref(), args.into_values())
        });
    }
    for native in natives::TESTS {
        let used = Operation::of_test(native.name());
        if native.work == Work::Picks && used.is_none() {
            continue;
        }
        env.add_test(native.name(), move |state: &mut State, args: Arguments| {
            let mut args = args.into_values();
            prepare(&mut Fuel(state), native.work, &mut args).map_err(raise)?;
            if let Some(used) = used {
                used.check(&args, &mut Fuel(state)).map_err(raise)?;
            }
            run_unwrapped(state, false, |plain| {
                plain.perform_test(native.name(), &args)
            })
        });
    }
    // A missing value has length 0, just as a loop over it has no items.
    for name in ["length", "count"] {
        env.add_filter(name, |value: &Value| match php::is_null(value) {
            true => Ok(0),
            false => filters::length(value),
        });
    }
    for (name, make) in [
        ("dict", Value::from_function(functions::dict)),
        ("namespace", Value::from_function(functions::namespace)),
    ] {
        env.add_function(name, move |state: &mut State, args: Arguments| {
            let args = args.into_values();
            Fuel(state)
                .spend(args.iter().filter_map(Value::len).sum())
                .map_err(raise)?;
            make.call(state, &args)
        });
    }
    for builtin in builtins::FILTERS.iter().filter(|builtin| builtin.shared) {
        env.add_filter(builtin.name, move |state: &mut State, args: Arguments| {
            let args = args.into_values();
            // Twig reads a missing date as now, but here what is missing prints nothing.
            if builtin.name.starts_with("date") && args.first().is_none_or(php::is_null) {
                return Ok(Value::UNDEFINED);
            }
            run_shared(state, builtin, args, 1).map_err(raise)
        });
    }
    for builtin in builtins::FUNCTIONS.iter().filter(|builtin| builtin.shared) {
        env.add_function(builtin.name, move |state: &mut State, args: Arguments| {
            run_shared(state, builtin, args.into_values(), 0).map_err(raise)
        });
    }
}

/// Filters that call other filters and tests by name. They must run in the environment that has the
/// metered ones.
fn reentrant(name: &str) -> Option<Value> {
    Some(match name {
        "map" => Value::from_function(filters::map),
        "select" => Value::from_function(filters::select),
        "reject" => Value::from_function(filters::reject),
        "selectattr" => Value::from_function(filters::selectattr),
        "rejectattr" => Value::from_function(filters::rejectattr),
        _ => return None,
    })
}

/// Runs minijinja's own version of a filter or test that we have wrapped. Those versions are
/// private, so this runs one in a plain environment and charges the fuel that it used there.
fn run_unwrapped<T>(
    state: &State,
    makes_text: bool,
    run: impl FnOnce(&mut State) -> Result<T, Error>,
) -> Result<T, Error> {
    static PLAIN: LazyLock<[Environment; 3]> = LazyLock::new(|| {
        [Effort::Quick.steps(), TEXT_STEPS, Effort::Full.steps()].map(|steps| {
            let mut env = Environment::new();
            env.set_debug(false);
            env.set_undefined_behavior(minijinja::UndefinedBehavior::Chainable);
            env.set_fuel(Some(steps));
            env
        })
    });
    let [quick, text, full] = &*PLAIN;
    let is_quick = state.env().fuel() == quick.fuel();
    let mut plain = match (is_quick, makes_text) {
        (true, _) => quick.empty_state(),
        (false, true) => text.empty_state(),
        (false, false) => full.empty_state(),
    };
    let result = run(&mut plain).map_err(|error| match error.kind() {
        ErrorKind::OutOfFuel if makes_text && !is_quick => raise(text_too_large()),
        _ => error,
    })?;
    state.consume_fuel(2 + plain.fuel_levels().map_or(0, |(spent, _)| spent))?;
    Ok(result)
}

fn run_filter(
    state: &mut State,
    native: &Native,
    own: Option<&Value>,
    mut args: Vec<Value>,
) -> Result<Value, Error> {
    let name = native.name();
    twig_hints::check_filter_call(name, &args).map_err(raise)?;
    if name == "join" {
        print_items(&mut Fuel(state), &mut args).map_err(raise)?;
    }
    prepare(&mut Fuel(state), native.work, &mut args).map_err(raise)?;
    check_layout(&mut Fuel(state), name, &args).map_err(raise)?;
    let makes_text = matches!(name, "format" | "indent" | "join" | "replace");
    let result = match own {
        Some(filter) => filter.call(state, &args),
        None => run_unwrapped(state, makes_text, |plain| plain.apply_filter(name, &args)),
    }?;
    let fuel = &mut Fuel(state);
    let result = guards::materialize(fuel, result).map_err(raise)?;
    match native.work {
        Work::Nests => guards::check_container(fuel, result).map_err(raise),
        _ => Ok(result),
    }
}

/// Charges for arguments that minijinja reads for free, and converts a subject to text if needed.
fn prepare(fuel: &mut Fuel, work: Work, args: &mut [Value]) -> Result<()> {
    for (at, value) in args.iter_mut().enumerate() {
        match work {
            Work::Lists if at == 0 => {}
            Work::Picks | Work::Lists | Work::Compares | Work::Nests => {
                guards::charge_read(fuel, value)?
            }
            Work::Prints if at == 0 && value.as_str().is_none() => {
                *value = printed(value, fuel)?.into();
            }
            Work::Prints | Work::Dumps => {
                let bytes = charge_size(value, fuel)?;
                check_text(bytes)?;
                fuel.spend(bytes / 32)?;
            }
        }
    }
    Ok(())
}

/// minijinja formats a whole value before it checks the size, and panics on a huge precision.
fn check_layout(fuel: &mut Fuel, filter: &str, args: &[Value]) -> Result<()> {
    static HUGE_PRECISION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"%(\([^)]*\))?[-+ #0-9]*\.[0-9]{5}").expect("a valid pattern")
    });
    match (filter, args) {
        ("format", [text, ..]) if HUGE_PRECISION.is_match(text.as_str().unwrap_or_default()) => {
            Err(limit("`format` exceeds its limit of 9,999 decimal places"))
        }
        ("tojson", [value, options @ ..]) if !options.is_empty() => {
            let named = options.iter().filter_map(|it| it.get_attr("indent").ok());
            let widths = named.chain(options.iter().cloned());
            let width = widths.filter_map(|it| usize::try_from(it).ok()).max();
            check_text(depths(value, 0, 1).saturating_mul(width.unwrap_or(2)) / 2)
        }
        ("pprint", [value, ..]) => {
            check_text(depths(value, 0, 1) * 2)?;
            // Each indent passes through every level around it.
            fuel.spend(depths(value, 0, 2) / 8)
        }
        _ => Ok(()),
    }
}

/// Sums the depth of every key and item, raised to `power`, to estimate the indentation.
fn depths(value: &Value, depth: usize, power: u32) -> usize {
    let inner = array::iter(value).flat_map(|(key, item)| [key, item]);
    depth.pow(power) + inner.map(|it| depths(&it, depth + 1, power)).sum::<usize>()
}

/// Converts a list's items to text first, since `join` would print `None` and `True`.
fn print_items(fuel: &mut Fuel, args: &mut [Value]) -> Result<()> {
    let is_plain = args.len() <= 2 && !args.iter().any(Value::is_kwargs);
    let Some(list) = args.first_mut() else {
        return Ok(());
    };
    if is_plain && matches!(list.kind(), ValueKind::Seq | ValueKind::Iterable) {
        let items = array::values(list, fuel)?.into_iter();
        let print = |item: Value| match item.as_str() {
            Some(_) => Ok(item),
            None => printed(&item, fuel).map(Value::from),
        };
        *list = items.map(print).collect::<Result<_>>()?;
        return Ok(());
    }
    let bytes = charge_size(list, fuel)?;
    fuel.reserve(bytes / 16)
}

/// `subjects` is 1 for a filter and 0 for a function.
fn run_shared(
    state: &State,
    builtin: &Builtin,
    mut args: Vec<Value>,
    subjects: usize,
) -> Result<Value> {
    let named = args.pop_if(|last| last.is_kwargs());
    let named = named.and_then(|named| Kwargs::try_from(named).ok());
    let given = args.split_off(subjects.min(args.len()));
    let mut given: Vec<_> = given.into_iter().map(|value| (None, value)).collect();
    for (name, value) in (named.iter()).flat_map(|all| all.args().map(|it| (it, all.peek(it)))) {
        given.push((Some(name), value.unwrap_or_default()));
    }
    let placed = builtin.arrange(given).map_err(while_rendering)?;
    args.extend(placed.into_iter().map(Option::unwrap_or_default));
    for value in &args {
        guards::check_storable(value)?;
    }
    builtin.call(&mut BuiltinHost(Fuel(state), Root::of(state)?), &args)
}
