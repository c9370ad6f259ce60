//! `cuedeck diff`: what has changed for callers since a git revision.

use clap::builder::styling::{self, AnsiColor};
use serde_json::json;

use super::{Context, Failure, output};
use crate::diagnostic::printable;
use crate::diff::{self, Kind, Report, Sign, Style, WordMarks};

/// Show what has changed for callers since a git revision
///
/// Compares the library at REF with its files now, by what each kind of caller lists and gets. An
/// edit to a partial or to content shows with the prompts that it reaches, and a comment does not show.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck diff
  cuedeck diff origin/main --deny widened,breaking
  cuedeck diff v1.2 --markdown > review.md")]
pub struct Args {
    /// A branch, a tag or a commit
    #[arg(value_name = "REF", default_value = "HEAD")]
    revision: String,
    /// Print {"changes": [...]}
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print Markdown for a pull request
    #[arg(long)]
    markdown: bool,
    /// Exit with 1 if there is a change of one of these comma-separated kinds
    #[arg(long, value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    deny: Vec<Kind>,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let library = context.open()?;
    let old = library.at_revision(&args.revision)?;
    let report = diff::compare(&old.snapshot, &library.snapshot());
    for note in &old.notes {
        output::remark(format_args!("note: {note}"));
    }
    if args.json {
        output::json(&json!({
            "revision": args.revision,
            "commit": old.commit,
            "notes": old.notes,
            "changes": report.changes_as_json(),
        }))?;
    } else if args.markdown {
        output::result(&diff::markdown(&report, &args.revision, &old.notes))?;
    } else {
        output::styled(&text(&report, &args.revision))?;
    }

    let counts = report.counts().into_iter();
    let denied = counts.filter(|(kind, _)| args.deny.contains(kind));
    let denied: Vec<String> = denied.map(|(kind, n)| format!("{n} {kind}")).collect();
    match denied.is_empty() {
        true => Ok(()),
        false => Err(Failure::problem(format_args!(
            "there are changes that --deny refuses: {}",
            denied.join(", ")
        ))),
    }
}

fn text(report: &Report, revision: &str) -> String {
    let marks = match anstream::AutoStream::choice(&std::io::stdout()) {
        anstream::ColorChoice::Never => WordMarks::Carets,
        _ => WordMarks::Styled,
    };
    let mut text = String::new();
    for (style, piece) in diff::layout(report, marks).0 {
        let style = ansi(style);
        text += &format!("{style}{piece}{style:#}");
    }
    format!("{text}{}\n", printable(&report.summary(revision)))
}

fn ansi(style: Style) -> styling::Style {
    let plain = styling::Style::new();
    match style {
        Style::Plain => plain,
        Style::Muted | Style::Line(Sign::Same) => plain.dimmed(),
        Style::Heading(Kind::Widened | Kind::Breaking) => AnsiColor::Red.on_default().bold(),
        Style::Heading(_) => AnsiColor::Cyan.on_default().bold(),
        Style::Name => plain.bold(),
        Style::Line(Sign::Removed) => AnsiColor::Red.on_default(),
        Style::Line(Sign::Added) => AnsiColor::Green.on_default(),
        Style::ChangedWords(sign) => ansi(Style::Line(sign)).invert(),
    }
}
