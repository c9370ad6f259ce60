//! The forms. `popup` is what they share, and each other file holds one form's fields.

pub mod argument;
mod expectations;
mod fields;
pub mod files;
pub mod naming;
mod popup;
pub mod settings;
pub mod values;

pub use self::fields::split_list;
pub use self::popup::FormPopup;
