//! cuedeck's own prompt files: YAML, JSON, TOML, and Markdown with the same keys as front matter.

use std::borrow::Cow;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{drupal, foreign};
use crate::access::Persona;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::format::descriptor::{Descriptor, Format, Save, Skip};
use crate::format::document::Document;
use crate::format::field::Field;
use crate::format::messages::{self, MessageFile};
use crate::format::notation::{Keys, Notation, Style, typed};
use crate::format::restricting_keys::refuse_near_misses;
use crate::format::restrictions;
use crate::format::values::{
    Problems, bad_value, entries, has_any_key, items, key_in, map, non_blank, scalar_text,
    unless_empty, unless_problems,
};
use crate::prompt::{
    Argument, ArgumentKind, ChoiceSource, Example, Message, Prompt, PromptName, Syntax,
};
use crate::spelling::nearest;

/// A YAML, JSON or TOML file with none of these keys is not a prompt.
pub const PROMPT_KEYS: [&str; 5] = ["body", "messages", "arguments", "args", "prompt"];
pub const NO_PROMPT_KEYS: Skip =
    Skip("it has none of the keys body, messages, arguments, args and prompt");
pub const MISPLACED_PROMPT_KEY: Skip =
    Skip("its `prompt` or `body` is misspelt, or is inside another key");

const DESCRIPTOR: Descriptor = Descriptor {
    label: "cuedeck YAML",
    file_pattern: "{}.yaml",
    usual_folders: &[],
    syntax: Syntax::Jinja,
    yaml_style: Style::Plain,
    matches: |path, _| Notation::of(path) == Some(Notation::Yaml),
    skip: skip_other_data,
    name,
    read,
    to_tree: |save| to_tree(save, false),
    // These files can hold every field.
    lacks: |_| None,
};

pub const YAML: Format = Format(&DESCRIPTOR);

pub const JSON: Format = Format(&Descriptor {
    label: "cuedeck JSON",
    file_pattern: "{}.json",
    matches: |path, _| Notation::of(path) == Some(Notation::Json),
    ..DESCRIPTOR
});

pub const TOML: Format = Format(&Descriptor {
    label: "cuedeck TOML",
    file_pattern: "{}.toml",
    matches: |path, _| Notation::of(path) == Some(Notation::Toml),
    ..DESCRIPTOR
});

pub const MARKDOWN: Format = Format(&Descriptor {
    label: "cuedeck Markdown",
    file_pattern: "{}.md",
    matches: |_, tree| {
        tree.get("syntax").is_some() || items(&tree["arguments"]).any(Value::is_object)
    },
    skip: foreign::skip_project_document,
    // A skill's `name` has to be hyphenated for its own tool.
    name: |base, tree| {
        name(
            base,
            &json!({"name": snake_case_name(tree).map_or(tree["name"].clone(), |it| json!(*it))}),
        )
    },
    read: read_markdown,
    to_tree: |save| to_tree(save, true),
    lacks: |field| {
        (field == Field::Messages).then_some("this format holds one user message of text")
    },
    ..DESCRIPTOR
});

