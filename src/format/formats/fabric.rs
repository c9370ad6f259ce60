//! Fabric's patterns: a folder with a `system.md`.

use super::foreign;
use crate::format::descriptor::{Descriptor, Format};
use crate::prompt::Syntax;

pub const FORMAT: Format = Format(&Descriptor {
    label: "Fabric pattern",
    file_pattern: "{}/system.md",
    syntax: Syntax::Fabric,
    matches: |path, _| foreign::is_folder_file(path, "system"),
    ..foreign::MARKDOWN
});
