//! Highlighting, completion and renaming, for text that may be half typed.

mod arguments;
mod highlight;
mod roles;
mod tags;
mod vocabulary;

pub use self::arguments::{argument_names, rename_argument};
pub use self::highlight::{Token, highlight};
pub use self::tags::{Tag, tags};
pub use self::vocabulary::{WordKind, vocabulary};
