//! Background jobs that belong to one pane or popup, and stream their results to it.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

/// Tells the event loop that a job has sent a result.
pub type Wake = Box<dyn Fn() + Send + Sync>;

/// A job as the runtime sees it: something to call on a thread of its own.
pub type Work = Box<dyn FnOnce(Wake) + Send>;

/// The receiving end of a job. Dropping it cancels the job.
pub struct Background<T> {
    results: Receiver<T>,
    /// Shared with the reporter, so that each can tell when the other is gone.
    link: Arc<()>,
}

/// The sending end of a job, through which it reports any number of results.
pub struct Reporter<T> {
    results: Sender<T>,
    link: Arc<()>,
    wake: Wake,
}

impl<T: Send + 'static> Background<T> {
    pub fn new(job: impl FnOnce(&Reporter<T>) + Send + 'static) -> (Self, Work) {
        let (sender, results) = mpsc::channel();
        let handle = Self {
            results,
            link: Arc::default(),
        };
        let link = handle.link.clone();
        let work = move |wake| {
            job(&Reporter {
                results: sender,
                link,
                wake,
            })
        };
        (handle, Box::new(work))
    }

    /// Whether the job has returned or panicked.
    pub fn has_ended(&self) -> bool {
        Arc::strong_count(&self.link) == 1
    }

    /// The results that have arrived since the last call. This never blocks.
    pub fn results(&self) -> impl Iterator<Item = T> {
        self.results.try_iter()
    }
}

impl<T> Reporter<T> {
    pub fn send(&self, result: T) {
        if !self.is_cancelled() && self.results.send(result).is_ok() {
            (self.wake)();
        }
    }

    /// Whether nobody wants the results any more. A long job should check this and stop.
    pub fn is_cancelled(&self) -> bool {
        Arc::strong_count(&self.link) == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_stream_in_order_until_the_receiver_is_dropped() {
        let (job, work) = Background::new(|reporter| {
            (0..)
                .take_while(|_| !reporter.is_cancelled())
                .for_each(|n| reporter.send(n));
        });
        let (wake, woken) = mpsc::sync_channel(0);
        let thread = std::thread::spawn(move || work(Box::new(move || _ = wake.send(()))));
        assert_eq!(woken.iter().take(3).count(), 3);
        assert_eq!(job.results().take(3).collect::<Vec<u32>>(), [0, 1, 2]);
        drop((job, woken));
        thread.join().expect("the job stops");
    }
}
