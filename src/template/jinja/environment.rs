//! Sets up the minijinja environment, and converts its errors to ours.

use std::error::Error as _;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior, Value};

use super::context::{Fuel, Root, printed, raise};
use super::{filters, guards, probes, twig_hints};
use crate::template::cms::Branch;
use crate::template::error::{BoxedError, TemplateError, render_error};
use crate::template::limits::{self, Effort, MAX_CALL_DEPTH};

/// minijinja counts a macro call as this many levels, and a loop or a `with` as one.
const LEVELS_PER_CALL: usize = 6;

/// Captured text is counted again each time it is printed, so the count may pass the size limit
/// by this factor.
const PRINTS_PER_BYTE: usize = 4;

pub fn get(effort: Effort) -> &'static Environment<'static> {
    static QUICK: LazyLock<Environment> = LazyLock::new(|| build(Effort::Quick));
    static FULL: LazyLock<Environment> = LazyLock::new(|| build(Effort::Full));
    match effort {
        Effort::Quick => &QUICK,
        Effort::Full => &FULL,
    }
}

fn build(effort: Effort) -> Environment<'static> {
    let mut env = Environment::new();
    env.set_debug(false);
    env.set_fuel(Some(effort.steps()));
    env.set_recursion_limit(MAX_CALL_DEPTH * LEVELS_PER_CALL);
    env.set_undefined_behavior(UndefinedBehavior::Chainable);
    env.set_formatter(|out, state, value| {
        let text = printed(value, &mut Fuel(state)).map_err(raise)?;
        if text.len() > 32 {
            let root = Root::of(state).map_err(raise)?;
            let total = text.len() + root.printed_bytes.fetch_add(text.len(), Relaxed);
            limits::check_text(total / PRINTS_PER_BYTE).map_err(raise)?;
        }
        Ok(out.write_str(&text)?)
    });
    env.add_global("cms", Value::from_object(Branch::ROOT));
    filters::install(&mut env);
    guards::install(&mut env);
    probes::install(&mut env);
    env
}

pub fn convert_error(error: &Error, effort: Effort) -> BoxedError {
    let causes = std::iter::successors(error.source(), |cause| (*cause).source());
    let raised = causes.filter_map(|cause| cause.downcast_ref::<TemplateError>());
    let detail = error.detail().unwrap_or_default();
    let mut fault = match raised.last() {
        Some(raised) if raised.partial.is_some() => return Box::new(raised.clone()),
        Some(raised) => Box::new(raised.clone()),
        None if error.kind() == ErrorKind::OutOfFuel => effort.exhausted(),
        None if detail.contains("recursion limit") => limits::calls_too_deep(),
        None if detail == "repeated string is too large" => limits::text_too_large(),
        None if detail == "repeated sequence is too large" => Effort::Full.exhausted(),
        None if detail == "range has too many elements" => {
            limits::limit("`range` exceeds its limit of 100,000 items")
        }
        None if error.kind() == ErrorKind::CannotUnpack => twig_hints::unpacking(detail),
        None if detail.is_empty() => render_error(error.kind().to_string()),
        None => render_error(detail),
    };
    fault.range = error.range();
    fault.partial = (error.name().filter(|name| !name.is_empty())).map(str::to_owned);
    fault
}
