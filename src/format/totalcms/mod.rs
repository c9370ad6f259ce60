//! Reads a Total CMS data folder in place.

pub mod data;

/// The reserved collection that holds the prompts.
pub const PROMPTS: &str = "mcp-prompt";
/// The reserved collection that holds the views.
pub const VIEWS: &str = "dataviews";
/// The file that makes a folder a collection.
pub const META: &str = ".meta.json";

use crate::access::Persona;

/// A blank value sets no access, and one that the CMS does not know means admin.
pub(super) fn access(word: Option<&str>) -> Option<Persona> {
    let word = word.map(str::trim).filter(|word| !word.is_empty())?;
    let known = Persona::ALL
        .into_iter()
        .find(|persona| persona.as_str().eq_ignore_ascii_case(word));
    Some(known.unwrap_or(Persona::Admin))
}
