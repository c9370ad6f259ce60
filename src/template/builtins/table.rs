//! Every builtin, declared once: engines, completion and the manual's check all read these tables.

use minijinja::Value;

use super::{Args, Builtin, Host, collections, dates, html};
use crate::template::error::Outcome;

type Run = fn(&mut dyn Host, Args) -> Outcome<Value>;
type Names = &'static [&'static str];

/// For both syntaxes.
const fn both(name: &'static str, parameters: Names, run: Run, help: &'static str) -> Builtin {
    Builtin {
        name,
        parameters,
        help,
        shared: true,
        run,
    }
}

#[rustfmt::skip]
pub const FILTERS: &[Builtin] = &[
    both("date", &["format?", "timezone?"], dates::format, "Format a date with PHP's letters, such as Y-m-d"),
    both("dateFormat", &["format?"], dates::format_if_given, "As date, but an empty value stays empty"),
    both("date_modify", &["modifier"], dates::modify, "Move a date, as in '+1 day'"),
    both("filterCollection", &["rules"], collections::filter, "Keep the objects that pass each {property, operator, value}"),
    both("sortCollection", &["rules"], collections::sort, "Order objects by each {property, reverse, natural}"),
    both("striptags", &["allowable_tags?"], html::strip_tags, "Remove HTML tags and comments"),
];

#[rustfmt::skip]
pub const FUNCTIONS: &[Builtin] = &[
    both("date", &["date?", "timezone?"], dates::make, "A date that can be compared with another"),
];

pub const TESTS: &[Builtin] = &[];
