//! Every builtin, declared once: engines, completion and the manual's check all read these tables.

use super::{
    Builtin, Implementation, arrows, collections, dates, encoding, html, lists, numbers, sprintf,
    text, values,
};

type Text = &'static str;
type Names = &'static [Text];

/// A builtin that Twig's parser turns into its own kind of node.
const fn syntax_node(name: Text, parameters: Names, help: Text) -> Builtin {
    Builtin {
        name,
        parameters,
        help,
        shared: false,
        reads_arguments: true,
        run: None,
    }
}

/// A builtin for Twig only, because Jinja lacks it or uses the name for something else.
const fn twig(name: Text, parameters: Names, run: Implementation, help: Text) -> Builtin {
    Builtin {
        run: Some(run),
        ..syntax_node(name, parameters, help)
    }
}

/// A builtin for both Twig and Jinja.
const fn both(name: Text, parameters: Names, run: Implementation, help: Text) -> Builtin {
    Builtin {
        shared: true,
        ..twig(name, parameters, run, help)
    }
}

/// Marks a builtin that takes a subject of any type and size without reading all of it.
const fn constant_time(builtin: Builtin) -> Builtin {
    Builtin {
        reads_arguments: false,
        ..builtin
    }
}

#[rustfmt::skip]
pub const SLICE: Builtin = twig("slice", &["start", "length?", "preserve_keys?"], lists::slice, "A part of a list or a text");
#[rustfmt::skip]
pub const RANGE: Builtin = twig("range", &["low", "high", "step?"], numbers::range, "Numbers or letters, both ends included");
pub const AS_HTML: Builtin = twig(
    "escape",
    &[],
    html::escape_unless_markup,
    "Escape all but markup",
);
pub const SOME: Builtin = twig("has some", &["arrow"], arrows::some, "One item passes");
pub const EVERY: Builtin = twig("has every", &["arrow"], arrows::every, "All items pass");

#[rustfmt::skip]
pub const FILTERS: &[Builtin] = &[
    twig("abs", &[], numbers::abs, "A number without its sign"),
    twig("batch", &["size", "fill?", "preserve_keys?"], lists::batch, "Split a list into rows of that size"),
    both("capitalize", &[], text::capitalize, "First letter upper case, the rest lower"),
    both("column", &["name", "index?"], lists::column, "One field of each object"),
    both("date", &["format?", "timezone?"], dates::format, "Format a date with PHP's letters, such as Y-m-d"),
    both("dateFormat", &["format?"], dates::format_if_given, "As date, but an empty value stays empty"),
    both("date_modify", &["modifier"], dates::modify, "Move a date, as in '+1 day'"),
    constant_time(twig("default", &["default?"], values::default, "A value to use when this one is missing or empty")),
    twig("e", &["strategy?"], html::escape, "Short for escape"),
    twig("escape", &["strategy?"], html::escape, "Escape for html, html_attr, js, css or url"),
    twig("filter", &["arrow"], arrows::filter, "Keep the items that pass, as in x => x.public"),
    both("filterCollection", &["rules"], collections::filter, "Keep the objects that pass each {property, operator, value}"),
    twig("find", &["arrow"], arrows::find, "The first item that passes, as in x => x.pinned"),
    twig("first", &[], lists::first, "The first item or character"),
    twig("format", &["values..."], sprintf::format, "Fill in %s, %d and the like"),
    twig("join", &["glue?", "and?"], lists::join, "Join a list's items into text"),
    both("json_encode", &["flags?"], encoding::json, "As JSON, in PHP's style"),
    both("keys", &[], lists::keys, "The keys of a map or a list"),
    twig("last", &[], lists::last, "The last item or character"),
    twig("length", &[], lists::length, "The number of items or characters"),
    both("lower", &[], text::lower, "Lower case"),
    twig("map", &["arrow"], arrows::map, "Change each item, as in x => x.title"),
    both("merge", &["arr2"], lists::merge, "Add another list's items, or another map's"),
    both("nl2br", &[], html::line_breaks, "Put <br /> before each line end"),
    both("number_format", &["decimal?", "decimal_point?", "thousand_sep?"], numbers::number_format, "A number with thousands separators"),
    constant_time(both("raw", &[], values::unchanged, "No effect: nothing is escaped by default")),
    twig("reduce", &["arrow", "initial?"], arrows::reduce, "Fold a list into one value, as in (sum, x) => sum + x"),
    twig("replace", &["from"], text::replace, "Replace each key of a map with its value"),
    twig("reverse", &["preserve_keys?"], lists::reverse, "A list or text backwards"),
    twig("round", &["precision?", "method?"], numbers::round, "Round a number: common, ceil or floor"),
    SLICE,
    twig("sort", &["arrow?"], arrows::sort, "Sort a list, or as in (a, b) => a.date <=> b.date"),
    both("sortCollection", &["rules"], collections::sort, "Order objects by each {property, reverse, natural}"),
    both("spaceless", &[], html::spaceless, "Remove the space between HTML tags"),
    twig("split", &["delimiter", "limit?"], text::split, "Split text into a list"),
    both("striptags", &["allowable_tags?"], html::strip_tags, "Remove HTML tags and comments"),
    twig("title", &[], text::title, "Each word capitalised"),
    twig("trim", &["character_mask?", "side?"], text::trim, "Remove space from both ends, or the left or right"),
    both("upper", &[], text::upper, "Upper case"),
    both("url_encode", &[], encoding::url, "Escape text, or a map, for a URL"),
];

#[rustfmt::skip]
pub const FUNCTIONS: &[Builtin] = &[
    syntax_node("attribute", &["variable", "attribute"], "An attribute, by name"),
    twig("constant", &["constant"], encoding::constant, "One of PHP's constants, such as 'JSON_PRETTY_PRINT'"),
    twig("cycle", &["values", "position"], lists::cycle, "The item at a position, wrapping around"),
    both("date", &["date?", "timezone?"], dates::new_date, "A date that can be compared with another"),
    syntax_node("include", &["template", "variables?", "with_context?", "ignore_missing?"], "The rendered text of a partial"),
    twig("max", &["values..."], lists::max, "The largest of a list, or of several values"),
    twig("min", &["values..."], lists::min, "The smallest of a list, or of several values"),
    twig("random", &["values?", "max?"], numbers::random, "A random item, character or number"),
    RANGE,
    twig("source", &["name", "ignore_missing?"], text::source, "The text of a partial, as written"),
];

#[rustfmt::skip]
pub const TESTS: &[Builtin] = &[
    syntax_node("defined", &[], "Has been set, even to null"),
    twig("divisible by", &["number"], numbers::is_divisible, "Divides without a remainder"),
    constant_time(twig("empty", &[], values::is_empty, "Is null, false, or an empty text or list")),
    twig("even", &[], numbers::is_even, "Is an even number"),
    constant_time(twig("iterable", &[], values::is_iterable, "Is a list or a map")),
    constant_time(twig("mapping", &[], values::is_mapping, "Is a map")),
    constant_time(twig("none", &[], values::is_null, "Is null or missing")),
    constant_time(twig("null", &[], values::is_null, "Is null or missing")),
    twig("odd", &[], numbers::is_odd, "Is an odd number"),
    constant_time(twig("same as", &["value"], values::is_same, "Has the same type and value")),
    constant_time(twig("sequence", &[], values::is_sequence, "Is a list")),
];
