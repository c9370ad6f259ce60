//! Streams of change notices: how many may be open, when they end, and the GET stream of older clients.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::header::{ACCEPT, ALLOW, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, StatusCode};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::endpoint::{Endpoint, Visit};
use super::label::{self, REVISION};
use super::reply::{EVENT_STREAM, Refused, Response};
use crate::server::call::{Sender, Subject};
use crate::server::changes::{Changes, NOTICE};
use crate::state::activity::Outcome;

const LAST_EVENT: HeaderName = HeaderName::from_static("last-event-id");
/// Well inside the time after which proxies and clients give up on a silent stream.
const KEEP_ALIVE: Duration = Duration::from_secs(25);
const COMMENT: &str = ":\n\n";

pub struct Streams {
    most: usize,
    places: Arc<Semaphore>,
}

impl Streams {
    pub fn new(most: usize) -> Self {
        Self {
            most,
            places: Arc::new(Semaphore::new(most)),
        }
    }

    /// The last quarter is kept for callers with credentials, so strangers can't shut them out.
    fn take_place(&self, is_anonymous: bool) -> Result<OwnedSemaphorePermit, Refused> {
        let kept = if is_anonymous { self.most / 4 } else { 0 };
        let place = Arc::clone(&self.places).try_acquire_owned().ok();
        place
            .filter(|_| self.places.available_permits() >= kept)
            .ok_or_else(|| {
                let why = format!(
                    "the server is at its limit of {} open streams",
                    self.most - kept
                );
                Refused::limited(StatusCode::SERVICE_UNAVAILABLE, why, KEEP_ALIVE)
            })
    }
}

impl Endpoint {
    /// Follows a caller's list until its credentials lapse or the server stops.
    pub fn subscribe(&self, visit: &Visit, sender: &Sender) -> Result<Changes, Refused> {
        let place = self.streams.take_place(visit.identity.is_none())?;
        let presence = self.server.0.activity.connect(&sender.client);
        let lapse = self.credentials.lapse(visit.identity.as_deref());
        let closing = self.closing.clone();
        Ok(Changes::new(
            &self.server,
            sender.caller().clone(),
            async move {
                let _held = (place, presence);
                closing.run_until_cancelled(lapse).await;
            },
        ))
    }

    /// Answers a GET. With its sessions off rmcp has no such stream, and this one needs no session.
    pub fn notices(&self, visit: &Visit) -> Result<Response, Refused> {
        let header = |name| {
            visit
                .head
                .headers
                .get(name)
                .and_then(|value| value.to_str().ok())
        };
        if header(REVISION).is_some_and(|revision| label::older_revision(revision).is_none()) {
            let why = "that protocol revision has no GET stream; POST subscriptions/listen";
            return Err(
                Refused::new(StatusCode::METHOD_NOT_ALLOWED, why).with_header(ALLOW, "POST")
            );
        }
        if !header(ACCEPT)
            .is_some_and(|accepted| accepted.to_ascii_lowercase().contains(EVENT_STREAM))
        {
            let why = format!("this is an MCP endpoint; a GET must accept {EVENT_STREAM}");
            return Err(Refused::new(StatusCode::NOT_ACCEPTABLE, why));
        }
        let sender = visit.sender(None);
        let mut changes = self.subscribe(visit, &sender)?;
        if let Some(known) = header(LAST_EVENT).and_then(|id| id.parse().ok()) {
            changes.resume_from(known);
        }
        let subject = Subject::new("GET".into(), None, visit.started);
        self.server.record(sender, subject, Outcome::Ok);

        let events = stream::unfold(changes, |mut changes| async {
            let event = match timeout(KEEP_ALIVE, changes.next()).await {
                Ok(digest) => format!("event: message\nid: {}\ndata: {NOTICE}\n\n", digest?).into(),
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
