//! The MCP clients that cuedeck knows: what each does with a prompt, and the replies that it needs.

mod client;
pub mod config;
mod escaping;
mod messages;
mod placeholders;
mod recipient;
mod table;
#[cfg(test)]
mod tests;

pub use self::client::{Arguments, Client, Route, Turns};
pub use self::placeholders::placeholder_values;
pub use self::recipient::{NOT_FOR_MODELS, Recipient};
pub use self::table::{CLIENTS, ids, parse};
pub use self::{escaping::escape_directives, placeholders::only_prints_arguments};
