//! Who sent a request: the client program, the caller that it acts for, and its address.

use std::net::IpAddr;
use std::sync::{Arc, LazyLock};

use crate::access::Caller;
use crate::state::activity::{Client, Transport};

/// The name of a client that has not given one.
pub const UNNAMED: &str = "unnamed";

/// Cached, because each lookup is a system call.
static PID: LazyLock<u32> = LazyLock::new(std::process::id);

#[derive(Clone)]
pub struct Requester {
    /// Includes the client's name, from the request itself or else from the handshake.
    pub client: Arc<Client>,
    /// `None` on stdio.
    pub address: Option<IpAddr>,
}

/// Whom a request is counted against in rate and concurrency limits.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum LimitKey {
    Stdio,
    Address(IpAddr),
    Credential(String),
}

impl Requester {
    pub fn new(
        name: &str,
        caller: Caller,
        credential: Option<String>,
        address: Option<IpAddr>,
    ) -> Self {
        let client = Arc::new(Client {
            name: truncate(name).to_owned(),
            transport: address.map_or(Transport::Stdio, |_| Transport::Http),
            caller,
            credential,
            pid: *PID,
        });
        Self { client, address }
    }

    pub fn caller(&self) -> &Caller {
        &self.client.caller
    }

    pub fn limit_key(&self) -> LimitKey {
        match (&self.client.credential, self.address) {
            (Some(credential), _) => LimitKey::Credential(credential.clone()),
            (None, Some(address)) => LimitKey::Address(address),
            (None, None) => LimitKey::Stdio,
        }
    }
}

/// Cuts text from a client to a length that is safe to log.
pub fn truncate(text: &str) -> &str {
    &text[..text.floor_char_boundary(128)]
}
