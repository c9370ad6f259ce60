//! JSON-RPC batches, which revision 2025-03-26 requires and later revisions removed.

use std::time::Instant;

use rmcp::model::ProtocolVersion;
use serde_json::value::RawValue;

use super::call::Context;
use super::dispatch::Answer;
use crate::server::failure::Failure;
use crate::server::lifecycle::INITIALIZE;
use crate::server::message::{Message, not_json};
use crate::server::shared::Server;
use crate::state::activity::Outcome;

/// A small batch could otherwise ask for gigabytes of responses.
const MAX_RESPONSE_BYTES: usize = 32 * 1024 * 1024;

pub struct Batch {
    messages: Vec<Box<RawValue>>,
    context: Context,
}

impl Batch {
    pub fn is_batch(json: &[u8]) -> bool {
        json.trim_ascii_start().starts_with(b"[")
    }

    pub fn parse(json: &[u8], context: Context) -> Result<Self, Failure> {
        let messages: Vec<_> = serde_json::from_slice(json).map_err(not_json)?;
        if context.revision > ProtocolVersion::V_2025_03_26 {
            let why = "a batch needs a session at protocol revision 2025-03-26 or earlier";
            return Err(Failure::invalid_request(why));
        }
        if messages.is_empty() {
            return Err(Failure::invalid_request(
                "a batch needs at least one message",
            ));
        }
        Ok(Self { messages, context })
    }

    pub fn notifications(&self) -> impl Iterator<Item = Message<'_>> {
        let messages = self.messages.iter();
        messages
            .filter_map(|json| Message::parse(json.get().as_bytes()).ok()?)
            .filter(|message| message.id.is_none())
    }

    /// Answers the requests in order, if `admit` allows them. Returns `None` if there are none.
    pub async fn answer(
        self,
        server: &Server,
        admit: impl Fn(&Message) -> Result<(), Failure>,
    ) -> Option<Vec<u8>> {
        let mut out = vec![b'['];
        for json in &self.messages {
            let (context, started) = (self.context.clone(), Instant::now());
            let admitted = match Message::parse(json.get().as_bytes()) {
                Ok(Some(message)) if message.id.is_some() => {
                    match self
                        .check(&message, out.len())
                        .and_then(|()| admit(&message))
                    {
                        Ok(()) => Ok(message),
                        Err(failure) => Err(message.reject(failure)),
                    }
                }
                Ok(_) => continue,
                Err(rejection) => Err(rejection),
            };
            match admitted {
                Ok(message) => match server.answer(&message, context, started, &mut out) {
                    Answer::Written(_) => tokio::task::yield_now().await,
                    Answer::Deferred(request) => out.extend(request.finish().await),
                },
                Err(rejection) => server.reject(&rejection, context.requester, started, &mut out),
            }
            out.push(b',');
        }
        out.pop_if(|last| *last == b',')?;
        out.push(b']');
        Some(out)
    }

    fn check(&self, message: &Message, response_bytes: usize) -> Result<(), Failure> {
        if message.method == INITIALIZE {
            return Err(Failure::invalid_request(
                "initialize can't be part of a batch",
            ));
        }
        if response_bytes > MAX_RESPONSE_BYTES {
            let limit = MAX_RESPONSE_BYTES >> 20;
            let why = format!(
                "the batch's responses are over the limit of {limit} MiB; send this request again"
            );
            return Err(Failure::new(Outcome::Limited, why));
        }
        message
            .revision(Some(self.context.revision.clone()))
            .map(drop)
    }
}
