//! What goes wrong in a template, and where.

use std::ops::Range;

use crate::spelling;
use crate::text::shorten;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    /// A filter, test or function that the syntax does not have.
    UnknownName,
    /// A `jinja` template holds something that only works in Twig.
    NeedsTwig,
    /// A test of the caller that can't work as written.
    PersonaTest,
    Render,
    Limit,
    /// The quick budget ran out. Nothing is wrong yet: render again with the full one.
    NeedsFullEffort,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct TemplateError {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<String>,
    /// Bytes within the template's text, or within the partial's where one is named.
    pub range: Option<Range<usize>>,
    pub partial: Option<String>,
}

/// Boxed, to keep the stack frames of the parser and the evaluator small.
pub type BoxedError = Box<TemplateError>;
pub type Result<T, E = BoxedError> = std::result::Result<T, E>;

impl TemplateError {
    #[cold]
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> BoxedError {
        Box::new(Self {
            kind,
            message: message.into(),
            hint: None,
            range: None,
            partial: None,
        })
    }

    pub(super) fn hint(mut self: Box<Self>, hint: impl Into<String>) -> BoxedError {
        self.hint = Some(hint.into());
        self
    }

    pub(super) fn suggest<'a>(
        self: Box<Self>,
        word: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> BoxedError {
        match spelling::suggestion(word, candidates) {
            Some(near) => self.hint(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    /// Sets the location, unless an inner expression has set one already.
    pub(super) fn at(mut self: Box<Self>, range: Range<usize>) -> BoxedError {
        if self.range.is_none() && self.partial.is_none() {
            self.range = Some(range);
        }
        self
    }

    pub(super) fn within(mut self: Box<Self>, partial: &str) -> BoxedError {
        self.partial.get_or_insert_with(|| partial.to_owned());
        self
    }
}

pub fn syntax_error(message: impl Into<String>) -> BoxedError {
    TemplateError::new(ErrorKind::Syntax, message)
}

pub fn unknown_name(what: &str, name: &str) -> BoxedError {
    TemplateError::new(
        ErrorKind::UnknownName,
        format!("unknown {what} `{}`", excerpt(name)),
    )
}

/// A tag that neither syntax supports, with an alternative where there is one.
pub fn unsupported_tag(name: &str) -> BoxedError {
    let error = syntax_error(format!("`{name}` is not supported"));
    match name {
        "extends" | "block" | "embed" | "use" => {
            error.hint("share text with `include`, and macros with `import`")
        }
        "autoescape" => error.hint("nothing is escaped by default; add `|e` where you need it"),
        _ => error,
    }
}

pub fn render_error(message: impl Into<String>) -> BoxedError {
    TemplateError::new(ErrorKind::Render, message)
}

/// Marks an error as a render error, for a call whose arguments were not known earlier.
pub fn while_rendering(mut error: BoxedError) -> BoxedError {
    error.kind = ErrorKind::Render;
    error
}

/// Shortens a text for quoting in a message.
pub fn excerpt(text: &str) -> String {
    shorten(text, 60)
}
