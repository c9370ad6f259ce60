//! Warnings, examples and client profiles.

pub mod clients;
