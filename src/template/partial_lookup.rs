//! The interface through which a running template looks up partials.

use super::error::{BoxedError, Result};

/// Implemented by `Partials`, which depends on both engines and so can't be named by them.
pub trait PartialLookup: Send + Sync {
    fn raw_text(&self, name: &str) -> Option<&str>;

    /// Whether the partial exists. One that has an error as Jinja gives that error.
    fn has_jinja(&self, name: &str) -> Result<bool>;

    /// The error for including `name` when there is no such partial.
    fn not_found(&self, name: &str) -> BoxedError;
}
