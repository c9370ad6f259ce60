//! Drawing that panes and popups share.

mod abbreviate;
mod canvas;
pub mod dialog;
pub mod form;
mod geometry;

pub use abbreviate::{abbreviate, shorten_path};
pub use canvas::Canvas;
pub use geometry::{Cut, Span, extent, height, padded, total_width, widest, width};
