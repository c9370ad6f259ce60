//! A buffer that a thread of its own empties in batches, so that whoever adds to it never waits.

use std::mem;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

/// A writer can be stuck for good, on a pipe that nobody reads.
const FLUSH_PATIENCE: Duration = Duration::from_millis(400);

pub struct BatchWriter<B>(Arc<Shared<B>>);

#[derive(Default)]
struct Shared<B> {
    queue: Mutex<Queue<B>>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue<B> {
    batch: B,
    due: bool,
    writing: bool,
    hurried: bool,
    closed: bool,
}

impl<B: Default + Send + 'static> BatchWriter<B> {
    /// `write` gets each batch and leaves it empty. The `pause` after it makes batches large under load.
    pub fn new(name: &str, pause: Duration, write: impl FnMut(&mut B) + Send + 'static) -> Self {
        let shared = Arc::<Shared<B>>::default();
        let theirs = Arc::clone(&shared);
        // Having no thread is like having a stuck writer.
        let _ =
            (thread::Builder::new().name(name.to_owned())).spawn(move || theirs.run(pause, write));
        Self(shared)
    }
}

impl<B> BatchWriter<B> {
    /// `add` must keep the batch within some bound, since the writer may never come for it.
    pub fn add(&self, add: impl FnOnce(&mut B)) {
        let mut queue = self.0.lock();
        add(&mut queue.batch);
        if !mem::replace(&mut queue.due, true) {
            drop(queue);
            self.0.changed.notify_all();
        }
    }

    /// Waits, briefly, until all that was added has been written.
    pub fn flush(&self) {
        let mut queue = self.0.lock();
        queue.hurried = queue.due;
        self.0.changed.notify_all();
        let unfinished = |queue: &mut Queue<B>| queue.due || queue.writing;
        drop((self.0.changed).wait_timeout_while(queue, FLUSH_PATIENCE, unfinished));
    }
}

impl<B> Drop for BatchWriter<B> {
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.changed.notify_all();
    }
}

impl<B> Shared<B> {
    fn lock(&self) -> MutexGuard<'_, Queue<B>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<B: Default> Shared<B> {
    fn run(&self, pause: Duration, mut write: impl FnMut(&mut B)) {
        let mut batch = B::default();
        loop {
            let idle = |queue: &mut Queue<B>| !queue.due && !queue.closed;
            let woken = self.changed.wait_while(self.lock(), idle);
            let mut queue = woken.unwrap_or_else(PoisonError::into_inner);
            if !mem::take(&mut queue.due) {
                return;
            }
            (queue.writing, queue.hurried) = (true, false);
            mem::swap(&mut queue.batch, &mut batch);
            drop(queue);

            write(&mut batch);
            let mut queue = self.lock();
            queue.writing = false;
            self.changed.notify_all();
            drop((self.changed).wait_timeout_while(queue, pause, |queue| !queue.hurried));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_stuck_writer_holds_up_neither_adding_nor_flushing() {
        let (report, batches) = mpsc::sync_channel(0);
        let spool = BatchWriter::new("test", Duration::ZERO, move |count: &mut usize| {
            let _ = report.send(mem::take(count));
        });
        (0..1000).for_each(|_| spool.add(|count| *count += 1));
        spool.flush();
        drop(spool);
        assert_eq!(batches.iter().sum::<usize>(), 1000);
    }
}
