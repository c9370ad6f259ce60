//! A terminal workbench and MCP server for reusable prompts.
//!
//! A program embeds cuedeck to add prompts and completion providers of its own. It then has the
//! whole command line, and its prompts are listed, guarded and previewed like the stored ones.
//!
//! ```no_run
//! use cuedeck::{Argument, Cuedeck, Message, Persona, Prompt};
//!
//! fn main() -> std::process::ExitCode {
//!     let greet = Prompt::new("greet", |request| {
//!         let team = request.argument("team").unwrap_or("everyone");
//!         Ok(vec![Message::user(format!("Write a welcome note to {team}."))])
//!     })
//!     .description("Welcome a team")
//!     .access(Persona::Public)
//!     .argument(Argument::new("team").provider("teams"));
//!
//!     Cuedeck::new()
//!         .prompt(greet)
//!         .provider("teams", |_caller| vec!["design".into(), "support".into()])
//!         .run()
//! }
//! ```

#![warn(missing_docs)]

mod access;
mod check;
mod cli;
mod content;
mod diagnostic;
mod embed;
mod format;
#[cfg(fuzzing)]
pub mod fuzzing;
mod library;
mod prompt;
mod registry;
mod server;
mod settings;
mod spelling;
mod state;
mod template;
mod tui;

pub use self::access::{Caller, Persona};
pub use self::embed::{Argument, Cuedeck, Message, Prompt};
pub use self::prompt::ArgumentKind;
pub use self::registry::{HandlerError, Request};
