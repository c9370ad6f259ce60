//! Who is connected and what they ask for: each server keeps a file of it, and any workbench reads them all.
//!
//! A file is JSON lines. Its process holds a lock on it, which is how readers know that it lives.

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

const FOLDER: &str = "activity";
/// How many of the latest requests a reader can count on.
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
    /// What the client calls itself, which proves nothing.
    pub name: String,
    pub transport: Transport,
    #[serde(with = "stored_caller")]
    pub caller: Caller,
    /// A key's name or a token's subject, never the secret.
    pub credential: Option<String>,
    /// The process that serves it.
    pub pid: u32,
}

/// How a request ended. There is no message, since one could quote an argument's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Ok,
    /// The prompt exists, but not for this caller, who is told what `Unknown` is told.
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
    /// Replaces the last such line.
    Connected(Vec<Arc<Client>>),
}

#[cfg(test)]
mod tests {
    use std::{fs, io};

    use super::*;
    use crate::access::Persona;
    use crate::state::StateDir;

    fn client(name: &str) -> Arc<Client> {
        Arc::new(Client {
            name: name.to_owned(),
            transport: Transport::Stdio,
            caller: Caller::new(Persona::Authenticated, ["editors".to_owned()]),
            credential: None,
            pid: 1,
        })
    }

    fn request(client: &Arc<Client>, number: usize) -> Request {
        Request {
            at: Timestamp::now(),
            client: Arc::clone(client),
            method: "prompts/get".into(),
            prompt: Some(format!("p{number}")),
            outcome: Outcome::Hidden,
            took: Duration::from_micros(7),
        }
    }

    /// Polls until the traffic is as `wanted`.
    fn follow(follower: &mut Follower, wanted: impl Fn(&Traffic) -> bool) -> Traffic {
        let deadline = std::time::Instant::now() + Duration::from_secs(30);
        loop {
            match follower.poll() {
                Some(traffic) if wanted(&traffic) => return traffic,
                _ => assert!(std::time::Instant::now() < deadline, "it never came"),
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    #[test]
    fn a_follower_sees_every_server_and_notices_one_leave() -> io::Result<()> {
        let home = tempfile::tempdir()?;
        let state = StateDir::new(Some(home.path().to_owned()), home.path());
        let mut follower = Follower::new(&state);
        assert_eq!(follower.poll(), Some(Traffic::default()));
        assert_eq!(follower.poll(), None);

        let (editor, desktop) = (client("editor"), client("desktop"));
        let (first, second) = (Recorder::new(&state), Recorder::new(&state));
        let present = (first.connect(&editor), second.connect(&desktop));
        let requests = [request(&editor, 1), request(&desktop, 2)];
        first.record(requests[0].clone());
        second.record(requests[1].clone());
        let traffic = follow(&mut follower, |t| t.clients.len() + t.requests.len() == 4);
        assert!(requests.iter().all(|sent| traffic.requests.contains(sent)));

        let other_library = StateDir::new(Some(home.path().to_owned()), &home.path().join("other"));
        assert_eq!(
            Follower::new(&other_library).poll(),
            Some(Traffic::default())
        );

        drop(present.0);
        let traffic = follow(&mut follower, |traffic| traffic.clients.len() == 1);
        assert_eq!(
            (traffic.clients, traffic.requests.len()),
            (vec![desktop], 2)
        );
        Ok(())
    }

    #[test]
    fn a_full_file_keeps_its_clients_and_latest_requests() -> io::Result<()> {
        let home = tempfile::tempdir()?;
        let state = StateDir::new(Some(home.path().to_owned()), home.path());
        let (recorder, editor) = (Recorder::new(&state), client("editor"));
        let _present = recorder.connect(&editor);
        for number in 0..=9_000 {
            recorder.record(request(&editor, number));
            if number % 400 == 0 {
                recorder.flush();
            }
        }
        let is_last = |request: &Request| request.prompt.as_deref() == Some("p9000");
        let traffic = follow(&mut Follower::new(&state), |traffic| {
            traffic.requests.iter().any(is_last)
        });
        assert_eq!(traffic.clients, [editor]);
        assert_eq!(traffic.requests.len(), KEPT_REQUESTS);
        assert!(fs::metadata(&state.files(&state.own(FOLDER))?[0])?.len() <= 512 * 1024);
        Ok(())
    }
}
