//! A terminal workbench and MCP server for reusable prompts.

mod access;
mod check;
mod diagnostic;
mod prompt;
mod server;
mod settings;
mod state;
mod template;
mod tui;
