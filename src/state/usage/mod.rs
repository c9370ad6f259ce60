//! How often each prompt is used, and by whom. Every server on a library adds to the same counts.
//!
//! There is one JSON file for each day in UTC. It holds names and numbers, never an argument's value.

mod counter;
mod day;
mod report;

pub use self::counter::{Counter, Get};
pub use self::report::{PromptUsage, Usage, UsageReader};

const FOLDER: &str = "usage";
const EXTENSION: &str = "json";
/// How many days' files are kept.
pub const KEPT_DAYS: u16 = 366;
/// How many days a report covers, unless the user says otherwise.
pub const RECENT_DAYS: u16 = 30;
