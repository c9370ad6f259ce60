//! PHP 8's rules for values, which Twig inherits: truthiness, strings, numbers, arrays and dates.

mod arithmetic;
pub mod array;
mod compare;
mod date;
mod date_parser;
mod interval;
mod number;
mod parsed_date;
mod sort;
mod string;
mod value;

pub use self::arithmetic::Arithmetic;
pub use self::compare::{compare, contains, is_same};
pub use self::date::Moment;
pub use self::date_parser::zone_named;
pub use self::interval::Interval;
pub use self::number::{Number, float_text, round};
pub use self::sort::sort;
pub use self::string::{TRIM_CHARS, strict_text, text};
pub use self::value::{check_data, expected, is_markup, is_null, is_true, or_null, plain_text};
