//! Work that may take time, and so runs on other threads.

mod diff;
mod disk;
mod filter;
mod findings;
mod job;
mod messages;
mod preview;
mod run;

pub use self::disk::DiskWorker;
pub use self::filter::{Matches, Query, Row, search_pattern};
pub use self::findings::{describe, severity_style};
pub use self::job::{DiskJob, Job, Outcome, SaveConfirmation, Task};
pub use self::preview::{Column, Preview, PreviewJob, PreviewMode, Request};
pub use self::run::Progress;
