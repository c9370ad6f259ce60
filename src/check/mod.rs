//! Warnings, examples and client profiles.
