//! A queue that a thread of its own empties in batches, so that whoever adds to it never waits.

use std::mem;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

/// Past this many waiting items, new ones are counted and dropped.
const CAPACITY: usize = 32_768;
/// The rest between batches, which is what makes them large under load.
const PAUSE: Duration = Duration::from_millis(25);
/// A writer can be stuck for good, on a pipe that nobody reads.
const FLUSH_PATIENCE: Duration = Duration::from_millis(400);

pub struct Spool<T>(Arc<Shared<T>>);

struct Shared<T> {
    queue: Mutex<Queue<T>>,
    changed: Condvar,
}

struct Queue<T> {
    items: Vec<T>,
    dropped: usize,
    due: bool,
    writing: bool,
    closed: bool,
}

impl<T: Send + 'static> Spool<T> {
    /// `write` gets each batch, and how many items were dropped after it.
    pub fn new(name: &str, write: impl FnMut(&[T], usize) + Send + 'static) -> Self {
        let shared = Arc::new(Shared {
            queue: Mutex::new(Queue {
                items: Vec::new(),
                dropped: 0,
                due: false,
                writing: false,
                closed: false,
            }),
            changed: Condvar::new(),
        });
        let theirs = Arc::clone(&shared);
        // With no thread to be had, the queue fills up and then drops, as for a stuck writer.
        let _ = (thread::Builder::new().name(name.to_owned())).spawn(move || theirs.run(write));
        Self(shared)
    }
}

impl<T> Spool<T> {
    pub fn push(&self, item: T) {
        let mut queue = self.0.lock();
        if queue.items.len() < CAPACITY {
            queue.items.push(item);
        } else {
            queue.dropped += 1;
        }
        self.0.wake(queue);
    }

    /// Asks for a batch, even an empty one.
    pub fn nudge(&self) {
        self.0.wake(self.0.lock());
    }

    /// Waits, briefly, until all that was pushed has been written.
    pub fn flush(&self) {
        let unfinished = |queue: &mut Queue<T>| queue.due || queue.writing;
        drop((self.0.changed).wait_timeout_while(self.0.lock(), FLUSH_PATIENCE, unfinished));
    }
}

impl<T> Drop for Spool<T> {
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.changed.notify_all();
    }
}

impl<T> Shared<T> {
    fn lock(&self) -> MutexGuard<'_, Queue<T>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wake(&self, mut queue: MutexGuard<'_, Queue<T>>) {
        if !mem::replace(&mut queue.due, true) {
            drop(queue);
            self.changed.notify_all();
        }
    }

    fn run(&self, mut write: impl FnMut(&[T], usize)) {
        let mut batch = Vec::new();
        loop {
            let idle = |queue: &mut Queue<T>| !queue.due && !queue.closed;
            let woken = self.changed.wait_while(self.lock(), idle);
            let mut queue = woken.unwrap_or_else(PoisonError::into_inner);
            if !mem::take(&mut queue.due) {
                return;
            }
            queue.writing = true;
            mem::swap(&mut queue.items, &mut batch);
            let dropped = mem::take(&mut queue.dropped);
            drop(queue);

            write(&batch, dropped);
            batch.clear();
            self.lock().writing = false;
            self.changed.notify_all();
            thread::sleep(PAUSE);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_stuck_writer_costs_items_and_never_time() {
        let (report, batches) = mpsc::sync_channel(0);
        let spool = Spool::new("test", move |batch: &[usize], dropped| {
            let _ = report.send((batch.len(), dropped));
        });
        let pushed = 3 * CAPACITY;
        (0..pushed).for_each(|item| spool.push(item));
        spool.flush();
        drop(spool);
        let (written, dropped): (Vec<_>, Vec<_>) = batches.iter().unzip();
        assert!(written.iter().all(|&batch| batch <= CAPACITY));
        assert_eq!(written.iter().chain(&dropped).sum::<usize>(), pushed);
    }
}
