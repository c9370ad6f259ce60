//! Reads the activity files of every process that serves a library.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use indexmap::IndexSet;
use jiff::{SignedDuration, Timestamp};

use super::{Client, EXTENSION, FOLDER, KEPT_REQUESTS, Line, Request, Transport};
use crate::state::StateDir;
use crate::state::files::{is_abandoned, list_files};

/// HTTP has no sessions, so a client with no open stream counts as connected this long after a request.
const HTTP_IDLE_TIMEOUT: SignedDuration = SignedDuration::from_secs(60);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Traffic {
    pub clients: Vec<Arc<Client>>,
    /// Oldest first.
    pub requests: Vec<Request>,
}

pub struct Follower {
    state: StateDir,
    files: BTreeMap<PathBuf, ParsedFile>,
    /// The clients that [`Self::poll`] last returned.
    clients: Option<Vec<Arc<Client>>>,
}

/// One server's activity file, as it was last read.
struct ParsedFile {
    stamp: (u64, Option<SystemTime>),
    is_running: bool,
    traffic: Traffic,
}

impl Follower {
    pub fn new(state: &StateDir) -> Self {
        Self {
            state: state.clone(),
            files: BTreeMap::new(),
            clients: None,
        }
    }

    /// The traffic, if it has changed since the last call. Unchanged files are not read.
    pub fn poll(&mut self) -> Option<Traffic> {
        let files_changed = self.read_files();
        let clients = self.connected();
        if !files_changed && self.clients.as_ref() == Some(&clients) {
            return None;
        }
        self.clients = Some(clients.clone());
        let files = self.files.values();
        let mut requests: Vec<_> = files.flat_map(|file| &file.traffic.requests).collect();
        requests.sort_by_key(|request| request.at);
        let excess = requests.len().saturating_sub(KEPT_REQUESTS);
        let requests = requests.into_iter().skip(excess).cloned().collect();
        Some(Traffic { clients, requests })
    }

    fn read_files(&mut self) -> bool {
        let mut known = std::mem::take(&mut self.files);
        let mut changed = false;
        let folder = self.state.library_folder(FOLDER);
        let files = folder.and_then(|folder| list_files(&folder, EXTENSION));
        for path in files.unwrap_or_default() {
            let Ok(metadata) = fs::metadata(&path) else {
                continue;
            };
            let stamp = (metadata.len(), metadata.modified().ok());
            let mut file = (known.remove(&path))
                .filter(|file| file.stamp == stamp)
                .unwrap_or_else(|| {
                    changed = true;
                    ParsedFile {
                        stamp,
                        is_running: true,
                        traffic: parse(&fs::read(&path).unwrap_or_default()),
                    }
                });
            file.is_running = file.is_running && !is_abandoned(&path);
            self.files.insert(path, file);
        }
        changed || !known.is_empty()
    }

    fn connected(&self) -> Vec<Arc<Client>> {
        let now = Timestamp::now();
        let is_recent_http = |request: &&Request| {
            request.client.transport == Transport::Http
                && request.outcome.is_ok()
                && now.duration_since(request.at) < HTTP_IDLE_TIMEOUT
        };
        let mut clients = IndexSet::new();
        for ParsedFile { traffic, .. } in self.files.values().filter(|file| file.is_running) {
            clients.extend(&traffic.clients);
            clients.extend((traffic.requests.iter().filter(is_recent_http)).map(|r| &r.client));
        }
        clients.into_iter().cloned().collect()
    }
}

/// Reads from the end, and only as far as needed. A line that is still being written is skipped.
fn parse(text: &[u8]) -> Traffic {
    let (mut clients, mut requests) = (None, Vec::new());
    for line in text.rsplit(|&byte| byte == b'\n') {
        if requests.len() == KEPT_REQUESTS && line.starts_with(br#"{"request""#) {
            continue;
        }
        match serde_json::from_slice(line) {
            Ok(Line::Request(request)) => requests.push(request.into_owned()),
            Ok(Line::Connected(connected)) => clients = clients.or(Some(connected)),
            Err(_) => {}
        }
    }
    requests.reverse();
    Traffic {
        clients: clients.unwrap_or_default(),
        requests,
    }
}
