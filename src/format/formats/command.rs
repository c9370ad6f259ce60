//! The Markdown commands of Claude Code and Cursor. Any Markdown file of no other format is one.

use super::foreign;
use crate::format::descriptor::{Descriptor, Format};

pub const FORMAT: Format = Format(&Descriptor {
    label: "Markdown command",
    usual_folders: &["commands"],
    skip: foreign::skip_project_document,
    ..foreign::MARKDOWN
});
