//! `cuedeck new`: a prompt to start from.

use super::{Context, Failure, output};
use crate::access::Persona;
use crate::format::{Field, Format};
use crate::prompt::{Prompt, PromptName};

/// Make a new prompt, in the folder's own format, and print its path
///
/// Until it has an access level, a target or a rule, only admin gets it. No file is overwritten.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck new summarize_thread --description 'Sum up a long thread' --access public
  cuedeck new release-notes --skill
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
    /// Make an Agent Skill: a folder with a SKILL.md, whose name has hyphens
    #[arg(long)]
    skill: bool,
}

pub fn run(args: Args, context: &Context) -> Result<(), Failure> {
    let library = context.open_even_if_missing();
    let snapshot = library.snapshot();
    let format = if args.skill {
        Format::SKILL
    } else {
        snapshot.format()
    };
    if let Some(why) = args.access.and(format.lacks(Field::Access)) {
        return Err(Failure::problem(why));
    } else if args.name.contains(['/', '\\']) {
        return Err(Failure::problem(
            "a prompt's name is not a path; make it, then move its file",
        ));
    }
    let name = if format.lacks(Field::Name).is_some() {
        PromptName::from_path(&args.name)
    } else {
        PromptName::from_words(&args.name)
    }?;
    let body = match format.is_skill() {
        true => "Write the instructions here.\n",
        false => "Write the prompt here.\n",
    };
    let prompt = Prompt {
        description: args.description,
        access: args.access,
        ..Prompt::new(name, body)
    };
    let draft = match args.skill {
        true => snapshot.new_skill_draft(&prompt),
        false => snapshot.new_draft(&prompt),
    };
    let draft = draft.map_err(|problem| Failure::problem(problem.message))?;
    library.save(&draft, false)?;
    output::result(&format!("{}\n", context.dir().join(&draft.path).display()))
}
