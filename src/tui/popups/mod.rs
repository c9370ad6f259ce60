//! The popups. One is open at a time, and it receives the keys instead of the focused pane.

pub mod clients;
pub mod compare;
pub mod forms;
pub mod groups;
pub mod help;
pub mod history;
pub mod keys;
mod menu;
pub mod models;
pub mod new_file;
pub mod palette;
pub mod problems;
pub mod question;
pub mod review;
pub mod themes;
pub mod traffic;
pub mod viewer;
