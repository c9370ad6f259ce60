//! Serves a library to MCP clients, over stdio and streamable HTTP.
//!
//! A transport works out who is calling and offers each message to [`shortcut`]. What that leaves
//! is checked by [`message`] and goes through rmcp to [`handler`]. Both ways end in [`prompts`].

mod call;
mod changes;
pub mod connect;
mod handler;
mod http;
mod json;
mod log;
mod message;
mod os;
mod pool;
mod prompts;
mod shortcut;
mod size;
mod stdio;
mod tools;

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;

use self::changes::Digests;
pub use self::http::{Limits, Listening};
use self::log::Log;
pub use self::log::LogLevel;
pub use self::os::{standard_streams, termination};
use self::pool::Pool;
use crate::diagnostic::Severity;
use crate::library::Library;
use crate::registry::Snapshot;
use crate::state::StateDir;
use crate::state::activity::Recorder;

/// Any thread that serves may render, and templates nest. Untouched stack costs no memory.
pub const STACK_BYTES: usize = 16 * 1024 * 1024;

/// A runtime whose threads can render.
pub fn runtime() -> io::Result<Runtime> {
    let mut builder = Builder::new_multi_thread();
    builder.thread_stack_size(STACK_BYTES).enable_all().build()
}

/// One library's server. Clones share it, and it can serve both transports at once.
#[derive(Clone)]
pub struct Server(Arc<Shared>);

struct Shared {
    library: Library,
    state: StateDir,
    log: Log,
    activity: Recorder,
    digests: Digests,
    renders: Pool,
    /// Apart from renders, so that typing never waits behind one.
    completions: Pool,
    closing: CancellationToken,
}

impl Server {
    pub fn new(library: Library, state: StateDir, level: LogLevel) -> Self {
        Self(Arc::new(Shared {
            library,
            log: Log::new(level),
            activity: Recorder::new(&state),
            state,
            digests: Digests::default(),
            renders: Pool::new("render"),
            completions: Pool::new("complete"),
            closing: CancellationToken::new(),
        }))
    }

    /// Makes every transport finish what it has in hand and stop.
    pub fn close(&self) {
        self.0.closing.cancel();
    }

    /// Waits, briefly, for the log and the activity file to catch up.
    pub fn flush(&self) {
        self.0.activity.flush();
        self.0.log.flush();
    }

    /// Logs each error that a change on disk brings in, since it withholds a prompt. Never ends.
    pub async fn log_reloads(self) {
        let errors = |snapshot: &Snapshot| -> HashSet<String> {
            let diagnostics = snapshot.diagnostics().into_iter();
            let errors = diagnostics.filter(|found| found.severity == Severity::Error);
            errors.map(ToString::to_string).collect()
        };
        let mut snapshots = self.0.library.subscribe();
        let mut known = errors(&snapshots.borrow_and_update().clone());
        while snapshots.changed().await.is_ok() {
            let current = errors(&snapshots.borrow_and_update().clone());
            self.0.log.say(LogLevel::Debug, "the library was reloaded");
            for error in current.difference(&known) {
                self.0.log.say(LogLevel::Warn, error);
            }
            known = current;
        }
    }
}

/// No lock here guards anything that a panic could leave half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    (mutex.lock()).unwrap_or_else(std::sync::PoisonError::into_inner)
}
