//! Sends `tracing` events to stderr. No line holds a key, a token or an argument's value.

use std::fmt::{self, Write as _};
use std::io::{self, Write};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::{Writer, debug_fn};
use tracing_subscriber::prelude::*;

use crate::diagnostic::printable;
use crate::state::activity::Request;
use crate::state::batch_writer::BatchWriter;

const BATCH_INTERVAL: Duration = Duration::from_millis(25);
/// When this much is waiting to be written, new lines are dropped and counted.
const MAX_BACKLOG_BYTES: usize = 4 * 1024 * 1024;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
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

/// Starts the log, unless an embedding program has its own subscriber.
/// The returned function waits, briefly, until every line has been written.
pub fn log_to_stderr(level: LogLevel) -> impl FnOnce() {
    let level = match level {
        LogLevel::Off => LevelFilter::OFF,
        LogLevel::Warn => LevelFilter::WARN,
        LogLevel::Info => LevelFilter::INFO,
        LogLevel::Debug => LevelFilter::DEBUG,
    };
    // Below warnings, other crates log whole messages and headers.
    let filter = Targets::new()
        .with_target(env!("CARGO_CRATE_NAME"), level)
        .with_default(level.min(LevelFilter::WARN));
    let write_time: fn(&mut Writer) -> fmt::Result = |out| write!(out, "{:.3}", Timestamp::now());
    let stderr = Arc::new(NonBlockingStderr::new());
    let lines = tracing_subscriber::fmt::layer()
        .with_timer(write_time)
        .with_level(false)
        .with_target(false)
        .fmt_fields(debug_fn(write_field))
        .with_writer(Arc::clone(&stderr));
    let subscriber = tracing_subscriber::registry().with(lines).with(filter);
    let _ = tracing::subscriber::set_global_default(subscriber);
    move || stderr.0.flush()
}

/// Keeps each event on one line, and keeps control characters from the terminal.
fn write_field(out: &mut Writer, field: &Field, value: &dyn fmt::Debug) -> fmt::Result {
    let text = match field.name() {
        "request_line" => return write!(out, "{value:?}"),
        "message" => format!("{value:?}"),
        name => format!(" {name}={value:?}"),
    };
    out.write_str(&printable(&text).replace('\n', " "))
}

pub fn request(request: &Request, address: Option<IpAddr>) {
    let line = RequestLine(request, address);
    if request.outcome.is_ok() {
        tracing::info!(request_line = ?line);
    } else {
        tracing::warn!(request_line = ?line);
    }
}

/// Formats a request as the manual documents it, with all text from the client escaped.
struct RequestLine<'a>(&'a Request, Option<IpAddr>);

impl fmt::Debug for RequestLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &Self(request, address) = self;
        let client = &request.client;
        let groups = client.caller.groups();
        let groups = (!groups.is_empty()).then(|| groups.join(","));
        // One write to the formatter is much cheaper than one for each piece.
        let mut line = String::with_capacity(192) + client.transport.as_str();
        for (label, value) in [
            (" method=", Some(&*request.method)),
            (" prompt=", request.prompt.as_deref()),
            (" outcome=", Some(request.outcome.as_str())),
            (" as=", Some(client.caller.persona().as_str())),
            (" groups=", groups.as_deref()),
            (" with=", client.credential.as_deref()),
            (" client=", Some(&client.name)),
        ] {
            let Some(value) = value else { continue };
            let is_plain =
                |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\' | b'=');
            line += label;
            if !value.is_empty() && value.bytes().all(is_plain) {
                line += value;
            } else {
                write!(line, "{value:?}")?;
            }
        }
        if let Some(address) = address {
            write!(line, " from={address}")?;
        }
        write!(f, "{line} us={}", request.took.as_micros() as u64)
    }
}

/// Writes from another thread, so that a slow or unread stderr delays no request.
///
/// `tracing-appender` would wake its thread for each line, and complains on stdout, which carries
/// MCP, if stderr is stuck at exit.
struct NonBlockingStderr(BatchWriter<Backlog>);

#[derive(Default)]
struct Backlog {
    bytes: Vec<u8>,
    dropped_lines: usize,
}

impl NonBlockingStderr {
    fn new() -> Self {
        Self(BatchWriter::new(
            "log",
            BATCH_INTERVAL,
            |backlog: &mut Backlog| {
                // If stderr is closed, there is nowhere to report that.
                let _ = io::stderr().write_all(&backlog.bytes);
                backlog.bytes.clear();
                if let count @ 1.. = std::mem::take(&mut backlog.dropped_lines) {
                    tracing::warn!("{count} lines were dropped: stderr is too slow");
                }
            },
        ))
    }
}

impl Write for &NonBlockingStderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.add(|backlog| match backlog.bytes.len() {
            ..MAX_BACKLOG_BYTES => backlog.bytes.extend_from_slice(line),
            _ => backlog.dropped_lines += 1,
        });
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
