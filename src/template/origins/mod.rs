//! Where each piece of a rendered text came from, for the preview.
//!
//! The engines tell a [`Recorder`] what they read, assign and print. That happens only in
//! `Template::trace`, a second render that serving never makes.

mod fingerprint;
mod pieces;
mod reads;
mod recorder;

pub use self::pieces::{ContentOrigin, ContentSet, Origin, Piece, TemplateId, Traced};
pub use self::recorder::Recorder;
