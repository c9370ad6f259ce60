//! Bodies, in and out: bounds on a request's size and time, and on the memory that all of them hold.

use std::sync::Arc;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use http::StatusCode;
use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::response::Refused;
use crate::server::failure::Failure;
use crate::server::size;

/// The bound on connections is enough for bodies up to this size.
const SMALL_BYTES: usize = 64 * 1024;
/// For all larger requests being read or answered, and again for all larger replies being sent.
const SHARED_BYTES: usize = 128 * 1024 * 1024;

pub struct Bodies {
    requests: Arc<Semaphore>,
    replies: Arc<Semaphore>,
    patience: Duration,
}

/// Bytes that count against a shared bound while they live.
struct Counted {
    bytes: Bytes,
    _room: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Bodies {
    pub fn new(patience: Duration) -> Self {
        let room = || Arc::new(Semaphore::new(SHARED_BYTES));
        Self {
            requests: room(),
            replies: room(),
            patience,
        }
    }

    pub async fn read(&self, incoming: &mut Incoming) -> Result<Bytes, Refused> {
        let late = |_| {
            let why = format!(
                "the request did not arrive within the limit of {:?}",
                self.patience
            );
            Refused::new(StatusCode::REQUEST_TIMEOUT, why)
        };
        let body = timeout(self.patience, self.collect(incoming))
            .await
            .map_err(late)??;
        size::check(&body).map_err(too_large)?;
        Ok(body)
    }

    async fn collect(&self, incoming: &mut Incoming) -> Result<Bytes, Refused> {
        let (mut collected, mut room) = (BytesMut::new(), None);
        size::check_length(incoming.size_hint().lower()).map_err(too_large)?;
        while let Some(frame) = incoming.frame().await {
            let broken = |error| {
                Refused::new(
                    StatusCode::BAD_REQUEST,
                    format!("can't read the request: {error}"),
                )
            };
            let chunk = frame.map_err(broken)?.into_data().unwrap_or_default();
            let length = collected.len() + chunk.len();
            size::check_length(length as u64).map_err(too_large)?;
            if length > SMALL_BYTES {
                let more = take(&self.requests, chunk.len(), "requests")?;
                match &mut room {
                    None => room = Some(more),
                    Some(room) => room.merge(more),
                }
            } else if collected.is_empty() && incoming.is_end_stream() {
                return Ok(chunk);
            }
            collected.extend_from_slice(&chunk);
        }
        Ok(match (collected.freeze(), room) {
            (bytes, Some(_room)) => Bytes::from_owner(Counted { bytes, _room }),
            (bytes, None) => bytes,
        })
    }

    /// Counts a reply until it has been sent, since its client may never read it.
    pub fn track_response(&self, bytes: Bytes) -> Result<Bytes, Refused> {
        if bytes.len() <= SMALL_BYTES {
            return Ok(bytes);
        }
        let _room = take(&self.replies, bytes.len(), "replies")?;
        Ok(Bytes::from_owner(Counted { bytes, _room }))
    }

    /// Reads past a refused body. A client that is cut off while it sends never sees the refusal.
    pub fn discard(&self, mut incoming: Incoming) {
        if !incoming.is_end_stream() {
            let rest = async move { while let Some(Ok(_)) = incoming.frame().await {} };
            tokio::spawn(timeout(self.patience, rest));
        }
    }
}

fn take(room: &Arc<Semaphore>, bytes: usize, what: &str) -> Result<OwnedSemaphorePermit, Refused> {
    let bytes = bytes.min(SHARED_BYTES) as u32;
    Arc::clone(room).try_acquire_many_owned(bytes).map_err(|_| {
        let why = format!(
            "the server is at its limit of {} MiB of large {what} at once",
            SHARED_BYTES >> 20
        );
        Refused::limited(StatusCode::SERVICE_UNAVAILABLE, why, Duration::ZERO)
    })
}

fn too_large(failure: Failure) -> Refused {
    Refused::with_status(StatusCode::PAYLOAD_TOO_LARGE, failure)
}
