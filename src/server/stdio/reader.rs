//! The thread that reads a client's lines, answers what it can, and hands the rest to rmcp.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::time::Instant;
use std::{mem, thread};

use rmcp::ErrorData;
use rmcp::model::{
    ClientRequest, GetExtensions, InitializeRequestParams, JsonRpcMessage, JsonRpcRequest,
    RequestId,
};
use serde::Deserialize;
use tokio::runtime::Handle;

use super::{Inbox, Session};
use crate::server::call::{Call, Sender, UNNAMED, clip};
use crate::server::message::{Message, Rejection, method, misfit};
use crate::server::shortcut::{Plain, STATELESS};
use crate::server::size::{self, REQUEST_BYTES};
use crate::server::{LogLevel, STACK_BYTES, lock};
use crate::state::activity::{Outcome, Presence};

/// Replies to requests that came together leave together, up to this size.
const BATCH_BYTES: usize = 32 * 1024;
/// A line this long is still read, for its id: a refusal with none leaves the client waiting.
const LINE_BYTES: usize = 8 * REQUEST_BYTES;

/// .NET and PowerShell put one at the start of a pipe.
const BOM: &[u8] = "\u{feff}".as_bytes();

pub fn spawn(input: File, session: Arc<Session>, inbox: Inbox) -> io::Result<()> {
    let mut reader = Reader {
        sender: Sender::new(UNNAMED, session.caller.clone(), None, None),
        session,
        inbox,
        runtime: Handle::current(),
        presence: None,
        begun: false,
        replies: Vec::new(),
    };
    let thread = thread::Builder::new().name("stdin".to_owned());
    thread.stack_size(STACK_BYTES).spawn(move || {
        let _ended = reader.session.input_ended.clone().drop_guard();
        if let Err(error) = reader.run(BufReader::with_capacity(BATCH_BYTES, input)) {
            let log = &reader.session.server.0.log;
            log.say(
                LogLevel::Warn,
                format_args!("can't read from the client: {error}"),
            );
        }
    })?;
    Ok(())
}

struct Reader {
    session: Arc<Session>,
    inbox: Inbox,
    runtime: Handle,
    sender: Sender,
    presence: Option<Presence>,
    /// rmcp settles a session's lifecycle from its first real request, so it must see that one.
    begun: bool,
    replies: Vec<u8>,
}

impl Reader {
    fn run(&mut self, mut input: BufReader<File>) -> io::Result<()> {
        let mut line = Vec::new();
        while (&mut input)
            .take(LINE_BYTES as u64)
            .read_until(b'\n', &mut line)?
            > 0
        {
            if line.len() == LINE_BYTES && !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
            }
            self.take(line.strip_prefix(BOM).unwrap_or(&line).trim_ascii());
            line.clear();
            line.shrink_to(BATCH_BYTES);
            if self.replies.len() >= BATCH_BYTES || !input.buffer().contains(&b'\n') {
                self.flush();
                if self.session.input_ended.is_cancelled() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn flush(&mut self) {
        let replies = mem::take(&mut self.replies);
        self.runtime.block_on(self.session.outbox.send(replies));
    }

    fn take(&mut self, line: &[u8]) {
        let started = Instant::now();
        let rejection = if let Err(error) = size::check(line) {
            #[derive(Deserialize)]
            struct Named {
                id: RequestId,
            }
            let id = serde_json::from_slice(line).ok().map(|Named { id }| id);
            Some((Box::new(Rejection::new(id, error)), Outcome::Limited))
        } else if line.is_empty() || self.answer_directly(line, started).is_some() {
            None
        } else {
            let forwarded = self.forward(line, started);
            forwarded
                .err()
                .map(|rejection| (rejection, Outcome::Invalid))
        };
        if let Some((rejection, outcome)) = rejection {
            (self.session.server).record(self.sender.clone(), rejection.subject(started), outcome);
            self.replies.extend_from_slice(rejection.reply().as_bytes());
            self.replies.push(b'\n');
        }
    }

    fn answer_directly(&mut self, line: &[u8], started: Instant) -> Option<()> {
        let plain = Plain::read(line).filter(|plain| !self.is_in_flight(plain.id()))?;
        let revision = match plain.is_stateless {
            true => self.begun.then_some(STATELESS)?,
            false => self.session.revision.get()?.clone(),
        };
        self.meet(plain.client_name());
        self.replies
            .reserve(BATCH_BYTES.saturating_sub(self.replies.len()));
        plain.answer(
            &self.session.server,
            &self.sender,
            revision,
            started,
            &mut self.replies,
        )?;
        self.replies.push(b'\n');
        Some(())
    }

    fn forward(&mut self, line: &[u8], started: Instant) -> Result<(), Box<Rejection>> {
        let Some(message) = Message::read(line)? else {
            return Ok(());
        };
        let typed = match &message.id {
            Some(id) => {
                self.meet(message.client_name());
                if self.is_in_flight(id) {
                    let why = "this id is that of a request which has not been answered yet";
                    return Err(message.reject(ErrorData::invalid_request(why, None)).into());
                }
                let mut request = JsonRpcRequest::<ClientRequest>::deserialize(&message.json)
                    .map_err(|error| {
                        message.reject(ErrorData::invalid_params(error.to_string(), None))
                    })?;
                // rmcp would take it for a request of the stateless revision, and ask for `_meta`.
                if let ClientRequest::CustomRequest(custom) = &request.request
                    && message.method == method::INITIALIZE
                    && message.params()["_meta"]["io.modelcontextprotocol/protocolVersion"]
                        .is_null()
                {
                    let error =
                        misfit::<InitializeRequestParams>(&message.method, custom.params.clone());
                    return Err(message.reject(error).into());
                }
                self.begun |= !matches!(
                    request.request,
                    ClientRequest::PingRequest(_) | ClientRequest::DiscoverRequest(_)
                );
                let changes = (message.method == method::LISTEN).then(|| self.session.changes());
                let subject = message.subject(started);
                let call = Call::new(&self.session.server, self.sender.clone(), subject, changes);
                request.request.extensions_mut().insert(Arc::clone(&call));
                lock(&self.session.pending).insert(id.clone(), (call, self.inbox.clone()));
                JsonRpcMessage::Request(request)
            }
            None => {
                self.session.server.0.log.notification(&message.method);
                let Ok(notification) = serde_json::from_value(message.json.clone()) else {
                    return Ok(());
                };
                if message.method == method::CANCELLED
                    && let Ok(id) = RequestId::deserialize(&message.params()["requestId"])
                {
                    // rmcp sends no reply to a cancelled request.
                    lock(&self.session.pending).remove(&id);
                }
                JsonRpcMessage::Notification(notification)
            }
        };
        // It fails only when the server is stopping.
        let _ = self.inbox.blocking_send(typed);
        Ok(())
    }

    /// Each pending request holds the inbox, so with none there is no lock to take.
    fn is_in_flight(&self, id: &RequestId) -> bool {
        self.inbox.strong_count() > 1 && lock(&self.session.pending).contains_key(id)
    }

    /// Shows the client as connected, under the last name that it gave.
    fn meet(&mut self, name: Option<&str>) {
        if let Some(name) = name.filter(|name| clip(name) != self.sender.client.name) {
            self.sender = Sender::new(name, self.session.caller.clone(), None, None);
            self.presence = None;
        }
        if self.presence.is_none() {
            self.presence = Some(self.session.server.0.activity.connect(&self.sender.client));
        }
    }
}
