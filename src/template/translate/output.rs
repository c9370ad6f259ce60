//! Writes strings, names and plain text so that both Jinja and Twig read them unchanged.

use crate::prompt::Syntax;
use crate::template::error::{BoxedError, ErrorKind, TemplateError};

/// The error for something that the syntax `to` can't express.
pub fn no_equivalent(what: &str, to: Syntax) -> BoxedError {
    let fault = TemplateError::new(
        ErrorKind::Syntax,
        format!("{what} has no exact equivalent in `{to}`"),
    );
    match to {
        Syntax::Twig => fault.hint("set `syntax: twig`, check the preview, and export again"),
        _ => fault,
    }
}

/// A string literal that is valid in both Jinja and Twig.
pub fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('\'', r"\'");
    format!("'{}'", escaped.replace('\n', r"\n").replace('\r', r"\r"))
}

/// `subject.name`, for any name.
pub fn attribute(subject: &str, name: &str) -> String {
    let is_plain =
        name.is_ascii() && crate::template::lexer::is_name(name) && !name.contains('\x7f');
    match is_plain {
        true => format!("{subject}.{name}"),
        false => format!("{subject}[{}]", quoted(name)),
    }
}

/// Adds plain text to Jinja or Twig, so that no part of it is read as a tag or trimmed by one.
pub fn add_text(out: &mut String, text: &str) {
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
