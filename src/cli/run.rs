//! `cuedeck run`: one prompt sent to one model, with the answer streamed to stdout.

use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal};

use super::request::PromptRequest;
use super::{Context, Failure, models, output};
use crate::clients::Recipient;
use crate::model::{Client, Progress, Request};

/// Send a prompt to a model, and print the answer
///
/// The model gets exactly the messages that `cuedeck render` prints. The answer streams to stdout, and
/// the time and the provider's token counts go to stderr.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck run draft_post title='Summer light' --model ollama:llama3.2
  git diff | cuedeck run review_diff --file diff=-")]
pub struct Args {
    #[command(flatten)]
    request: PromptRequest,
    /// PROVIDER:MODEL, or a name from your models.toml [default: $CUEDECK_MODEL, or that file's default]
    #[arg(long, short)]
    model: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let rendered = args
        .request
        .render(context, &Recipient::of(None), |_| Ok(()))?;
    let chosen = models::choose(&models::load()?, args.model.as_slice())?;
    let model = &chosen[0];
    models::announce(&chosen);

    let (line_is_open, written) = (Cell::new(false), RefCell::new(Ok(())));
    let on_progress = |progress: Progress| match progress {
        Progress::Text("") => {}
        Progress::Text(text) => {
            line_is_open.set(!text.ends_with('\n'));
            if let Err(failure) = output::partial_result(text) {
                *written.borrow_mut() = Err(failure);
            }
        }
        Progress::Waiting(message) => output::remark(message),
    };
    let client = Client::default();
    let asking = client.ask(model, Request::new(&rendered.messages), &on_progress);
    let answer = models::until_interrupted(asking);
    if line_is_open.get() && io::stdout().is_terminal() {
        output::partial_result("\n")?;
    }
    let answer = answer?.ok_or(Failure::INTERRUPTED)??;
    output::remark(format_args!("{}: {}", model.name, answer.statistics()));
    written.into_inner()
}
