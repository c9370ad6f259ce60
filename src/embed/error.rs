//! The error type of the public API.

use crate::library::OpenError;
use crate::prompt::BadName;
use crate::registry::{Refusal, RefusalKind};

/// Why a call failed. The message of a failed request is safe to show to the caller who made it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The library's folder does not exist.
    NoLibrary,
    /// The library's folder can't be read or watched.
    Io,
    /// The name of a prompt that is defined in code is not snake_case.
    InvalidName,
    /// The prompt does not exist, or the caller may not get it. The two look the same on purpose.
    UnknownPrompt,
    /// A required argument is missing, or a value is not allowed.
    InvalidArgument,
    /// A template, a handler or a provider failed.
    Failed,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, message: impl ToString) -> Self {
        let message = message.to_string();
        Self { kind, message }
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(super) fn from_open(error: OpenError) -> Self {
        match error {
            // The default message mentions command-line flags, which don't apply here.
            OpenError::Missing(path) => Self::new(
                ErrorKind::NoLibrary,
                format_args!("there is no library at {}", path.display()),
            ),
            OpenError::NoFolder => Self::new(ErrorKind::NoLibrary, error),
            error => Self::new(ErrorKind::Io, error),
        }
    }

    pub(super) fn from_name(error: BadName) -> Self {
        let message = format_args!("in a prompt that this program defines, {error}");
        Self::new(ErrorKind::InvalidName, message)
    }

    pub(super) fn from_refusal(refusal: Refusal) -> Self {
        let kind = match refusal.kind {
            RefusalKind::Unknown => ErrorKind::UnknownPrompt,
            RefusalKind::BadArgument => ErrorKind::InvalidArgument,
            RefusalKind::Failed | RefusalKind::Unsupported | RefusalKind::NeedsFullEffort => {
                ErrorKind::Failed
            }
        };
        Self::new(kind, refusal)
    }
}
