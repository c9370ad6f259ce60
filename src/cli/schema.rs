//! `cuedeck schema`: JSON Schemas for our files, made from the types that read them.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::json;

use super::{Failure, output};
use crate::format::PromptFile;
use crate::format::data::{CollectionFile, ViewFile};
use crate::settings::Settings;

/// Print the JSON Schema of a kind of file, for editors to complete and validate with
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  cuedeck schema prompt > prompts/_prompt.schema.json
and then, as the first line of a prompt's file:
  # yaml-language-server: $schema=_prompt.schema.json")]
pub struct Args {
    /// The kind of file
    #[arg(default_value = "prompt")]
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A prompt in YAML
    Prompt,
    /// cuedeck.yaml
    Settings,
    /// _content/*/_collection.yaml
    Collection,
    /// _views/*.yaml
    View,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let generator = SchemaSettings::draft07()
        .with_transform(RecursiveTransform(close_keys))
        .into_generator();
    output::json(&match args.kind {
        Kind::Prompt => generator.into_root_schema_for::<PromptFile>(),
        Kind::Settings => generator.into_root_schema_for::<Settings>(),
        Kind::Collection => generator.into_root_schema_for::<CollectionFile>(),
        Kind::View => generator.into_root_schema_for::<ViewFile>(),
    })
}

/// As in loading: an unknown key is an error, unless it is the user's own.
fn close_keys(schema: &mut Schema) {
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".to_owned(), false.into());
        schema.insert("patternProperties".to_owned(), json!({"^x-": true}));
    }
}
