//! minijinja's own filters, tests and functions: a line of help for each, and the work it does.

use self::Work::{Compares, Dumps, Lists, Nests, Picks, Prints};

/// What a filter does with containers, which decides what is charged and checked around it.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// Returns a part of its input, or a number.
    Picks,
    /// Lists items without looking into them.
    Lists,
    Compares,
    /// Puts items into new containers.
    Nests,
    /// Reads its subject as text.
    Prints,
    /// Writes out all of a value.
    Dumps,
}

pub struct Native {
    /// With its parameters, where it has any.
    pub signature: &'static str,
    pub help: &'static str,
    pub work: Work,
}

impl Native {
    pub fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }
}

const fn native(signature: &'static str, work: Work, help: &'static str) -> Native {
    Native {
        signature,
        help,
        work,
    }
}

#[rustfmt::skip]
pub const FILTERS: &[Native] = &[
    native("default(value, if_false?)", Picks, "A value to use when this one is undefined"),
    native("abs", Picks, "A number without its sign"),
    native("attr(name)", Compares, "An attribute, by name"),
    native("batch(size, fill?)", Nests, "Split a list into rows of that size"),
    native("bool", Picks, "Whether a value counts as true"),
    native("chain(others...)", Nests, "Join lists, or maps, into one"),
    native("count", Picks, "The number of items or characters"),
    native("d(value, if_false?)", Picks, "Short for default"),
    native("dictsort(by?, reverse?)", Nests, "A map's keys and values, sorted"),
    native("e", Prints, "Short for escape"),
    native("escape", Prints, "Escape for HTML"),
    native("first", Picks, "The first item or character"),
    native("float", Picks, "As a number with a fraction"),
    native("format(values...)", Prints, "Fill in %s, %d and the like"),
    native("groupby(attribute, default?)", Nests, "Group objects by an attribute"),
    native("indent(width?, first?, blank?)", Prints, "Indent each line after the first"),
    native("int", Picks, "As an integer"),
    native("items", Nests, "A map's keys and values, as pairs"),
    native("join(separator?, attribute?)", Lists, "Join a list's items into text"),
    native("last", Picks, "The last item or character"),
    native("length", Picks, "The number of items or characters"),
    native("lines", Prints, "Split text into lines"),
    native("list", Lists, "As a list"),
    native("map(filter | attribute=)", Nests, "Apply a filter to each item, or take an attribute"),
    native("max", Compares, "The largest item"),
    native("min", Compares, "The smallest item"),
    native("pprint", Dumps, "A value laid out for reading"),
    native("reject(test?, values...)", Lists, "Drop the items that pass a test"),
    native("rejectattr(attribute, test?, values...)", Lists, "Drop the objects whose attribute passes a test"),
    native("replace(old, new)", Prints, "Replace each occurrence of a text"),
    native("reverse", Lists, "A list or text backwards"),
    native("round(precision?)", Lists, "Round a number"),
    native("safe", Prints, "No effect: nothing is escaped by default"),
    native("select(test?, values...)", Lists, "Keep the items that pass a test"),
    native("selectattr(attribute, test?, values...)", Lists, "Keep the objects whose attribute passes a test"),
    native("slice(count, fill?)", Nests, "Split a list into that many columns"),
    native("sort(attribute=, reverse=)", Compares, "Sort a list"),
    native("split(separator?, limit?)", Prints, "Split text into a list"),
    native("string", Prints, "As text"),
    native("sum", Picks, "Add up a list"),
    native("title", Prints, "Each word capitalised"),
    native("tojson(indent?)", Dumps, "As JSON"),
    native("trim(characters?)", Prints, "Remove space from both ends"),
    native("unique(attribute=)", Compares, "Drop repeated items"),
    native("urlencode", Dumps, "Escape text, or a map, for a URL"),
    native("zip(others...)", Nests, "Pair up the items of lists"),
];

#[rustfmt::skip]
pub const TESTS: &[Native] = &[
    native("defined", Picks, "Has a value"),
    native("undefined", Picks, "Has no value"),
    native("none", Picks, "Is none"),
    native("boolean", Picks, "Is true or false"),
    native("true", Picks, "Is true itself"),
    native("false", Picks, "Is false itself"),
    native("number", Picks, "Is a number"),
    native("integer", Picks, "Is an integer"),
    native("int", Picks, "Is an integer"),
    native("float", Picks, "Is a number with a fraction"),
    native("string", Picks, "Is text"),
    native("sequence", Picks, "Is a list"),
    native("mapping", Picks, "Is a map"),
    native("iterable", Picks, "Can be looped over"),
    native("odd", Picks, "Is an odd number"),
    native("even", Picks, "Is an even number"),
    native("divisibleby(number)", Picks, "Divides without a remainder"),
    native("startingwith(text)", Prints, "Starts with a text"),
    native("endingwith(text)", Prints, "Ends with a text"),
    native("lower", Prints, "Is all lower case"),
    native("upper", Prints, "Is all upper case"),
    native("in(container)", Compares, "Is in a list, a map or a text"),
    native("sameas(value)", Compares, "Is the very same value"),
    native("eq(value)", Compares, "Equals"),
    native("equalto(value)", Compares, "Equals"),
    native("==(value)", Compares, "Equals"),
    native("ne(value)", Compares, "Differs from"),
    native("!=(value)", Compares, "Differs from"),
    native("lt(value)", Compares, "Is less than"),
    native("lessthan(value)", Compares, "Is less than"),
    native("<(value)", Compares, "Is less than"),
    native("le(value)", Compares, "Is at most"),
    native("<=(value)", Compares, "Is at most"),
    native("gt(value)", Compares, "Is greater than"),
    native("greaterthan(value)", Compares, "Is greater than"),
    native(">(value)", Compares, "Is greater than"),
    native("ge(value)", Compares, "Is at least"),
    native(">=(value)", Compares, "Is at least"),
    native("filter", Picks, "Names a filter"),
    native("test", Picks, "Names a test"),
    native("safe", Picks, "Is marked as escaped"),
    native("escaped", Picks, "Is marked as escaped"),
];

#[rustfmt::skip]
pub const FUNCTIONS: &[Native] = &[
    native("range(start?, end, step?)", Lists, "Integers up to, but not including, the end"),
    native("dict(name=value...)", Nests, "A map"),
    native("namespace(name=value...)", Nests, "Holds values that a loop can change"),
];
