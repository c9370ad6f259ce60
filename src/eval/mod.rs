//! Runs examples on models, and grades the answers by each example's `answer`.
//!
//! A `Case` is one rendered prompt with its expectations. A `Plan` runs cases on models, and gives an
//! `Outcome` for each trial. The command line and the workbench differ only in how they show those.

mod case;
mod expectations;
mod judge;
mod outcome;
mod plan;
mod report;
mod tally;

pub use self::case::{Case, Version};
pub use self::expectations::invalid_patterns;
pub use self::outcome::{Outcome, Status};
pub use self::plan::{Plan, Update};
pub use self::report::{Report, Row};
pub use self::tally::{Change, Tally};
