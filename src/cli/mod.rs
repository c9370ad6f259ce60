//! The command line. Each command has a file, with its flags, its help and its work.

mod access;
mod check;
mod connect;
mod context;
mod diff;
mod eval;
mod eval_table;
mod export;
mod failure;
mod init;
mod key;
mod list;
mod manual;
mod models;
mod new;
mod output;
mod render;
mod report;
mod request;
mod run;
mod schema;
mod serve;
mod sync;
mod usage;
mod workbench;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};

use self::context::{As, Context};
use self::failure::Failure;
use crate::registry::Extensions;

/// A workbench and MCP server for reusable prompts
///
/// With no command, opens the workbench: it lists the library's prompts, edits them, and previews
/// what each kind of caller would get. A library is a folder of YAML, Markdown, JSON or TOML files.
#[derive(Parser)]
#[command(
    name = "cuedeck",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  cuedeck init                 make a starter library in ./prompts
  cuedeck                      open it, or a project's commands and skills, in the workbench
  cuedeck --dir . --dir ~      open this project's prompts and your own
  cuedeck connect claude-code  serve them to a client

Exit codes: 0 fine, 1 a problem in what was asked for, 2 wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    workbench: workbench::Args,
    #[command(flatten)]
    context: Context,
}

#[derive(Subcommand)]
enum Command {
    Serve(serve::Args),
    List(list::Args),
    Render(render::Args),
    Run(run::Args),
    Check(check::Args),
    Eval(eval::Args),
    Diff(diff::Args),
    Access(access::Args),
    Usage(usage::Args),
    Init(init::Args),
    New(new::Args),
    Key(key::Args),
    Connect(connect::Args),
    Sync(sync::Args),
    Export(export::Args),
    Schema(schema::Args),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// `extensions` is what the embedding program adds, or why that is invalid.
pub fn run(extensions: Result<Extensions, impl std::error::Error>) -> ExitCode {
    let Err(failure) = dispatch(Cli::parse(), extensions) else {
        return ExitCode::SUCCESS;
    };
    if let Some(message) = &failure.message {
        output::error(message);
    }
    failure.code.into()
}

/// When a global flag stands on both sides of a command's name, clap keeps only the later values.
fn dirs_before_command() -> Vec<PathBuf> {
    let command = Cli::command().mut_arg("dir", |dir| dir.global(false).env(None));
    let matches = command.ignore_errors(true).try_get_matches().ok();
    let dirs = matches.and_then(|mut matches| matches.remove_many("dir"));
    dirs.into_iter().flatten().collect()
}

fn dispatch(
    cli: Cli,
    extensions: Result<Extensions, impl std::error::Error>,
) -> Result<(), Failure> {
    let Cli {
        command,
        workbench,
        mut context,
    } = cli;
    context.extensions = Arc::new(extensions?);
    context.choose_dirs(dirs_before_command())?;
    match command {
        None => workbench::run(workbench, &context),
        Some(_) if workbench.is_given() => {
            Err(Failure::usage("a command's own flags go after its name"))
        }
        Some(Command::Serve(args)) => serve::run(&args, &context),
        Some(Command::List(args)) => list::run(&args, &context),
        Some(Command::Render(args)) => render::run(&args, &context),
        Some(Command::Run(args)) => run::run(&args, &context),
        Some(Command::Check(args)) => check::run(&args, &context),
        Some(Command::Eval(args)) => eval::run(&args, &context),
        Some(Command::Diff(args)) => diff::run(&args, &context),
        Some(Command::Access(args)) => access::run(&args, &context),
        Some(Command::Usage(args)) => usage::run(&args, &context),
        Some(Command::Init(args)) => init::run(&args, &context),
        Some(Command::New(args)) => new::run(args, &context),
        Some(Command::Key(args)) => key::run(args, &context),
        Some(Command::Connect(args)) => connect::run(&args, &context),
        Some(Command::Sync(args)) => sync::run(args, &context),
        Some(Command::Export(args)) => export::run(&args, &context),
        Some(Command::Schema(args)) => schema::run(&args),
        Some(Command::Completions(args)) => args.run(Cli::command()),
        Some(Command::Man(args)) => args.run(Cli::command()),
    }
}
