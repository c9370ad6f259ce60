//! Turns a prompt's strings into text, in each syntax and within limits. Knows nothing of callers or files.

mod builtins;
pub mod cms;
mod editing;
mod error;
mod jinja;
mod limits;
mod methods;
mod partials;
mod php;
mod placeholders;
pub mod query;
mod scan;
mod survey;
mod translate;
mod twig;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use jiff::tz::TimeZone;
use minijinja::Value;

pub use self::cms::{Lookup, Site};
pub use self::editing::{
    Token, Use, UseKind, WordKind, highlight, rename_argument, uses, vocabulary,
};
pub use self::error::{ErrorKind, TemplateError};
pub use self::limits::{Budget, Effort, MAX_TEXT};
pub use self::partials::Partials;
pub use self::placeholders::arguments_in;
pub use self::survey::{GLOBALS, Read, Survey, survey};
pub use self::translate::translate;
use crate::prompt::{Argument, Syntax};

/// All that a template can see.
pub struct Scope<'a> {
    /// A map of the given or defaulted arguments, each as its type.
    pub args: Value,
    pub persona: &'static str,
    pub groups: &'a [String],
    pub site: Arc<dyn Site>,
    pub partials: &'a Partials,
    pub zone: &'a TimeZone,
}

pub struct Template(Compiled);

enum Compiled {
    Placeholders(placeholders::Pattern),
    Jinja(jinja::Program),
    Twig(twig::Program),
}

impl Template {
    pub fn compile(
        syntax: Syntax,
        source: &str,
        arguments: &[Argument],
    ) -> Result<Self, TemplateError> {
        let compiled = match syntax {
            Syntax::Twig => twig::Program::compile(source).map(Compiled::Twig),
            Syntax::Jinja if source.contains('{') => {
                jinja::Program::compile(source, arguments).map(Compiled::Jinja)
            }
            _ => Ok(Compiled::Placeholders(placeholders::Pattern::compile(
                syntax, source, arguments,
            ))),
        };
        compiled.map(Self).map_err(|fault| *fault)
    }

    pub fn render(&self, scope: &Scope, budget: &mut Budget) -> Result<String, TemplateError> {
        let text = match &self.0 {
            Compiled::Placeholders(pattern) => pattern.render(&scope.args, budget),
            Compiled::Jinja(program) => program.render(scope, budget),
            Compiled::Twig(program) => program.render(scope, budget),
        };
        text.and_then(|text| budget.deliver(text.len()).map(|()| text))
            .map_err(|fault| *fault)
    }
}

impl std::fmt::Debug for Template {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Template").finish_non_exhaustive()
    }
}
