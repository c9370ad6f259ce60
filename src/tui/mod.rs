//! The workbench.
//!
//! `app` holds the state and turns events into effects; `view` draws it. Neither does any I/O.
//! `work` is whatever may take time, and `runtime` gives it threads and owns the terminal.

mod app;
mod command;
mod config;
mod keymap;
mod runtime;
mod source;
#[cfg(test)]
mod tests;
mod theme;
mod view;
mod widget;
mod work;

pub use app::Place;
pub use config::{Config, user_folder};
pub use runtime::{Options, StdioClient, run, take_stdio};
