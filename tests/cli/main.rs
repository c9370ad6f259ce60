//! The commands that need no server and no terminal, run as a user would run them.

mod aliases;
mod architecture;
mod commands;
mod diff;
mod docs;
mod export;
mod findings;
mod folder;
mod models;
mod projects;
mod skills;
mod sync;
