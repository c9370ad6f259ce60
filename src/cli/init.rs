//! `cuedeck init`: the starter library.

use super::{Context, Failure, output};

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
    let files = crate::library::init(context.dir())?;
    output::remark(format_args!(
        "Wrote {} to {}.",
        output::count(files, "file"),
        context.dir().display()
    ));
    Ok(())
}
