//! The workbench's background tasks: its servers, and watching the library, traffic and signals.

use std::fs::File;
use std::io;
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::queue::{Message, Queue};
use super::system;
use crate::access::Caller;
use crate::library::Library;
use crate::server::{self, Limits, Listening, Server};
use crate::settings::ServerSettings;
use crate::state::StateDir;
use crate::state::activity::Follower;
use crate::state::usage::{RECENT_DAYS, UsageReader};
use crate::tui::app::Event;

const TRAFFIC_INTERVAL: Duration = Duration::from_millis(200);
const USAGE_INTERVAL: Duration = Duration::from_secs(1);
/// How long quitting waits for requests that are in progress.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// The client that started this process.
pub struct StdioClient {
    pub input: File,
    pub output: File,
}

pub struct Host {
    runtime: Runtime,
    server: Server,
    toggles: UnboundedSender<()>,
    http: JoinHandle<()>,
}

impl Host {
    pub fn start(
        library: &Library,
        state: &StateDir,
        address: Option<String>,
        stdio: Option<(StdioClient, Caller)>,
        queue: &Queue,
    ) -> io::Result<Self> {
        let runtime = server::runtime()?;
        let _current = runtime.enter();
        system::watch_for_stop(queue)?;
        // Anything logged would land on the screen; the traffic view shows it all.
        let server = Server::new(library.clone(), state.clone());
        tokio::spawn(follow_library(library.clone(), queue.clone()));
        tokio::spawn(follow_traffic(Follower::new(state), queue.clone()));
        if let Ok(reader) = UsageReader::new(state, RECENT_DAYS) {
            tokio::spawn(follow_usage(reader, queue.clone()));
        }
        if let Some((StdioClient { input, output }, caller)) = stdio {
            let (server, queue, tools) = (
                server.clone(),
                queue.clone(),
                library.snapshot().settings().server.tools,
            );
            // Exit when the client does, since its shell then takes the terminal back.
            tokio::spawn(async move {
                server.serve_stdio(input, output, caller, tools).await.ok();
                queue.send(Message::Stop);
            });
        }
        let (toggles, requests) = mpsc::unbounded_channel();
        let http = tokio::spawn(serve_http(
            server.clone(),
            library.clone(),
            address,
            requests,
            queue.clone(),
        ));
        Ok(Self {
            runtime,
            server,
            toggles,
            http,
        })
    }

    pub fn toggle_http(&self) {
        self.toggles.send(()).ok();
    }

    pub fn close(self) {
        drop(self.toggles);
        self.server.close();
        self.runtime
            .block_on(async { timeout(SHUTDOWN_TIMEOUT, self.http).await.ok() });
        self.server.flush();
        self.runtime.shutdown_background();
    }
}

async fn follow_library(library: Library, queue: Queue) {
    let mut snapshots = library.subscribe();
    let watcher = library.watch();
    if let Err(error) = &watcher {
        queue.error(format!("Changes on disk won't show here: {error}"));
    }
    while snapshots.changed().await.is_ok() {
        queue.send(Message::LibraryChanged);
    }
}

async fn follow_traffic(mut follower: Follower, queue: Queue) {
    loop {
        if let Some(traffic) = follower.poll() {
            queue.event(Event::Traffic(traffic));
        }
        tokio::time::sleep(TRAFFIC_INTERVAL).await;
    }
}

/// A month's files can be large, so they are not read on a thread that serves requests.
async fn follow_usage(mut reader: UsageReader, queue: Queue) {
    loop {
        let poll = move || (reader.poll(jiff::Timestamp::now()), reader);
        let Ok((usage, returned)) = tokio::task::spawn_blocking(poll).await else {
            return;
        };
        reader = returned;
        if let Some(usage) = usage {
            queue.event(Event::Usage(usage));
        }
        tokio::time::sleep(USAGE_INTERVAL).await;
    }
}

async fn serve_http(
    server: Server,
    library: Library,
    address: Option<String>,
    mut toggles: UnboundedReceiver<()>,
    queue: Queue,
) {
    let mut running: Option<Listening> = None;
    while toggles.recv().await.is_some() {
        if let Some(listening) = running.take() {
            listening.stop().await;
            queue.event(Event::NotServing);
            continue;
        }
        let address = address.clone();
        let apply_flags = move |settings: ServerSettings| ServerSettings {
            address: address.clone().or(settings.address),
            ..settings
        };
        match server.listen(Limits::DEFAULT, apply_flags).await {
            Ok(listening) => queue.event(Event::Serving {
                url: running.insert(listening).url().to_owned(),
                require_auth: library.snapshot().settings().server.require_auth,
            }),
            Err(error) => queue.error(error),
        }
    }
    if let Some(listening) = running {
        listening.stop().await;
    }
}
