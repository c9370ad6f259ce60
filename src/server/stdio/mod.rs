//! MCP over a pair of descriptors, which may be pipes, sockets or plain files.

mod outbox;
mod reader;

use std::collections::HashMap;
use std::convert::Infallible;
use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use rmcp::model::{
    ClientJsonRpcMessage, JsonRpcMessage, ProtocolVersion, RequestId, ServerJsonRpcMessage,
    ServerResult,
};
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use self::outbox::Outbox;
use super::call::Call;
use super::changes::{Changes, NOTICE};
use super::handler::Handler;
use super::message::amended;
use super::{Server, lock, os};
use crate::access::Caller;
use crate::state::activity::Outcome;

/// How long a server that was told to stop waits for its client to read the last replies.
const LAST_WRITE: Duration = Duration::from_secs(1);

type Inbox = mpsc::Sender<ClientJsonRpcMessage>;

/// What the reader and rmcp's side of one connection share.
struct Session {
    server: Server,
    caller: Caller,
    outbox: Outbox,
    /// Set by the handshake, in the revisions that have one.
    revision: OnceLock<ProtocolVersion>,
    /// Each holds the inbox open, so rmcp sees the end of input only when all are answered.
    pending: Mutex<HashMap<RequestId, (Arc<Call>, Inbox)>>,
    /// Cancelled when no more requests will come.
    input_ended: CancellationToken,
}

impl Server {
    /// Serves one client until it closes its end, and answers all that it sent before that.
    pub async fn serve_stdio(
        &self,
        input: File,
        output: File,
        caller: Caller,
        tools: bool,
    ) -> io::Result<()> {
        os::tune_stdio(&input, &output);
        let stop = self.0.closing.child_token();
        let _stop_when_dropped = stop.clone().drop_guard();
        let (outbox, mut failure) = Outbox::new(output, stop.clone())?;
        let session = Arc::new(Session {
            server: self.clone(),
            caller,
            outbox: outbox.clone(),
            revision: OnceLock::new(),
            pending: Mutex::default(),
            input_ended: stop.child_token(),
        });
        let (inbox, messages) = mpsc::channel(64);
        reader::spawn(input, Arc::clone(&session), inbox)?;

        let server = self.clone();
        let link = Link {
            session,
            messages,
            stop: stop.clone(),
        };
        // An error here is a client that left before its first request.
        if let Ok(service) = (Handler { server, tools }).serve(link).await {
            service.waiting().await?;
        }
        if stop.run_until_cancelled(outbox.emptied()).await.is_none() {
            let _ = tokio::time::timeout(LAST_WRITE, outbox.emptied()).await;
        }
        use io::ErrorKind::{BrokenPipe, ConnectionReset};
        match failure.try_recv() {
            Ok(error) if !matches!(error.kind(), BrokenPipe | ConnectionReset) => Err(error),
            _ => Ok(()),
        }
    }
}

/// rmcp's end of the session.
struct Link {
    session: Arc<Session>,
    messages: mpsc::Receiver<ClientJsonRpcMessage>,
    stop: CancellationToken,
}

impl Transport<RoleServer> for Link {
    type Error = Infallible;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        let session = Arc::clone(&self.session);
        async move {
            session.send(message).await;
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        tokio::select! {
            biased;
            message = self.messages.recv() => message,
            () = self.stop.cancelled() => None,
        }
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl Session {
    async fn send(self: Arc<Self>, message: ServerJsonRpcMessage) {
        let (id, outcome, handshake) = match &message {
            JsonRpcMessage::Response(response) => match &response.result {
                ServerResult::InitializeResult(result) => {
                    (Some(&response.id), Outcome::Ok, Some(result))
                }
                _ => (Some(&response.id), Outcome::Ok, None),
            },
            JsonRpcMessage::Error(error) => (error.id.as_ref(), Outcome::Invalid, None),
            _ => (None, Outcome::Ok, None),
        };
        // Taken out before the reply leaves, since the client may then use the id again.
        let answered = id.and_then(|id| lock(&self.pending).remove(id));
        if let Some((call, _)) = &answered {
            call.end(outcome);
        }
        let handshake = handshake.map(|result| (result.protocol_version.clone(), self.changes()));
        if let Ok(mut line) = serde_json::to_vec(&message) {
            if is_list_or_error(&message) {
                line = amended(&line).unwrap_or(line);
            }
            line.push(b'\n');
            self.outbox.send(line).await;
        }
        if let Some((revision, mut changes)) = handshake
            && self.revision.set(revision).is_ok()
        {
            tokio::spawn(async move {
                while changes.next().await.is_some() {
                    self.outbox.send(format!("{NOTICE}\n").into_bytes()).await;
                }
            });
        }
    }

    fn changes(&self) -> Changes {
        let until = self.input_ended.clone().cancelled_owned();
        Changes::new(&self.server, self.caller.clone(), until)
    }
}

fn is_list_or_error(message: &ServerJsonRpcMessage) -> bool {
    match message {
        JsonRpcMessage::Response(response) => matches!(
            response.result,
            ServerResult::ListPromptsResult(_) | ServerResult::ListToolsResult(_)
        ),
        other => matches!(other, JsonRpcMessage::Error(_)),
    }
}
