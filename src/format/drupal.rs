//! The prompt config entities of Drupal's mcp_server module.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::messages::{self, MessageFile};
use super::naming::stem;
use super::native::unless_empty;
use super::notation::{Keys, typed};
use super::{GUARDING, Problems, given, map, refuse_near_misses};
use crate::diagnostic::{Code, Diagnostic};
use crate::prompt::{Argument, ChoiceSource, Prompt, PromptName, Syntax};

pub const PREFIX: &str = "mcp_server.mcp_prompt_config.";
const STATIC_LIST: &str = "static_list";

#[derive(Deserialize)]
struct File {
    id: String,
    label: Option<String>,
    title: Option<String>,
    description: Option<String>,
    status: Option<bool>,
    #[serde(default)]
    arguments: Vec<ArgumentFile>,
    messages: Vec<MessageFile>,
}

#[derive(Deserialize)]
struct ArgumentFile {
    machine_name: String,
    label: Option<String>,
    description: Option<String>,
    #[serde(default)]
    required: bool,
    #[serde(default)]
    completion_providers: Vec<ProviderFile>,
}

#[derive(Deserialize)]
struct ProviderFile {
    plugin_id: String,
    #[serde(default)]
    configuration: Value,
}

/// Whether a file has the keys that Drupal puts on all exported configuration.
pub fn is_config(path: &Path, tree: &Value) -> bool {
    let keys = ["langcode", "_core", "uuid"];
    is_named_like_config(path) && keys.iter().any(|key| tree.get(key).is_some())
}

/// A module's name and a dot come first.
fn is_named_like_config(path: &Path) -> bool {
    stem(path).contains('.')
}

/// `language/fr/` holds files of the same names with only the translated strings.
pub fn is_translation(path: &Path, tree: &Value) -> bool {
    tree.get("id").is_none()
        && is_named_like_config(path)
        && path
            .ancestors()
            .nth(2)
            .is_some_and(|folder| folder.ends_with("language"))
}

pub fn read(tree: &Value) -> Result<Prompt, Problems> {
    refuse_near_misses(tree, &["status"])?;
    refuse_near_misses(tree, &GUARDING)?;
    if let Some(key) = GUARDING.into_iter().find(|key| tree.get(key).is_some()) {
        let problem = Diagnostic::new(
            Code::UnknownKey,
            format!("a Drupal file can't hold `{key}`"),
        );
        let hint = "use `status` here and `rules` in cuedeck.yaml, or write `name` for `id` to make it a cuedeck file";
        return Err(vec![problem.at(key).hint(hint)]);
    }
    let mut tree = tree.clone();
    close_gaps(&mut tree);
    messages::spell_out(&mut tree);
    let file: File = typed(&tree, Keys::Any)?;
    let name = PromptName::new(&file.id)
        .map_err(|error| vec![Diagnostic::new(Code::BadName, error.to_string()).at("id")])?;
    let mut problems = Problems::new();
    let prompt = Prompt {
        title: given(file.title).or(given(file.label).filter(|label| *label != file.id)),
        description: given(file.description),
        enabled: file.status.unwrap_or(true),
        syntax: Syntax::Placeholders,
        arguments: file
            .arguments
            .into_iter()
            .map(ArgumentFile::into_model)
            .collect(),
        messages: messages::read(file.messages, &mut problems),
        ..Prompt::new(name, "")
    };
    if problems.is_empty() {
        Ok(prompt)
    } else {
        Err(problems)
    }
}

/// A list that lost an item in Drupal's form is exported as a map by position.
fn close_gaps(tree: &mut Value) {
    for key in ["arguments", "messages", "content", "completion_providers"] {
        let Some(list) = tree.get_mut(key) else {
            continue;
        };
        if let Some(map) = list
            .as_object_mut()
            .filter(|map| map.keys().all(|key| key.parse::<usize>().is_ok()))
        {
            *list = std::mem::take(map).into_values().collect();
        }
        list.as_array_mut()
            .into_iter()
            .flatten()
            .for_each(close_gaps);
    }
}

impl ArgumentFile {
    fn into_model(self) -> Argument {
        let mut argument = Argument {
            // Drupal requires a label, so the name stands in for none.
            label: given(self.label).filter(|label| *label != self.machine_name),
            description: given(self.description),
            required: self.required,
            ..Argument::new(self.machine_name)
        };
        for provider in self.completion_providers {
            match provider.plugin_id.as_str() {
                STATIC_LIST => argument
                    .choices
                    .get_or_insert_default()
                    .extend(static_values(&provider.configuration)),
                _ => argument.sources.push(ChoiceSource::Provider {
                    id: provider.plugin_id,
                }),
            }
        }
        argument
    }
}

/// Drupal exports a list as a list, or as a map by position, and a textarea as lines.
fn static_values(configuration: &Value) -> Vec<String> {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let only_list = || {
        configuration
            .as_object()?
            .values()
            .find(|value| value.is_array())
    };
    match configuration.get("values").or_else(only_list) {
        Some(Value::Array(values)) => values.iter().map(text).collect(),
        Some(Value::Object(values)) => values.values().map(text).collect(),
        Some(Value::String(lines)) => lines
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect(),
        _ => Vec::new(),
    }
}

pub fn tree(prompt: &Prompt, file: &Value) -> Value {
    let name = prompt.name.as_str();
    // The label serves as the title where there is none, so it has to go when the title does.
    let label = match &prompt.title {
        Some(title) => file["label"].as_str().unwrap_or(title),
        None => name,
    };
    map([
        ("langcode", json!("en")),
        ("status", json!(prompt.enabled)),
        ("dependencies", json!([])),
        ("id", json!(name)),
        ("label", json!(label)),
        ("title", json!(prompt.title)),
        (
            "description",
            json!(prompt.description.as_deref().unwrap_or_default()),
        ),
        (
            "arguments",
            prompt
                .arguments
                .iter()
                .map(|argument| argument_tree(argument, file))
                .collect(),
        ),
        (
            "messages",
            prompt
                .messages
                .iter()
                .map(|message| messages::tree(message, false))
                .collect(),
        ),
    ])
}

fn argument_tree(argument: &Argument, file: &Value) -> Value {
    let arguments = file["arguments"].as_array().into_iter().flatten();
    let written: Vec<&Value> = arguments
        .filter_map(|argument| argument["completion_providers"].as_array())
        .flatten()
        .collect();
    let list = argument
        .choices
        .iter()
        .map(|values| json!({"plugin_id": STATIC_LIST, "configuration": {"values": values}}));
    let plugins = argument.sources.iter().filter_map(|source| match source {
        ChoiceSource::Provider { id } => {
            let before = written
                .iter()
                .find(|provider| provider["plugin_id"] == **id);
            Some(before.map_or_else(
                || json!({"plugin_id": id, "configuration": []}),
                |&provider| provider.clone(),
            ))
        }
        _ => None,
    });
    map([
        (
            "label",
            json!(argument.label.as_ref().unwrap_or(&argument.name)),
        ),
        ("machine_name", json!(argument.name)),
        (
            "description",
            json!(argument.description.as_deref().unwrap_or_default()),
        ),
        ("required", json!(argument.required)),
        (
            "completion_providers",
            unless_empty(list.chain(plugins).collect()),
        ),
    ])
}
