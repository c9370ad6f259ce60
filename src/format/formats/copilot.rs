//! GitHub Copilot's prompt files.

use std::path::Path;

use serde_json::Value;

use super::foreign;
use crate::format::descriptor::{Descriptor, Format};
use crate::prompt::Syntax;

pub const FORMAT: Format = Format(&Descriptor {
    label: "Copilot prompt",
    file_pattern: "{}.prompt.md",
    usual_folders: &[".github/prompts"],
    syntax: Syntax::Copilot,
    matches,
    ..foreign::MARKDOWN
});

fn matches(path: &Path, _: &Value) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.to_lowercase().ends_with(".prompt")
}
