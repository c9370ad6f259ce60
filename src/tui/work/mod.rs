//! Work that may take time, and so runs on other threads.

mod answers;
mod checks;
mod column;
mod comparison;
mod diff;
mod disk;
mod file_preview;
mod filter;
mod findings;
mod history;
mod job;
mod messages;
mod preview;
mod review;
mod run;
mod source_map;
mod tree;

pub use self::answers::{Coverage, ModelAccess, ModelList, Obstacle, RunEvent, RunInput, RunJob};
pub use self::checks::{Counts, Report};
pub use self::column::Column;
pub use self::disk::DiskWorker;
pub use self::filter::{Matches, Query, search_pattern};
pub use self::findings::{describe, severity_style};
pub use self::history::{Found, Version};
pub use self::job::{DiskJob, Job, Outcome, SaveConfirmation, Task};
pub use self::messages::Unfolded;
pub use self::preview::{Preview, PreviewJob, PreviewMode, Request};
pub use self::review::{Marks, Review, Versions};
pub use self::run::Progress;
pub use self::source_map::{Section, SourceKind, template_id};
pub use self::tree::{Item, Row, Tree};
