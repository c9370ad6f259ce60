//! Reloads a library once writes to it settle. An event means only "look again".

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{
    Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};

use super::Library;
use super::os::Stamp;
use super::scan::Scan;
use crate::format::layout::Layout;

/// Writes have settled once there has been none for this long, and no file is left open.
const QUIET: Duration = Duration::from_millis(10);
/// Writes that never settle are published this often.
const PATIENCE: Duration = Duration::from_millis(600);
/// No event tells of a swapped link above the library, so its place is checked this often.
const PLACE_CHECK: Duration = Duration::from_millis(250);

enum Signal {
    Event(notify::Result<Event>),
    Stop,
}

/// Watching ends when this is dropped.
pub struct Watcher(Sender<Signal>);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.send(Signal::Stop);
    }
}

impl Library {
    pub fn watch(&self) -> io::Result<Watcher> {
        let (sender, signals) = mpsc::channel();
        let (events, library) = (sender.clone(), self.clone());
        std::thread::Builder::new()
            .name("watch".to_owned())
            .spawn(move || {
                let config = Config::default()
                    .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
                let source = RecommendedWatcher::new(
                    move |event| drop(events.send(Signal::Event(event))),
                    config,
                );
                Follower {
                    library,
                    signals,
                    source: source.ok(),
                    place: None,
                    state: State::default(),
                }
                .run();
            })?;
        Ok(Watcher(sender))
    }
}

/// Where a folder really is, and which folder is there.
type Place = Option<(PathBuf, u64)>;

fn place_of(folder: &Path) -> Place {
    Some((
        folder.canonicalize().ok()?,
        Stamp::of(&folder.metadata().ok()?).identity,
    ))
}

struct Follower {
    library: Library,
    signals: Receiver<Signal>,
    source: Option<RecommendedWatcher>,
    place: Place,
    state: State,
}

#[derive(Default)]
struct State {
    watched: HashMap<PathBuf, bool>,
    layout: Layout,
    linked: HashSet<PathBuf>,
    /// Files that were written to and not yet closed.
    open: HashSet<PathBuf>,
    /// When the first and the latest change that is not yet published came.
    pending: Option<(Instant, Instant)>,
    stopped: bool,
}

impl Follower {
    fn run(mut self) {
        let library = self.library.clone();
        self.follow(&library.latest_scan());
        while !self.state.stopped {
            let due = self
                .state
                .pending
                .map(|(first, latest)| match self.state.open.is_empty() {
                    true => (first + PATIENCE).min(latest + QUIET),
                    false => first + PATIENCE,
                });
            let wait = due.map_or(PLACE_CHECK, |due| {
                due.saturating_duration_since(Instant::now())
            });
            match (!wait.is_zero()).then(|| self.signals.recv_timeout(wait)) {
                Some(Ok(signal)) => self.note(signal),
                Some(Err(RecvTimeoutError::Disconnected)) => return,
                _ if due.is_some() => library.reload_if(|scan| self.has_settled(scan)),
                // A folder that the system would not watch has to be looked at unasked.
                _ if place_of(library.root()) != self.place
                    || self.state.watched.values().any(|ok| !ok) =>
                {
                    self.touch()
                }
                _ => {}
            }
        }
    }

    fn touch(&mut self) {
        let now = Instant::now();
        self.state.pending = Some((self.state.pending.map_or(now, |(first, _)| first), now));
    }

    /// Whether nothing changed while `scan` ran, or there is no more waiting for that.
    fn has_settled(&mut self, scan: &Scan) -> bool {
        let since = self.state.pending.take().map(|(first, _)| first);
        self.state.open.clear();
        while let Ok(signal) = self.signals.try_recv() {
            self.note(signal);
        }
        let settled =
            self.state.pending.is_none() || since.is_none_or(|since| since.elapsed() >= PATIENCE);
        self.follow(scan);
        if let (false, Some(since), Some((first, _))) = (settled, since, &mut self.state.pending) {
            *first = since;
        }
        settled
    }

    /// Watches the folders that `scan` went through. A new one may have changed unseen until now.
    fn follow(&mut self, scan: &Scan) {
        let around = scan.snapshot.surroundings();
        let place = place_of(&around.root);
        let moved = std::mem::replace(&mut self.place, place) != self.place;
        (self.state.layout, self.state.linked) = (around.layout, scan.linked.clone());
        let wanted: HashSet<&PathBuf> = scan
            .folders
            .iter()
            .filter(|_| self.place.is_some())
            .collect();
        self.forget(|folder| moved || !wanted.contains(folder));
        for folder in wanted {
            if !self.state.watched.contains_key(folder) {
                let ok = self
                    .source
                    .as_mut()
                    .is_some_and(|it| it.watch(folder, RecursiveMode::NonRecursive).is_ok());
                self.state.watched.insert(folder.clone(), ok);
                self.touch();
            }
        }
    }

    fn forget(&mut self, gone: impl Fn(&PathBuf) -> bool) {
        for (folder, _) in self.state.watched.extract_if(|folder, _| gone(folder)) {
            let _ = self.source.as_mut().map(|source| source.unwatch(&folder));
        }
    }

    fn note(&mut self, signal: Signal) {
        let event = match signal {
            Signal::Stop => return self.state.stopped = true,
            Signal::Event(Ok(event)) if !event.need_rescan() => event,
            Signal::Event(_) => {
                self.forget(|_| true);
                return self.touch();
            }
        };
        for path in event.paths {
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) | EventKind::Access(_)
                    if !self.is_read(&path) =>
                {
                    continue;
                }
                // Only Linux tells of the close.
                EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                    drop(self.state.open.insert(path))
                }
                EventKind::Access(AccessKind::Close(AccessMode::Write)) => {
                    drop(self.state.open.remove(&path))
                }
                EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                    self.state.open.remove(&path);
                    // Another folder may take its place, and its watch does not carry over.
                    if self.state.watched.contains_key(&path) {
                        self.forget(|folder| folder.starts_with(&path));
                    }
                }
                _ => {}
            }
            self.touch();
        }
    }

    /// Whether a scan could read the file. An editor's swap file or a log must not keep it waiting.
    fn is_read(&self, file: &Path) -> bool {
        let inside = self
            .place
            .as_ref()
            .and_then(|(root, _)| file.strip_prefix(root).ok());
        let plain = inside.filter(|path| {
            path.parent().is_some_and(|folder| {
                folder.as_os_str().is_empty() || self.state.layout.enters(folder)
            })
        });
        self.state.linked.contains(file)
            || plain.is_none_or(|path| self.state.layout.role(path).is_some())
    }
}
