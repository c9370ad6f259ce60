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
use super::debounce::Burst;
use super::os::Stamp;
use super::scan::Scan;
use crate::format::layout::Layout;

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
    pending: Option<Burst>,
    stopped: bool,
}

impl Follower {
    fn run(mut self) {
        let library = self.library.clone();
        self.follow(&library.latest_scan());
        while !self.state.stopped {
            let due = self.state.pending.as_ref().map(Burst::due);
            let wait = due.map_or(PLACE_CHECK, |due| {
                due.saturating_duration_since(Instant::now())
            });
            // A folder that the system would not watch has to be looked at unasked.
            let is_blind = || self.state.watched.values().any(|ok| !ok);
            match (!wait.is_zero()).then(|| self.signals.recv_timeout(wait)) {
                Some(Ok(signal)) => self.note(signal),
                Some(Err(RecvTimeoutError::Disconnected)) => return,
                _ if due.is_some() => self.look(&library),
                _ if place_of(library.root()) != self.place || is_blind() => _ = self.touch(),
                _ => {}
            }
        }
    }

    fn touch(&mut self) -> &mut Burst {
        let burst = self.state.pending.get_or_insert_with(Burst::new);
        burst.latest = Instant::now();
        burst
    }

    /// Scans, and publishes unless the folder was still changing meanwhile.
    fn look(&mut self, library: &Library) {
        let root = library.root().canonicalize().unwrap_or_default();
        let Some(burst) = &mut self.state.pending else {
            return;
        };
        let (latest, git) = (burst.latest, burst.git_at_rest(&root));
        burst.postpone();
        if git.is_none() {
            return;
        }
        library.reload_if(|scan| {
            while let Ok(signal) = self.signals.try_recv() {
                self.note(signal);
            }
            let Some(burst) = &self.state.pending else {
                return true;
            };
            let unchanged = burst.latest == latest;
            let settled = (unchanged || burst.is_overdue()) && burst.git_at_rest(&root) == git;
            if settled {
                self.state.pending = (!unchanged).then(Burst::new);
            }
            self.follow(scan);
            settled
        });
    }

    /// Watches the folders that `scan` went through. A new one may have changed unseen until now.
    fn follow(&mut self, scan: &Scan) {
        let resources = scan.snapshot.resources();
        let place = place_of(&resources.root);
        let moved = std::mem::replace(&mut self.place, place) != self.place;
        (self.state.layout, self.state.linked) = (resources.layout, scan.linked.clone());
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
                self.touch();
                return;
            }
        };
        for path in event.paths {
            let (is_read, is_watched) =
                (self.is_read(&path), self.state.watched.contains_key(&path));
            if !is_read
                && matches!(
                    event.kind,
                    EventKind::Modify(ModifyKind::Data(_)) | EventKind::Access(_)
                )
            {
                continue;
            }
            let is_gone = matches!(
                event.kind,
                EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
            );
            // Another folder may take its place, and its watch does not carry over.
            if is_gone && is_watched {
                self.forget(|folder| folder.starts_with(&path));
            }
            let burst = self.touch();
            if is_read || is_watched {
                burst.add(&path);
            }
            // Only Linux tells of the close.
            if cfg!(target_os = "linux")
                && matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)))
            {
                burst.open.insert(path);
            } else if is_gone
                || event.kind == EventKind::Access(AccessKind::Close(AccessMode::Write))
            {
                burst.open.remove(&path);
            }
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
