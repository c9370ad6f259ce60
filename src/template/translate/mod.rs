//! Rewrites a text in another syntax so that it renders the same, or says why it can't.

mod expressions;
mod filters;
mod output;
mod plain_text;
mod statements;
mod twig_code;

use super::error::{Result, TemplateError};
use super::placeholders::Pattern;
use super::{Template, jinja, twig};
use crate::prompt::{Argument, Syntax};

/// `to` is Jinja, Twig or Placeholders. The result prints the same bytes for the same arguments.
///
/// Content has no declared types, so where Jinja prints a field or loops over one, the Twig checks
/// its type as it renders. A list where text is expected is then an error, not different output.
pub fn translate(
    from: Syntax,
    to: Syntax,
    source: &str,
    arguments: &[Argument],
) -> Result<String, TemplateError> {
    Template::compile(from, source, arguments)?;
    if from == to {
        return Ok(source.to_owned());
    }
    let text = rewrite(from, to, source, arguments).map_err(|fault| *fault)?;
    // The translation can exceed a limit that the source stayed within.
    Template::compile(to, &text, arguments).map_err(|error| TemplateError {
        range: None,
        ..error
    })?;
    Ok(text)
}

fn rewrite(from: Syntax, to: Syntax, source: &str, arguments: &[Argument]) -> Result<String> {
    let (tree, program, pattern);
    let pieces = match from {
        Syntax::Jinja => {
            tree = jinja::tree(source)?;
            if to == Syntax::Twig {
                return statements::to_twig(&tree, arguments);
            }
            plain_text::from_jinja(&tree, to)?
        }
        Syntax::Twig => {
            program = match twig::Program::compile(source) {
                (Some(program), analysis) if analysis.errors.is_empty() => program,
                (_, mut analysis) => return Err(analysis.errors.swap_remove(0).into()),
            };
            plain_text::from_twig(&program, to, arguments)?
        }
        _ => {
            pattern = Pattern::compile(from, source, arguments);
            plain_text::from_pattern(&pattern, to)?
        }
    };
    plain_text::write(&pieces, to, arguments)
}
