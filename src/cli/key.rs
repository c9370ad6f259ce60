//! `cuedeck key`: the keys that HTTP callers present.

use serde_json::json;

use super::{As, Context, Failure, output};
use crate::access::{Caller, Persona};
use crate::server::connect::key_command;
use crate::state::keys::{self, Key, KeyFile};

/// Add, list and revoke the keys that HTTP callers present
///
/// A caller sends its key as `Authorization: Bearer KEY` or `X-API-Key: KEY`. Only a hash is kept,
/// in the state folder. A running server applies each change at once.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck key add laptop
  cuedeck key add owner --as admin
  cuedeck key add newsroom --group editors
  cuedeck key revoke laptop")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a key and print it; it can't be shown again
    #[command(mut_arg("persona", |persona| persona.help("Who the key acts as [default: authenticated]")))]
    Add {
        /// What the key is called in lists and logs
        name: String,
        #[command(flatten)]
        caller: As,
    },
    /// Show each key's name, caller and date
    List {
        /// Print {"keys": [...]}
        #[arg(long)]
        json: bool,
    },
    /// Revoke a key, and close the streams that it has open
    Revoke {
        /// The name that the key was made with
        name: String,
    },
}

pub fn run(args: Args, context: &Context) -> Result<(), Failure> {
    let state = context.state_dir();
    match args.action {
        Action::Add { name, caller } => {
            let caller = if caller.is_given() {
                caller.caller()?
            } else {
                Caller::new(Persona::Authenticated, [])
            };
            // A key made for a mistyped folder would be stored where no server looks for it.
            if !context.dir().is_dir() {
                output::remark(format_args!(
                    "there is no library at {}; is --dir right?",
                    context.dir().display()
                ));
            }
            let remark = format!("Key {name} acts as {caller}. It can't be shown again.");
            output::result(&format!("{}\n", keys::add(&state, &name, caller)?))?;
            output::remark(remark);
        }
        Action::List { json } => list(context, json)?,
        Action::Revoke { name } => {
            keys::revoke(&state, &name)?;
            output::remark(format_args!("Revoked key {name}."));
        }
    }
    Ok(())
}

fn list(context: &Context, as_json: bool) -> Result<(), Failure> {
    let state = &context.state_dir();
    let mut keys = Vec::new();
    for KeyFile { path, key } in keys::list(state)? {
        match key {
            Ok(key) => keys.push(key),
            Err(error) => output::remark(format_args!(
                "{} can't be read, so its key is refused: {error}",
                path.display()
            )),
        }
    }
    keys.sort_by(|a, b| a.name.cmp(&b.name));
    if as_json {
        return output::json(&json!({"keys": keys}));
    }
    if keys.is_empty() {
        output::remark(match key_command(context.dirs(), state, None) {
            Ok(command) => format!("There are no keys. `{command}` makes one."),
            Err(_) => "There are no keys.".to_owned(),
        });
    }
    let row = |key: Key| {
        vec![
            key.name,
            key.created.strftime("%F").to_string(),
            key.caller.to_string(),
        ]
    };
    output::table(
        &keys.into_iter().map(row).collect::<Vec<_>>(),
        output::Long::Kept,
    )
}
