//! `cuedeck sync`: one caller's prompts, written as skills.

use super::{As, Context, Failure, output};
use crate::sync::{self, Request, Scope};

/// A full disk fails every skill in the same way.
const MAX_PROBLEMS_SHOWN: usize = 50;

/// Write a caller's prompts as skills, which coding agents read with no server
///
/// The skills go to .claude/skills and .agents/skills. Those that sync wrote earlier and this caller
/// no longer gets are removed. A file that sync did not write, or that was edited since, is never
/// changed: sync does the rest, says so and exits 1.
#[derive(clap::Args)]
#[command(
    mut_arg("persona", |it| it.required(true).help("Whose prompts to write; anyone who can read the files gets them")),
    after_help = "\
Examples:
  cuedeck sync --as public
  cuedeck sync --as public --check
  cuedeck sync --as admin --user review_diff commit_message"
)]
pub struct Args {
    /// Write only these prompts
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    caller: As,
    /// Write under your home folder instead of the current one
    #[arg(long)]
    user: bool,
    /// Write nothing, and exit 1 if a sync would change anything
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args, context: &Context) -> Result<(), Failure> {
    let request = Request {
        caller: args.caller.caller()?,
        scope: if args.user {
            Scope::User
        } else {
            Scope::Project
        },
        names: args.names,
        is_check: args.check,
    };
    let report = sync::run(&context.open()?, &request)?;
    output::result(&report.changes().map(|line| line + "\n").collect::<String>())?;
    let problems = report.problems.iter();
    (problems.take(MAX_PROBLEMS_SHOWN)).for_each(|problem| output::error(problem));
    if let Some(more @ 1..) = report.problems.len().checked_sub(MAX_PROBLEMS_SHOWN) {
        output::remark(format_args!("and {more} more"));
    }
    output::remark(report.summary());
    if report.folders.is_empty() && report.problems.is_empty() {
        let caller = &request.caller;
        output::remark(format_args!(
            "{caller} gets no prompts; `cuedeck access` says why"
        ));
    }
    (report.is_in_sync().then_some(())).ok_or(Failure::ALREADY_REPORTED)
}
