//! An immutable snapshot of a library, with list, get and complete for a caller.

mod arguments;
mod asset;
mod draft;
mod entry;
mod extensions;
mod files;
mod fingerprint;
mod handler;
mod includes;
mod index;
mod loose_glob;
mod moving;
mod partial;
mod path_access;
mod placeholders;
mod reply;
mod requests;
mod resources;
mod rules;
mod snapshot;
mod wire;

pub use self::arguments::{Completion, Values};
pub use self::asset::Asset;
pub use self::draft::Draft;
pub use self::entry::Entry;
pub use self::extensions::Extensions;
pub use self::files::{File, FileContents};
pub use self::fingerprint::Fingerprint;
pub use self::handler::{Handler, HandlerError, Request};
pub use self::includes::{Follow, Text};
pub use self::reply::{Placeholder, Refusal, RefusalKind, Rendered, Reply, Trace};
pub use self::resources::Resources;
pub use self::snapshot::Snapshot;
pub use self::wire::Listing;
