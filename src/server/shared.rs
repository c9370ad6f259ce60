//! The state that all connections to one library share.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::changes::Changes;
use super::log;
use super::pool::Pool;
use super::requester::{Requester, truncate};
use crate::library::Library;
use crate::state::StateDir;
use crate::state::activity::{Outcome, Recorder, Request};
use crate::state::usage::{Counter, Get};

/// The methods that count as a get of the prompt that they name. Of a skill's files, only
/// `SKILL.md` is logged under the prompt's name.
const GET_METHODS: [&str; 3] = ["prompts/get", "tools/call", "resources/read"];

/// One library's server. Clones share it, and it can serve both transports at once.
#[derive(Clone)]
pub struct Server(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub library: Library,
    pub state: StateDir,
    pub activity: Recorder,
    usage: Counter,
    pub changes: Changes,
    pub renders: Pool,
    /// Separate from `renders`, so that a user's typing never waits for a slow render.
    pub completions: Pool,
    pub closing: CancellationToken,
}

/// What the log and the activity file say about a request, apart from its outcome.
pub(super) struct Summary {
    pub requester: Requester,
    pub method: Cow<'static, str>,
    pub prompt: Option<String>,
    pub started: Instant,
}

impl Summary {
    pub fn new(requester: Requester, method: &str, started: Instant) -> Self {
        Self {
            requester,
            method: truncate(method).to_owned().into(),
            prompt: None,
            started,
        }
    }
}

impl Server {
    pub fn new(library: Library, state: StateDir) -> Self {
        Self(Arc::new(Shared {
            changes: Changes::new(library.clone()),
            library,
            activity: Recorder::new(&state),
            usage: Counter::new(&state),
            state,
            renders: Pool::new("render"),
            completions: Pool::new("complete"),
            closing: CancellationToken::new(),
        }))
    }

    /// Makes every transport finish its current requests and stop.
    pub fn close(&self) {
        self.0.closing.cancel();
    }

    /// Waits, briefly, until the activity file and the usage counts are up to date.
    pub fn flush(&self) {
        self.0.activity.flush();
        self.0.usage.flush();
    }

    /// Logs the problems in the library's files, since an error keeps a prompt or content from
    /// callers. The returned future logs those that each reload adds, and never ends.
    pub fn log_problems(&self) -> impl Future<Output = ()> + use<> {
        let (library, mut logged) = (self.0.library.clone(), HashSet::<String>::new());
        let mut reloads = library.subscribe();
        let mut log_new_problems = move || {
            let snapshot = library.snapshot();
            let problems = snapshot.diagnostics().into_iter().map(ToString::to_string);
            let problems: Vec<String> = problems.collect();
            for problem in problems.iter().filter(|it| !logged.contains(*it)) {
                tracing::warn!("{problem}");
            }
            logged = problems.into_iter().collect();
        };
        log_new_problems();
        async move {
            while reloads.changed().await.is_ok() {
                tracing::debug!("the library was reloaded");
                log_new_problems();
            }
        }
    }

    /// Writes a finished request to the log, the activity file and the counts. Call it once for each request.
    pub(super) fn record(&self, summary: Summary, outcome: Outcome) {
        let request = Request {
            at: Timestamp::now(),
            client: summary.requester.client,
            method: summary.method,
            prompt: summary.prompt,
            outcome,
            took: summary.started.elapsed(),
        };
        log::request(&request, summary.requester.address);
        self.count(&request);
        self.0.activity.record(request);
    }

    fn count(&self, request: &Request) {
        if let Some(name) = &request.prompt
            && GET_METHODS.contains(&&*request.method)
            && request.outcome != Outcome::Cancelled
            && let Some(entry) = self.0.library.snapshot().entry(name)
        {
            self.0.usage.count(&Get {
                prompt: &entry.name,
                client: &request.client,
                at: request.at,
                succeeded: request.outcome.is_ok(),
            });
        }
    }
}
