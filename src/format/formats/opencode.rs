//! opencode's commands. They look like Claude Code's, so only their folder tells them apart.

use super::command;
use crate::format::descriptor::{Descriptor, Format};
use crate::prompt::Syntax;

pub const FORMAT: Format = Format(&Descriptor {
    label: "opencode command",
    usual_folders: &[".opencode/commands", "opencode/commands"],
    syntax: Syntax::Opencode,
    matches: |_, _| false,
    ..*command::FORMAT.0
});
