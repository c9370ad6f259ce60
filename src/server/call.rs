//! One request from arrival to its outcome, which is logged and recorded exactly once.

use std::borrow::Cow;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use jiff::Timestamp;

use super::changes::Changes;
use super::{Server, lock};
use crate::access::Caller;
use crate::state::activity::{Client, Outcome, Request, Transport};

/// What a client is called until it gives a name.
pub const UNNAMED: &str = "unnamed";

/// Who sent a request.
#[derive(Clone)]
pub struct Sender {
    pub client: Arc<Client>,
    /// `None` on stdio.
    pub address: Option<IpAddr>,
}

/// Whose allowance a request is counted against.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    Stdio,
    Address(IpAddr),
    Credential(String),
}

impl Sender {
    pub fn new(
        name: &str,
        caller: Caller,
        credential: Option<String>,
        address: Option<IpAddr>,
    ) -> Self {
        // Asking the system costs a call each time.
        static PID: std::sync::LazyLock<u32> = std::sync::LazyLock::new(std::process::id);
        let client = Arc::new(Client {
            name: clip(name).to_owned(),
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

    pub fn source(&self) -> Source {
        match (&self.client.credential, self.address) {
            (Some(credential), _) => Source::Credential(credential.clone()),
            (None, Some(address)) => Source::Address(address),
            (None, None) => Source::Stdio,
        }
    }
}

/// What a request asks for, as far as a log may say.
pub struct Subject {
    method: Cow<'static, str>,
    prompt: Option<String>,
    started: Instant,
}

impl Subject {
    pub fn new(method: Cow<'static, str>, prompt: Option<&str>, started: Instant) -> Self {
        Self {
            method: match method {
                Cow::Owned(method) => clip(&method).to_owned().into(),
                known => known,
            },
            prompt: prompt.map(|name| clip(name).to_owned()),
            started,
        }
    }
}

/// Cuts a client's text to a length fit for a log.
pub fn clip(text: &str) -> &str {
    &text[..text.floor_char_boundary(128)]
}

impl Server {
    pub(super) fn record(&self, sender: Sender, subject: Subject, outcome: Outcome) {
        let request = Request {
            at: Timestamp::now(),
            client: sender.client,
            method: subject.method,
            prompt: subject.prompt,
            outcome,
            took: subject.started.elapsed(),
        };
        self.0.log.request(&request, sender.address);
        self.0.activity.record(request);
    }
}

/// A request on its way through rmcp, which may answer it before the handler sees it.
pub struct Call {
    server: Server,
    pub sender: Sender,
    subject: Mutex<Option<Subject>>,
    /// For `subscriptions/listen`. Opened on arrival, so no change after the acknowledgement is missed.
    changes: Mutex<Option<Changes>>,
}

impl Call {
    pub fn new(
        server: &Server,
        sender: Sender,
        subject: Subject,
        changes: Option<Changes>,
    ) -> Arc<Self> {
        Arc::new(Self {
            server: server.clone(),
            sender,
            subject: Mutex::new(Some(subject)),
            changes: Mutex::new(changes),
        })
    }

    /// The first outcome given stands, so the handler's exact one wins over the transport's.
    pub fn end(&self, outcome: Outcome) {
        if let Some(subject) = lock(&self.subject).take() {
            self.server.record(self.sender.clone(), subject, outcome);
        }
    }

    pub fn has_ended(&self) -> bool {
        lock(&self.subject).is_none()
    }

    pub fn take_changes(&self) -> Option<Changes> {
        lock(&self.changes).take()
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.end(Outcome::Cancelled);
    }
}
