//! `cuedeck check`: the linter and the examples, for a person or for CI.

mod sarif;

use serde_json::{Value, json};

use super::{Context, Failure, output, report};
use crate::check::{client_findings, findings, in_order};
use crate::clients::{self, Client};
use crate::diagnostic::{Diagnostic, Severity, slash_path};
use crate::text::counted;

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
    /// Print SARIF 2.1.0, for code scanning
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
    /// Also warn of what this client would hide, drop or split; can be repeated
    #[arg(long = "client", value_name = "NAME", value_parser = clients::parse)]
    clients: Vec<&'static Client>,
    /// List the files that are not prompts, with the reasons
    #[arg(long, short = 'v', alias = "verbose")]
    skipped: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let snapshot = context.open_quietly()?.snapshot();
    let for_clients = args
        .clients
        .iter()
        .flat_map(|client| client_findings(&snapshot, client));
    let found = in_order(findings(&snapshot).into_iter().chain(for_clients).collect());
    let count = |severity| found.iter().filter(|it| it.severity == severity).count();
    let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
    let prompts = snapshot.entries().len();
    let served = snapshot.gated().filter(|(_, gate)| gate.level().is_some());
    let examples = served
        .filter_map(|(entry, _)| Some(entry.prompt.as_ref()?.examples.len()))
        .sum();
    let mut skipped = snapshot.skipped().to_vec();
    skipped.sort();

    if args.sarif {
        output::json(&sarif::report(&found, context.dir()))?;
    } else if args.json {
        let skipped = skipped
            .iter()
            .map(|(path, why)| json!({"file": slash_path(path), "reason": why.0}));
        output::json(&json!({
            "diagnostics": found.iter().map(as_json).collect::<Value>(),
            "skipped": skipped.collect::<Value>(),
            "summary": {"prompts": prompts, "examples": examples, "errors": errors, "warnings": warnings},
        }))?;
    } else {
        for finding in &found {
            output::styled(&report::full(&snapshot, context.dir(), finding))?;
        }
        if args.skipped {
            let rows = skipped
                .iter()
                .map(|(path, why)| vec![slash_path(path), format!("skipped: {}", why.0)]);
            output::table(&rows.collect::<Vec<_>>(), output::Long::Kept)?;
        }
        output::result(&format!(
            "{} and {} checked: {}, {}{}\n",
            counted(prompts, "prompt"),
            counted(examples, "example"),
            counted(errors, "error"),
            counted(warnings, "warning"),
            skipped_note(skipped.len(), args.skipped),
        ))?;
    }
    context.mention_if_empty(&snapshot);
    if errors > 0 || (args.strict && warnings > 0) {
        Err(Failure::ALREADY_REPORTED)
    } else {
        Ok(())
    }
}

fn skipped_note(files: usize, listed: bool) -> String {
    let hint = if listed { "" } else { " (--skipped says why)" };
    match files {
        0 => String::new(),
        _ => format!("; {} skipped{hint}", counted(files, "other file")),
    }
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
