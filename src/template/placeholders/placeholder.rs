//! One placeholder in a text, and what it stands for.

use std::ops::Range;

/// The argument that holds everything that the user typed after a command's name.
pub const TYPED_LINE: &str = "arguments";

/// What a placeholder is replaced by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// The value of the argument that it names.
    Value,
    /// The whole typed line.
    Line,
    /// A positional argument that has a declared name, by its index from 0.
    NamedWord(usize),
    /// The positional argument `$N`, numbered as the tool numbers them.
    Word(usize),
    /// That positional argument and all those after it.
    WordsFrom(usize),
    /// Nothing: this is the backslash that escapes a placeholder.
    Escape,
}

/// Something shaped like a placeholder, whether or not it names a declared argument.
#[derive(Debug)]
pub struct Placeholder<'a> {
    pub range: Range<usize>,
    pub name: &'a str,
    /// Where the name is written. `None` for `$ARGUMENTS` and `$0`, which don't spell out a name.
    pub name_range: Option<Range<usize>>,
    pub reads: Reads,
    pub hint: Option<&'a str>,
    pub default: Option<&'a str>,
}

impl<'a> Placeholder<'a> {
    pub fn named(source: &'a str, range: Range<usize>, name: Range<usize>) -> Self {
        Self {
            name: &source[name.clone()],
            name_range: Some(name),
            ..Self::typed(range, Reads::Value)
        }
    }

    /// A placeholder for the typed line or a part of it.
    pub fn typed(range: Range<usize>, reads: Reads) -> Self {
        Self {
            range,
            name: TYPED_LINE,
            name_range: None,
            reads,
            hint: None,
            default: None,
        }
    }
}

/// White space as JavaScript defines it, since that is what these tools trim and split at.
pub fn is_space(c: char) -> bool {
    (c.is_whitespace() && c != '\u{85}') || c == '\u{feff}'
}

/// The digits that `text` starts with.
pub fn leading_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}
