//! `cuedeck check`: the linter and the examples, for a person or for CI.

use serde_json::{Value, json};

use super::{Context, Failure, output, report};
use crate::check::clients::{self, Client};
use crate::check::{client_findings, findings, in_order};
use crate::diagnostic::{Diagnostic, Severity, slash_path};
use crate::registry::Snapshot;

/// Find errors and likely mistakes, and run every example
///
/// Each finding has its file, line and column, a code, and what to do. A prompt silences a warning
/// with `allow: [CODE]`. Errors fail the run; warnings do so only with --strict.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck check --strict
  cuedeck check --client zed --client gemini")]
pub struct Args {
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Print {"diagnostics": [...], "skipped": [...], "summary": {...}}
    #[arg(long)]
    json: bool,
    /// Also warn of what this client would hide, drop or split; repeats
    #[arg(long = "client", value_name = "NAME", value_parser = clients::parse)]
    clients: Vec<&'static Client>,
    /// List the files that are not prompts, with the reasons
    #[arg(long, short = 'v', alias = "verbose")]
    skipped: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let snapshot = context.open_quietly()?.snapshot();
    let of_clients = args
        .clients
        .iter()
        .flat_map(|client| client_findings(&snapshot, client));
    let found = in_order(findings(&snapshot).into_iter().chain(of_clients).collect());
    let [errors, warnings] = [Severity::Error, Severity::Warning]
        .map(|severity| found.iter().filter(|it| it.severity == severity).count());
    let served = snapshot.gated().filter(|(_, gate)| gate.level().is_some());
    let examples = served
        .filter_map(|(entry, _)| Some(entry.prompt.as_ref()?.examples.len()))
        .sum();
    let mut skipped = snapshot.skipped().to_vec();
    skipped.sort();

    if args.json {
        output::json(&json!({
            "diagnostics": found.iter().map(as_json).collect::<Value>(),
            "skipped": skipped.iter().map(|(path, why)| json!({"file": slash_path(path), "reason": why.0})).collect::<Value>(),
            "summary": {"prompts": snapshot.entries().len(), "examples": examples, "errors": errors, "warnings": warnings},
        }))?;
    } else {
        output::styled(
            &found
                .iter()
                .map(|finding| report::full(&snapshot, context.dir(), finding))
                .collect::<String>(),
        )?;
        if args.skipped {
            output::table(
                &skipped
                    .iter()
                    .map(|(path, why)| vec![slash_path(path), format!("skipped: {}", why.0)])
                    .collect::<Vec<_>>(),
                output::Long::Kept,
            )?;
        }
        output::result(&summary(&snapshot, args, [examples, errors, warnings]))?;
    }
    context.mention_if_empty(&snapshot);
    if errors > 0 || (args.strict && warnings > 0) {
        Err(Failure::ALREADY_REPORTED)
    } else {
        Ok(())
    }
}

fn summary(snapshot: &Snapshot, args: &Args, [examples, errors, warnings]: [usize; 3]) -> String {
    let counts = [
        (snapshot.entries().len(), "prompt"),
        (examples, "example"),
        (errors, "error"),
        (warnings, "warning"),
    ];
    let [prompts, examples, errors, warnings] =
        counts.map(|(number, noun)| output::count(number, noun));
    let skipped = match (snapshot.skipped().len(), args.skipped) {
        (0, _) => String::new(),
        (files, listed) => format!(
            "; {} skipped{}",
            output::count(files, "other file"),
            if listed { "" } else { " (--skipped says why)" }
        ),
    };
    format!("{prompts} and {examples} checked: {errors}, {warnings}{skipped}\n")
}

fn as_json(finding: &Diagnostic) -> Value {
    let (line, column) = finding.line_and_column();
    json!({
        "file": slash_path(&finding.file),
        "line": line,
        "column": column,
        "severity": finding.severity,
        "code": finding.code,
        "message": finding.message,
        "hint": finding.hint,
    })
}
