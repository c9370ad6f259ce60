//! `cuedeck completions` and `cuedeck man`, both generated from the definitions of the flags.

use clap::Command;
use clap_mangen::Man as Page;

use super::{Failure, output};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(cuedeck completions bash)
  cuedeck completions fish > ~/.config/fish/completions/cuedeck.fish")]
pub struct Completions {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, mut root: Command) -> Result<(), Failure> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut root, "cuedeck", &mut script);
        output::result(&String::from_utf8(script)?)
    }
}

/// Print the man page, or a command's
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck man | man -l -
  cuedeck man serve > ~/.local/share/man/man1/cuedeck-serve.1")]
pub struct Man {
    /// Such as `serve`, or `key add`
    command: Vec<String>,
}

impl Man {
    pub fn run(self, root: Command) -> Result<(), Failure> {
        let mut root = root.disable_help_subcommand(true);
        root.build();
        let command = self
            .command
            .iter()
            .try_fold(&root, |parent, name| parent.find_subcommand(name));
        let command = command.ok_or_else(|| {
            Failure::usage(format_args!(
                "there is no command `{}`",
                self.command.join(" ")
            ))
        })?;
        let mut page = Vec::new();
        Page::new(command.clone()).render(&mut page)?;
        output::result(&String::from_utf8(page)?)
    }
}
