//! Writes this process's activity file, on a background thread.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indexmap::IndexMap;

use super::{Client, EXTENSION, FOLDER, KEPT_REQUESTS, Line, Request};
use crate::mutex::lock;
use crate::state::StateDir;
use crate::state::batch_writer::BatchWriter;
use crate::state::files::{OwnerLock, is_abandoned, list_files, new_owner_name, replace};

/// Past this size, the file is rewritten with only its latest requests.
const MAX_FILE_BYTES: usize = 512 * 1024;
const WRITE_INTERVAL: Duration = Duration::from_millis(200);
const MAX_LISTED_CLIENTS: usize = 200;
/// How many files of finished processes stay for the workbench to show.
const KEPT_FILES: usize = 8;

/// How many streams each client has open.
type Connected = Arc<Mutex<IndexMap<Arc<Client>, usize>>>;

#[derive(Clone)]
pub struct Recorder {
    writer: Arc<BatchWriter<VecDeque<Request>>>,
    connected: Connected,
}

impl Recorder {
    pub fn new(state: &StateDir) -> Self {
        let connected = Connected::default();
        let mut file = ActivityFile {
            state: state.clone(),
            name: format!("{}.{EXTENSION}", new_owner_name()),
            lock: None,
            file: None,
            size: 0,
            latest: VecDeque::new(),
            connected: Arc::clone(&connected),
            listed: Vec::new(),
        };
        let writer = BatchWriter::new("activity", WRITE_INTERVAL, move |batch| {
            if file.write(batch).is_err() {
                // The file may end in half a line now, so make the next batch rewrite it.
                file.size = MAX_FILE_BYTES;
            }
        });
        Self {
            writer: Arc::new(writer),
            connected,
        }
    }

    pub fn record(&self, request: Request) {
        self.writer.add(|batch| push_bounded(batch, request));
    }

    /// Lists a client as connected for as long as the result lives.
    pub fn connect(&self, client: &Arc<Client>) -> Presence {
        let mut connected = lock(&self.connected);
        *connected.entry(Arc::clone(client)).or_default() += 1;
        self.writer.add(|_| {});
        Presence(self.clone(), Arc::clone(client))
    }

    pub fn flush(&self) {
        self.writer.flush();
    }
}

/// Removes its client from the list of connected ones when it is dropped.
pub struct Presence(Recorder, Arc<Client>);

impl Drop for Presence {
    fn drop(&mut self) {
        let Self(recorder, client) = self;
        let mut connected = lock(&recorder.connected);
        match connected.get_mut(client) {
            Some(streams) if *streams > 1 => *streams -= 1,
            _ => drop(connected.shift_remove(client)),
        }
        recorder.writer.add(|_| {});
    }
}

struct ActivityFile {
    state: StateDir,
    name: String,
    lock: Option<OwnerLock>,
    file: Option<File>,
    size: usize,
    latest: VecDeque<Request>,
    connected: Connected,
    /// The clients that the file currently lists as connected.
    listed: Vec<Arc<Client>>,
}

impl ActivityFile {
    fn write(&mut self, batch: &mut VecDeque<Request>) -> io::Result<()> {
        let connected = lock(&self.connected);
        let clients: Vec<_> = connected.keys().take(MAX_LISTED_CLIENTS).cloned().collect();
        drop(connected);
        let new_lines = encode((clients != self.listed).then_some(&clients), &*batch)?;
        self.listed = clients;
        batch
            .drain(..)
            .for_each(|request| push_bounded(&mut self.latest, request));

        match &mut self.file {
            Some(file) if self.size + new_lines.len() < MAX_FILE_BYTES => {
                self.size += new_lines.len();
                file.write_all(&new_lines)
            }
            _ => self.rewrite(),
        }
    }

    fn rewrite(&mut self) -> io::Result<()> {
        let folder = self.state.library_folder(FOLDER)?;
        let path = folder.join(&self.name);
        if self.lock.is_none() {
            self.lock = Some(OwnerLock::take(&path)?);
            remove_old_files(&folder);
        }
        let text = encode(Some(&self.listed), &self.latest)?;
        // Windows refuses to replace a file that is open.
        self.file = None;
        self.file = Some(replace(&path, &text, |_| Ok(()))?);
        self.size = text.len();
        Ok(())
    }
}

fn remove_old_files(folder: &Path) {
    let files = list_files(folder, EXTENSION).unwrap_or_default();
    let finished = files.iter().rev().filter(|path| is_abandoned(path));
    for path in finished.skip(KEPT_FILES) {
        // Another server may remove it first.
        let _ = fs::remove_file(path);
    }
}

/// Drops the oldest request when the queue is full, since readers show only the latest ones.
fn push_bounded(latest: &mut VecDeque<Request>, request: Request) {
    if latest.len() == KEPT_REQUESTS {
        latest.pop_front();
    }
    latest.push_back(request);
}

fn encode<'a>(
    clients: Option<&Vec<Arc<Client>>>,
    requests: impl IntoIterator<Item = &'a Request>,
) -> io::Result<Vec<u8>> {
    let requests = requests.into_iter().map(Cow::Borrowed).map(Line::Request);
    let mut text = Vec::new();
    for line in requests.chain(clients.cloned().map(Line::Connected)) {
        serde_json::to_writer(&mut text, &line)?;
        text.push(b'\n');
    }
    Ok(text)
}
