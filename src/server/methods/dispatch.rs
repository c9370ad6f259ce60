//! Runs a request's handler, wraps its result in a response, and records the outcome.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use rmcp::model::{ErrorCode, RequestId};

use super::call::{Call, Context, Stop};
use super::{prompts, skills, tools};
use crate::server::failure::Failure;
use crate::server::json::ObjectWriter;
use crate::server::message::{Message, Rejection, write_error};
use crate::server::requester::Requester;
use crate::server::shared::{Server, Summary};
use crate::state::activity::Outcome;
use crate::template::Effort;

pub const COMPLETE: &str = "completion/complete";
pub const PING: &str = "ping";

/// With no handshake, each result identifies the server.
const RESULT_META: &str = concat!(
    r#"{"io.modelcontextprotocol/serverInfo":{"name":""#,
    env!("CARGO_PKG_NAME"),
    r#"","version":""#,
    env!("CARGO_PKG_VERSION"),
    r#""}}"#,
);

type Handler = fn(&mut Call) -> Result<(), Stop>;

const METHODS: &[(&str, Handler)] = &[
    ("prompts/get", prompts::get),
    ("prompts/list", prompts::list),
    (COMPLETE, prompts::complete),
    ("tools/call", tools::call),
    ("tools/list", tools::list),
    ("resources/list", skills::list_resources),
    ("resources/read", skills::read),
    ("resources/templates/list", skills::list_resource_templates),
    ("resources/directory/read", skills::read_directory),
    ("skills/list", skills::list),
    ("skills/get", skills::get),
    (PING, ping),
];

/// Revision 2026-07-28 removed this method along with the handshake.
fn ping(call: &mut Call) -> Result<(), Stop> {
    match call.context.revision.has_initialize() {
        true => Ok(()),
        false => Err(Failure::unknown_method(PING).into()),
    }
}

pub enum Answer {
    /// The response is in the buffer. If it is an error, this is its code.
    Written(Option<ErrorCode>),
    Deferred(Box<DeferredRequest>),
}

impl Server {
    /// Appends the response to `out`, unless the request is too slow for this thread.
    pub(in crate::server) fn answer(
        &self,
        message: &Message,
        context: Context,
        started: Instant,
        out: &mut Vec<u8>,
    ) -> Answer {
        let Some(&(method, handler)) = METHODS.iter().find(|(name, _)| *name == message.method)
        else {
            let rejection = message.reject(Failure::unknown_method(&message.method));
            self.reject(&rejection, context.requester, started, out);
            return Answer::Written(Some(ErrorCode::METHOD_NOT_FOUND));
        };
        let (result, prompt) = self.run(handler, message, &context, Effort::Quick, out);
        let summary = |requester| Summary {
            requester,
            method: method.into(),
            prompt,
            started,
        };
        let (outcome, code) = match result {
            Ok(outcome) => (outcome, None),
            Err(Stop::Failed(Failure { error, outcome })) => {
                write_error(message.id.as_ref(), &error, out);
                (outcome, Some(error.code))
            }
            Err(Stop::NeedsFullEffort) => {
                return Answer::Deferred(Box::new(DeferredRequest {
                    server: self.clone(),
                    handler,
                    id: message.id.clone(),
                    text: message.text.to_owned(),
                    summary: Some(summary(context.requester.clone())),
                    context,
                    outcome: Outcome::Cancelled,
                }));
            }
        };
        self.record(summary(context.requester), outcome);
        Answer::Written(code)
    }

    /// Appends the error response for a message that reaches no handler, and records it.
    pub(in crate::server) fn reject(
        &self,
        rejection: &Rejection,
        requester: Requester,
        started: Instant,
        out: &mut Vec<u8>,
    ) {
        let method = rejection.method.as_deref().unwrap_or("-");
        self.record(
            Summary::new(requester, method, started),
            rejection.failure.outcome,
        );
        write_error(rejection.id.as_ref(), &rejection.failure.error, out);
    }

    /// Appends a response to `out` only if the handler succeeds. Also returns the prompt to log.
    fn run(
        &self,
        handler: Handler,
        message: &Message,
        context: &Context,
        effort: Effort,
        out: &mut Vec<u8>,
    ) -> (Result<Outcome, Stop>, Option<String>) {
        let (start, snapshot) = (out.len(), self.0.library.snapshot());
        let mut response = ObjectWriter::new(out);
        response.raw("jsonrpc", r#""2.0""#);
        response.value("id", &message.id);
        let mut call = Call {
            message,
            context,
            snapshot: &snapshot,
            effort,
            result: ObjectWriter::new(response.member("result")),
            prompt: None,
            outcome: Outcome::Ok,
        };
        if !context.revision.has_initialize() {
            call.result.raw("resultType", r#""complete""#);
            call.result.raw("_meta", RESULT_META);
        }
        let result = catch_unwind(AssertUnwindSafe(|| handler(&mut call)))
            .unwrap_or_else(|_| Err(Failure::internal().into()));
        let (outcome, prompt) = (call.outcome, call.prompt);
        call.result.end();
        response.end();
        if result.is_err() {
            out.truncate(start);
        }
        (result.map(|()| outcome), prompt)
    }
}

/// A request that waits for a pool. It is recorded when dropped: as cancelled, if it never finished.
pub struct DeferredRequest {
    server: Server,
    handler: Handler,
    id: Option<RequestId>,
    /// A [`Message`] borrows its text, so the pool parses this copy.
    text: String,
    context: Context,
    summary: Option<Summary>,
    outcome: Outcome,
}

impl DeferredRequest {
    /// Runs the handler with the full budget, and returns the response.
    pub async fn finish(mut self: Box<Self>) -> Vec<u8> {
        let (server, handler, context) = (self.server.clone(), self.handler, self.context.clone());
        let text = std::mem::take(&mut self.text);
        let job = move || {
            let message = Message::parse(text.as_bytes()).ok().flatten();
            let (message, mut out) = (message.ok_or_else(Failure::internal)?, Vec::new());
            match server
                .run(handler, &message, &context, Effort::Full, &mut out)
                .0
            {
                Ok(outcome) => Ok((outcome, out)),
                Err(Stop::Failed(failure)) => Err(failure),
                Err(Stop::NeedsFullEffort) => Err(Failure::internal()),
            }
        };
        let pool = match &self.summary {
            Some(summary) if summary.method == COMPLETE => &self.server.0.completions,
            _ => &self.server.0.renders,
        };
        let result = pool.run(self.context.requester.limit_key(), job).await;
        let (outcome, response) = result.flatten().unwrap_or_else(|failure| {
            let mut out = Vec::new();
            write_error(self.id.as_ref(), &failure.error, &mut out);
            (failure.outcome, out)
        });
        self.outcome = outcome;
        response
    }
}

impl Drop for DeferredRequest {
    fn drop(&mut self) {
        if let Some(summary) = self.summary.take() {
            self.server.record(summary, self.outcome);
        }
    }
}
