//! The workbench.
//!
//! Each file in `panes` and `popups` is a `component` with its own state, keys and drawing, and
//! `workspace` is the state that they share. `app` routes events to them and returns effects, and
//! `view` lays them out. None of these does I/O: `work` is whatever may take time, and `runtime`
//! gives it threads and owns the terminal.

mod app;
mod background;
mod command;
mod component;
mod config;
mod event;
mod file_kind;
mod keymap;
mod paint;
mod panes;
mod popups;
mod runtime;
mod source;
#[cfg(test)]
mod tests;
mod theme;
mod view;
mod widget;
mod work;
mod workspace;

pub use config::{Config, user_folder};
pub use runtime::{Options, StdioClient, run, take_stdio};
pub use work::Versions;
pub use workspace::Place;
