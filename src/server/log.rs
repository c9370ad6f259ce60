//! The log on stderr. It names callers and prompts, and never a key, a token or an argument's value.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write as _};
use std::net::IpAddr;

use jiff::Timestamp;

use super::call::clip;
use crate::diagnostic::printable;
use crate::state::activity::Request;
use crate::state::spool::Spool;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum LogLevel {
    /// Nothing
    Off,
    /// Refused and failed requests, and problems
    Warn,
    /// Every request too
    Info,
    /// Notifications, reloads and dropped connections too
    Debug,
}

pub struct Log {
    level: LogLevel,
    /// Written from a thread of its own, so a slow or unread stderr holds up no request.
    spool: Spool<Entry>,
}

enum Entry {
    Request(Request, Option<IpAddr>),
    Remark(Timestamp, String),
}

impl Log {
    pub fn new(level: LogLevel) -> Self {
        let mut text = String::new();
        let spool = Spool::new("log", move |entries: &[Entry], dropped| {
            let lost = (dropped > 0).then(|| {
                let remark = format!("{dropped} lines were dropped: stderr is too slow");
                Entry::Remark(Timestamp::now(), remark)
            });
            for chunk in entries.chunks(256).chain([lost.as_slice()]) {
                text.clear();
                let _ = chunk.iter().try_for_each(|entry| writeln!(text, "{entry}"));
                // With stderr gone there is nobody left to tell.
                let _ = io::stderr().write_all(text.as_bytes());
            }
        });
        Self { level, spool }
    }

    pub fn request(&self, request: &Request, address: Option<IpAddr>) {
        let level = if request.outcome.is_ok() {
            LogLevel::Info
        } else {
            LogLevel::Warn
        };
        if level <= self.level {
            self.spool.push(Entry::Request(request.clone(), address));
        }
    }

    pub fn notification(&self, method: &str) {
        self.say(
            LogLevel::Debug,
            format_args!("notified of {:?}", clip(method)),
        );
    }

    pub fn say(&self, level: LogLevel, remark: impl Display) {
        if level <= self.level {
            (self.spool).push(Entry::Remark(Timestamp::now(), remark.to_string()));
        }
    }

    pub fn flush(&self) {
        self.spool.flush();
    }
}

impl Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (request, address) = match self {
            Self::Request(request, address) => (request, address),
            Self::Remark(at, remark) => {
                return write!(f, "{at:.3} {}", printable(remark).replace('\n', " "));
            }
        };
        let client = &request.client;
        write!(f, "{:.3} {}", request.at, client.transport)?;
        field(f, " method=", &request.method)?;
        if let Some(prompt) = &request.prompt {
            field(f, " prompt=", prompt)?;
        }
        field(f, " outcome=", request.outcome.as_str())?;
        field(f, " as=", client.caller.persona().as_str())?;
        if !client.caller.groups().is_empty() {
            field(f, " groups=", &client.caller.groups().join(","))?;
        }
        if let Some(credential) = &client.credential {
            field(f, " with=", credential)?;
        }
        field(f, " client=", &client.name)?;
        if let Some(address) = address {
            write!(f, " from={address}")?;
        }
        write!(f, " us={}", request.took.as_micros())
    }
}

/// Quotes a value that could pass for another field or line, or act on a terminal.
fn field(f: &mut fmt::Formatter<'_>, label: &str, value: &str) -> fmt::Result {
    let plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'=' | b'\\');
    f.write_str(label)?;
    if !value.is_empty() && value.bytes().all(plain) {
        f.write_str(value)
    } else {
        write!(f, "{value:?}")
    }
}
