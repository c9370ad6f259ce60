//! A terminal workbench and MCP server for reusable prompts.

mod access;
mod check;
mod content;
mod diagnostic;
mod format;
mod library;
mod prompt;
mod registry;
mod server;
mod settings;
mod state;
mod template;
mod tui;
