//! `cuedeck access`: who gets which prompt, and why.

use serde_json::{Value, json};

use super::{Context, Failure, output};
use crate::access::{Caller, Gate, Persona};
use crate::diagnostic::slash_path;
use crate::registry::Folder;

/// Show which callers get each prompt, and why
///
/// There is a column for each persona, and one for each group as an authenticated caller in that
/// group alone. A caller in several groups gets what any of them gets.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck access
  cuedeck access --json")]
pub struct Args {
    /// Print {"prompts": [...]}, with each caller's decision and its reason
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let snapshot = context.open()?.snapshot();
    let callers = snapshot.callers();
    if args.json {
        let prompts = snapshot.entries().iter().map(|entry| {
            let decision = |caller: &Caller| {
                let decision = snapshot.decide(entry, caller);
                json!({"persona": caller.persona(), "groups": caller.groups(), "allowed": decision.allowed, "reason": decision.reason.to_string()})
            };
            let file = entry.format.map(|_| slash_path(&entry.path));
            json!({"name": entry.name, "file": file, "callers": callers.iter().map(decision).collect::<Value>()})
        });
        return output::json(&json!({"prompts": prompts.collect::<Value>()}));
    }
    let headings = callers.iter().map(|caller| {
        caller
            .groups()
            .first()
            .map_or_else(|| caller.to_string(), |group| format!("+{group}"))
    });
    let mut rows = vec![row("prompt", headings, "why")];
    for (entry, gate) in snapshot.gated() {
        let marks = callers.iter().map(|caller| {
            let allowed = snapshot.decide(entry, caller).allowed;
            String::from(if allowed { "yes" } else { "no" })
        });
        rows.push(row(&entry.name, marks, &why(snapshot.folder(entry), gate)));
    }
    output::table(&rows, output::Long::Kept)
}

fn row(first: &str, middle: impl Iterator<Item = String>, last: &str) -> Vec<String> {
    let cells = [first.to_owned()].into_iter().chain(middle);
    cells.chain([last.to_owned()]).collect()
}

fn why(folder: &Folder, gate: &Gate) -> String {
    let Gate::Collection(id, Some(Persona::Authenticated)) = gate else {
        return gate.to_string();
    };
    let granting: Vec<&str> = folder
        .groups()
        .iter()
        .filter(|(_, grant)| grant.covers(id))
        .map(|(group, _)| group.as_str())
        .collect();
    format!(
        "{gate} and granted to {}",
        if granting.is_empty() {
            "no group".to_owned()
        } else {
            granting.join(", ")
        }
    )
}
