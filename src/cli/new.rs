//! `cuedeck new`: a prompt to start from.

use super::{Context, Failure, output};
use crate::access::Persona;
use crate::format::Field;
use crate::prompt::{Prompt, PromptName};

/// Make a new prompt, in the folder's own format, and print its path
///
/// Until it has an access level, a target or a rule, only admin gets it. No file is overwritten.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck new summarize_thread --description 'Sum up a long thread' --access public
  $EDITOR \"$(cuedeck new triage_issue)\"")]
pub struct Args {
    /// The prompt's name, which is converted to snake_case
    name: String,
    /// What the prompt is for
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Who gets it
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    access: Option<Persona>,
}

pub fn run(args: Args, context: &Context) -> Result<(), Failure> {
    let library = context.open_even_if_missing();
    let snapshot = library.snapshot();
    if let Some(why) = args.access.and(snapshot.format().lacks(Field::Access)) {
        return Err(Failure::problem(why));
    } else if args.name.contains(['/', '\\']) {
        return Err(Failure::problem(
            "a prompt's name is not a path; make it, then move its file",
        ));
    }
    let name = if snapshot.format().lacks(Field::Name).is_some() {
        PromptName::from_path(&args.name)
    } else {
        PromptName::from_words(&args.name)
    }?;
    let prompt = Prompt {
        description: args.description,
        access: args.access,
        ..Prompt::new(name, "Write the prompt here.\n")
    };
    let draft = snapshot
        .new_draft(&prompt)
        .map_err(|problem| Failure::problem(problem.message))?;
    library.save(&draft, false)?;
    output::result(&format!("{}\n", context.dir().join(&draft.path).display()))
}