// `name` and `restrictions` read some of these keys. They are here for the schema and for `typed`.
/// A prompt: `body` or `messages`, and what describes and restricts it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "cuedeck prompt")]
pub struct PromptFile {
    /// What clients ask for. Omitted: the file's name in snake_case.
    #[schemars(regex(pattern = "^[a-z0-9_]+$"), length(max = 64))]
    name: Option<String>,
    /// Former names. They still answer, under the same access, but are not listed.
    #[schemars(extend("type" = ["array", "string", "null"]))]
    aliases: Option<Vec<String>>,
    title: Option<String>,
    description: Option<String>,
    /// False keeps the prompt but serves it to nobody.
    enabled: Option<bool>,
    /// Omitted: inherited from `target`, else from the first matching rule, else admin.
    access: Option<Persona>,
    /// Only admin, and authenticated callers in one of these groups, get the prompt.
    #[schemars(extend("type" = ["array", "string", "null"]))]
    groups: Option<Vec<String>>,
    /// The collection or view to inherit access from.
    target: Option<String>,
    syntax: Option<Syntax>,
    arguments: Option<Vec<ArgumentFile>>,
    /// Another spelling of `arguments`.
    args: Option<Vec<ArgumentFile>>,
    /// The template of one user message.
    body: Option<String>,
    /// In place of `body`: several turns, or content other than text.
    messages: Option<Vec<MessageFile>>,
    /// Saved inputs: they fill the preview, and `cuedeck check` runs them.
    examples: Option<Vec<Example>>,
    /// Codes of warnings to silence for this prompt.
    allow: Option<Vec<Code>>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Argument")]
struct ArgumentFile {
    /// The template reads it as `args.NAME`.
    name: String,
    label: Option<String>,
    description: Option<String>,
    #[serde(default)]
    required: bool,
    #[serde(default, rename = "type")]
    kind: ArgumentKind,
    /// Taken when the argument is not given.
    #[schemars(extend("type" = ["string", "number", "boolean", "null"]))]
    default: Option<String>,
    /// The only values allowed, matched exactly.
    #[schemars(extend("items" = {"type": ["string", "number", "boolean"]}))]
    choices: Option<Vec<String>>,
    choices_from: Option<SourceFile>,
}

/// Live choices, from one of `collection`, `view` and `provider`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ChoicesFrom")]
struct SourceFile {
    collection: Option<String>,
    view: Option<String>,
    provider: Option<String>,
    /// The field of each object or row. Omitted: `id`.
    field: Option<String>,
}

/// Skips a data file that is not a prompt, with a warning if it seems meant to be one.
pub fn skip_other_data(path: &Path, tree: &Value, _: &str) -> Option<Skip> {
    if has_any_key(tree, &PROMPT_KEYS) {
        return drupal::skip_other_config(path, tree);
    }
    let has_text = |tree: &Value| {
        entries(tree).any(
            |(key, value)| match nearest(key, ["body", "prompt", "messages"]) {
                Some("messages") => items(value).any(|item| item.get("role").is_some()),
                found => found.is_some() && value.is_string(),
            },
        )
    };
    // Other programs' settings may have a nested `body` too, but it is rarely their only key.
    let may_be_wrapped = Notation::of(path) == Some(Notation::Toml)
        || entries(tree).count() == 1
        || has_any_key(tree, &["description", "access"]);
    let is_misplaced =
        has_text(tree) || (may_be_wrapped && entries(tree).any(|(_, it)| has_text(it)));
    let by_keys = match is_misplaced {
        true => MISPLACED_PROMPT_KEY,
        false => NO_PROMPT_KEYS,
    };
    drupal::skip_other_config(path, tree).or(Some(by_keys))
}

fn snake_case_name(tree: &Value) -> Option<PromptName> {
    PromptName::from_words(&scalar_text(&tree["name"])?).ok()
}

fn name(base: &Path, tree: &Value) -> Result<PromptName, Diagnostic> {
    let name = match scalar_text(&tree["name"]) {
        Some(name) => PromptName::new(&name),
        None => PromptName::from_words(&base.file_name().unwrap_or_default().to_string_lossy()),
    };
    name.map_err(|error| {
        let hint = match snake_case_name(tree) {
            Some(name) => format!("try `{name}`"),
            None => "give it a short snake_case `name`".to_owned(),
        };
        Diagnostic::new(Code::BadName, error.to_string())
            .at("name")
            .hint(hint)
    })
}

fn read(_: Format, name: PromptName, document: &Document) -> Result<Prompt, Problems> {
    let mut tree = Cow::Borrowed(&document.tree);
    if tree.get("messages").is_some() {
        messages::expand_shorthand(tree.to_mut());
    }
    typed::<PromptFile>(&tree, Keys::Known)?.into_model(name, document)
}

fn read_markdown(_: Format, name: PromptName, document: &Document) -> Result<Prompt, Problems> {
    let tree = &document.tree;
    refuse_near_misses(tree, &[])?;
    if let Some(key) = ["body", "messages"]
        .into_iter()
        .find(|key| tree.get(key).is_some())
    {
        let message = format!("`{key}` does not belong in front matter");
        let hint = "the text after it is the body; use a YAML file for more";
        return Err(vec![bad_value(&message, key).hint(hint)]);
    }
    let mut file: PromptFile = typed(tree, Keys::KnownBelowTop)?;
    file.body = document.body().map(str::to_owned);
    file.into_model(name, document)
}

impl PromptFile {
    fn into_model(self, name: PromptName, document: &Document) -> Result<Prompt, Problems> {
        let mut problems = Problems::new();
        if self.arguments.is_some() && self.args.is_some() {
            let message = "`arguments` and `args` are one key; keep one of them";
            problems.push(bad_value(message, "args"));
        }
        let arguments = self.arguments.or(self.args).into_iter().flatten();
        let arguments = arguments
            .enumerate()
            .map(|(index, file)| file.into_model(index, &mut problems))
            .collect();
        let messages = match (self.body, self.messages) {
            (Some(body), None) => vec![Message::user(body)],
            (None, Some(files)) => messages::read(files, &mut problems),
            (body, _) => {
                let message = match body {
                    Some(_) => "a prompt has `body` or `messages`, not both",
                    None => "a prompt needs `body` or `messages`",
                };
                problems.push(bad_value(message, "body"));
                Vec::new()
            }
        };
        let prompt = Prompt {
            aliases: self.aliases.unwrap_or_default(),
            title: non_blank(self.title),
            description: non_blank(self.description),
            syntax: self.syntax.unwrap_or_default(),
            arguments,
            messages,
            examples: self.examples.unwrap_or_default(),
            allow: self.allow.unwrap_or_default(),
            ..Prompt::new(name, "")
        };
        restrictions::apply(unless_problems(prompt, problems)?, &document.tree, document)
    }
}

impl ArgumentFile {
    fn into_model(self, index: usize, problems: &mut Problems) -> Argument {
        let source = self.choices_from.and_then(|file| {
            let field = file.field.unwrap_or_else(|| "id".to_owned());
            match (file.collection, file.view, file.provider) {
                (Some(id), None, None) => Some(ChoiceSource::Collection { id, field }),
                (None, Some(id), None) => Some(ChoiceSource::View { id, field }),
                (None, None, Some(id)) => Some(ChoiceSource::Provider { id }),
                _ => {
                    let message =
                        "`choices_from` needs exactly one of `collection`, `view` and `provider`";
                    let argument = FieldPath::from("arguments").index(index);
                    problems.push(bad_value(message, argument.key("choices_from")));
                    None
                }
            }
        });
        Argument {
            name: self.name,
            label: non_blank(self.label),
            description: non_blank(self.description),
            required: self.required,
            kind: self.kind,
            default: self.default,
            choices: self.choices,
            sources: source.into_iter().collect(),
        }
    }
}

fn to_tree(save: &Save, is_markdown: bool) -> Value {
    let Save { prompt, file, .. } = *save;
    let is_stated = |key| file.get(key).is_some();
    let needs_name = is_stated("name") || save.default_name != Some(&prompt.name);
    // Without `syntax` or arguments, a Markdown file would be detected as another tool's format.
    let needs_syntax = is_stated("syntax")
        || prompt.syntax != Syntax::Jinja
        || (is_markdown && (prompt.arguments.is_empty() || file.is_null()));
    let body = prompt.body().filter(|_| !is_stated("messages"));
    let messages = prompt.messages.iter().enumerate().map(|(index, message)| {
        let old_index = save.old.messages.iter().position(|old| old == message);
        let was_list = file["messages"][old_index.unwrap_or(index)]["content"].is_array();
        messages::to_tree(message, !was_list)
    });
    let arguments = prompt.arguments.iter().map(argument_tree).collect();
    let mut entries = vec![
        ("name", json!(needs_name.then_some(&*prompt.name))),
        ("aliases", unless_empty(json!(prompt.aliases))),
        ("title", json!(prompt.title)),
        ("description", json!(prompt.description)),
    ];
    entries.extend(restrictions::to_entries(prompt, file));
    entries.extend([
        ("syntax", json!(needs_syntax.then_some(prompt.syntax))),
        ("allow", unless_empty(json!(prompt.allow))),
        (key_in(file, ["arguments", "args"]), unless_empty(arguments)),
        ("body", json!(body.filter(|_| !is_markdown))),
        (
            "messages",
            body.map_or_else(|| messages.collect(), |_| Value::Null),
        ),
        ("examples", unless_empty(json!(prompt.examples))),
    ]);
    map(entries)
}

fn argument_tree(argument: &Argument) -> Value {
    let is_typed = argument.kind != ArgumentKind::String;
    // A typed value goes unquoted, where it would read back as the same text.
    let value = |text: &String| match serde_json::from_str(text) {
        Ok(bare @ (Value::Bool(_) | Value::Number(_)))
            if is_typed && format!("{bare}") == *text =>
        {
            bare
        }
        _ => json!(text),
    };
    let list = |texts: &Vec<String>| Value::from_iter(texts.iter().map(value));
    let source = argument.sources.first().map(|source| match source {
        ChoiceSource::Collection { id, field } => json!({"collection": id, "field": field}),
        ChoiceSource::View { id, field } => json!({"view": id, "field": field}),
        ChoiceSource::Provider { id } => json!({"provider": id}),
    });
    map([
        ("name", json!(argument.name)),
        ("label", json!(argument.label)),
        ("description", json!(argument.description)),
        ("required", json!(argument.required.then_some(true))),
        ("type", json!(is_typed.then_some(argument.kind))),
        ("default", argument.default.as_ref().map(value).into()),
        ("choices", argument.choices.as_ref().map(list).into()),
        ("choices_from", source.into()),
    ])
}
