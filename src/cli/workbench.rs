//! `cuedeck` with no command: the workbench.

use std::env;
use std::io::{self, IsTerminal};
use std::path::Path;

use super::context::other_folders;
use super::{As, Context, Failure, output, serve};
use crate::state::preferences::Preferences;
use crate::tui::{self, Config, Options, Place, StdioClient, Versions};

#[derive(clap::Args)]
#[command(next_help_heading = "Workbench", about = None, long_about = None)]
#[group(id = "workbench")]
pub struct Args {
    /// Start with the HTTP server on; port 0 picks one [default: 127.0.0.1:7411]
    #[arg(long, value_name = "ADDR")]
    http: Option<Option<String>>,
    /// Also serve MCP on stdin and stdout, and draw on the controlling terminal
    #[arg(long)]
    stdio: bool,
    #[command(flatten)]
    caller: As,
    /// A theme's name, or a .toml file
    #[arg(long, value_name = "NAME")]
    theme: Option<String>,
}

impl Args {
    pub fn is_given(&self) -> bool {
        self.http.is_some() || self.stdio || self.caller.is_given() || self.theme.is_some()
    }
}

pub fn run(args: Args, context: &Context) -> Result<(), Failure> {
    let caller = args.caller.caller()?;
    let state = context.state_dir();
    let no_color = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let config = Config::load(
        tui::user_folder().as_deref(),
        Preferences::load(&state),
        args.theme.as_deref(),
        no_color,
    )
    .map_err(Failure::usage)?;

    let stdio = match args.stdio.then(tui::take_stdio).transpose()? {
        Some(Some((input, output))) => Some(StdioClient { input, output }),
        Some(None) => {
            output::remark(
                "there is no terminal to draw the workbench on, so this only serves stdio",
            );
            return serve::run(&serve::Args::stdio(args.caller), context);
        }
        None if io::stdin().is_terminal() && io::stdout().is_terminal() => None,
        None => {
            return Err(Failure::usage(
                "the workbench needs a terminal; for an MCP client use `cuedeck serve`, and `cuedeck --help` lists the other commands",
            ));
        }
    };
    let dir = context.dir();
    let (library, nearby) = match dir.exists() {
        true => (context.open_silently()?, other_folders(dir)),
        false => (
            context.open_even_if_missing(),
            other_folders(Path::new(".")),
        ),
    };
    Ok(tui::run(Options {
        place: Place {
            name: with_tilde(library.root()),
            nearby,
            versions: Versions::of(library.clone()),
        },
        library,
        state,
        follow_links: context.follow_links(),
        config,
        caller,
        http: args.http.is_some(),
        address: args.http.flatten(),
        stdio,
    })?)
}

/// A path with `~` in place of the home folder.
fn with_tilde(folder: &Path) -> String {
    let below_home =
        env::home_dir().and_then(|home| Some(Path::new("~").join(folder.strip_prefix(home).ok()?)));
    below_home
        .as_deref()
        .unwrap_or(folder)
        .display()
        .to_string()
}
