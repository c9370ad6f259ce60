//! Compares two snapshots of a library by what callers get from them.
//!
//! Only what a change can reach is rendered. A difference that no sample request shows is still
//! reported, from the templates' analysis.

mod access;
mod arguments;
mod callers;
mod comparison;
mod content;
mod hunks;
mod layout;
mod markdown;
mod memo;
mod names;
mod pair;
mod renders;
mod report;
mod samples;
mod site;
mod skills;
mod templates;

pub use self::hunks::{Sign, hunks};
pub use self::layout::{Style, WordMarks, layout};
pub use self::markdown::markdown;
pub use self::names::{compare, compare_access};
pub use self::pair::callers_of;
pub use self::report::{Kind, Report};
