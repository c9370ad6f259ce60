//! Serves a library to MCP clients, over stdio and streamable HTTP.
//!
//! A transport works out who is calling and parses a [`message`]. The handshake, discovery and
//! subscriptions go to rmcp, through [`lifecycle`]. [`methods`] answers every other request.

mod changes;
pub mod connect;
mod failure;
mod http;
mod json;
mod lifecycle;
mod log;
mod message;
mod methods;
mod os;
mod pool;
mod requester;
mod shared;
mod size;
mod stdio;
mod threads;

pub use self::http::{Limits, Listening};
pub use self::log::{LogLevel, log_to_stderr};
#[cfg(test)]
pub use self::methods::testing::call_tool;
pub use self::os::{standard_streams, termination};
pub use self::shared::Server;
pub use self::threads::{STACK_BYTES, runtime};
