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
pub use self::filter::{Matches, Query, Row, finder};
pub use self::findings::{describe, severity_ink};
pub use self::job::{DiskJob, Job, Outcome, SaveConfirmation, Task};
pub use self::preview::{Column, Order, Preview, PreviewMode, Request};
pub use self::run::Progress;
