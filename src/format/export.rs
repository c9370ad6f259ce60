//! Converts a prompt to another format. The result renders the same messages and is open to no
//! more callers, or else the export is refused.

use std::path::PathBuf;

use super::descriptor::Format;
use super::field::{ARGUMENT_FIELDS, Field};
use super::prompt_file::create;
use crate::access::{Gate, Persona};
use crate::prompt::{Content, Prompt, PromptName, Syntax};
use crate::template::{self, Template};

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
    /// Small differences from the source.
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

/// Converts `source`, whose current access condition is `gate`. The error says what the format
/// can't hold.
pub fn export(source: &Prompt, gate: &Gate, to: Destination) -> Result<Exported, String> {
    let format = to.format();
    if let Some(reason) = missing_field(source, format).or_else(|| missing_feature(source, to)) {
        return Err(reason.to_owned());
    }
    let (mut prompt, mut notes) = (source.clone(), Vec::new());
    prompt.name = PromptName::from_words(&source.name).map_err(|error| error.to_string())?;
    if prompt.name != source.name {
        notes.push(format!("it is called `{}` there", prompt.name));
    }
    simplify_typed_input(&mut prompt, to, &mut notes);
    translate(&mut prompt, to)?;
    if !gate.groups().is_empty() {
        prompt.groups = gate.groups().to_vec();
    }
    match (to, gate) {
        (Destination::Drupal, _) if gate.level() == Some(Persona::Public) => {}
        (Destination::Drupal, _) => {
            prompt.enabled = false;
            notes.push("Drupal would serve it to anyone, so it has `status: false`".to_owned());
        }
        _ if !prompt.groups.is_empty() && format.lacks(Field::Groups).is_some() => {
            prompt.access = Some(Persona::Admin);
            notes.push(format!(
                "{format} has no groups, so only admin gets it there"
            ));
        }
        _ if !gate.groups().is_empty() => {}
        // A target is kept, because a level alone would drop the need for a group that grants it.
        (_, Gate::Explicit(_) | Gate::Collection(..) | Gate::View(..) | Gate::Disabled) => {}
        // Rules are not exported, and the new folder may have other ones.
        _ => {
            prompt.access = Some(gate.level().unwrap_or(Persona::Admin));
            prompt.groups.clear();
        }
    }
    let has_labels = prompt.arguments.iter().any(|it| it.label.is_some());
    let optional = [
        (Field::Aliases, !prompt.aliases.is_empty(), "aliases"),
        (Field::Title, prompt.title.is_some(), "title"),
        (Field::ArgumentLabel, has_labels, "argument labels"),
        (Field::Examples, !prompt.examples.is_empty(), "examples"),
    ];
    let dropped: Vec<&str> = optional
        .into_iter()
        .filter_map(|(field, is_set, name)| format.lacks(field).and(is_set.then_some(name)))
        .collect();
    if !dropped.is_empty() {
        notes.push(format!(
            "{format} has no place for its {}",
            dropped.join(" or ")
        ));
    }
    let file = format.file_for(&prompt.name);
    let mut text = create(format, &file, &prompt).map_err(|problem| problem.message)?;
    // The CMS ends its files without a newline.
    if to == Destination::TotalCms {
        text.truncate(text.trim_end().len());
    }
    Ok(Exported {
        prompt,
        file,
        text,
        notes,
    })
}

/// Why `format` can't hold a field that changes what the prompt does.
fn missing_field(prompt: &Prompt, format: Format) -> Option<&'static str> {
    let of_prompt = [
        (Field::Enabled, !prompt.enabled),
        (Field::Messages, prompt.body().is_none()),
    ];
    let of_arguments =
        ARGUMENT_FIELDS.map(|(field, has)| (field, prompt.arguments.iter().any(has)));
    let fields = of_prompt.into_iter().chain(of_arguments);
    fields
        .filter(|&(field, is_used)| is_used && field != Field::ArgumentLabel)
        .find_map(|(field, _)| format.lacks(field))
}

/// Why the program at the destination can't do what the prompt does.
fn missing_feature(prompt: &Prompt, to: Destination) -> Option<&'static str> {
    match to {
        Destination::Native => {
            let has_several = prompt.arguments.iter().any(|it| it.sources.len() > 1);
            has_several.then_some("a cuedeck argument takes its choices from one provider at most")
        }
        Destination::Drupal => prompt.items().find_map(|(.., item)| match &item.content {
            Content::Link { .. } => Some("Drupal has no resource_link content"),
            content if content.file().is_some() => {
                Some("Drupal can't send a file from _assets/; put its bytes in the item")
            }
            _ => None,
        }),
        Destination::TotalCms => prompt.texts().find_map(|(_, text)| {
            let template = Template::new(prompt.syntax, text, &[]);
            let analysis = template.analysis();
            if analysis.uses_partials() {
                return Some("Total CMS has no partials");
            }
            (analysis.reads_caller)
                .then_some("a Total CMS template can't see `persona` or `groups`")
        }),
    }
}

/// Other formats have no free-text input. That argument becomes an ordinary one, or is removed if
/// the text doesn't use it and the destination can't append it.
fn simplify_typed_input(prompt: &mut Prompt, to: Destination, notes: &mut Vec<String>) {
    let syntax = prompt.syntax;
    let Some(name) = template::free_text(syntax).filter(|_| syntax != Syntax::Fabric) else {
        return;
    };
    let body = prompt.body().unwrap_or_default();
    let template = template::Template::new(syntax, body, &prompt.arguments);
    let has_hint = (prompt.argument(name)).is_some_and(|it| it.description.is_some());
    if template.analysis().arguments.contains_key(name) {
        notes.push(format!("`{name}` is not trimmed or escaped there"));
    } else if prompt.arguments.len() > 1 || (to == Destination::Drupal && !has_hint) {
        prompt.arguments.retain(|argument| argument.name != name);
        notes.push(format!("it has no `{name}` for further input there"));
    }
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
    for (slot, text) in prompt.clone().texts() {
        let translated = template::translate(from, prompt.syntax, text, &prompt.arguments);
        if let Some(old) = prompt.text_mut(slot) {
            *old = translated.map_err(|error| error.message)?;
        }
    }
    Ok(())
}
