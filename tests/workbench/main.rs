//! The built program on a real pseudo-terminal: what only a whole process can show.
#![cfg(unix)]

mod external_editor;
mod hosting;
mod process;
mod sync;
mod terminal;
