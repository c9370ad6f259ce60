//! `cuedeck list`: the prompts that one caller gets.

use super::{As, Context, Failure, output};
use crate::registry::Listing;

/// List the prompts that a caller gets
///
/// Each line has a prompt's name, its arguments (a * marks a required one) and its description.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck list --as public
  cuedeck list --group editors --json")]
pub struct Args {
    #[command(flatten)]
    caller: As,
    /// Print {"prompts": [...]}, as on the wire
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let caller = args.caller.caller()?;
    let snapshot = context.open()?.snapshot();
    let prompts: Vec<_> = snapshot.list(&caller).map(Listing::wire).collect();
    if prompts.is_empty() && !snapshot.entries().is_empty() {
        output::remark(format_args!(
            "{caller} gets no prompts; `cuedeck access` says why"
        ));
    }
    if args.json {
        return output::json(&std::collections::BTreeMap::from([("prompts", prompts)]));
    }
    let row = |prompt: rmcp::model::Prompt| {
        let arguments = prompt.arguments.into_iter().flatten();
        let arguments: Vec<_> = arguments
            .map(|it| it.name + if it.required == Some(true) { "*" } else { "" })
            .collect();
        vec![
            prompt.name,
            arguments.join(" "),
            prompt.description.unwrap_or_default(),
        ]
    };
    output::table(
        &prompts.into_iter().map(row).collect::<Vec<_>>(),
        output::Long::Cut,
    )
}
