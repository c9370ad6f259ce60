//! The thread that reloads a library when its files change.
//!
//! File events trigger a reload at once. Polling finds the changes that give no event: on some
//! mounts, through a hard link outside the library, or by a repointed link. It also finds a
//! project's new folders.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind};

use super::Library;
use super::debounce::PendingChanges;
use super::events::FolderWatches;
use super::os::files_open_for_writing;
use super::reload::Reloader;
use super::source::{Disk, Source};

/// How often to check whether the library's path leads to another folder.
const ROOT_CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// The interval is chosen so that polling takes about 1% of the time, within these bounds. The
/// upper bound leaves time to publish a change within five seconds.
const MIN_POLL_INTERVAL: Duration = Duration::from_secs(1);
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(3);
/// A file can change with no close event to follow. After this long without a write, it counts as
/// open only if we can see a process that has it open.
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);

enum Message {
    Event(notify::Result<Event>),
    Stop,
}

/// Watching ends when this is dropped.
pub struct Watcher(Sender<Message>);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.send(Message::Stop);
    }
}

impl Library {
    pub fn watch(&self) -> io::Result<Watcher> {
        let (sender, messages) = mpsc::channel();
        let (events, library) = (sender.clone(), self.clone());
        let watch = move || {
            let forward = move |event| drop(events.send(Message::Event(event)));
            let watches = FolderWatches::new(library.reloader().latest.clone(), forward);
            let watch_loop = WatchLoop {
                messages,
                watches,
                roots: identify(library.roots()),
                pending: None,
                open_files: HashMap::new(),
                next_root_check: Instant::now(),
                next_poll: Instant::now() + MIN_POLL_INTERVAL,
                stopped: false,
            };
            watch_loop.run(&library);
        };
        let thread = std::thread::Builder::new().name("watch".to_owned());
        thread.spawn(watch).map(|_| Watcher(sender))
    }
}

/// Each folder's real path and inode.
fn identify(folders: &[PathBuf]) -> Vec<Option<(PathBuf, u64)>> {
    let identify = |it: &PathBuf| Some((it.canonicalize().ok()?, Disk.stamp(it).ok()?.inode));
    folders.iter().map(identify).collect()
}

struct WatchLoop {
    messages: Receiver<Message>,
    watches: FolderWatches,
    roots: Vec<Option<(PathBuf, u64)>>,
    pending: Option<PendingChanges>,
    /// Files that were written to and not yet closed, with the time of the last write.
    open_files: HashMap<PathBuf, Instant>,
    next_root_check: Instant,
    next_poll: Instant,
    stopped: bool,
}

impl WatchLoop {
    fn run(mut self, library: &Library) {
        self.update_watches(&library.reloader());
        if !self.open_files.is_empty() {
            // The first scan may have read these files half written.
            library.reloader().unfinished = self.open_files.keys().cloned().collect();
            library.reload();
        }
        while !self.stopped {
            let due = self
                .pending
                .as_ref()
                .map_or(self.next_root_check, |pending| {
                    pending.due(self.open_files.values().any(|&at| at >= pending.first))
                });
            if let Some(wait) = due.checked_duration_since(Instant::now()) {
                if let Ok(message) = self.messages.recv_timeout(wait) {
                    self.handle(message);
                }
            } else if self.pending.is_some() {
                library.update(|reloader| self.reload(reloader));
            } else {
                self.poll(library);
            }
        }
    }

    fn note_change(&mut self) -> &mut PendingChanges {
        let pending = self.pending.get_or_insert_with(PendingChanges::new);
        pending.latest = Instant::now();
        pending
    }

