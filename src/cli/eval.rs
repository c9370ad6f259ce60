//! `cuedeck eval`: the examples run on models, and compared with a git revision.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Context, Failure, eval_table, models, output, request};
use crate::diagnostic::printable;
use crate::eval::{Case, Outcome, Plan, Report, Status, Update};
use crate::model::{Cache, Progress};
use crate::registry::Snapshot;

/// Run the examples on a model, and check the answers
///
/// Each example that has `answer` is rendered as its own caller and sent to each model. The exit code
/// is 1 if an answer of the current version fails or can't be had.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck eval                             every example that has `answer`
  cuedeck eval review_diff --against HEAD  did my change make it better?
  cuedeck eval -m local -m claude --repeat 5 --junit eval.xml")]
pub struct Args {
    /// The prompts to run [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// PROVIDER:MODEL, or a name from your models.toml; can be repeated [default: $CUEDECK_MODEL, or that file's default]
    #[arg(long = "model", short, value_name = "MODEL")]
    models: Vec<String>,
    /// Also run the same examples on the prompts of this git revision
    #[arg(long, value_name = "REF")]
    against: Option<String>,
    /// How many answers to get for each example
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = up_to(1000))]
    repeat: usize,
    /// How many requests to make at once
    #[arg(long, short, value_name = "N", default_value_t = 4, value_parser = up_to(256))]
    jobs: usize,
    /// Neither use nor keep cached answers
    #[arg(long)]
    no_cache: bool,
    /// Print {"results": [...], "summary": {...}}
    #[arg(long)]
    json: bool,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "PATH")]
    junit: Option<PathBuf>,
}

fn up_to(limit: u64) -> RangedU64ValueParser<usize> {
    (1..=limit).into()
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let library = context.open()?;
    let revision = args.against.as_deref().map(|it| library.at_revision(it));
    let against = revision.transpose()?.map(|revision| {
        revision.notes.iter().for_each(output::remark);
        revision.snapshot
    });
    let cases = cases(&args.names, &library.snapshot(), against.as_deref())?;
    let known = models::load()?;
    let mut plan = Plan {
        cases,
        models: models::choose(&known, &args.models)?,
        judge: None,
        repeat: args.repeat,
        jobs: args.jobs,
        ask_again: false,
    };
    plan.choose_judge(&known)?;
    // Write the report once now, so that a bad path fails before any model is called.
    write_junit(args.junit.as_deref(), String::new)?;
    let cache = (!args.no_cache).then(|| Cache::open(&context.state_dir()));
    let cache = cache.transpose().unwrap_or_else(|error| {
        output::remark(format_args!("answers can't be cached: {error}"));
        None
    });
    match plan.cases.is_empty() {
        true => output::remark("no example has `answer`, so there is nothing to run"),
        false => models::announce(plan.models.iter().chain(&plan.judge)),
    }

    let (outcomes, was_interrupted) = run_with_progress(&plan, cache.as_ref())?;
    let report = Report {
        plan: &plan,
        outcomes: &outcomes,
        is_comparison: against.is_some(),
    };
    match args.json {
        true => output::json(&report.json())?,
        false => output::styled(&eval_table::text(&report, args.against.as_deref()))?,
    }
    write_junit(args.junit.as_deref(), || report.junit())?;
    match report.summary().status() {
        _ if was_interrupted => Err(Failure::INTERRUPTED),
        Status::Pass => Ok(()),
        Status::Fail | Status::Error => Err(Failure::ALREADY_REPORTED),
    }
}

fn cases(
    names: &[String],
    snapshot: &Snapshot,
    against: Option<&Snapshot>,
) -> Result<Vec<Case>, Failure> {
    let entries = snapshot.entries().iter();
    if names.is_empty() {
        let cases = entries.flat_map(|entry| Case::all_of(snapshot, entry, against));
        return Ok(cases.collect());
    }
    let mut cases = Vec::new();
    for name in indexmap::IndexSet::<&String>::from_iter(names) {
        let entry = snapshot.entry(name).ok_or_else(|| {
            let near = request::did_you_mean(name, entries.clone().map(|it| it.name.as_str()));
            Failure::problem(format_args!("no prompt is called `{name}`{near}"))
        })?;
        let found = Case::all_of(snapshot, entry, against);
        if found.is_empty() {
            return Err(Failure::problem(format_args!(
                "`{name}` has nothing to run: it needs to be enabled, and to have an example with `answer`"
            )));
        }
        cases.extend(found);
    }
    Ok(cases)
}

/// One outcome for each trial, and whether a signal stopped the run.
fn run_with_progress(plan: &Plan, cache: Option<&Cache>) -> Result<(Vec<Outcome>, bool), Failure> {
    let unfinished = Outcome::error("interrupted before the answer was graded");
    let outcomes = RefCell::new(vec![unfinished; plan.trials().len()]);
    // The bar draws only if stderr is a terminal.
    let style = ProgressStyle::with_template("{bar:24} {pos} of {len}, {elapsed} {wide_msg}")?;
    let bar = ProgressBar::new(plan.trials().len() as u64).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(250));
    let on_update = |index: usize, update: Update| match update {
        Update::Progress(Progress::Text(_)) => {}
        Update::Progress(Progress::Waiting(why)) => bar.set_message(printable(why).into_owned()),
        Update::Done(outcome) => {
            outcomes.borrow_mut()[index] = outcome;
            bar.set_message("");
            bar.inc(1);
        }
    };
    let finished = models::until_interrupted(plan.run(cache, &on_update));
    bar.finish_and_clear();
    Ok((outcomes.into_inner(), finished?.is_none()))
}

fn write_junit(path: Option<&Path>, xml: impl FnOnce() -> String) -> Result<(), Failure> {
    let Some(path) = path else {
        return Ok(());
    };
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| fs::write(path, xml()))
        .map_err(|error| {
            Failure::problem(format_args!("{} can't be written: {error}", path.display()))
        })
}
