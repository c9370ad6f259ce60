//! The prompt config entities of Drupal's mcp_server module.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::diagnostic::{Code, Diagnostic};
use crate::format::descriptor::{Descriptor, Format, Save, Skip};
use crate::format::document::Document;
use crate::format::field::Field;
use crate::format::messages::{self, MessageFile};
use crate::format::notation::{Keys, Notation, Style, typed};
use crate::format::restricting_keys::{KEYS, METADATA, refuse_near_misses};
use crate::format::restrictions::left_blank;
use crate::format::values::{
    Problems, entries, has_any_key, items, map, non_blank, scalar_text, unless_empty,
    unless_problems,
};
use crate::prompt::{Argument, ChoiceSource, Prompt, PromptName, Syntax};

const PREFIX: &str = "mcp_server.mcp_prompt_config.";
const STATIC_LIST: &str = "static_list";

pub const FORMAT: Format = Format(&Descriptor {
    label: "Drupal",
    file_pattern: "mcp_server.mcp_prompt_config.{}.yml",
    usual_folders: &[],
    syntax: Syntax::Placeholders,
    yaml_style: Style::Drupal,
    matches,
    skip: |path, tree, _| skip_translation(path, tree),
    name,
    read,
    to_tree,
    lacks,
});

fn lacks(field: Field) -> Option<&'static str> {
    use Field::*;
    Some(match field {
        Name | Title | Description | Enabled | Arguments | ArgumentLabel | Choices | Provider
        | Messages => return None,
        Access | Groups | Target => {
            "Drupal files hold no access; `rules` in cuedeck.yaml opens them"
        }
        Syntax => "Drupal files always use placeholders",
        ArgumentType => "Drupal arguments are always text",
        ArgumentDefault => "Drupal arguments have no default",
        ChoicesFrom => "Drupal takes choices from providers, not from content",
        Aliases | Examples | Allow => "Drupal's import would refuse cuedeck's keys",
    })
}

#[derive(Deserialize)]
struct ConfigFile {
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

fn matches(path: &Path, tree: &Value) -> bool {
    let has_prefix = || {
        path.file_name()
            .is_some_and(|it| it.to_string_lossy().starts_with(PREFIX))
    };
    Notation::of(path) == Some(Notation::Yaml)
        && (has_prefix() || (has_any_key(tree, &["id"]) && has_any_key(tree, &["messages"])))
}

/// Skips a YAML file that has the keys that Drupal puts on all exported configuration.
pub fn skip_other_config(path: &Path, tree: &Value) -> Option<Skip> {
    let is_config = is_named_like_config(path) && has_any_key(tree, &["langcode", "_core", "uuid"]);
    skip_translation(path, tree).or(is_config.then_some(Skip("it is other Drupal configuration")))
}

/// `language/fr/` holds files of the same names with only the translated strings.
fn skip_translation(path: &Path, tree: &Value) -> Option<Skip> {
    let is_translation = tree.get("id").is_none()
        && is_named_like_config(path)
        && path.ancestors().nth(2)?.ends_with("language");
    is_translation.then_some(Skip("it is a Drupal translation"))
}

/// A configuration file's name starts with its module's name and a dot.
fn is_named_like_config(path: &Path) -> bool {
    Notation::of(path) == Some(Notation::Yaml) && path.with_extension("").extension().is_some()
}

fn name(base: &Path, tree: &Value) -> Result<PromptName, Diagnostic> {
    let file_name = base.file_name().unwrap_or_default().to_string_lossy();
    let name = match scalar_text(&tree["id"]) {
        Some(id) => PromptName::new(&id),
        None => PromptName::from_words(file_name.trim_start_matches(PREFIX)),
    };
    name.map_err(|error| Diagnostic::new(Code::BadName, error.to_string()).at("id"))
}

fn read(format: Format, name: PromptName, document: &Document) -> Result<Prompt, Problems> {
    let mut tree = document.tree.clone();
    refuse_near_misses(&tree, &["status"])?;
    if let Some(key) = KEYS
        .into_iter()
        .find(|key| tree.get(key).or(tree[METADATA].get(key)).is_some())
    {
        let message = format!("a Drupal file can't hold `{key}`");
        let hint = "use `status` here and `rules` in cuedeck.yaml, or write `name` for `id` to make it a cuedeck file";
        return Err(vec![
            Diagnostic::new(Code::UnknownKey, message)
                .at(key)
                .hint(hint),
        ]);
    } else if tree.get("status") == Some(&Value::Null) && document.is_left_blank(&"status".into()) {
        return Err(vec![left_blank("status".into())]);
    }
    restore_lists(&mut tree);
    messages::expand_shorthand(&mut tree);
    let file: ConfigFile = typed(&tree, Keys::Any)?;
    let mut problems = Problems::new();
    let prompt = Prompt {
        title: non_blank(file.title).or(non_blank(file.label).filter(|label| *label != file.id)),
        description: non_blank(file.description),
        enabled: file.status.unwrap_or(true),
        syntax: format.syntax(),
        arguments: file.arguments.into_iter().map(Argument::from).collect(),
        messages: messages::read(file.messages, &mut problems),
        ..Prompt::new(name, "")
    };
    unless_problems(prompt, problems)
}

/// A list that lost an item in Drupal's form is exported as a map by position.
fn restore_lists(tree: &mut Value) {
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
            .for_each(restore_lists);
    }
}

