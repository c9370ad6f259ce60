//! `cuedeck usage`: how often each prompt was used, and by whom.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Context, Failure, output};
use crate::registry::Entry;
use crate::state::usage::{KEPT_DAYS, PromptUsage, RECENT_DAYS, UsageReader};

const MAX_CALLERS_SHOWN: usize = 5;

/// Show how often each prompt was used, and by whom
///
/// Every server on this library counts its gets, by prompt or by tool, in the state folder. A caller
/// is named by its key, its token's subject or its persona. Unused prompts are listed last.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck usage
  cuedeck usage --days 7 --json")]
pub struct Args {
    /// How many days to cover, in UTC and including today; counts are kept for 366
    #[arg(long, value_name = "N", default_value_t = RECENT_DAYS, value_parser = clap::value_parser!(u16).range(1..))]
    days: u16,
    /// Print {"prompts": [{"name", "gets", "errors", "last_used", "callers"}]}
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let snapshot = context.open()?.snapshot();
    let mut reader = UsageReader::new(&context.state_dir(), args.days.min(KEPT_DAYS))?;
    let usage = reader.poll(Timestamp::now()).unwrap_or_default();
    for (file, why) in &usage.unreadable {
        output::remark(format_args!(
            "{} can't be read, so its day is left out: {why}",
            file.display()
        ));
    }
    let prompts = usage.by_prompt(&snapshot);
    if args.json {
        return output::json(&json!({"prompts": prompts.iter().map(as_json).collect::<Value>()}));
    }
    let headings = ["prompt", "gets", "errors", "last used (UTC)", "callers"];
    let mut rows = vec![headings.map(str::to_owned).to_vec()];
    rows.extend(prompts.iter().map(|(entry, usage)| {
        let last_used = usage
            .last_used
            .map(|at| at.strftime("%F %H:%M").to_string());
        vec![
            entry.name.clone(),
            usage.gets.to_string(),
            usage.errors.to_string(),
            last_used.unwrap_or_else(|| "-".to_owned()),
            usage.describe_callers(MAX_CALLERS_SHOWN),
        ]
    }));
    output::table(&rows, output::Long::Cut)
}

fn as_json((entry, usage): &(&Entry, PromptUsage)) -> Value {
    let callers = (usage.callers.iter()).map(|(name, gets)| json!({"name": name, "gets": gets}));
    json!({
        "name": entry.name,
        "gets": usage.gets,
        "errors": usage.errors,
        "last_used": usage.last_used.map(|at| format!("{at:.0}")),
        "callers": callers.collect::<Value>(),
    })
}
