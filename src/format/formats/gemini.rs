//! Gemini CLI's commands: TOML with the text under `prompt`.

use std::path::Path;

use serde_json::Value;

use super::{foreign, native};
use crate::format::descriptor::{Descriptor, Format};
use crate::format::notation::Notation;
use crate::format::values::{has_any_key, map};
use crate::prompt::Syntax;

pub const FORMAT: Format = Format(&Descriptor {
    label: "Gemini CLI command",
    file_pattern: "{}.toml",
    usual_folders: &[".gemini/commands"],
    syntax: Syntax::Gemini,
    matches,
    skip: native::skip_other_data,
    to_tree: |save| map(foreign::to_entries(save, save.prompt.body())),
    ..foreign::MARKDOWN
});

/// A TOML file is in cuedeck's own format only if it has cuedeck's keys and no `prompt`.
fn matches(path: &Path, tree: &Value) -> bool {
    Notation::of(path) == Some(Notation::Toml)
        && (has_any_key(tree, &["prompt"]) || !has_any_key(tree, &native::PROMPT_KEYS))
}
