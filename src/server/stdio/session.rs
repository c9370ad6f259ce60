//! The state of one stdio connection, and rmcp's view of it as a transport.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, OnceLock};

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, JsonRpcMessage, ProtocolVersion, RequestId, ServerJsonRpcMessage,
    ServerResult,
};
use rmcp::transport::Transport;
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use super::outbox::Outbox;
use crate::access::Caller;
use crate::mutex::lock;
use crate::server::changes::Subscription;
use crate::server::json::write_value;
use crate::server::shared::Server;

pub struct Session {
    pub server: Server,
    pub caller: Caller,
    pub tools: bool,
    pub outbox: Outbox,
    /// Set by the handshake, in the revisions that have one.
    pub revision: OnceLock<ProtocolVersion>,
    /// The requests that are not answered yet. Removing one cancels its token.
    pub in_flight: Mutex<HashMap<RequestId, DropGuard>>,
    /// The tasks that answer slow requests.
    pub tasks: TaskTracker,
    /// Cancelled when no more requests will come.
    pub input_ended: CancellationToken,
}

impl Session {
    /// Marks a request as in flight. The token is cancelled when it is answered or the client cancels it.
    pub fn track(&self, id: RequestId) -> CancellationToken {
        let token = CancellationToken::new();
        lock(&self.in_flight).insert(id, token.clone().drop_guard());
        token
    }

    pub fn subscribe(&self) -> Subscription {
        let end = self.input_ended.clone().cancelled_owned();
        self.server.0.changes.subscribe(self.caller.clone(), end)
    }

    /// Sends a message on a line of its own. `answers` is the request that it is the response to.
    pub async fn send(&self, answers: Option<&RequestId>, mut message: Vec<u8>) {
        // Removed before the response leaves, since the client may then reuse the id.
        let _request = answers.and_then(|id| lock(&self.in_flight).remove(id));
        message.push(b'\n');
        self.outbox.send(message).await;
    }
}

pub struct RmcpTransport {
    pub session: Arc<Session>,
    pub messages: mpsc::Receiver<ClientJsonRpcMessage>,
    pub stop: CancellationToken,
}

impl Transport<RoleServer> for RmcpTransport {
    type Error = Infallible;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        let session = Arc::clone(&self.session);
        async move {
            let (mut subscription, mut json) = (None, Vec::new());
            if let JsonRpcMessage::Response(response) = &message
                && let ServerResult::InitializeResult(result) = &response.result
                && session
                    .revision
                    .set(result.protocol_version.clone())
                    .is_ok()
            {
                subscription = Some(session.subscribe());
            }
            let id = match &message {
                JsonRpcMessage::Response(response) => Some(&response.id),
                JsonRpcMessage::Error(error) => error.id.as_ref(),
                _ => None,
            };
            write_value(&message, &mut json);
            session.send(id, json).await;
            if let Some(mut subscription) = subscription {
                tokio::spawn(async move {
                    while let Some(change) = subscription.next().await {
                        for notification in change.notifications() {
                            session.send(None, notification.into()).await;
                        }
                    }
                });
            }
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
