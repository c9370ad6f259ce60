//! Limits the size of a request's body, the time it takes to arrive, and the memory of all bodies together.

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

/// Bodies up to this size are not counted, since the limit on connections already bounds them.
const UNCOUNTED_BYTES: usize = 64 * 1024;
/// The total for all larger requests. Larger responses have a total of the same size.
const MAX_TOTAL_BYTES: usize = 128 * 1024 * 1024;

pub struct Bodies {
    requests: Arc<Semaphore>,
    responses: Arc<Semaphore>,
    timeout: Duration,
}

/// A buffer that counts towards the memory limit until it is dropped.
struct CountedBytes {
    bytes: Bytes,
    _permit: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for CountedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Bodies {
    pub fn new(timeout: Duration) -> Self {
        let semaphore = || Arc::new(Semaphore::new(MAX_TOTAL_BYTES));
        Self {
            requests: semaphore(),
            responses: semaphore(),
            timeout,
        }
    }

    pub async fn read(&self, incoming: &mut Incoming) -> Result<Bytes, Refused> {
        let timed_out = |_| {
            let why = format!(
                "the request did not arrive within the limit of {:?}",
                self.timeout
            );
            Refused::new(StatusCode::REQUEST_TIMEOUT, why)
        };
        let body = timeout(self.timeout, self.collect(incoming))
            .await
            .map_err(timed_out)??;
        size::check(&body).map_err(too_large)?;
        Ok(body)
    }

    async fn collect(&self, incoming: &mut Incoming) -> Result<Bytes, Refused> {
        let (mut collected, mut permit) = (BytesMut::new(), None);
        size::check_length(incoming.size_hint().lower()).map_err(too_large)?;
        while let Some(frame) = incoming.frame().await {
            let unreadable = |error| {
                Refused::new(
                    StatusCode::BAD_REQUEST,
                    format!("can't read the request: {error}"),
                )
            };
            let chunk = frame.map_err(unreadable)?.into_data().unwrap_or_default();
            let length = collected.len() + chunk.len();
            size::check_length(length as u64).map_err(too_large)?;
            if length > UNCOUNTED_BYTES {
                let more = reserve(&self.requests, chunk.len(), "requests")?;
                match &mut permit {
                    None => permit = Some(more),
                    Some(permit) => permit.merge(more),
                }
            } else if collected.is_empty() && incoming.is_end_stream() {
                return Ok(chunk);
            }
            collected.extend_from_slice(&chunk);
        }
        Ok(match (collected.freeze(), permit) {
            (bytes, Some(_permit)) => Bytes::from_owner(CountedBytes { bytes, _permit }),
            (bytes, None) => bytes,
        })
    }

    /// Counts a response towards the total until it has been sent, since its client may never read it.
    pub fn track_response(&self, bytes: Bytes) -> Result<Bytes, Refused> {
        if bytes.len() <= UNCOUNTED_BYTES {
            return Ok(bytes);
        }
        let _permit = reserve(&self.responses, bytes.len(), "responses")?;
        Ok(Bytes::from_owner(CountedBytes { bytes, _permit }))
    }

    /// Reads and drops a refused body. A client that is cut off while it sends would not see the error.
    pub fn discard(&self, mut incoming: Incoming) {
        if !incoming.is_end_stream() {
            let rest = async move { while let Some(Ok(_)) = incoming.frame().await {} };
            tokio::spawn(timeout(self.timeout, rest));
        }
    }
}

fn reserve(
    total: &Arc<Semaphore>,
    bytes: usize,
    what: &str,
) -> Result<OwnedSemaphorePermit, Refused> {
    let bytes = bytes.min(MAX_TOTAL_BYTES) as u32;
    Arc::clone(total)
        .try_acquire_many_owned(bytes)
        .map_err(|_| {
            let why = format!(
                "the server is at its limit of {} MiB of large {what} at once",
                MAX_TOTAL_BYTES >> 20
            );
            Refused::limited(StatusCode::SERVICE_UNAVAILABLE, why, Duration::ZERO)
        })
}

fn too_large(failure: Failure) -> Refused {
    Refused::with_status(StatusCode::PAYLOAD_TOO_LARGE, failure)
}
