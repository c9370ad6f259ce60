//! Writes the prompts that one caller gets as skills, in the folders where coding agents look for them.

mod folder;
mod instructions;
mod manifest;
mod report;
mod run;
mod target;

pub use self::run::{Request, run};
pub use self::target::Scope;
