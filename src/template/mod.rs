//! Turns a prompt's strings into text, in each syntax and within limits. Knows nothing of callers or files.

mod analysis;
mod builtins;
mod canonical;
pub mod clock;
pub mod cms;
mod editing;
mod error;
mod jinja;
mod lexer;
mod limits;
mod methods;
mod origins;
mod partial_lookup;
mod partials;
mod php;
mod placeholders;
pub mod query;
mod trace;
mod translate;
mod twig;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use jiff::tz::TimeZone;
use minijinja::Value;

pub use self::analysis::{Analysis, FieldUse, GLOBALS, SiteData, persona_test_in_plain_text};
pub use self::canonical::canonical;
pub use self::cms::{Lookup, Site};
pub use self::editing::{Tag, Token, WordKind, highlight, rename_argument, tags, vocabulary};
use self::error::{BoxedError, syntax_error};
pub use self::error::{ErrorKind, TemplateError};
use self::lexer::Dialect;
pub use self::limits::{Budget, Effort, MAX_TEXT};
pub use self::origins::{ContentOrigin, ContentSet, Origin, Piece, TemplateId, Traced};
pub use self::partials::Partials;
pub use self::placeholders::{arguments_in, free_text, numbered_placeholders};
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

/// One string of a prompt, or a partial, parsed and analyzed.
pub struct Template {
    /// `None` if the source doesn't parse.
    program: Option<Program>,
    analysis: Analysis,
}

enum Program {
    Placeholders(placeholders::Pattern),
    Jinja(jinja::Program),
    Twig(twig::Program),
}

impl Template {
    /// Parses one of a prompt's own strings. Any errors are in the analysis.
    pub fn new(syntax: Syntax, source: &str, arguments: &[Argument]) -> Self {
        let mut template = Self::parse(syntax, source, arguments);
        let analysis = &mut template.analysis;
        // No includer can define anything for this template, so these errors are certain. An
        // unknown call is left to `check`, since it fails only the requests that reach it.
        analysis
            .conditional_errors
            .retain(|it| it.applies(&[], arguments));
        let certain = (analysis.conditional_errors)
            .extract_if(.., |it| it.error.kind != ErrorKind::UnknownName);
        analysis.errors.extend(certain.map(|it| it.error));
        analysis.sort_errors();
        template
    }

    /// Like [`Self::new`], but fails with the first error.
    pub fn compile(
        syntax: Syntax,
        source: &str,
        arguments: &[Argument],
    ) -> Result<Self, TemplateError> {
        let template = Self::new(syntax, source, arguments);
        template.program().map_err(|error| *error)?;
        Ok(template)
    }

    fn parse(syntax: Syntax, source: &str, arguments: &[Argument]) -> Self {
        let dialect = Dialect::of(syntax);
        let accident = dialect.and_then(|dialect| lexer::accidental_comment(dialect, source));
        let (program, mut analysis) = match (syntax, accident) {
            (_, Some(range)) => {
                let error = accidental_comment_error(syntax).at(range);
                (None, Analysis::unparsed(vec![*error]))
            }
            (Syntax::Twig, _) => {
                let (program, analysis) = twig::Program::compile(source);
                (program.map(Program::Twig), analysis)
            }
            (Syntax::Jinja, _) if source.contains('{') => (
                Some(Program::Jinja(jinja::Program::new(source))),
                jinja::analyze(source, arguments),
            ),
            _ => {
                let pattern = placeholders::Pattern::compile(syntax, source, arguments);
                let analysis = placeholders::analyze(syntax, source, arguments);
                (Some(Program::Placeholders(pattern)), analysis)
            }
        };
        if let Some(dialect) = dialect.filter(|_| !analysis.is_parsed) {
            for name in editing::argument_names(dialect, source) {
                analysis.add_printed_argument(&source[name.clone()], name);
            }
        }
        analysis.sort_errors();
        Self { program, analysis }
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// The program to run, or else the first error.
    fn program(&self) -> Result<&Program, BoxedError> {
        match (self.analysis.errors.first(), &self.program) {
            (None, Some(program)) => Ok(program),
            (Some(error), _) => Err(Box::new(error.clone())),
            (None, None) => Err(syntax_error("the template does not parse")),
        }
    }

    pub fn render(&self, scope: &Scope, budget: &mut Budget) -> Result<String, TemplateError> {
        let text = self.program().and_then(|program| match program {
            Program::Placeholders(pattern) => pattern.render(&scope.args, budget, None),
            Program::Jinja(program) => program.render(scope, budget),
            Program::Twig(program) => program.render(scope, budget, None),
        });
        text.and_then(|text| budget.deliver(text.len()).map(|()| text))
            .map_err(|error| *error)
    }
}

fn accidental_comment_error(syntax: Syntax) -> BoxedError {
    let tag = if syntax == Syntax::Twig {
        "verbatim"
    } else {
        "raw"
    };
    syntax_error("`{#` starts a comment, which would remove this text and more").hint(format!(
        "put it between `{{% {tag} %}}` and `{{% end{tag} %}}`, or set `syntax: literal`; for a comment, add a space after `{{#`"
    ))
}

impl std::fmt::Debug for Template {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Template").finish_non_exhaustive()
    }
}
