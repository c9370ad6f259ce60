//! MCP over streamable HTTP: the listener, its connections, and a clean stop.

mod body;
mod context;
mod credentials;
mod endpoint;
mod headers;
mod identity;
mod issuer;
mod oauth;
mod policy;
mod post;
mod rate;
mod response;
mod router;
mod session_id;
pub(super) mod site;
mod streams;

use std::convert::Infallible;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpSocket, TcpStream, lookup_host};
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_util::sync::DropGuard;

use self::endpoint::Endpoint;
pub use self::endpoint::Limits;
use self::router::Addresses;
use super::os;
use super::shared::Server;
use crate::settings::ServerSettings;

/// Room for requests, however many streams are open.
const REQUEST_CONNECTIONS: usize = 4096;
/// Open files kept back for the library, the keys and the logs.
const RESERVED_FILES: usize = 64;
const HEAD_BYTES: usize = 64 * 1024;
/// On stopping, how long an idle connection stays, in case a request is already on its way.
const GRACE: Duration = Duration::from_millis(250);
/// On stopping, how long requests have to finish.
const DRAIN: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("HTTP won't start while cuedeck.yaml is broken, since that file may restrict it: {0}")]
    BrokenSettings(String),
    #[error(
        "can't listen on {0}: the port is in use; stop what holds it, or pick another (0 takes a free one)"
    )]
    PortInUse(String),
    #[error("can't listen on {0}: {1}")]
    Listen(String, io::Error),
    #[error("{0}")]
    BadUrl(String),
}

/// A running HTTP server. Dropping it stops the server too, without waiting.
pub struct Listening {
    url: String,
    stop: DropGuard,
    task: JoinHandle<()>,
}

impl Listening {
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Takes no more connections, ends the streams, and waits for the requests in hand.
    pub async fn stop(self) {
        drop(self.stop);
        let _ = self.task.await;
    }
}

impl Server {
    /// Starts serving HTTP. `apply_flags` overrides the settings from `cuedeck.yaml`, whenever they are read.
    pub async fn listen(
        &self,
        mut limits: Limits,
        apply_flags: impl Fn(ServerSettings) -> ServerSettings + Send + Sync + 'static,
    ) -> Result<Listening, ServeError> {
        let snapshot = self.0.library.snapshot();
        if let Some(error) = snapshot.settings_error() {
            return Err(ServeError::BrokenSettings(error.to_string()));
        }
        let from_file = &snapshot.settings().server;
        let address = site::address(&apply_flags(from_file.clone()));
        let (listener, local) = bind(&address).await.map_err(|error| match error.kind() {
            io::ErrorKind::AddrInUse => ServeError::PortInUse(address.clone()),
            _ => ServeError::Listen(address.clone(), error),
        })?;

        let files = limits.max_streams as usize + REQUEST_CONNECTIONS + RESERVED_FILES;
        let connections = os::allow_open_files(files)
            .saturating_sub(RESERVED_FILES)
            .max(16);
        if connections + RESERVED_FILES < files {
            limits.max_streams = limits.max_streams.min((connections / 4 * 3) as u32);
        }
        let url = site::local_url(&local.to_string());
        let endpoint = Endpoint::new(self, from_file, Box::new(apply_flags), url.clone(), limits)
            .map_err(ServeError::BadUrl)?;
        Ok(Listening {
            url,
            stop: endpoint.closing.clone().drop_guard(),
            task: tokio::spawn(accept(listener, Arc::new(endpoint), connections)),
        })
    }
}

async fn bind(address: &str) -> io::Result<(TcpListener, SocketAddr)> {
    let found = lookup_host(address).await?.min_by_key(SocketAddr::is_ipv6);
    let address = found.ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    // On Windows the same option would let two servers share a port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    let local = socket.local_addr()?;
    Ok((socket.listen(REQUEST_CONNECTIONS as u32)?, local))
}

async fn accept(listener: TcpListener, endpoint: Arc<Endpoint>, most: usize) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            biased;
            () = endpoint.closing.cancelled() => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) if connections.len() < most => {
                    connections.spawn(converse(stream, Arc::clone(&endpoint)));
                }
                Ok((stream, from)) => {
                    tracing::warn!("refused {from}: {most} connections are open");
                    let _ = turn_away(stream, most);
                }
                Err(error) => {
                    tracing::warn!("can't accept a connection: {error}");
                    sleep(Duration::from_millis(50)).await;
                }
            },
        }
    }
    // Closing the listener would reset the connections that wait in its queue.
    if let Ok(listener) = listener.into_std() {
        for stream in listener.incoming().take(most).map_while(Result::ok) {
            if let Ok(stream) = stream
                .set_nonblocking(true)
                .and_then(|()| TcpStream::from_std(stream))
            {
                connections.spawn(converse(stream, Arc::clone(&endpoint)));
            }
        }
    }
    if timeout(DRAIN, connections.join_all()).await.is_err() {
        tracing::warn!("stopped with requests unfinished");
    }
}

fn turn_away(stream: TcpStream, most: usize) -> io::Result<()> {
    let why = format!("the server is at its limit of {most} connections\n");
    let head = "HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close";
    let reply = format!("{head}\r\ncontent-length: {}\r\n\r\n{why}", why.len());
    stream.into_std()?.write_all(reply.as_bytes())
}

async fn converse(stream: TcpStream, endpoint: Arc<Endpoint>) {
    let (Ok(remote), Ok(local)) = (stream.peer_addr(), stream.local_addr()) else {
        return;
    };
    let peer = Addresses {
        remote: remote.ip().to_canonical(),
        local: local.ip().to_canonical(),
    };
    let patience = endpoint.limits.timeout();
    let _ = stream.set_nodelay(true);
    os::drop_when_stalled(&stream, patience);

    let endpoint = &*endpoint;
    let service =
        service_fn(
            |request| async move { Ok::<_, Infallible>(endpoint.handle(request, peer).await) },
        );
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .max_buf_size(HEAD_BYTES)
            .serve_connection(TokioIo::new(stream), service)
    );
    let closing = async {
        endpoint.closing.cancelled().await;
        sleep(GRACE).await;
    };
    let result = tokio::select! {
        biased;
        result = connection.as_mut() => result,
        () = closing => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = result {
        tracing::debug!("dropped {remote}: {error}");
    }
}
