//! MCP over a pair of file descriptors, which may be pipes, sockets or plain files.

mod outbox;
mod reader;
mod session;

use std::fs::File;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceExt;
use tokio::sync::mpsc;

use self::outbox::Outbox;
use self::session::{RmcpTransport, Session};
use super::lifecycle::Lifecycle;
use super::os;
use super::shared::Server;
use crate::access::Caller;

/// How long a server that was told to stop waits for its last responses to be read.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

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
        let (outbox, mut write_error) = Outbox::new(output, stop.clone())?;
        let session = Arc::new(Session {
            server: self.clone(),
            caller,
            tools,
            outbox,
            revision: Default::default(),
            in_flight: Default::default(),
            tasks: Default::default(),
            input_ended: stop.child_token(),
        });
        let (to_rmcp, messages) = mpsc::channel(64);
        reader::spawn(input, Arc::clone(&session), to_rmcp)?;

        let transport = RmcpTransport {
            session: Arc::clone(&session),
            messages,
            stop: stop.clone(),
        };
        // An error here means that the input ended with no handshake or subscription.
        if let Ok(service) = (Lifecycle { tools }).serve(transport).await {
            service.waiting().await?;
        }
        session.tasks.close();
        let drain = || async {
            session.tasks.wait().await;
            session.outbox.drained().await;
        };
        if stop.run_until_cancelled(drain()).await.is_none() {
            let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, drain()).await;
        }
        let client_left = [ErrorKind::BrokenPipe, ErrorKind::ConnectionReset];
        match write_error.try_recv() {
            Ok(error) if !client_left.contains(&error.kind()) => Err(error),
            _ => Ok(()),
        }
    }
}
