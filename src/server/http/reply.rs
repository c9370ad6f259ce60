//! HTTP responses, and the refusals that come before any MCP.

use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderName, HeaderValue, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use rmcp::ErrorData;
use rmcp::model::ErrorCode;

use crate::server::message::{Message, Rejection};
use crate::server::prompts::LIMITED;
use crate::state::activity::Outcome;

pub type Response = http::Response<UnsyncBoxBody<Bytes, Infallible>>;

pub const JSON: &str = "application/json";
pub const EVENT_STREAM: &str = "text/event-stream";

pub fn json(body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()).boxed_unsync());
    (response.headers_mut()).insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
    response
}

/// A status for the HTTP client, and a JSON-RPC error that says why.
pub struct Refused {
    status: StatusCode,
    pub rejection: Box<Rejection>,
    header: Option<Box<(HeaderName, String)>>,
}

impl Refused {
    pub fn with_status(status: StatusCode, rejection: Rejection) -> Self {
        Self {
            status,
            rejection: Box::new(rejection),
            header: None,
        }
    }

    pub fn new(status: StatusCode, why: impl Into<String>) -> Self {
        let error = ErrorData::invalid_request(why.into(), None);
        Self::with_status(status, Rejection::new(None, error))
    }

    /// For a request past one of the server's bounds.
    pub fn limited(status: StatusCode, why: impl Into<String>, retry: Duration) -> Self {
        let mut refused = Self::new(status, why);
        refused.rejection.error.code = LIMITED;
        refused.with_header(RETRY_AFTER, (retry.as_secs() + 1).to_string())
    }

    pub fn with_header(mut self, name: HeaderName, value: impl Into<String>) -> Self {
        self.header = Some(Box::new((name, value.into())));
        self
    }

    /// Makes it the answer to `message`.
    pub fn answering(mut self, message: &Message) -> Self {
        *self.rejection = message.reject(self.rejection.error.clone());
        self
    }

    pub fn outcome(&self) -> Outcome {
        match self.status {
            StatusCode::UNAUTHORIZED => Outcome::Unauthorized,
            StatusCode::FORBIDDEN => Outcome::Forbidden,
            StatusCode::PAYLOAD_TOO_LARGE | StatusCode::REQUEST_TIMEOUT => Outcome::Limited,
            _ if self.rejection.error.code == LIMITED => Outcome::Limited,
            _ => Outcome::Invalid,
        }
    }
}

impl From<Box<Rejection>> for Refused {
    /// Clients read a well-formed request's error only from a 200.
    fn from(rejection: Box<Rejection>) -> Self {
        let status = match rejection.error.code {
            ErrorCode::INVALID_PARAMS => StatusCode::OK,
            _ => StatusCode::BAD_REQUEST,
        };
        Self {
            status,
            rejection,
            header: None,
        }
    }
}

impl From<Refused> for Response {
    fn from(refused: Refused) -> Self {
        let mut response = json(refused.rejection.reply());
        *response.status_mut() = refused.status;
        if let Some((name, value)) = refused.header.map(|header| *header)
            && let Ok(value) = value.try_into()
        {
            response.headers_mut().insert(name, value);
        }
        response
    }
}
