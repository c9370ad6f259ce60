//! What an editor and a linter ask of a text, which may be half typed.

mod highlight;
mod roles;
mod uses;
mod vocabulary;

pub use self::highlight::{Token, highlight};
pub use self::uses::{Use, UseKind, rename_argument, uses};
pub use self::vocabulary::{WordKind, vocabulary};
