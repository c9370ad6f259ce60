//! Tests of the state folder.

mod activity;
mod drafts;
#[cfg(unix)]
mod identity;
#[cfg(unix)]
mod permissions;
mod usage;
