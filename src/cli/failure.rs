//! Why a command exits with a code other than 0.

use std::fmt::Display;

pub struct Failure {
    pub code: u8,
    /// `None` if the command's own output has already explained it.
    pub message: Option<String>,
}

impl Failure {
    pub const ALREADY_REPORTED: Self = Self {
        code: 1,
        message: None,
    };

    /// The code that shells give a program that Ctrl+C has ended.
    pub const INTERRUPTED: Self = Self {
        code: 130,
        message: None,
    };

    /// A problem in what was asked for.
    pub fn problem(message: impl Display) -> Self {
        Self {
            code: 1,
            message: Some(message.to_string()),
        }
    }

    /// Wrong flags or arguments.
    pub fn usage(message: impl Display) -> Self {
        Self {
            code: 2,
            ..Self::problem(message)
        }
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::problem(error)
    }
}
