//! The threads that do whatever may take time, so that no keystroke waits for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{io, mem};

use super::{Post, system};
use crate::server::STACK_BYTES;
use crate::tui::app::Event;
use crate::tui::work::{DiskJob, DiskWorker, Job, Progress};

/// How long typing may go on before the draft is written to the state folder.
const STASH_DELAY: Duration = Duration::from_millis(250);
/// How long until a draft that could not be written, as on a full disk, is tried again.
const STASH_RETRY: Duration = Duration::from_secs(1);

pub struct Workers {
    previews: Sender<Job>,
    filters: Sender<Job>,
    checks: Sender<Job>,
    chores: Sender<DiskJob>,
    desk: Option<JoinHandle<io::Result<()>>>,
}

impl Workers {
    pub fn start(desk: DiskWorker, post: &Post) -> io::Result<Self> {
        let (chores, queue) = mpsc::channel();
        let desk_post = post.clone();
        Ok(Self {
            previews: lane("preview", post, Some(lane("slow preview", post, None)?))?,
            filters: lane("filter", post, None)?,
            checks: lane("check", post, None)?,
            chores,
            desk: Some(spawn("desk", move || attend(desk, &queue, &desk_post))?),
        })
    }

    pub fn job(&self, job: Job) {
        let lane = match job {
            Job::Preview(..) => &self.previews,
            Job::Filter(..) => &self.filters,
            Job::Check(..) => &self.checks,
        };
        lane.send(job).ok();
    }

    pub fn chore(&self, chore: DiskJob) {
        self.chores.send(chore).ok();
    }

    /// Waits until every chore is done and every draft is on disk.
    pub fn finish(&mut self) -> io::Result<()> {
        drop(mem::replace(&mut self.chores, mpsc::channel().0));
        self.desk
            .take()
            .and_then(|desk| desk.join().ok())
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

/// A thread that does the latest job and skips the others. One that needs more time goes `onward`.
fn lane(name: &'static str, post: &Post, onward: Option<Sender<Job>>) -> io::Result<Sender<Job>> {
    let (sender, jobs) = mpsc::channel::<Job>();
    let post = post.clone();
    spawn(name, move || {
        system::give_way();
        for job in &jobs {
            let job = jobs.try_iter().last().unwrap_or(job);
            match (catch_unwind(AssertUnwindSafe(|| job.run())), &onward) {
                (Ok(Progress::Done(event)), _) => post.event(event),
                (Ok(Progress::Slow(job)), Some(onward)) => drop(onward.send(job)),
                _ => post.event(Event::Failed(format!(
                    "The {name} failed, which is a fault in cuedeck"
                ))),
            }
        }
    })?;
    Ok(sender)
}

fn attend(mut desk: DiskWorker, chores: &Receiver<DiskJob>, post: &Post) -> io::Result<()> {
    let mut due: Option<Instant> = None;
    // A failure is worth telling after a chore, and not again at each try.
    let mut told = false;
    loop {
        let wait = due.map_or(Duration::MAX, |due| {
            due.saturating_duration_since(Instant::now())
        });
        match chores.recv_timeout(wait) {
            Ok(chore) => {
                due.get_or_insert_with(|| Instant::now() + STASH_DELAY);
                told = false;
                desk.perform(chore)
                    .into_iter()
                    .for_each(|event| post.event(event));
            }
            Err(RecvTimeoutError::Timeout) => {
                let failure = desk.stash().err();
                due = failure.is_some().then(|| Instant::now() + STASH_RETRY);
                if let Some(error) = failure.filter(|_| !mem::replace(&mut told, true)) {
                    post.event(Event::Failed(error.to_string()));
                }
            }
            Err(RecvTimeoutError::Disconnected) => return desk.stash(),
        }
    }
}
