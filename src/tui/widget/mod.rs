//! Parts of the screen that know nothing of prompts.
//!
//! Each remembers, in a `Cell`, where it was last drawn and how far it had scrolled, so that clicks
//! and page keys go to the right place. Drawing changes nothing else.

mod cursor;
mod editor;
mod form;
mod history;
pub mod markdown;
mod page;
mod picker;
mod soft_wrap;

pub use cursor::{Cursor, Step};
pub use editor::Editor;
pub use form::{Control, Field, Form};
pub use history::common_prefix_len;
pub use page::{Page, Pager};
pub use picker::{Choice, Fuzzy, Picker};
pub use soft_wrap::{Glyph, Mark, Row, SoftWrap, Viewport};
