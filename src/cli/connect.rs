//! `cuedeck connect`: a client's configuration for this library.

use super::{As, Context, Failure, output};
use crate::clients::{self, Client};
use crate::server::connect::{Target, Via, configure, configure_shared};

/// Print the configuration that connects a client to this library
///
/// Paths are absolute and the persona is explicit, since clients start a server from an unknown
/// folder. Notes on stderr say where to put the text, how many prompts reach the client, and what
/// to approve in it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck connect claude-code
  cuedeck connect vscode --as public --http
  cuedeck connect claude-code --shared > .mcp.json")]
pub struct Args {
    #[arg(value_parser = clients::parse, help = format!("One of {}", clients::ids()))]
    client: &'static Client,
    #[command(flatten)]
    caller: As,
    /// Connect to `cuedeck serve --http`, instead of having the client start a server
    #[arg(long)]
    http: bool,
    /// Print a configuration to commit in this folder, with no absolute path and no key
    #[arg(long)]
    shared: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let target = Target {
        caller: &args.caller.caller()?,
        library: context.dirs(),
        state: &context.state_dir(),
        snapshot: &context.open()?.snapshot(),
        follow_links: context.follow_links(),
        via: if args.http {
            Via::Http { url: None }
        } else {
            Via::Stdio
        },
    };
    let configure = if args.shared {
        configure_shared
    } else {
        configure
    };
    let setup = configure(args.client, &target).map_err(Failure::problem)?;
    output::result(&setup.text)?;
    setup.notes.iter().for_each(output::remark);
    Ok(())
}
