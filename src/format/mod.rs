//! The on-disk formats: converts text to the model and back, without loss and without I/O.
//!
//! Outside `encoding`, text is already decoded and has LF line ends.

mod conflict;
pub mod data;
mod descriptor;
mod document;
pub mod encoding;
mod export;
mod field;
mod formats;
mod front_matter;
mod indented;
pub mod layout;
mod locate;
mod messages;
mod misplaced;
mod naming;
mod notation;
mod prompt_file;
mod restricting_keys;
mod restrictions;
pub mod skill_spec;
pub mod totalcms;
mod values;
mod warnings;

#[cfg(test)]
mod tests;

pub use self::conflict::refuse_conflict_markers;
pub use self::descriptor::{Format, Skip};
pub use self::export::{Destination, Exported, export};
pub use self::field::Field;
pub use self::formats::native::PromptFile;
pub use self::locate::locate;
pub use self::naming::refuse_reserved_name;
pub use self::prompt_file::{Found, broken, create, is_native_prompt, read, read_in, write};
pub use self::values::Problems;
pub use self::warnings::comment_warnings;
