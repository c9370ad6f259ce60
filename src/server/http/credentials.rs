//! Identifies the caller from a request's headers. Bad credentials are refused, never treated as anonymous.

use std::collections::HashMap;
use std::future::pending;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderName, HeaderValue};
use jiff::Timestamp;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::identity::{Credential, Denial, Identity};
use super::oauth::TokenVerifier;
use crate::mutex::lock;
use crate::state::{StateDir, keys};

const API_KEY: HeaderName = HeaderName::from_static("x-api-key");
/// How often the server checks that the key of an open stream still exists.
const REVOCATION_POLL_INTERVAL: Duration = Duration::from_millis(250);

pub struct Credentials {
    state: StateDir,
    tokens: Option<TokenVerifier>,
    /// A cache of valid keys, with the time when each one's file was last read.
    keys: Mutex<HashMap<String, (Arc<Identity>, Instant)>>,
    /// For each key with open streams, a token that is cancelled when the key is revoked.
    revocations: Mutex<HashMap<String, Weak<CancellationToken>>>,
}

impl Credentials {
    pub fn new(state: StateDir, tokens: Option<TokenVerifier>) -> Self {
        Self {
            state,
            tokens,
            keys: Mutex::default(),
            revocations: Mutex::default(),
        }
    }

    /// `None` for a request with no credentials at all.
    pub async fn identify(&self, headers: &HeaderMap) -> Result<Option<Arc<Identity>>, Denial> {
        let Some(secret) = secret_in(headers)? else {
            return Ok(None);
        };
        match &self.tokens {
            Some(tokens)
                if !secret.starts_with(keys::PREFIX) && headers.contains_key(AUTHORIZATION) =>
            {
                tokens.verify(secret).await.map(Some)
            }
            _ => self
                .find_key(secret)
                .map(Some)
                .ok_or("the key is unknown or has been revoked"),
        }
    }

    fn find_key(&self, secret: &str) -> Option<Arc<Identity>> {
        let now = Instant::now();
        if let Some((identity, read_at)) = lock(&self.keys).get(secret)
            && now.duration_since(*read_at) < keys::TRUSTED_FOR
        {
            return Some(Arc::clone(identity));
        }
        let Some(key) = keys::find(&self.state, secret) else {
            lock(&self.keys).remove(secret);
            return None;
        };
        let identity = Arc::new(Identity {
            caller: key.caller,
            label: format!("key {}", key.name),
            credential: Credential::Key {
                secret: secret.to_owned(),
            },
        });
        lock(&self.keys).insert(secret.to_owned(), (Arc::clone(&identity), now));
        Some(identity)
    }

    /// Resolves when the key is revoked or the token expires, and never for an anonymous caller.
    pub fn invalidated(
        &self,
        identity: Option<&Identity>,
    ) -> impl Future<Output = ()> + Send + use<> {
        let (revoked, expires) = match identity.map(|identity| &identity.credential) {
            Some(Credential::Key { secret }) => (Some(self.revocation(secret)), None),
            Some(Credential::Token { expires }) => (None, Some(*expires)),
            None => (None, None),
        };
        async move {
            match (revoked, expires) {
                (Some(revoked), _) => revoked.cancelled().await,
                (_, Some(expires)) => {
                    let left = expires.duration_since(Timestamp::now());
                    sleep(left.try_into().unwrap_or_default()).await;
                }
                _ => pending().await,
            }
        }
    }

    /// One task polls a key on behalf of all its streams, until the last one closes.
    fn revocation(&self, secret: &str) -> Arc<CancellationToken> {
        let mut revocations = lock(&self.revocations);
        if let Some(revoked) = revocations.get(secret).and_then(Weak::upgrade) {
            return revoked;
        }
        let revoked = Arc::new(CancellationToken::new());
        let watched = Arc::downgrade(&revoked);
        revocations.retain(|_, revoked| revoked.strong_count() > 0);
        revocations.insert(secret.to_owned(), watched.clone());
        let (state, secret) = (self.state.clone(), secret.to_owned());
        tokio::spawn(async move {
            while watched.strong_count() > 0 && keys::find(&state, &secret).is_some() {
                sleep(REVOCATION_POLL_INTERVAL).await;
            }
            watched.upgrade().inspect(|revoked| revoked.cancel());
        });
        revoked
    }
}

/// The key or token in the headers. A request with two different ones is refused.
fn secret_in(headers: &HeaderMap) -> Result<Option<&str>, Denial> {
    fn text(value: &HeaderValue) -> Result<&str, Denial> {
        str::from_utf8(value.as_bytes()).map_err(|_| "the credentials are not text")
    }
    let bearers = headers.get_all(AUTHORIZATION).into_iter().map(|value| {
        match text(value)?.split_once(' ') {
            Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => {
                Ok(secret.trim_start())
            }
            _ => Err("Authorization takes Bearer, followed by a key or a token"),
        }
    });
    let mut found = None;
    for secret in bearers.chain(headers.get_all(API_KEY).into_iter().map(text)) {
        let secret = secret?;
        if found.replace(secret).is_some_and(|other| other != secret) {
            return Err("the request carries two different credentials");
        }
    }
    Ok(found)
}