impl From<ArgumentFile> for Argument {
    fn from(file: ArgumentFile) -> Self {
        let mut argument = Self {
            // Drupal requires a label, so one that repeats the name counts as none.
            label: non_blank(file.label).filter(|label| *label != file.machine_name),
            description: non_blank(file.description),
            required: file.required,
            ..Self::new(file.machine_name)
        };
        for provider in file.completion_providers {
            let id = provider.plugin_id;
            if id == STATIC_LIST {
                let values = static_values(&provider.configuration);
                argument.choices.get_or_insert_default().extend(values);
            } else {
                argument.sources.push(ChoiceSource::Provider { id });
            }
        }
        argument
    }
}

/// Drupal exports a list as a list, or as a map by position, and a textarea as lines.
fn static_values(configuration: &Value) -> Vec<String> {
    let text = |value: &Value| scalar_text(value).unwrap_or_else(|| value.to_string());
    let first_list = || entries(configuration).find_map(|(_, it)| it.is_array().then_some(it));
    match configuration.get("values").or_else(first_list) {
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

fn to_tree(&Save { prompt, file, .. }: &Save) -> Value {
    let name = prompt.name.as_str();
    // The label is the fallback title, so it must be reset when the title is removed.
    let label = match &prompt.title {
        Some(title) => file["label"].as_str().unwrap_or(title),
        None => name,
    };
    let description = prompt.description.as_deref().unwrap_or_default();
    let arguments = prompt.arguments.iter().map(|it| argument_tree(it, file));
    let messages = prompt.messages.iter();
    let messages = messages.map(|message| messages::to_tree(message, false));
    map([
        ("langcode", json!("en")),
        ("status", json!(prompt.enabled)),
        ("dependencies", json!([])),
        ("id", json!(name)),
        ("label", json!(label)),
        ("title", json!(prompt.title)),
        ("description", json!(description)),
        ("arguments", arguments.collect()),
        ("messages", messages.collect()),
    ])
}

fn argument_tree(argument: &Argument, file: &Value) -> Value {
    // A plugin that the file already has keeps its configuration.
    let plugin = |id: &str| {
        let existing = items(&file["arguments"])
            .flat_map(|argument| items(&argument["completion_providers"]))
            .find(|provider| provider["plugin_id"] == id);
        existing.map_or_else(
            || json!({"plugin_id": id, "configuration": []}),
            Value::clone,
        )
    };
    let list = |values| json!({"plugin_id": STATIC_LIST, "configuration": {"values": values}});
    let plugins = argument.sources.iter().filter_map(|source| match source {
        ChoiceSource::Provider { id } => Some(plugin(id)),
        _ => None,
    });
    let providers = argument.choices.iter().map(list).chain(plugins).collect();
    let label = argument.label.as_ref().unwrap_or(&argument.name);
    let description = argument.description.as_deref().unwrap_or_default();
    map([
        ("label", json!(label)),
        ("machine_name", json!(argument.name)),
        ("description", json!(description)),
        ("required", json!(argument.required)),
        ("completion_providers", unless_empty(providers)),
    ])
}
