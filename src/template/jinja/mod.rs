//! The `jinja` syntax: minijinja, with added limits and checks.
//!
//! This is the only folder that uses minijinja's unstable API. docs/architecture.md explains why
//! it does, and how to move to a new version. The exports below are its whole interface.

mod bytecode;
mod context;
mod environment;
mod filters;
mod folding;
mod guards;
mod names;
pub mod natives;
mod numbers;
mod parser;
mod probes;
mod twig_hints;
mod type_check;
mod walker;

/// The parse tree, for translating Jinja to other syntaxes.
pub use minijinja::machinery::ast;

pub use self::bytecode::{CompiledPartials, Program};
pub use self::context::printed;
pub use self::parser::{bytes, pieces, place_of, statements, tree};
pub use self::type_check::ArgumentType;
use super::analysis::Analysis;
use crate::prompt::Argument;

pub fn analyze(source: &str, arguments: &[Argument]) -> Analysis {
    match tree(source) {
        Ok(tree) => walker::analyze(source, &tree, arguments),
        Err(error) => Analysis::unparsed(vec![*error]),
    }
}
