//! The thread that reads a client's messages, one on each line, and answers or forwards them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::time::Instant;
use std::{mem, thread};

use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, GetExtensions, JsonRpcMessage, JsonRpcRequest,
    ProtocolVersion, RequestId,
};
use serde::Deserialize;
use tokio::runtime::Handle;
use tokio::sync::mpsc::Sender;

use super::session::Session;
use crate::mutex::lock;
use crate::server::failure::Failure;
use crate::server::lifecycle::{self, SubscriptionSlot};
use crate::server::message::{Message, Rejection};
use crate::server::methods::{Answer, Batch, Context, PING};
use crate::server::requester::{Requester, UNNAMED, truncate};
use crate::server::shared::Summary;
use crate::server::threads::STACK_BYTES;
use crate::server::{json, size};
use crate::state::activity::{Outcome, Presence};

/// Responses to requests that arrived together are written together, up to this size.
const BUFFER_BYTES: usize = 32 * 1024;
/// An oversized line is still read up to here, because the client needs its id in the error.
const MAX_LINE_BYTES: usize = 8 * size::MAX_REQUEST_BYTES;

/// .NET and PowerShell put a byte order mark at the start of a pipe.
const BOM: &[u8] = "\u{feff}".as_bytes();

pub fn spawn(
    input: File,
    session: Arc<Session>,
    to_rmcp: Sender<ClientJsonRpcMessage>,
) -> io::Result<()> {
    let mut reader = Reader {
        requester: Requester::new(UNNAMED, session.caller.clone(), None, None),
        session,
        to_rmcp,
        runtime: Handle::current(),
        presence: None,
        responses: Vec::new(),
    };
    let thread = thread::Builder::new().name("stdin".to_owned());
    thread.stack_size(STACK_BYTES).spawn(move || {
        let _ended = reader.session.input_ended.clone().drop_guard();
        if let Err(error) = reader.run(BufReader::with_capacity(BUFFER_BYTES, input)) {
            tracing::warn!("can't read from the client: {error}");
        }
    })?;
    Ok(())
}

struct Reader {
    session: Arc<Session>,
    to_rmcp: Sender<ClientJsonRpcMessage>,
    runtime: Handle,
    requester: Requester,
    /// Lists the client as connected in the activity file.
    presence: Option<Presence>,
    /// Responses that are not yet in the outbox.
    responses: Vec<u8>,
}

