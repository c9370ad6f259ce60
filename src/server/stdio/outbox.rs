//! Writes to the client from a thread of its own, so that a client can send many requests before it reads.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Arc, mpsc};
use std::thread;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio_util::sync::CancellationToken;

/// When this much is waiting to be written, the server waits for the client.
const MAX_BACKLOG_BYTES: u32 = 64 * 1024 * 1024;

pub struct Outbox {
    lines: mpsc::Sender<(Vec<u8>, OwnedSemaphorePermit)>,
    capacity: Arc<Semaphore>,
}

impl Outbox {
    /// If a write fails, `stop` is cancelled and the receiver gets the error.
    pub fn new(
        mut output: File,
        stop: CancellationToken,
    ) -> io::Result<(Self, oneshot::Receiver<io::Error>)> {
        let (lines, queue) = mpsc::channel::<(Vec<u8>, _)>();
        let (report, failure) = oneshot::channel();
        thread::Builder::new()
            .name("stdout".to_owned())
            .spawn(move || {
                if let Err(error) = queue
                    .iter()
                    .try_for_each(|(bytes, _permit)| output.write_all(&bytes))
                {
                    let _ = report.send(error);
                    stop.cancel();
                }
            })?;
        let capacity = Arc::new(Semaphore::new(MAX_BACKLOG_BYTES as usize));
        Ok((Self { lines, capacity }, failure))
    }

    /// Queues whole lines, each with its newline.
    pub async fn send(&self, lines: Vec<u8>) {
        let size = lines.len().clamp(1, MAX_BACKLOG_BYTES as usize) as u32;
        if let Ok(capacity) = Arc::clone(&self.capacity).acquire_many_owned(size).await
            && !lines.is_empty()
        {
            // This fails only once the client has gone.
            let _ = self.lines.send((lines, capacity));
        }
    }

    /// Resolves when all that was queued has been written.
    pub async fn drained(&self) {
        drop(self.capacity.acquire_many(MAX_BACKLOG_BYTES).await);
    }
}
