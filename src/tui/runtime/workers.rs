//! The threads that do whatever may take time, so that no keystroke waits for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{io, mem};

use super::queue::Queue;
use super::system;
use crate::server::STACK_BYTES;
use crate::tui::background::Work;
use crate::tui::event::Event;
use crate::tui::work::{DiskJob, DiskWorker, Job, Progress};

/// How long typing may go on before the draft is written to the state folder.
const AUTOSAVE_DELAY: Duration = Duration::from_millis(250);
/// How long until a draft that could not be written, as on a full disk, is tried again.
const AUTOSAVE_RETRY: Duration = Duration::from_secs(1);

pub struct Workers {
    previews: Sender<Job>,
    filters: Sender<Job>,
    disk_jobs: Sender<DiskJob>,
    disk_thread: Option<JoinHandle<io::Result<()>>>,
}

impl Workers {
    pub fn start(disk: DiskWorker, queue: &Queue) -> io::Result<Self> {
        let (disk_jobs, jobs) = mpsc::channel();
        let disk_queue = queue.clone();
        let slow_previews = start_worker("slow preview", queue, None)?;
        Ok(Self {
            previews: start_worker("preview", queue, Some(slow_previews))?,
            filters: start_worker("filter", queue, None)?,
            disk_jobs,
            disk_thread: Some(spawn("disk", move || {
                run_disk_jobs(disk, &jobs, &disk_queue)
            })?),
        })
    }

    pub fn job(&self, job: Job) {
        let worker = match job {
            Job::Preview(..) => &self.previews,
            Job::Filter(..) => &self.filters,
        };
        worker.send(job).ok();
    }

    pub fn disk_job(&self, job: DiskJob) {
        self.disk_jobs.send(job).ok();
    }

    /// Waits until every disk job is done and every draft is on disk.
    pub fn finish(&mut self) -> io::Result<()> {
        drop(mem::replace(&mut self.disk_jobs, mpsc::channel().0));
        self.disk_thread
            .take()
            .and_then(|thread| thread.join().ok())
            .unwrap_or(Ok(()))
    }
}

/// Drafts are written even while a panic unwinds.
impl Drop for Workers {
    fn drop(&mut self) {
        self.finish().ok();
    }
}

fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    thread::Builder::new()
        .name(name.into())
        .stack_size(STACK_BYTES)
        .spawn(work)
}

/// Runs a pane's or a popup's job on a thread of its own.
pub fn start_job(work: Work, queue: &Queue) {
    let (results, failures) = (queue.clone(), queue.clone());
    let started = spawn("job", move || {
        system::lower_thread_priority();
        let wake = Box::new(move || results.event(Event::Wake));
        if catch_unwind(AssertUnwindSafe(|| work(wake))).is_err() {
            failures.error("A background job failed because of a bug in cuedeck");
        }
    });
    if let Err(error) = started {
        queue.error(format!("Can't start a background job: {error}"));
    }
}

/// Starts a thread that runs only the latest job. A job that needs more time goes to `slow_jobs`.
fn start_worker(
    name: &'static str,
    queue: &Queue,
    slow_jobs: Option<Sender<Job>>,
) -> io::Result<Sender<Job>> {
    let (sender, jobs) = mpsc::channel::<Job>();
    let queue = queue.clone();
    spawn(name, move || {
        system::lower_thread_priority();
        for job in &jobs {
            let job = jobs.try_iter().last().unwrap_or(job);
            match (catch_unwind(AssertUnwindSafe(|| job.run())), &slow_jobs) {
                (Ok(Progress::Done(event)), _) => queue.event(event),
                (Ok(Progress::Slow(job)), Some(slow_jobs)) => drop(slow_jobs.send(job)),
                _ => queue.error(format!("The {name} failed because of a bug in cuedeck")),
            }
        }
    })?;
    Ok(sender)
}

fn run_disk_jobs(mut disk: DiskWorker, jobs: &Receiver<DiskJob>, queue: &Queue) -> io::Result<()> {
    let mut due: Option<Instant> = None;
    // A failed autosave is reported once after each job, and not at every retry.
    let mut reported = false;
    loop {
        let wait = due.map_or(Duration::MAX, |due| {
            due.saturating_duration_since(Instant::now())
        });
        match jobs.recv_timeout(wait) {
            Ok(job) => {
                due.get_or_insert_with(|| Instant::now() + AUTOSAVE_DELAY);
                reported = false;
                disk.perform(job)
                    .into_iter()
                    .for_each(|event| queue.event(event));
            }
            Err(RecvTimeoutError::Timeout) => {
                let failure = disk.write_drafts().err();
                due = failure.is_some().then(|| Instant::now() + AUTOSAVE_RETRY);
                if let Some(error) = failure.filter(|_| !mem::replace(&mut reported, true)) {
                    queue.error(error);
                }
            }
            Err(RecvTimeoutError::Disconnected) => return disk.write_drafts(),
        }
    }
}
