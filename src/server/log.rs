//! The log on stderr. It names callers and prompts, and never a key, a token or an argument's value.

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};
use std::net::IpAddr;
use std::time::Duration;

use jiff::Timestamp;

use super::call::clip;
use crate::diagnostic::printable;
use crate::state::activity::Request;
use crate::state::batch_writer::BatchWriter;

const PAUSE: Duration = Duration::from_millis(25);
/// With this much unwritten, new lines are counted and dropped.
const BACKLOG_BYTES: usize = 4 * 1024 * 1024;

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
    spool: BatchWriter<Lines>,
}

impl Log {
    pub fn new(level: LogLevel) -> Self {
        let spool = BatchWriter::new("log", PAUSE, |lines: &mut Lines| {
            if let dropped @ 1.. = std::mem::take(&mut lines.dropped) {
                lines.remark(&format!("{dropped} lines were dropped: stderr is too slow"));
            }
            // With stderr gone there is nobody left to tell.
            let _ = io::stderr().write_all(lines.text.as_bytes());
            lines.text.clear();
        });
        Self { level, spool }
    }

    pub fn request(&self, request: &Request, address: Option<IpAddr>) {
        let level = if request.outcome.is_ok() {
            LogLevel::Info
        } else {
            LogLevel::Warn
        };
        self.add(level, |lines| lines.request(request, address));
    }

    pub fn notification(&self, method: &str) {
        self.say(
            LogLevel::Debug,
            format_args!("notified of {:?}", clip(method)),
        );
    }

    pub fn say(&self, level: LogLevel, remark: impl Display) {
        self.add(level, |lines| lines.remark(&remark.to_string()));
    }

    pub fn flush(&self) {
        self.spool.flush();
    }

    fn add(&self, level: LogLevel, write: impl FnOnce(&mut Lines)) {
        if level <= self.level {
            self.spool.add(|lines| match lines.text.len() {
                ..BACKLOG_BYTES => write(lines),
                _ => lines.dropped += 1,
            });
        }
    }
}

#[derive(Default)]
struct Lines {
    text: String,
    dropped: usize,
    time: Written<i64>,
    address: Written<IpAddr>,
}

impl Lines {
    fn remark(&mut self, remark: &str) {
        self.start(Timestamp::now());
        self.text += &printable(remark).replace('\n', " ");
        self.text.push('\n');
    }

    fn request(&mut self, request: &Request, address: Option<IpAddr>) {
        let client = &request.client;
        self.start(request.at);
        self.text += client.transport.as_str();
        self.field(" method=", &request.method);
        if let Some(prompt) = &request.prompt {
            self.field(" prompt=", prompt);
        }
        self.field(" outcome=", request.outcome.as_str());
        self.field(" as=", client.caller.persona().as_str());
        if !client.caller.groups().is_empty() {
            self.field(" groups=", &client.caller.groups().join(","));
        }
        if let Some(credential) = &client.credential {
            self.field(" with=", credential);
        }
        self.field(" client=", &client.name);
        if let Some(address) = address {
            self.text += self.address.text(address, || format!(" from={address}"));
        }
        let _ = writeln!(self.text, " us={}", request.took.as_micros() as u64);
    }

    fn start(&mut self, at: Timestamp) {
        self.text += self.time.text(at.as_millisecond(), || format!("{at:.3} "));
    }

    /// Quotes a value that could pass for another field or line, or act on a terminal.
    fn field(&mut self, label: &str, value: &str) {
        let is_tame = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
        self.text += label;
        if !value.bytes().all(is_tame) {
            let _ = write!(self.text, "{value:?}");
        } else if value.is_empty() || value.contains([' ', '=']) {
            self.text.extend(["\"", value, "\""]);
        } else {
            self.text += value;
        }
    }
}

/// The text of the latest value. Under load, most lines repeat it.
struct Written<T>(Option<(T, String)>);

impl<T> Default for Written<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: PartialEq> Written<T> {
    fn text(&mut self, value: T, write: impl FnOnce() -> String) -> &str {
        self.0.take_if(|(latest, _)| *latest != value);
        &self.0.get_or_insert_with(|| (value, write())).1
    }
}
