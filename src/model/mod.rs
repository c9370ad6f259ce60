//! Sends rendered messages to a language model, and streams its answer.
//!
//! `config` says which models the user has set up; nothing in a library can add one. `client` asks
//! one of them, through `http` or `command`. Nothing here runs until the user asks for an answer.

mod answer;
mod cache;
mod client;
mod command;
mod config;
mod definition;
mod http;
mod offers;
mod providers;
mod request;
mod secrets;

pub use self::answer::{Answer, Error};
pub use self::cache::Cache;
pub use self::client::{Client, Progress, run_until};
pub use self::command::stop_commands;
pub use self::config::Models;
pub use self::definition::Model;
pub use self::offers::Offer;
pub use self::request::{Request, transcript};
