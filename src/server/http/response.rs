//! Builds HTTP responses, including refusals with an HTTP error status.

use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderName, HeaderValue, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};

use crate::server::failure::Failure;
use crate::server::message::{Message, Rejection, write_error};
use crate::state::activity::Outcome;

pub type Response = http::Response<UnsyncBoxBody<Bytes, Infallible>>;

pub const JSON: &str = "application/json";
pub const EVENT_STREAM: &str = "text/event-stream";

pub fn json(body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()).boxed_unsync());
    (response.headers_mut()).insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
    response
}

pub fn empty(status: StatusCode) -> Response {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}

/// An HTTP status, and a JSON-RPC error that gives the reason.
pub struct Refused {
    status: StatusCode,
    pub rejection: Box<Rejection>,
    header: Option<Box<(HeaderName, String)>>,
}

impl Refused {
    pub fn with_status(status: StatusCode, rejection: impl Into<Rejection>) -> Self {
        Self {
            status,
            rejection: Box::new(rejection.into()),
            header: None,
        }
    }

    pub fn new(status: StatusCode, why: impl Into<String>) -> Self {
        let outcome = match status {
            StatusCode::UNAUTHORIZED => Outcome::Unauthorized,
            StatusCode::FORBIDDEN => Outcome::Forbidden,
            StatusCode::REQUEST_TIMEOUT => Outcome::Limited,
            _ => Outcome::Invalid,
        };
        Self::with_status(status, Failure::invalid_request(why).with_outcome(outcome))
    }

    /// For a request that is over one of the server's limits.
    pub fn limited(status: StatusCode, why: impl Into<String>, retry_after: Duration) -> Self {
        Self::with_status(status, Failure::new(Outcome::Limited, why))
            .with_header(RETRY_AFTER, (retry_after.as_secs() + 1).to_string())
    }

    pub fn with_header(mut self, name: HeaderName, value: impl Into<String>) -> Self {
        self.header = Some(Box::new((name, value.into())));
        self
    }

    /// Adds the id and the method of the request that is refused.
    pub fn answering(mut self, message: &Message) -> Self {
        *self.rejection = message.reject(self.rejection.failure);
        self
    }
}

impl<T: Into<Rejection>> From<T> for Refused {
    fn from(rejection: T) -> Self {
        Self::with_status(StatusCode::BAD_REQUEST, rejection)
    }
}

impl From<Refused> for Response {
    fn from(refused: Refused) -> Self {
        let (Rejection { id, failure, .. }, mut body) = (*refused.rejection, Vec::new());
        write_error(id.as_ref(), &failure.error, &mut body);
        let mut response = json(body);
        *response.status_mut() = refused.status;
        if let Some((name, value)) = refused.header.map(|header| *header)
            && let Ok(value) = value.try_into()
        {
            response.headers_mut().insert(name, value);
        }
        response
    }
}
