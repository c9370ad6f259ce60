//! MCP over streamable HTTP: the listener, its connections, and graceful shutdown.

mod body;
mod context;
mod cors;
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

/// How many connections are allowed for requests, in addition to those for streams.
const REQUEST_CONNECTIONS: usize = 4096;
/// File descriptors reserved for the library, the keys and the logs.
const RESERVED_FILES: usize = 64;
const MAX_HEADER_BYTES: usize = 64 * 1024;
/// At shutdown, how long an idle connection stays open, in case a request is already on its way.
const IDLE_GRACE_PERIOD: Duration = Duration::from_millis(250);
/// At shutdown, how long requests have to finish.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("HTTP won't start while cuedeck.yaml is broken, since that file may restrict it: {0}")]
    BrokenSettings(String),
    #[error(
        "can't listen on {0}: the port is in use; stop the program that has it, or pick another (0 picks a free one)"
    )]
    PortInUse(String),
    #[error("can't listen on {0}: {1}")]
    Listen(String, io::Error),
    #[error("{0}")]
    BadSetting(String),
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

    /// Stops accepting connections, ends the streams, and waits for unfinished requests.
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
            .map_err(ServeError::BadSetting)?;
        Ok(Listening {
            url,
            stop: endpoint.closing.clone().drop_guard(),
            task: tokio::spawn(accept_connections(
                listener,
                Arc::new(endpoint),
                connections,
            )),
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

async fn accept_connections(
    listener: TcpListener,
    endpoint: Arc<Endpoint>,
    max_connections: usize,
) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            biased;
            () = endpoint.closing.cancelled() => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) if connections.len() < max_connections => {
                    connections.spawn(serve_connection(stream, Arc::clone(&endpoint)));
                }
                Ok((stream, from)) => {
                    tracing::warn!("refused {from}: {max_connections} connections are open");
                    let _ = refuse_connection(stream, max_connections);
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
        for stream in listener
            .incoming()
            .take(max_connections)
            .map_while(Result::ok)
        {
            if let Ok(stream) = stream
                .set_nonblocking(true)
                .and_then(|()| TcpStream::from_std(stream))
            {
                connections.spawn(serve_connection(stream, Arc::clone(&endpoint)));
            }
        }
    }
    if timeout(SHUTDOWN_TIMEOUT, connections.join_all())
        .await
        .is_err()
    {
        tracing::warn!("stopped with requests unfinished");
    }
}

fn refuse_connection(stream: TcpStream, max_connections: usize) -> io::Result<()> {
    let why = format!("the server is at its limit of {max_connections} connections\n");
    let head = "HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close";
    let reply = format!("{head}\r\ncontent-length: {}\r\n\r\n{why}", why.len());
    stream.into_std()?.write_all(reply.as_bytes())
}

async fn serve_connection(stream: TcpStream, endpoint: Arc<Endpoint>) {
    let (Ok(remote), Ok(local)) = (stream.peer_addr(), stream.local_addr()) else {
        return;
    };
    let addresses = Addresses {
        remote: remote.ip().to_canonical(),
        local: local.ip().to_canonical(),
    };
    let idle_timeout = endpoint.limits.timeout();
    let _ = stream.set_nodelay(true);
    os::close_when_stalled(&stream, idle_timeout);

    let endpoint = &*endpoint;
    let service = service_fn(|request| async move {
        Ok::<_, Infallible>(endpoint.handle(request, addresses).await)
    });
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(idle_timeout)
            .max_buf_size(MAX_HEADER_BYTES)
            .serve_connection(TokioIo::new(stream), service)
    );
    let closing = async {
        endpoint.closing.cancelled().await;
        sleep(IDLE_GRACE_PERIOD).await;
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
