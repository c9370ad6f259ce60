//! `cuedeck render`: one prompt, as one caller gets it.

use super::request::PromptRequest;
use super::{Context, Failure, output};
use crate::clients::{self, Client, Recipient};
use crate::model::transcript;
use crate::registry::Rendered;

/// Print a prompt as a caller would get it
///
/// A prompt of one text message is printed byte for byte. Otherwise each message follows a line with
/// its role. Lookups that were withheld from the caller, or found nothing, are named on stderr.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck render draft_post title='Summer light' --as public
  git diff | cuedeck render review_diff --file diff=-
  cuedeck render commit_message change='retry uploads' --client gemini")]
pub struct Args {
    #[command(flatten)]
    request: PromptRequest,
    /// Show the reply as it is adapted for this client; `cuedeck connect --help` lists them
    #[arg(long, value_name = "NAME", value_parser = clients::parse)]
    client: Option<&'static Client>,
    /// Print {"messages": [...]}, as on the wire
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let recipient = Recipient::of(args.client);
    let rendered = args.request.render(context, &recipient, |refusal| {
        let message = recipient.in_place_of(refusal);
        message.map_or(Ok(()), |message| print(message, args.json))
    })?;
    print(rendered, args.json)
}

fn print(rendered: Rendered, as_json: bool) -> Result<(), Failure> {
    match as_json {
        true => output::json(&std::collections::BTreeMap::from([(
            "messages",
            rendered.messages,
        )])),
        false => output::result(&transcript(&rendered.messages)),
    }
}
