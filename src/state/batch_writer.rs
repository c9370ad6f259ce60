//! A buffer that a background thread writes out in batches, so that adding to it never blocks.

use std::mem;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crate::mutex::lock;

/// The writer can block forever, on a pipe that nobody reads.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(400);

pub struct BatchWriter<B>(Arc<Shared<B>>);

#[derive(Default)]
struct Shared<B> {
    queue: Mutex<Queue<B>>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue<B> {
    batch: B,
    has_data: bool,
    writing: bool,
    flush_requested: bool,
    closed: bool,
}

impl<B: Default + Send + 'static> BatchWriter<B> {
    /// `write` must empty the batch. The thread sleeps for `pause` after each, so batches grow under load.
    pub fn new(name: &str, pause: Duration, write: impl FnMut(&mut B) + Send + 'static) -> Self {
        let shared = Arc::<Shared<B>>::default();
        let for_thread = Arc::clone(&shared);
        // If the thread can't start, nothing is written, just as when the writer is blocked.
        let _ = (thread::Builder::new().name(name.to_owned()))
            .spawn(move || for_thread.run(pause, write));
        Self(shared)
    }
}

impl<B> BatchWriter<B> {
    /// `add` must limit the batch's size, because a blocked writer never empties it.
    pub fn add(&self, add: impl FnOnce(&mut B)) {
        let mut queue = self.0.lock();
        add(&mut queue.batch);
        if !mem::replace(&mut queue.has_data, true) {
            drop(queue);
            self.0.changed.notify_all();
        }
    }

    /// Waits until everything has been written, or for a short timeout.
    pub fn flush(&self) {
        self.flush_within(FLUSH_TIMEOUT);
    }

    pub fn flush_within(&self, timeout: Duration) {
        let mut queue = self.0.lock();
        queue.flush_requested = queue.has_data;
        self.0.changed.notify_all();
        let unfinished = |queue: &mut Queue<B>| queue.has_data || queue.writing;
        drop((self.0.changed).wait_timeout_while(queue, timeout, unfinished));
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
        lock(&self.queue)
    }
}

impl<B: Default> Shared<B> {
    fn run(&self, pause: Duration, mut write: impl FnMut(&mut B)) {
        let mut batch = B::default();
        loop {
            let idle = |queue: &mut Queue<B>| !queue.has_data && !queue.closed;
            let woken = self.changed.wait_while(self.lock(), idle);
            let mut queue = woken.unwrap_or_else(PoisonError::into_inner);
            if !mem::take(&mut queue.has_data) {
                return;
            }
            (queue.writing, queue.flush_requested) = (true, false);
            mem::swap(&mut queue.batch, &mut batch);
            drop(queue);

            write(&mut batch);
            let mut queue = self.lock();
            queue.writing = false;
            self.changed.notify_all();
            drop((self.changed).wait_timeout_while(queue, pause, |queue| !queue.flush_requested));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_blocked_writer_does_not_block_adding_or_flushing() {
        let (report, batches) = mpsc::sync_channel(0);
        let writer = BatchWriter::new("test", Duration::ZERO, move |count: &mut usize| {
            let _ = report.send(mem::take(count));
        });
        (0..1000).for_each(|_| writer.add(|count| *count += 1));
        writer.flush();
        drop(writer);
        assert_eq!(batches.iter().sum::<usize>(), 1000);
    }
}
