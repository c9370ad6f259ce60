//! A thread pool for slow work, with limits so that no one caller can take all of it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{Semaphore, oneshot};

use super::failure::Failure;
use super::os;
use super::requester::LimitKey;
use super::threads::STACK_BYTES;
use crate::mutex::lock;
use crate::state::activity::Outcome;

const THREADS: usize = 8;
const THREADS_PER_CALLER: usize = 4;
/// How many jobs one network caller may have running or waiting.
const MAX_JOBS_PER_CALLER: usize = 128;

pub struct Pool {
    name: &'static str,
    /// Started by the first job, since most servers never need them.
    threads: OnceLock<Option<ThreadPool>>,
    /// Each job holds its caller's semaphore, so the reference count is that caller's number of jobs.
    queues: Mutex<HashMap<LimitKey, Weak<Semaphore>>>,
}

impl Pool {
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            threads: OnceLock::new(),
            queues: Mutex::default(),
        }
    }

    /// Dropping the future cancels a job that has not started.
    pub async fn run<T: Send + 'static>(
        &self,
        key: LimitKey,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Failure> {
        let permit = self.queue(key)?.acquire_owned().await;
        let (reply, result) = oneshot::channel();
        self.threads()
            .ok_or_else(Failure::internal)?
            .spawn(move || {
                if !reply.is_closed() {
                    let _ = reply.send(job());
                }
                drop(permit);
            });
        result.await.map_err(|_| Failure::internal())
    }

    fn queue(&self, key: LimitKey) -> Result<Arc<Semaphore>, Failure> {
        let mut queues = lock(&self.queues);
        match queues.get(&key).and_then(Weak::upgrade) {
            Some(queue)
                if key != LimitKey::Stdio && Arc::strong_count(&queue) > MAX_JOBS_PER_CALLER =>
            {
                let why = format!(
                    "you have reached the limit of {MAX_JOBS_PER_CALLER} slow requests at once; try again shortly"
                );
                Err(Failure::new(Outcome::Limited, why))
            }
            Some(queue) => Ok(queue),
            None => {
                queues.retain(|_, queue| queue.strong_count() > 0);
                let queue = Arc::new(Semaphore::new(THREADS_PER_CALLER));
                queues.insert(key, Arc::downgrade(&queue));
                Ok(queue)
            }
        }
    }

    fn threads(&self) -> Option<&ThreadPool> {
        let name = self.name;
        let start = || {
            ThreadPoolBuilder::new()
                .num_threads(THREADS)
                .thread_name(move |_| name.to_owned())
                .stack_size(STACK_BYTES)
                .start_handler(|_| os::lower_thread_priority())
                // Without a handler, rayon aborts the process.
                .panic_handler(drop)
                .build()
                .ok()
        };
        self.threads.get_or_init(start).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::RwLock;

    use futures_util::FutureExt;
    use futures_util::future::join_all;

    use super::*;

    fn caller(name: &str) -> LimitKey {
        LimitKey::Credential(name.to_owned())
    }

    #[tokio::test]
    async fn a_caller_with_too_much_slow_work_is_refused_and_others_are_served() {
        static GATE: RwLock<()> = RwLock::new(());
        let pool = Pool::new("test");
        let (open, opened) = std::sync::mpsc::channel::<()>();
        let (closed, is_closed) = oneshot::channel();
        std::thread::spawn(move || (GATE.write(), closed.send(()), opened.recv()).2);
        assert!(is_closed.await.is_ok());

        let stuck = || Box::pin(pool.run(caller("greedy"), || GATE.read().is_ok()));
        let mut jobs: Vec<_> = (0..MAX_JOBS_PER_CALLER).map(|_| stuck()).collect();
        assert!(jobs.iter_mut().all(|job| job.now_or_never().is_none()));
        assert!(matches!(
            stuck().await,
            Err(Failure {
                outcome: Outcome::Limited,
                ..
            })
        ));
        assert!(matches!(pool.run(caller("other"), || 7).await, Ok(7)));

        drop(open);
        let results = join_all(jobs).await;
        assert!(results.iter().all(|result| matches!(result, Ok(true))));
    }

    #[tokio::test]
    async fn a_panic_fails_only_its_own_job() {
        let pool = Pool::new("test");
        let lost: Result<(), _> = pool.run(LimitKey::Stdio, || panic!("on purpose")).await;
        assert!(matches!(
            lost,
            Err(Failure {
                outcome: Outcome::Failed,
                ..
            })
        ));
        assert!(matches!(pool.run(LimitKey::Stdio, || 7).await, Ok(7)));
    }
}
