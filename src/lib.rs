//! A terminal workbench and MCP server for reusable prompts.

mod server;
mod state;
mod template;
mod tui;
