//! A Total CMS data folder, read in place.

pub mod data;

/// The reserved collection that holds the prompts.
pub const PROMPTS: &str = "mcp-prompt";
/// The reserved collection that holds the views.
pub const VIEWS: &str = "dataviews";
/// The file that makes a folder a collection.
pub const META: &str = ".meta.json";

use crate::access::Persona;

/// A blank word sets no access. One that the CMS does not know means admin.
pub(super) fn access(word: Option<&str>) -> Option<Persona> {
    let word = word.map(str::trim).filter(|word| !word.is_empty())?;
    let known = Persona::ALL
        .into_iter()
        .find(|persona| persona.as_str().eq_ignore_ascii_case(word));
    Some(known.unwrap_or(Persona::Admin))
}
