//! What a request gives: the part that goes to the caller, and the part that only the owner sees.

use rmcp::model::PromptMessage;

use super::arguments::StandIn;
use crate::access::Decision;
use crate::content::Miss;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug)]
pub struct Reply {
    pub result: Result<Rendered, Refusal>,
    pub trace: Trace,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rendered {
    pub description: Option<String>,
    pub messages: Vec<PromptMessage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    /// Missing or hidden, which a caller can't tell apart.
    Unknown,
    BadArgument,
    Failed,
    /// Nothing is wrong yet: ask again with full effort, away from the serving threads.
    NeedsFullEffort,
}

/// The message is safe to give to the caller who asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub kind: RefusalKind,
    pub message: String,
}

impl Refusal {
    pub(super) fn new(kind: RefusalKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(super) fn unknown() -> Self {
        Self::new(RefusalKind::Unknown, "unknown prompt")
    }

    pub(super) fn needs_full_effort() -> Self {
        Self::new(RefusalKind::NeedsFullEffort, "the request needs full effort")
    }
}

/// How a reply came about. None of it goes to the caller.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// `None` where there is no such prompt.
    pub decision: Option<Decision>,
    pub misses: Vec<Miss>,
    pub stand_ins: Vec<StandIn>,
    /// Why rendering failed, in full. `Snapshot::locate` gives it a line and column.
    pub fault: Option<Box<Diagnostic>>,
}
