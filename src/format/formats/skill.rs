//! Agent Skills: a folder with a `SKILL.md`.

use std::path::Path;

use serde_json::{Value, json};

use super::foreign;
use crate::format::descriptor::{Descriptor, Format, Save};
use crate::format::values::map;

pub const FORMAT: Format = Format(&Descriptor {
    label: "skill",
    file_pattern: "{}/SKILL.md",
    usual_folders: &["skills"],
    matches,
    to_tree,
    ..foreign::MARKDOWN
});

/// `skill.md` is also a good name for a command, so at the top or among commands it must be in capitals.
fn matches(path: &Path, _: &Value) -> bool {
    let is_in = |folder: &str| path.iter().any(|part| part == folder);
    path.file_stem().is_some_and(|stem| stem == "SKILL")
        || (foreign::is_folder_file(path, "skill") && (is_in("skills") || !is_in("commands")))
}

/// The specification requires `name`, so a new file gets one.
fn to_tree(save: &Save) -> Value {
    let name = json!(save.file.is_null().then_some(&*save.prompt.name));
    map([("name", name)]
        .into_iter()
        .chain(foreign::to_entries(save, None)))
}
