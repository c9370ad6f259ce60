//! A terminal workbench and MCP server for reusable prompts.
//!
//! This crate is also the engine behind that program. A [`Library`] lists, renders and completes a
//! folder's prompts for a [`Caller`], with the same access checks and results as the server.
//!
//! ```
//! use cuedeck::{Caller, Library};
//!
//! # let folder = tempfile::tempdir()?;
//! let file = "
//! access: public
//! args: [{name: who}]
//! body: Hello, {{ args.who }}.
//! ";
//! std::fs::write(folder.path().join("greet.yaml"), file)?;
//!
//! let library = Library::open(&folder)?;
//! let rendered = library.render(&Caller::public(), "greet", &[("who", "Ada")])?;
//! assert_eq!(rendered.text(), "Hello, Ada.");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Cuedeck`] adds prompts and completion providers that are defined in code, and can then run the
//! whole command line with them.
//!
//! # Features
//!
//! `cli`, on by default, is the command line with its workbench, server and model client. With
//! `default-features = false` the crate is the engine alone.

#![warn(missing_docs)]
// Parts of the engine's modules serve only the command line. The default build checks for dead code.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod access;
mod content;
mod diagnostic;
mod embed;
mod format;
#[cfg(fuzzing)]
pub mod fuzzing;
mod git;
mod library;
mod mutex;
mod prompt;
mod registry;
mod settings;
mod spelling;
mod template;
mod text;

#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod clients;
#[cfg(feature = "cli")]
mod diff;
#[cfg(feature = "cli")]
mod eval;
#[cfg(feature = "cli")]
mod model;
#[cfg(feature = "cli")]
mod server;
#[cfg(feature = "cli")]
mod state;
#[cfg(feature = "cli")]
mod sync;
#[cfg(feature = "cli")]
mod tui;

/// MCP's own types, in which prompts are listed and messages are rendered.
pub use rmcp::model as mcp;

pub use self::access::{Caller, Persona};
pub use self::embed::{
    Argument, Cuedeck, Error, ErrorKind, Library, Message, Prompt, Rendered, Watcher,
};
pub use self::prompt::ArgumentKind;
pub use self::registry::{Completion, HandlerError, Request};
