//! The public API: opening a library from Rust, and adding prompts that are defined in code.

mod builder;
mod error;
mod library;
mod prompt;

pub use self::builder::Cuedeck;
pub use self::error::{Error, ErrorKind};
pub use self::library::{Library, Rendered, Watcher};
pub use self::prompt::{Argument, Message, Prompt};
