//! `cuedeck init`: the starter library.

use super::{Context, Failure, output};
use crate::library::{self, DEFAULT_FOLDER};
use crate::text::counted;

/// Write a starter library
///
/// It has prompts at each access level, a small blog, a view and a partial. If any of its files
/// exists already, nothing is written.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck init
  cuedeck init --dir ~/prompts")]
pub struct Args {}

pub fn run(_: &Args, context: &Context) -> Result<(), Failure> {
    // With no --dir in a project, the starter still goes into a folder of its own.
    let folder = context.given_dir().unwrap_or(DEFAULT_FOLDER.as_ref());
    let files = library::init(folder)?;
    output::remark(format_args!(
        "Wrote {} to {}.",
        counted(files, "file"),
        folder.display()
    ));
    Ok(())
}
