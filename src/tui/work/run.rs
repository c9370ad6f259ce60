//! Running the jobs that only read: previews and filters.

use super::{Job, filter, preview};
use crate::template::Effort;
use crate::tui::event::Event;

pub enum Progress {
    Done(Event),
    /// The job would delay those after it, and should move to the thread for slow jobs.
    Slow(Job),
}

impl Job {
    pub fn run(self) -> Progress {
        Progress::Done(match self {
            Self::Preview(mut job) => match preview::run(&job) {
                Some(preview) => Event::Previewed(preview.into()),
                None => {
                    job.effort = Effort::Full;
                    return Progress::Slow(Self::Preview(job));
                }
            },
            Self::Filter(query, drafts, snapshot) => {
                Event::Filtered(filter::run(query, &drafts, &snapshot))
            }
        })
    }
}
