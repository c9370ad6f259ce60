//! What a method's handler is given, and how it stops early.

use rmcp::model::ProtocolVersion;

use crate::access::Caller;
use crate::clients::{Recipient, Route};
use crate::registry::{Refusal, RefusalKind, Snapshot};
use crate::server::failure::Failure;
use crate::server::json::{self, ObjectWriter};
use crate::server::message::Message;
use crate::server::requester::{Requester, truncate};
use crate::state::activity::Outcome;
use crate::template::Effort;

/// What the transport knows about a request.
#[derive(Clone)]
pub struct Context {
    pub requester: Requester,
    pub revision: ProtocolVersion,
    /// Whether the server offers its tools.
    pub tools: bool,
}

/// One attempt to answer a request.
pub struct Call<'a> {
    pub message: &'a Message<'a>,
    pub context: &'a Context,
    pub snapshot: &'a Snapshot,
    pub effort: Effort,
    /// The handler writes its result's members here. They are discarded if it stops.
    pub result: ObjectWriter<'a>,
    /// For the log: the prompt that the request names.
    pub prompt: Option<String>,
    /// For the log: a tool changes this when it reports a failure in its result.
    pub outcome: Outcome,
}

/// Why a handler gave no result.
pub enum Stop {
    /// The work is too slow for a serving thread. The handler is run again on a pool.
    NeedsFullEffort,
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        match refusal.kind {
            RefusalKind::NeedsFullEffort => Self::NeedsFullEffort,
            _ => Self::Failed(refusal.into()),
        }
    }
}

impl<'a> Call<'a> {
    pub fn caller(&self) -> &'a Caller {
        self.context.requester.caller()
    }

    pub fn recipient(&self, route: Route) -> Recipient<'static> {
        let name = &self.context.requester.client.name;
        Recipient::named(name, &self.context.revision, route)
    }

    pub fn log_prompt(&mut self, name: &str) {
        self.prompt = Some(truncate(name).to_owned());
    }

    /// Starts the result of a list method: checks the cursor, and forbids shared caching.
    pub fn begin_list(&mut self) -> Result<(), Failure> {
        let cursor = self.message.params.cursor;
        if cursor.is_some() && json::string(cursor).as_deref() != Some("") {
            let why = "the list is one page, so no cursor is valid";
            return Err(Failure::invalid_params(why));
        }
        self.forbid_caching();
        Ok(())
    }

    /// A result depends on its caller, and may change at any time.
    pub fn forbid_caching(&mut self) {
        if !self.context.revision.has_initialize() {
            self.result.raw("ttlMs", "0");
        }
        self.result.raw("cacheScope", r#""private""#);
    }
}
