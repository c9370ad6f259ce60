//! A prompt in another format: it renders the same messages to no more callers, or it is refused.

use std::path::PathBuf;

use super::field::BEHAVIOURS;
use super::{Field, Format, create};
use crate::access::{Gate, Persona};
use crate::prompt::{Content, Prompt, PromptName, Syntax};
use crate::template::{self, UseKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Destination {
    /// cuedeck's own YAML
    Native,
    /// Configuration for Drupal's mcp_server
    Drupal,
    /// Objects for Total CMS's mcp-prompt collection
    #[cfg_attr(feature = "cli", value(name = "totalcms"))]
    TotalCms,
}

pub struct Exported {
    /// The prompt as it is written.
    pub prompt: Prompt,
    pub file: PathBuf,
    pub text: String,
    /// What differs from the source without changing any message.
    pub notes: Vec<String>,
}

impl Destination {
    fn format(self) -> Format {
        match self {
            Self::Native => Format::YAML,
            Self::Drupal => Format::DRUPAL,
            Self::TotalCms => Format::TOTAL_CMS,
        }
    }
}

/// `gate` is what guards `source` where it is now. The error says what the format can't say.
pub fn export(source: &Prompt, gate: &Gate, to: Destination) -> Result<Exported, String> {
    let format = to.format();
    refuse_what_it_lacks(source, format)?;
    let (mut prompt, mut notes) = (source.clone(), Vec::new());
    prompt.name = PromptName::from_words(&source.name).map_err(|error| error.to_string())?;
    if prompt.name != source.name {
        notes.push(format!("it is called `{}` there", prompt.name));
    }
    translate(&mut prompt, to)?;
    match (to, gate) {
        (Destination::Drupal, _) if gate.level() == Some(Persona::Public) => {}
        (Destination::Drupal, _) => {
            prompt.enabled = false;
            notes.push("Drupal would serve it to anyone, so it has `status: false`".to_owned());
        }
        // A level alone could not say "and a group that grants it".
        (_, Gate::Explicit(_) | Gate::Collection(..) | Gate::View(..) | Gate::Disabled) => {}
        // The rules stay behind, and the new place may have others.
        _ => prompt.access = Some(gate.level().unwrap_or(Persona::Admin)),
    }
    let described = [
        (Field::Title, prompt.title.is_some(), "title"),
        (
            Field::ArgumentLabel,
            prompt.arguments.iter().any(|it| it.label.is_some()),
            "argument labels",
        ),
        (Field::Examples, !prompt.examples.is_empty(), "examples"),
    ];
    let dropped: Vec<&str> = described
        .into_iter()
        .filter(|&(field, has, _)| has && format.lacks(field).is_some())
        .map(|it| it.2)
        .collect();
    if !dropped.is_empty() {
        notes.push(format!(
            "{format} has no place for its {}",
            dropped.join(" or ")
        ));
    }
    let file = format.file_for(&prompt.name);
    let text = create(format, &file, &prompt).map_err(|problem| problem.message)?;
    // The CMS ends its files without a newline.
    let text = if to == Destination::TotalCms {
        text.trim_end().to_owned()
    } else {
        text
    };
    Ok(Exported {
        prompt,
        file,
        text,
        notes,
    })
}

fn refuse_what_it_lacks(prompt: &Prompt, format: Format) -> Result<(), String> {
    let behaviours = BEHAVIOURS.map(|(field, has)| (field, prompt.arguments.iter().any(has)));
    let mut needed = [
        (Field::Enabled, !prompt.enabled),
        (Field::Messages, prompt.body().is_none()),
    ]
    .into_iter()
    .chain(behaviours);
    let lacking = needed.find_map(|(field, needed)| format.lacks(field).filter(|_| needed));
    let in_drupal = |content: &Content| match content {
        Content::Link { .. } => Some("Drupal has no resource_link content"),
        _ => content
            .file()
            .map(|_| "Drupal can't send a file from _assets/; put its bytes in the item"),
    };
    let of_content = || {
        prompt
            .items()
            .filter(|_| format == Format::Drupal)
            .find_map(|(.., item)| in_drupal(&item.content))
    };
    let in_cms = |kind: UseKind| match kind {
        UseKind::Include { .. } => Some("Total CMS has no partials"),
        UseKind::Caller => Some("a Total CMS template can't see `persona` or `groups`"),
        _ => None,
    };
    let texts = prompt.texts().filter(|_| format == Format::TotalCms);
    let of_texts = || {
        texts
            .flat_map(|(_, text)| template::uses(prompt.syntax, text))
            .find_map(|found| in_cms(found.kind))
    };
    let several = prompt
        .arguments
        .iter()
        .any(|argument| format == Format::YAML && argument.sources.len() > 1);
    let of_sources =
        several.then_some("a cuedeck argument takes its choices from one provider at most");
    lacking
        .or_else(of_content)
        .or_else(of_texts)
        .or(of_sources)
        .map_or(Ok(()), |why| Err(why.to_owned()))
}

fn translate(prompt: &mut Prompt, to: Destination) -> Result<(), String> {
    let from = prompt.syntax;
    prompt.syntax = match to {
        Destination::Native if Syntax::NAMED.contains(&from) => return Ok(()),
        Destination::Native if prompt.arguments.is_empty() => {
            prompt.syntax = Syntax::Literal;
            return Ok(());
        }
        _ => to.format().syntax(),
    };
    let texts = prompt.texts().map(|(slot, text)| {
        Ok((
            slot,
            template::translate(from, prompt.syntax, text, &prompt.arguments)?,
        ))
    });
    let texts: Vec<_> = texts
        .collect::<Result<_, template::TemplateError>>()
        .map_err(|error| error.message)?;
    for (slot, text) in texts {
        prompt
            .text_mut(slot)
            .into_iter()
            .for_each(|old| old.clone_from(&text));
    }
    Ok(())
}
