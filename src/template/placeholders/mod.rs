//! The syntaxes that are plain text with placeholders: Drupal's, and those of other tools' prompt files.

mod claude;
mod opencode;
mod pattern;
mod placeholder;
mod search;

pub use self::pattern::Pattern;
pub use self::placeholder::Reads;
pub use self::search::{analyze, arguments_in, find, free_text, numbered_placeholders};
