//! Rewrites a text in another syntax so that it renders the same, or says why it can't.

mod filters;
mod from_jinja;
mod pieces;
mod typed;
mod values;

use super::error::{ErrorKind, Fault, Outcome, TemplateError};
use super::placeholders::Pattern;
use super::{Template, jinja, twig};
use crate::prompt::{Argument, Syntax};

/// `to` is Jinja, Twig or Placeholders. The result prints the same bytes for the same arguments.
///
/// Content has no declared types, so where Jinja prints a field or loops over one, the Twig checks
/// its shape as it renders: it fails on a list in the place of a text, and never prints another.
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
    // What is written out can pass a limit that the source kept.
    Template::compile(to, &text, arguments).map_err(|error| TemplateError {
        range: None,
        ..error
    })?;
    Ok(text)
}

fn rewrite(from: Syntax, to: Syntax, source: &str, arguments: &[Argument]) -> Outcome<String> {
    let (tree, program, pattern);
    let pieces = match from {
        Syntax::Jinja => {
            tree = jinja::tree(source)?;
            if to == Syntax::Twig {
                return from_jinja::to_twig(&tree, arguments);
            }
            pieces::of_jinja(&tree, to)?
        }
        Syntax::Twig => {
            program = match twig::Program::compile(source) {
                (Some(program), analysis) if analysis.errors.is_empty() => program,
                (_, mut analysis) => return Err(analysis.errors.swap_remove(0).into()),
            };
            pieces::of_twig(&program, to, arguments)?
        }
        _ => {
            pattern = Pattern::compile(from, source, arguments);
            pieces::of_pattern(&pattern)
        }
    };
    pieces::write(&pieces, to, arguments)
}

fn cannot(what: &str, to: Syntax) -> Fault {
    let fault = TemplateError::new(
        ErrorKind::Syntax,
        format!("{what} has no exact equal in `{to}`"),
    );
    match to {
        Syntax::Twig => fault.hint("set `syntax: twig`, check the preview, and export again"),
        _ => fault,
    }
}

/// A string as both Jinja and Twig read it.
fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('\'', r"\'");
    format!("'{}'", escaped.replace('\n', r"\n").replace('\r', r"\r"))
}

/// `subject.name`, for any name.
fn attribute(subject: &str, name: &str) -> String {
    let is_plain = name.is_ascii() && super::scan::is_name(name) && !name.contains('\x7f');
    match is_plain {
        true => format!("{subject}.{name}"),
        false => format!("{subject}[{}]", quoted(name)),
    }
}

/// Adds plain text to Jinja or Twig, so that no part of it is read as a tag or trimmed by one.
fn add_text(out: &mut String, text: &str) {
    for (at, c) in text.char_indices() {
        match c {
            '{' if matches!(
                text.as_bytes().get(at + 1),
                None | Some(b'{' | b'%' | b'#' | b'\r')
            ) =>
            {
                out.push_str("{{ '{' }}");
            }
            '\r' => out.push_str(r"{{ '\r' }}"),
            _ => out.push(c),
        }
    }
}
