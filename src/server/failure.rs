//! Why a request was not served: the error for the client, and the outcome for the log.

use rmcp::model::{ErrorCode, ErrorData};

use super::requester::truncate;
use crate::registry::{Refusal, RefusalKind};
use crate::state::activity::Outcome;

/// The caller has reached one of the server's limits, and should try again later.
/// MCP requires an application's own codes to lie outside -32768 to -32000.
pub const LIMITED: ErrorCode = ErrorCode(-31000);

pub struct Failure {
    pub error: ErrorData,
    pub outcome: Outcome,
}

impl Failure {
    pub fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        let code = match outcome {
            Outcome::Failed => ErrorCode::INTERNAL_ERROR,
            Outcome::Limited => LIMITED,
            _ => ErrorCode::INVALID_PARAMS,
        };
        let error = ErrorData::new(code, message.into(), None);
        Self { error, outcome }
    }

    /// A request that breaks the protocol.
    pub fn invalid(code: ErrorCode, message: impl Into<String>) -> Self {
        ErrorData::new(code, message.into(), None).into()
    }

    pub fn invalid_request(message: impl Into<String>) -> Self {
        Self::invalid(ErrorCode::INVALID_REQUEST, message)
    }

    pub fn invalid_params(message: impl Into<String>) -> Self {
        Self::invalid(ErrorCode::INVALID_PARAMS, message)
    }

    pub fn unknown_method(method: &str) -> Self {
        let message = format!("unknown method {:?}", truncate(method));
        Self::invalid(ErrorCode::METHOD_NOT_FOUND, message)
    }

    /// After a panic, or when no thread could be started.
    pub fn internal() -> Self {
        Self::new(Outcome::Failed, "the server could not finish this request")
    }

    pub fn with_outcome(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }
}

impl From<ErrorData> for Failure {
    fn from(error: ErrorData) -> Self {
        let outcome = Outcome::Invalid;
        Self { error, outcome }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let outcome = match refusal.kind {
            RefusalKind::Unknown => Outcome::Unknown,
            RefusalKind::BadArgument => Outcome::BadArgument,
            RefusalKind::Unsupported => Outcome::Invalid,
            RefusalKind::Failed | RefusalKind::NeedsFullEffort => Outcome::Failed,
        };
        Self::new(outcome, refusal.message)
    }
}
