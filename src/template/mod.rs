//! The template syntaxes, their filters and their limits.
