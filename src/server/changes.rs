//! Notifies a client when its own list of prompts or of resources has changed, and at no other time.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, Weak};

use futures_util::future::BoxFuture;
use tokio::sync::watch;

use crate::access::Caller;
use crate::library::Library;
use crate::mutex::lock;
use crate::registry::Snapshot;

const PROMPTS_CHANGED: &str = r#"{"jsonrpc":"2.0","method":"notifications/prompts/list_changed"}"#;
const RESOURCES_CHANGED: &str =
    r#"{"jsonrpc":"2.0","method":"notifications/resources/list_changed"}"#;

/// A hash of one caller's lists, with separate bits for prompts and for resources. Replicas with
/// the same files compute the same hash.
pub type Digest = u64;
const PROMPT_BITS: Digest = 0xffff_ffff;

/// Which of a caller's lists have changed.
pub struct Change {
    pub prompts: bool,
    pub resources: bool,
    pub digest: Digest,
}

impl Change {
    /// The messages for the revisions that have no `subscriptions/listen`.
    pub fn notifications(&self) -> Vec<&'static str> {
        let prompts = self.prompts.then_some(PROMPTS_CHANGED).into_iter();
        prompts
            .chain(self.resources.then_some(RESOURCES_CHANGED))
            .collect()
    }
}

/// Caches the latest snapshot's digests, so that a caller's list is hashed once for all its streams.
#[derive(Default)]
struct DigestCache {
    snapshot: Weak<Snapshot>,
    digests: HashMap<Caller, Digest>,
}

pub struct Changes {
    library: Library,
    cache: Arc<Mutex<DigestCache>>,
}

impl Changes {
    pub fn new(library: Library) -> Self {
        let cache = Arc::default();
        Self { library, cache }
    }

    /// Watches the caller's list from now until `end` resolves.
    pub fn subscribe(
        &self,
        caller: Caller,
        end: impl Future<Output = ()> + Send + 'static,
    ) -> Subscription {
        let mut subscription = Subscription {
            cache: Arc::clone(&self.cache),
            caller,
            snapshots: self.library.subscribe(),
            last_seen: 0,
            end: Box::pin(end),
        };
        subscription.last_seen = subscription.current_digest();
        subscription
    }
}

pub struct Subscription {
    cache: Arc<Mutex<DigestCache>>,
    caller: Caller,
    snapshots: watch::Receiver<Arc<Snapshot>>,
    /// The digest of the list that the client is assumed to have.
    last_seen: Digest,
    end: BoxFuture<'static, ()>,
}

impl Subscription {
    /// For a client that reconnects: also reports what changed while it was away.
    pub fn resume_from(&mut self, last_seen: Digest) {
        self.last_seen = last_seen;
        self.snapshots.mark_changed();
    }

    /// Waits for the next change. After it returns `None`, it must not be called again.
    pub async fn next(&mut self) -> Option<Change> {
        loop {
            tokio::select! {
                biased;
                () = &mut self.end => return None,
                changed = self.snapshots.changed() => changed.ok()?,
            }
            let digest = self.current_digest();
            let difference = std::mem::replace(&mut self.last_seen, digest) ^ digest;
            if difference != 0 {
                return Some(Change {
                    prompts: difference & PROMPT_BITS != 0,
                    resources: difference & !PROMPT_BITS != 0,
                    digest,
                });
            }
        }
    }

    fn current_digest(&mut self) -> Digest {
        let snapshot = Arc::clone(&self.snapshots.borrow_and_update());
        let mut cache = lock(&self.cache);
        if cache.snapshot.as_ptr() != Arc::as_ptr(&snapshot) {
            cache.snapshot = Arc::downgrade(&snapshot);
            cache.digests.clear();
        }
        *cache.digests.entry(self.caller.clone()).or_insert_with(|| {
            let (mut prompts, mut resources) = (DefaultHasher::new(), DefaultHasher::new());
            for listing in snapshot.list(&self.caller) {
                listing.json().hash(&mut prompts);
            }
            for skill in snapshot.skills(&self.caller) {
                skill.hash_listing(&mut resources);
            }
            (prompts.finish() & PROMPT_BITS) | (resources.finish() & !PROMPT_BITS)
        })
    }
}