impl Reader {
    fn run(&mut self, mut input: BufReader<File>) -> io::Result<()> {
        let (mut line, limit) = (Vec::new(), MAX_LINE_BYTES as u64);
        while input.by_ref().take(limit).read_until(b'\n', &mut line)? > 0 {
            if line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
            }
            let started = Instant::now();
            let message = line.strip_prefix(BOM).unwrap_or(&line).trim_ascii();
            if let Err(rejection) = self.handle_line(message, started) {
                let (server, requester) = (&self.session.server, self.requester.clone());
                server.reject(&rejection, requester, started, &mut self.responses);
                self.responses.push(b'\n');
            }
            line.clear();
            line.shrink_to(BUFFER_BYTES);
            if self.responses.len() >= BUFFER_BYTES || !input.buffer().contains(&b'\n') {
                self.flush();
                if self.session.input_ended.is_cancelled() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn flush(&mut self) {
        let responses = mem::take(&mut self.responses);
        self.runtime.block_on(self.session.outbox.send(responses));
    }

    fn handle_line(&mut self, line: &[u8], started: Instant) -> Result<(), Rejection> {
        if let Err(failure) = size::check(line) {
            #[derive(Deserialize)]
            struct IdOnly {
                id: RequestId,
            }
            let id = serde_json::from_slice(line).ok().map(|IdOnly { id }| id);
            return Err(Rejection {
                id,
                ..failure.into()
            });
        }
        if line.is_empty() {
            return Ok(());
        }
        if Batch::is_batch(line) {
            return Ok(self.handle_batch(line)?);
        }
        let Some(message) = Message::parse(line)? else {
            return Ok(());
        };
        let Some(id) = &message.id else {
            self.handle_notification(&message);
            return Ok(());
        };
        let handled = self.handle_request(&message, id, started);
        handled.map_err(|failure| message.reject(failure))
    }

    fn handle_request(
        &mut self,
        message: &Message,
        id: &RequestId,
        started: Instant,
    ) -> Result<(), Failure> {
        self.update_client(message.client_name().as_deref());
        if lock(&self.session.in_flight).contains_key(id) {
            let why = "this id is that of a request which has not been answered yet";
            return Err(Failure::invalid_request(why));
        }
        if lifecycle::is_for_rmcp(message)? {
            return self.forward(message, started);
        }
        // A client may ping before its handshake.
        let for_ping =
            || (message.method == PING).then_some(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let handshake = self.session.revision.get().cloned().or_else(for_ping);
        let context = self.context(message.revision(handshake)?);
        let out = &mut self.responses;
        out.reserve(BUFFER_BYTES.saturating_sub(out.len()));
        match self.session.server.answer(message, context, started, out) {
            Answer::Written(_) => out.push(b'\n'),
            Answer::Deferred(request) => {
                let (session, id) = (Arc::clone(&self.session), id.clone());
                let cancelled = session.track(id.clone());
                let task = async move {
                    if let Some(response) = cancelled.run_until_cancelled(request.finish()).await {
                        session.send(Some(&id), response).await;
                    }
                };
                self.session.tasks.spawn_on(task, &self.runtime);
            }
        }
        Ok(())
    }

    fn handle_batch(&self, line: &[u8]) -> Result<(), Failure> {
        let revision = self.session.revision.get().cloned();
        let batch = Batch::parse(
            line,
            self.context(revision.unwrap_or(ProtocolVersion::NO_INITIALIZE)),
        )?;
        for notification in batch.notifications() {
            self.handle_notification(&notification);
        }
        let session = Arc::clone(&self.session);
        let task = async move {
            if let Some(responses) = batch.answer(&session.server, |_| Ok(())).await {
                session.send(None, responses).await;
            }
        };
        self.session.tasks.spawn_on(task, &self.runtime);
        Ok(())
    }

    fn context(&self, revision: ProtocolVersion) -> Context {
        Context {
            requester: self.requester.clone(),
            revision,
            tools: self.session.tools,
        }
    }

    fn forward(&mut self, message: &Message, started: Instant) -> Result<(), Failure> {
        let mut request: JsonRpcRequest<ClientRequest> =
            serde_json::from_str(message.text).map_err(|error| message.invalid_params(error))?;
        let is_subscription = message.method == lifecycle::LISTEN;
        if is_subscription {
            let slot = SubscriptionSlot::from(self.session.subscribe());
            request.request.extensions_mut().insert(slot);
        }
        let answered = self.session.track(request.id.clone());
        self.flush();
        // This fails only when the server is stopping.
        let _ = self.to_rmcp.blocking_send(JsonRpcMessage::Request(request));
        if !is_subscription {
            // The requests that follow a handshake need the revision that it agrees on.
            let input_ended = &self.session.input_ended;
            self.runtime
                .block_on(input_ended.run_until_cancelled(answered.cancelled()));
        }
        let summary = Summary::new(self.requester.clone(), &message.method, started);
        self.session.server.record(summary, Outcome::Ok);
        Ok(())
    }

    fn handle_notification(&self, message: &Message) {
        tracing::debug!("notified of {:?}", truncate(&message.method));
        if message.method == "notifications/cancelled"
            && let Some(id) = json::decode::<RequestId>(message.params.request_id)
        {
            lock(&self.session.in_flight).remove(&id);
        }
        if let Ok(notification) = serde_json::from_str(message.text) {
            let _ = self
                .to_rmcp
                .blocking_send(JsonRpcMessage::Notification(notification));
        }
    }

    /// Shows the client as connected, under the last name that it gave.
    fn update_client(&mut self, name: Option<&str>) {
        if let Some(name) = name.filter(|name| truncate(name) != self.requester.client.name) {
            self.requester = Requester::new(name, self.session.caller.clone(), None, None);
            self.presence = None;
        }
        if self.presence.is_none() {
            let activity = &self.session.server.0.activity;
            self.presence = Some(activity.connect(&self.requester.client));
        }
    }
}
