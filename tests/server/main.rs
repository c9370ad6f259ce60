//! The built program, serving scratch libraries over stdio and loopback HTTP.

#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod client;
mod site;
mod skills;

mod answers;
mod batches;
mod browsers;
mod changes;
mod clients;
mod connect;
mod credentials;
mod diff;
mod git;
mod keys;
mod limits;
mod oauth;
mod process;
mod protocol;
mod requests;
mod settings;
mod swaps;
mod tools;
mod usage;
