//! Tells a stream when its own caller's list has changed, and at no other time.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, Weak};

use futures_util::future::BoxFuture;
use tokio::sync::watch;

use super::{Server, lock};
use crate::access::Caller;
use crate::registry::Snapshot;

/// For the revisions that have no subscriptions.
pub const NOTICE: &str = r#"{"jsonrpc":"2.0","method":"notifications/prompts/list_changed"}"#;

/// Stands for the whole of one caller's list. Replicas with the same files agree on it.
pub type Digest = u64;

/// The latest snapshot's digests, so that a thousand streams of one caller cost one pass.
#[derive(Default)]
pub struct Digests(Mutex<(Weak<Snapshot>, HashMap<Caller, Digest>)>);

impl Digests {
    fn of(&self, snapshot: &Arc<Snapshot>, caller: &Caller) -> Digest {
        let (latest, digests) = &mut *lock(&self.0);
        if latest.as_ptr() != Arc::as_ptr(snapshot) {
            *latest = Arc::downgrade(snapshot);
            digests.clear();
        }
        *digests.entry(caller.clone()).or_insert_with(|| {
            let mut hasher = DefaultHasher::new();
            (snapshot.list(caller)).for_each(|listing| listing.json().hash(&mut hasher));
            hasher.finish()
        })
    }
}

pub struct Changes {
    server: Server,
    caller: Caller,
    snapshots: watch::Receiver<Arc<Snapshot>>,
    /// The list that the client is taken to have.
    known: Digest,
    until: BoxFuture<'static, ()>,
}

impl Changes {
    /// Follows the caller's list from now `until` that future resolves.
    pub fn new(
        server: &Server,
        caller: Caller,
        until: impl Future<Output = ()> + Send + 'static,
    ) -> Self {
        let mut changes = Self {
            server: server.clone(),
            caller,
            snapshots: server.0.library.subscribe(),
            known: 0,
            until: Box::pin(until),
        };
        changes.known = changes.current();
        changes
    }

    /// For a client that comes back: what changed while it was away counts too.
    pub fn resume_from(&mut self, known: Digest) {
        self.known = known;
        self.snapshots.mark_changed();
    }

    /// Waits for the next change. `None` is the end, after which it must not be called again.
    pub async fn next(&mut self) -> Option<Digest> {
        loop {
            tokio::select! {
                biased;
                () = &mut self.until => return None,
                changed = self.snapshots.changed() => changed.ok()?,
            }
            let current = self.current();
            if std::mem::replace(&mut self.known, current) != current {
                return Some(current);
            }
        }
    }

    fn current(&mut self) -> Digest {
        let snapshot = Arc::clone(&self.snapshots.borrow_and_update());
        self.server.0.digests.of(&snapshot, &self.caller)
    }
}
