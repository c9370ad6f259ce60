//! Notification streams: how many may be open, when they end, and the GET stream of older clients.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::header::{ACCEPT, ALLOW, CONTENT_TYPE};
use http::{HeaderValue, StatusCode};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use tokio::time::timeout;

use super::context::RequestContext;
use super::endpoint::Endpoint;
use super::headers;
use super::response::{EVENT_STREAM, Refused, Response};
use crate::server::changes::{Change, Subscription};
use crate::server::requester::Requester;
use crate::server::shared::Summary;
use crate::state::activity::Outcome;

/// Well under the time after which proxies and clients close a silent stream.
const KEEP_ALIVE: Duration = Duration::from_secs(25);
const COMMENT: &str = ":\n\n";

impl Endpoint {
    /// Watches a caller's list until its credentials become invalid or the server stops.
    pub fn subscribe(
        &self,
        context: &RequestContext,
        requester: &Requester,
    ) -> Result<Subscription, Refused> {
        let (identity, max) = (
            context.identity.as_deref(),
            self.limits.max_streams as usize,
        );
        // Anonymous callers must not be able to take every stream.
        let reserved = if identity.is_none() { max / 4 } else { 0 };
        let permit = Arc::clone(&self.streams).try_acquire_owned().ok();
        let Some(permit) = permit.filter(|_| self.streams.available_permits() >= reserved) else {
            let why = format!(
                "the server is at its limit of {} open streams",
                max - reserved
            );
            return Err(Refused::limited(
                StatusCode::SERVICE_UNAVAILABLE,
                why,
                KEEP_ALIVE,
            ));
        };
        let presence = self.server.0.activity.connect(&requester.client);
        let invalidated = context.policy.credentials.invalidated(identity);
        let closing = self.closing.clone();
        let end = async move {
            let _held = (permit, presence);
            closing.run_until_cancelled(invalidated).await;
        };
        Ok(self
            .server
            .0
            .changes
            .subscribe(requester.caller().clone(), end))
    }

    /// Answers a GET. rmcp offers this stream only with sessions, which this server does not keep.
    pub fn open_get_stream(&self, context: &RequestContext) -> Result<Response, Refused> {
        let header = |name: &str| context.head.headers.get(name)?.to_str().ok();
        if !headers::revision(&context.head.headers).is_ok_and(|it| it.has_initialize()) {
            let why = "that protocol revision has no GET stream; POST subscriptions/listen";
            let refused = Refused::new(StatusCode::METHOD_NOT_ALLOWED, why);
            return Err(refused.with_header(ALLOW, "POST"));
        }
        let accepted = header(ACCEPT.as_str()).unwrap_or_default();
        if !accepted.to_ascii_lowercase().contains(EVENT_STREAM) {
            let why = format!("this is an MCP endpoint; a GET must accept {EVENT_STREAM}");
            return Err(Refused::new(StatusCode::NOT_ACCEPTABLE, why));
        }
        let requester = context.requester(None);
        let mut changes = self.subscribe(context, &requester)?;
        if let Some(last_seen) = header("last-event-id").and_then(|id| id.parse().ok()) {
            changes.resume_from(last_seen);
        }
        let summary = Summary::new(requester, "GET", context.started);
        self.server.record(summary, Outcome::Ok);

        let events = stream::unfold(changes, |mut changes| async {
            let event = match timeout(KEEP_ALIVE, changes.next()).await {
                Ok(change) => as_events(&change?),
                Err(_) => Bytes::from(COMMENT),
            };
            Some((event, changes))
        });
        // The first comment pushes the response through proxies that wait for some body.
        let frames = stream::iter([Bytes::from(COMMENT)])
            .chain(events)
            .map(Frame::data);
        let mut response =
            Response::new(StreamBody::new(frames.map(Ok::<_, Infallible>)).boxed_unsync());
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(EVENT_STREAM));
        headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
        Ok(response)
    }
}

fn as_events(change: &Change) -> Bytes {
    let event = |data| format!("event: message\nid: {}\ndata: {data}\n\n", change.digest);
    String::from_iter(change.notifications().into_iter().map(event)).into()
}
