//! The `twig` syntax: a parser and an evaluator with Twig 3's meaning. What they lack is an error.

mod calls;
mod evaluate;
mod expressions;
mod literals;
mod parser;
mod pcre;
mod renderer;
mod tags;
pub mod tree;
mod variables;
mod walker;

use self::parser::Parser;
use self::renderer::Renderer;
pub use self::tree::Program;
use super::Scope;
use super::analysis::Analysis;
use super::error::Result;
use super::lexer::{Dialect, Kind, Lexeme, lex};
use super::limits::Budget;
use super::origins::Recorder;

impl Program {
    /// The program is `None` if the source doesn't parse.
    pub fn compile(source: &str) -> (Option<Self>, Analysis) {
        let mut parser = match Parser::new(source) {
            Ok(parser) => parser,
            Err(error) => return (None, Analysis::unparsed(vec![*error])),
        };
        let body = match parser.body(None, &[]) {
            Ok((body, _)) => body,
            Err(error) if parser.unknown_names.is_empty() => {
                return (None, Analysis::unparsed(vec![*error]));
            }
            // An unknown name may itself be why the rest doesn't parse.
            Err(_) => return (None, Analysis::unparsed(parser.unknown_names)),
        };
        let mut analysis = walker::analyze(source, &body, parser.macros.values());
        analysis.errors.extend(parser.unknown_names);
        let program = Self {
            body,
            macros: parser.macros,
            length: source.len(),
        };
        (Some(program), analysis)
    }

    pub fn render(
        &self,
        scope: &Scope,
        budget: &mut Budget,
        recorder: Option<&Recorder>,
    ) -> Result<String> {
        let mut run = Renderer::new(self, scope, budget, recorder);
        run.nodes(&self.body)?;
        Ok(run.out)
    }
}

/// Passes each piece of text, after whitespace control, and each token of code to `add`.
pub fn pieces(source: &str, add: &mut dyn FnMut(bool, &str)) {
    let lexemes = lex(Dialect::Twig, source);
    let end = Lexeme {
        kind: Kind::Unclosed,
        text: "",
        start: source.len(),
    };
    for (at, lexeme) in lexemes.iter().enumerate() {
        let before = [2, 1].map(|back| at.checked_sub(back).map(|at| lexemes[at]));
        let after = *lexemes.get(at + 1).unwrap_or(&end);
        match lexeme.kind {
            Kind::Comment => {}
            Kind::Text => add(false, &literals::text(before, lexeme.text, after)),
            Kind::String => match literals::string(*lexeme) {
                Ok(text) => add(true, &format!("{text:?}")),
                Err(_) => add(true, lexeme.text),
            },
            _ => add(true, lexeme.text),
        }
    }
}
