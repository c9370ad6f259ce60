//! One POST that has passed the front door: by the short cut if it is plain, and through rmcp if not.

use std::sync::Arc;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Request, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use rmcp::model::ProtocolVersion;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::accept;
use super::endpoint::{Endpoint, Visit};
use super::label::{self, SESSION};
use super::reply::{self, EVENT_STREAM, JSON, Refused, Response};
use crate::server::call::Call;
use crate::server::message::{Message, amended, method};
use crate::server::shortcut::{Plain, STATELESS};
use crate::state::activity::Outcome;

impl Endpoint {
    pub async fn post(&self, visit: &Visit, incoming: &mut Incoming) -> Result<Response, Refused> {
        let body = self.bodies.read(incoming).await?;
        match self.answer_directly(visit, &body) {
            Some(reply) => {
                let reply = self.bodies.hold(reply.into())?;
                // Lets the other waiting requests be answered first. Replies that leave in a run
                // wake their readers far less often, and keep the processor's caches warm.
                tokio::task::yield_now().await;
                Ok(reply::json(reply))
            }
            // Boxed, so that plain requests don't pay to move its large state about.
            None => Box::pin(self.forward(visit, &body)).await,
        }
    }

    fn answer_directly(&self, visit: &Visit, body: &[u8]) -> Option<Vec<u8>> {
        let plain = Plain::read(body)?;
        let revision = plain_revision(&visit.head.headers, &plain)?;
        let (sender, mut reply) = (visit.sender(plain.client_name()), Vec::with_capacity(2048));
        plain.answer(&self.server, &sender, revision, visit.started, &mut reply)?;
        Some(reply)
    }

    async fn forward(&self, visit: &Visit, body: &[u8]) -> Result<Response, Refused> {
        let message = Message::read(body)?.ok_or_else(|| {
            Refused::new(
                StatusCode::BAD_REQUEST,
                "this server asks nothing, so it takes no responses",
            )
        })?;
        // Written out again, so that rmcp sees the very message that was checked.
        let body = Full::new(Bytes::from(message.json.to_string()));
        let mut request = Request::from_parts(visit.head.clone(), body);
        // rmcp wants both named, whichever it will send.
        let both = HeaderValue::from_static("application/json, text/event-stream");
        request.headers_mut().insert(ACCEPT, both);
        if message.id.is_none() {
            self.server.0.log.notification(&message.method);
            return Ok(self.rmcp.handle(request).await.map(BodyExt::boxed_unsync));
        }

        let call = self
            .admit(visit, &message)
            .map_err(|refused| refused.answering(&message))?;
        request.extensions_mut().insert(Arc::clone(&call));
        let mut response = self.rmcp.handle(request).await.map(BodyExt::boxed_unsync);
        let mut succeeded = response.status().is_success();
        if response
            .headers()
            .get(CONTENT_TYPE)
            .is_some_and(|kind| kind == JSON)
        {
            let Ok(reply) = response
                .body_mut()
                .collect()
                .await
                .map(|body| body.to_bytes());
            succeeded = !call.has_ended() && is_result(&reply);
            let is_rmcps_error = !call.has_ended() && !succeeded;
            let reply = match is_rmcps_error || message.method.ends_with("/list") {
                true => amended(&reply).map_or(reply, Bytes::from),
                false => reply,
            };
            let reply = self
                .bodies
                .hold(reply)
                .map_err(|refused| refused.answering(&message))?;
            *response.body_mut() = Full::new(reply).boxed_unsync();
        }
        call.end(if succeeded {
            Outcome::Ok
        } else {
            Outcome::Invalid
        });
        if succeeded && message.method == method::INITIALIZE {
            (response.headers_mut()).extend(label::for_handshake(&message).map(|id| (SESSION, id)));
        }
        Ok(response)
    }

    /// Applies the checks and bounds that depend on the method.
    fn admit(&self, visit: &Visit, message: &Message) -> Result<Arc<Call>, Refused> {
        let answer = if message.method == method::LISTEN {
            EVENT_STREAM
        } else {
            JSON
        };
        if !accept::allows(&visit.head.headers, answer) {
            let why = format!("the answer is {answer}, which the Accept header does not allow");
            return Err(Refused::new(StatusCode::NOT_ACCEPTABLE, why));
        }
        let sender = visit.sender(message.client_name());
        if message.method == method::COMPLETE {
            self.completions.take(sender.source()).map_err(|wait| {
                let why = "you are over the rate limit for completions; slow down";
                Refused::limited(StatusCode::TOO_MANY_REQUESTS, why, wait)
            })?;
        }
        let changes = (message.method == method::LISTEN).then(|| self.subscribe(visit, &sender));
        Ok(Call::new(
            &self.server,
            sender,
            message.subject(visit.started),
            changes.transpose()?,
        ))
    }
}

fn is_result(reply: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Success {
        #[serde(rename = "result")]
        _result: IgnoredAny,
    }
    serde_json::from_slice::<Success>(reply).is_ok()
}

/// The request's revision, if its headers are the usual ones, which the long way is sure to accept.
fn plain_revision(headers: &HeaderMap, plain: &Plain) -> Option<ProtocolVersion> {
    let [
        mut accept,
        mut content_type,
        mut revision,
        mut method,
        mut name,
        mut session,
    ] = [None; 6];
    for (header, value) in headers {
        let seen = match header.as_str() {
            "accept" => &mut accept,
            "content-type" => &mut content_type,
            "mcp-protocol-version" => &mut revision,
            "mcp-method" => &mut method,
            "mcp-name" => &mut name,
            "mcp-session-id" => &mut session,
            "last-event-id" => return None,
            _ => continue,
        };
        if seen
            .replace(str::from_utf8(value.as_bytes()).ok()?)
            .is_some()
        {
            return None;
        }
    }
    let takes_json = match accept.and_then(|accept| accept.split_once(',')) {
        Some((first, second)) => matches!(
            (first, second.trim_ascii_start()),
            (JSON, EVENT_STREAM) | (EVENT_STREAM, JSON)
        ),
        None => matches!(accept, None | Some("*/*" | JSON)),
    };
    let is_usual = takes_json && matches!(content_type?, JSON | "application/json; charset=utf-8");
    match is_usual.then_some(revision)? {
        revision if plain.is_stateless => {
            let agrees = revision? == STATELESS.as_str()
                && method? == plain.method()
                && name == plain.name()
                && name.is_none_or(str::is_ascii);
            agrees.then_some(STATELESS)
        }
        Some(revision) => label::older_revision(revision),
        None => Some(ProtocolVersion::V_2025_03_26),
    }
}
