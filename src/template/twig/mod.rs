//! The `twig` syntax: a parser and an evaluator with Twig 3's meaning. What they lack is an error.

mod calls;
mod evaluate;
mod expressions;
mod literals;
mod outline;
mod parser;
mod pattern;
mod run;
mod tags;
pub mod tree;
mod variables;

use std::collections::HashMap;

use self::parser::Parser;
use self::run::Run;
use self::tree::{Macro, Node};
use super::Scope;
use super::error::Outcome;
use super::limits::Budget;
use super::survey::Survey;

pub struct Program {
    pub body: Box<[Node]>,
    /// By name in lower case, as PHP finds its methods.
    macros: HashMap<String, Macro>,
    /// Of the source, as a guess at the result's.
    length: usize,
}

pub fn survey(source: &str) -> Outcome<Survey> {
    Program::parse(source).map(|program| outline::outline(&program))
}

impl Program {
    pub fn compile(source: &str) -> Outcome<Self> {
        let program = Self::parse(source)?;
        // Only a call on `cms` can be at fault.
        let survey = source.contains("cms").then(|| outline::outline(&program));
        let fault = survey.and_then(|survey| survey.faults.into_iter().next());
        fault.map_or(Ok(program), |fault| Err(fault.into()))
    }

    fn parse(source: &str) -> Outcome<Self> {
        let mut parser = Parser::new(source)?;
        let (body, _) = parser.body(None, &[])?;
        Ok(Self {
            body,
            macros: parser.macros,
            length: source.len(),
        })
    }

    pub fn render(&self, scope: &Scope, budget: &mut Budget) -> Outcome<String> {
        let mut run = Run::new(self, scope, budget);
        run.nodes(&self.body)?;
        Ok(run.out)
    }
}