    fn poll(&mut self, library: &Library) {
        let (now, roots) = (Instant::now(), identify(library.roots()));
        self.next_root_check = now + ROOT_CHECK_INTERVAL;
        if roots != self.roots {
            self.roots = roots;
            self.watches.unwatch(|_| true);
            self.note_change();
        } else if now >= self.next_poll {
            let mut reloader = library.reloader();
            reloader.rescan();
            self.next_poll =
                now + (100 * now.elapsed()).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL);
            self.update_watches(&reloader);
            if !reloader.latest.is_same_as(&reloader.served) {
                self.note_change().found_by_polling = true;
            }
        }
    }

    /// Scans, and serves the result unless the folder was still changing.
    fn reload(&mut self, reloader: &mut Reloader) {
        self.forget_closed_files();
        // A file that is closed during the scan may have been read before it was finished.
        reloader.unfinished = self.open_files.keys().cloned().collect();
        let started = Instant::now();
        let rescan = reloader.rescan();
        while let Ok(message) = self.messages.try_recv() {
            reloader.unfinished.extend(self.handle(message));
        }
        self.update_watches(reloader);
        reloader.unfinished.extend(self.open_files.keys().cloned());

        let Some(pending) = &mut self.pending else {
            return;
        };
        if pending.found_by_polling && rescan.changed {
            pending.latest = Instant::now();
        }
        let is_quiet = pending.latest <= started;
        if !rescan.during_checkout && (is_quiet || pending.is_overdue()) {
            reloader.serve_latest();
            self.pending = (!is_quiet).then(|| pending.restarted());
        } else {
            if pending.is_overdue() {
                reloader.serve_restrictions_only();
            }
            pending.retry_later();
        }
        (reloader.unfinished).retain(|file| self.open_files.contains_key(file));
    }

    /// A folder that was not watched until now may have changed, or be changing, unnoticed.
    fn update_watches(&mut self, reloader: &Reloader) {
        if self.watches.update(reloader.latest.clone()) {
            self.note_change();
            let open = files_open_for_writing().into_iter();
            let open = open.filter(|file| self.watches.could_be_read(file));
            self.open_files.extend(open.map(|it| (it, Instant::now())));
        }
    }

    fn forget_closed_files(&mut self) {
        let is_recent = |at: &Instant| at.elapsed() < WRITE_TIMEOUT;
        if !self.open_files.values().all(is_recent) {
            let open = files_open_for_writing();
            (self.open_files).retain(|file, at| is_recent(at) || open.contains(file));
        }
    }

    /// Returns the file that the message reports a write to, if any.
    fn handle(&mut self, message: Message) -> Option<PathBuf> {
        match message {
            Message::Stop => self.stopped = true,
            Message::Event(Ok(event)) if !event.need_rescan() => {
                let (kind, paths) = (event.kind, event.paths.into_iter());
                return paths.fold(None, |_, path| self.handle_event(kind, path));
            }
            // Events were lost, perhaps among them the closing of a file.
            Message::Event(_) => {
                self.watches.unwatch(|_| true);
                self.open_files.clear();
                self.note_change();
            }
        }
        None
    }

    fn handle_event(&mut self, kind: EventKind, path: PathBuf) -> Option<PathBuf> {
        let is_moved_or_removed = matches!(
            kind,
            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        if self.watches.is_scanned_folder(&path) {
            if is_moved_or_removed {
                // Another folder may take its place, and the watch does not carry over.
                self.watches.unwatch(|folder| folder.starts_with(&path));
                self.open_files.retain(|file, _| !file.starts_with(&path));
            }
            self.note_change().add(&path);
        } else if self.watches.could_be_read(&path) {
            self.note_change().add(&path);
            // Only Linux reports that a file was closed.
            if cfg!(target_os = "linux") && matches!(kind, EventKind::Modify(ModifyKind::Data(_))) {
                self.open_files.insert(path.clone(), Instant::now());
                return Some(path);
            }
            let is_closed = kind == EventKind::Access(AccessKind::Close(AccessMode::Write));
            if is_moved_or_removed || is_closed {
                self.open_files.remove(&path);
            }
        } else if (is_moved_or_removed || kind.is_create())
            && self.watches.is_in_scanned_folder(&path)
            && !path.is_file()
        {
            // It may be a new folder, or a link to one.
            self.note_change();
        }
        None
    }
}
