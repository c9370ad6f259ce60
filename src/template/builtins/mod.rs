//! Twig's and Total CMS's filters, functions and tests. Jinja shares those that it lacks.

mod arrows;
mod collections;
mod dates;
mod encoding;
mod html;
mod lists;
mod numbers;
mod sprintf;
mod table;
mod text;
mod values;

use std::borrow::Cow;
use std::fmt;

use jiff::tz::TimeZone;
use minijinja::Value;

pub use self::table::{AS_HTML, EVERY, FILTERS, FUNCTIONS, RANGE, SLICE, SOME, TESTS};
use super::error::{Result, render_error, syntax_error};
use super::limits::Meter;
use super::partial_lookup::PartialLookup;
use super::php::{self, Interval};

/// The engine that a builtin runs in.
pub trait Host: Meter {
    fn zone(&self) -> &TimeZone;

    /// Converts a value to text by the engine's own rules.
    fn text<'v>(&mut self, value: &'v Value) -> Result<Cow<'v, str>>;

    fn partials(&self) -> Option<&dyn PartialLookup> {
        None
    }

    /// Calls the arrow function that was written among the arguments.
    fn arrow(&mut self, _values: &[&Value]) -> Result<Value> {
        unsupported("an arrow function")
    }
}

type Implementation = fn(&mut dyn Host, Args) -> Result<Value>;

/// The arguments of one call: a filter's subject, then the parameters. An omitted one is undefined.
pub struct Args<'a>(&'a [Value]);

impl<'a> Args<'a> {
    fn at(&self, at: usize) -> &'a Value {
        static ABSENT: Value = Value::UNDEFINED;
        self.0.get(at).unwrap_or(&ABSENT)
    }

    /// The argument, unless it is omitted or null.
    fn given(&self, at: usize) -> Option<&'a Value> {
        Some(self.at(at)).filter(|value| !php::is_null(value))
    }

    fn text_or(&self, at: usize, default: &'a str) -> Result<Cow<'a, str>> {
        self.given(at).map_or(Ok(default.into()), php::strict_text)
    }

    fn text_bytes(&self) -> usize {
        self.0.iter().filter_map(Value::as_str).map(str::len).sum()
    }

    /// An argument that picks a mode, such as `'left'`. `None` if it is not a string.
    fn keyword(&self, at: usize, default: &'a str) -> Option<&'a str> {
        let value = self.at(at);
        value.as_str().or(value.is_undefined().then_some(default))
    }

    fn integer(&self, at: usize) -> Result<Option<i64>> {
        self.given(at).map(php::Number::integer).transpose()
    }

    fn flag(&self, at: usize, default: bool) -> Result<bool> {
        match self.at(at) {
            value if value.is_undefined() => Ok(default),
            value if value.as_object().is_some() => Err(php::expected("a boolean", value)),
            value => Ok(php::is_true(value)),
        }
    }
}

pub struct Builtin {
    pub name: &'static str,
    /// A name that ends in `?` is optional, and one that ends in `...` takes the rest.
    pub parameters: &'static [&'static str],
    pub help: &'static str,
    /// Also offered to `jinja`.
    pub shared: bool,
    /// Whether a call is charged for the size of its arguments, and has their types checked.
    reads_arguments: bool,
    /// `None` if Twig's parser handles it.
    run: Option<Implementation>,
}

impl Builtin {
    /// Puts arguments in parameter order. `None` is an optional parameter that was omitted.
    pub fn arrange<T>(&self, given: Vec<(Option<&str>, T)>) -> Result<Vec<Option<T>>> {
        let wrong = |what: String| syntax_error(what).hint(format!("write {self}"));
        let mut placed: Vec<Option<T>> = Vec::with_capacity(given.len());
        let mut after_name = false;
        for (name, argument) in given {
            let at = match name {
                Some(name) => (self.parameters.iter())
                    .position(|known| known.trim_end_matches('?') == name)
                    .ok_or_else(|| wrong(format!("`{}` has no argument `{name}`", self.name)))?,
                None if after_name => {
                    return Err(wrong("named arguments must come last".into()));
                }
                None => placed.len(),
            };
            after_name |= name.is_some();
            placed.resize_with(placed.len().max(at + 1), || None);
            if placed[at].replace(argument).is_some() {
                return Err(wrong(format!("`{}` got an argument twice", self.name)));
            }
        }
        let is_variadic = self.parameters.iter().any(|name| name.ends_with("..."));
        if placed.len() > self.parameters.len() && !is_variadic {
            return Err(wrong(format!("too many arguments for `{}`", self.name)));
        }
        let mut required = self.parameters.iter().enumerate();
        match required.find(|(at, name)| {
            !name.ends_with(['?', '.']) && placed.get(*at).is_none_or(Option::is_none)
        }) {
            Some((_, name)) => Err(wrong(format!("`{}` needs `{name}`", self.name))),
            None => Ok(placed),
        }
    }

    pub fn call(&self, host: &mut dyn Host, args: &[Value]) -> Result<Value> {
        let Some(run) = self.run else {
            return unsupported(self.name);
        };
        if !self.reads_arguments {
            return run(host, Args(args));
        }
        // Text is read a character at a time, which costs more than copying it.
        host.spend(2 + Args(args).text_bytes() / 24)?;
        let formats_interval = self.name == "date" && Interval::of(Args(args).at(0)).is_some();
        let mut data = args.iter().skip(formats_interval.into());
        data.try_for_each(php::check_data)?;
        let result = run(host, Args(args)).map_err(|mut fault| {
            if fault.range.is_none() && fault.message.starts_with("expected") {
                fault.message = format!("`{}` {}", self.name, fault.message);
            }
            fault
        })?;
        host.reserve(result.as_str().map_or(0, str::len))?;
        Ok(php::or_null(Some(result)))
    }

    pub fn has_body(&self) -> bool {
        self.run.is_some()
    }
}

impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parameters {
            [] => f.write_str(self.name),
            names => write!(f, "{}({})", self.name, names.join(", ")),
        }
    }
}

pub fn find(table: &'static [Builtin], name: &str) -> Option<&'static Builtin> {
    table.iter().find(|builtin| builtin.name == name)
}

fn unsupported<T>(what: &str) -> Result<T> {
    Err(render_error(format!("{what} is not supported")))
}
