//! Checks that a filter, test or function exists in Jinja.

use super::natives::{self, Native};
use super::twig_hints;
use crate::template::builtins::{self, Builtin};
use crate::template::error::{Result, unknown_name};

pub fn check_filter(name: &str) -> Result<()> {
    check("filter", name, natives::FILTERS, builtins::FILTERS)
}

pub fn check_test(name: &str) -> Result<()> {
    check("test", name, natives::TESTS, &[])
}

pub fn check_function(name: &str) -> Result<()> {
    check("function", name, natives::FUNCTIONS, builtins::FUNCTIONS)
}

fn check(what: &str, name: &str, natives: &[Native], builtins: &[Builtin]) -> Result<()> {
    let shared = builtins.iter().filter(|builtin| builtin.shared);
    let known = (natives.iter().map(Native::name)).chain(shared.map(|builtin| builtin.name));
    if known.clone().any(|known| known == name) {
        return Ok(());
    }
    let unknown = || unknown_name(what, name).suggest(name, known);
    Err(twig_hints::by_name(what, name).unwrap_or_else(unknown))
}
