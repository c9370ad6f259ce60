//! Connected clients and recent requests. Each server writes a file, and a workbench reads them all.
//!
//! A file is JSON lines. A lock beside it shows readers that its process is still running.

mod follow;
mod record;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::follow::{Follower, Traffic};
pub use self::record::{Presence, Recorder};
use super::stored_caller;
use crate::access::Caller;

/// The label for a token that has no subject.
pub const NO_SUBJECT: &str = "with no subject";
const FOLDER: &str = "activity";
const EXTENSION: &str = "jsonl";
/// How many of the latest requests are always available to a reader.
const KEPT_REQUESTS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    Stdio,
    Http,
}

impl Transport {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Http => "http",
        }
    }
}

impl fmt::Display for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Client {
    /// The name that the client reports. It is not verified.
    pub name: String,
    pub transport: Transport,
    #[serde(with = "stored_caller")]
    pub caller: Caller,
    /// `key NAME` or `token SUBJECT`, never the secret.
    pub credential: Option<String>,
    /// The process that serves it.
    pub pid: u32,
}

impl Client {
    /// The name of its key, or the subject of its token.
    pub fn holder(&self) -> Option<&str> {
        let (_, name) = self.credential.as_deref()?.split_once(' ')?;
        (name != NO_SUBJECT).then_some(name)
    }
}

/// How a request ended. There is no message, since one could quote an argument's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Ok,
    /// The prompt exists but this caller may not see it. The reply is the same as for `Unknown`.
    Hidden,
    Unknown,
    BadArgument,
    Failed,
    Invalid,
    Cancelled,
    Unauthorized,
    Forbidden,
    Limited,
}

impl Outcome {
    pub fn is_ok(self) -> bool {
        self == Self::Ok
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Hidden => "refused: hidden",
            Self::Unknown => "refused: unknown",
            Self::BadArgument => "refused: argument",
            Self::Failed => "failed",
            Self::Invalid => "refused: invalid",
            Self::Cancelled => "cancelled",
            Self::Unauthorized => "refused: credentials",
            Self::Forbidden => "refused: origin",
            Self::Limited => "refused: limit",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub at: Timestamp,
    pub client: Arc<Client>,
    pub method: Cow<'static, str>,
    pub prompt: Option<String>,
    pub outcome: Outcome,
    pub took: Duration,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line<'a> {
    Request(Cow<'a, Request>),
    /// All clients that are connected now. Only the last such line counts.
    Connected(Vec<Arc<Client>>),
}
