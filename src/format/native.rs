//! cuedeck's own prompt files.

use std::borrow::Cow;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::document::Document;
use super::messages::{self, MessageFile};
use super::notation::{Keys, typed};
use super::{
    Format, GUARDING, Problems, blank_access, given, given_id, map, refuse_near_misses, spelling,
};
use crate::access::Persona;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::prompt::{
    Argument, ArgumentKind, ChoiceSource, Example, Message, Prompt, PromptName, Syntax,
};

/// A prompt: `body` or `messages`, and what describes and guards it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "cuedeck prompt")]
pub struct File {
    /// What clients ask for. Omitted: the file's name in snake_case.
    #[schemars(regex(pattern = "^[a-z0-9_]+$"), length(max = 64))]
    name: Option<String>,
    title: Option<String>,
    description: Option<String>,
    /// False keeps the prompt but serves it to nobody.
    enabled: Option<bool>,
    /// Omitted: inherited from `target`, else from the first matching rule, else admin.
    access: Option<Persona>,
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

pub fn read(path: &Path, document: &Document) -> Result<Prompt, Problems> {
    let mut tree = Cow::Borrowed(&document.tree);
    if tree.get("messages").is_some() {
        messages::spell_out(tree.to_mut());
    }
    typed::<File>(&tree, Keys::Known)?.into_model(path, document)
}

/// Whether a JSON file with `body` says something that Total CMS would pass over.
pub fn has_own_keys(tree: &Value) -> bool {
    let has = |map: &Value, keys: &[&str]| keys.iter().any(|key| map.get(key).is_some());
    let mut arguments = tree[spelling(tree, ["arguments", "args"])]
        .as_array()
        .into_iter()
        .flatten();
    let own = has(tree, &["syntax", "examples", "allow"])
        || arguments.any(|it| has(it, &["type", "default", "choices", "choices_from"]));
    own && !has(tree, &["id"])
}

pub fn read_markdown(path: &Path, document: &Document) -> Result<Prompt, Problems> {
    refuse_near_misses(&document.tree, &GUARDING)?;
    if let Some(key) = ["body", "messages"]
        .into_iter()
        .find(|key| document.tree.get(key).is_some())
    {
        let problem = Diagnostic::new(
            Code::BadValue,
            format!("`{key}` does not belong in front matter"),
        );
        return Err(vec![
            problem
                .at(key)
                .hint("the text after it is the body; use a YAML file for more"),
        ]);
    }
    let mut file: File = typed(&document.tree, Keys::KnownBelowTop)?;
    file.body = document.body().map(str::to_owned);
    // A skill's `name` has to be hyphenated for its own tool.
    file.name = file
        .name
        .map(|name| PromptName::from_words(&name).map_or(name, |name| name.to_string()));
    file.into_model(path, document)
}

impl File {
    fn into_model(self, path: &Path, document: &Document) -> Result<Prompt, Problems> {
        let mut problems = Problems::new();
        let problem = |message: &str, key: &str| Diagnostic::new(Code::BadValue, message).at(key);
        if self.arguments.is_some() && self.args.is_some() {
            problems.push(problem(
                "`arguments` and `args` are one key; keep one of them",
                "args",
            ));
        }
        let arguments = self
            .arguments
            .or(self.args)
            .unwrap_or_default()
            .into_iter()
            .enumerate();
        let arguments = arguments
            .filter_map(|(n, file)| file.into_model(n).map_err(|p| problems.push(*p)).ok())
            .collect();
        let messages = match (self.body, self.messages) {
            (Some(body), None) => vec![Message::user(body)],
            (None, Some(files)) => messages::read(files, &mut problems),
            (body, _) => {
                let message = body.map_or(
                    "a prompt needs `body` or `messages`",
                    |_| "a prompt has `body` or `messages`, not both",
                );
                problems.push(problem(message, "body"));
                Vec::new()
            }
        };
        let name = match &self.name {
            Some(name) => PromptName::new(name),
            None => Format::YAML.name_by_path(path),
        };
        let name = name.map_err(|error| {
            let repaired = self
                .name
                .and_then(|name| PromptName::from_words(&name).ok());
            let hint = repaired.map_or("give it a short snake_case `name`".into(), |name| {
                format!("try `{name}`")
            });
            problems.push(
                Diagnostic::new(Code::BadName, error.to_string())
                    .at("name")
                    .hint(hint),
            );
        });
        match name {
            Ok(name) if problems.is_empty() => Ok(Prompt {
                name,
                title: given(self.title),
                description: given(self.description),
                enabled: self.enabled.unwrap_or(true),
                access: self.access.or(blank_access(document)),
                target: given_id(self.target),
                syntax: self.syntax.unwrap_or_default(),
                arguments,
                messages,
                examples: self.examples.unwrap_or_default(),
                allow: self.allow.unwrap_or_default(),
            }),
            _ => Err(problems),
        }
    }
}

impl ArgumentFile {
    fn into_model(self, index: usize) -> Result<Argument, Box<Diagnostic>> {
        let source = self.choices_from.map(|file| {
            let field = file.field.unwrap_or_else(|| "id".to_owned());
            match (file.collection, file.view, file.provider) {
                (Some(id), None, None) => Ok(ChoiceSource::Collection { id, field }),
                (None, Some(id), None) => Ok(ChoiceSource::View { id, field }),
                (None, None, Some(id)) => Ok(ChoiceSource::Provider { id }),
                _ => {
                    let message =
                        "`choices_from` needs exactly one of `collection`, `view` and `provider`";
                    let field = FieldPath::from("arguments")
                        .index(index)
                        .key("choices_from");
                    Err(Diagnostic::new(Code::BadValue, message).at(field))
                }
            }
        });
        Ok(Argument {
            name: self.name,
            label: given(self.label),
            description: given(self.description),
            required: self.required,
            kind: self.kind,
            default: self.default,
            choices: self.choices,
            sources: source.transpose()?.into_iter().collect(),
        })
    }
}

pub fn tree(format: Format, path: &Path, prompt: &Prompt, old: &Prompt, file: &Value) -> Value {
    let stated = |key| file.get(key).is_some();
    let markdown = format == Format::NativeMarkdown;
    let implied_name = !stated("name")
        && format
            .name_by_path(path)
            .is_ok_and(|name| name == prompt.name);
    // Without `syntax` or arguments, a Markdown file would be another tool's.
    let implied_syntax = !stated("syntax")
        && prompt.syntax == Syntax::Jinja
        && !(markdown && (prompt.arguments.is_empty() || file.is_null()));
    let body = prompt.body().filter(|_| !stated("messages"));
    let messages = prompt.messages.iter().enumerate().map(|(n, message)| {
        let was = old
            .messages
            .iter()
            .position(|old| old == message)
            .unwrap_or(n);
        messages::tree(message, !file["messages"][was]["content"].is_array())
    });
    let arguments = prompt.arguments.iter().map(argument_tree);
    map([
        ("name", json!((!implied_name).then_some(&*prompt.name))),
        ("title", json!(prompt.title)),
        ("description", json!(prompt.description)),
        (
            "enabled",
            json!((stated("enabled") || !prompt.enabled).then_some(prompt.enabled)),
        ),
        ("access", json!(prompt.access)),
        ("target", json!(prompt.target)),
        ("syntax", json!((!implied_syntax).then_some(prompt.syntax))),
        ("allow", unless_empty(json!(prompt.allow))),
        (
            spelling(file, ["arguments", "args"]),
            unless_empty(arguments.collect()),
        ),
        ("body", json!(body.filter(|_| !markdown))),
        (
            "messages",
            if body.is_some() {
                Value::Null
            } else {
                messages.collect()
            },
        ),
        ("examples", unless_empty(json!(prompt.examples))),
    ])
}

pub fn unless_empty(list: Value) -> Value {
    if list.as_array().is_some_and(Vec::is_empty) {
        Value::Null
    } else {
        list
    }
}

fn argument_tree(argument: &Argument) -> Value {
    let typed = argument.kind != ArgumentKind::String;
    // A typed value goes unquoted, where it would read back as the same text.
    let value = |text: &String| match serde_json::from_str(text) {
        Ok(bare @ (Value::Bool(_) | Value::Number(_))) if typed && format!("{bare}") == *text => {
            bare
        }
        _ => json!(text),
    };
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
        ("type", json!(typed.then_some(argument.kind))),
        ("default", argument.default.as_ref().map(value).into()),
        (
            "choices",
            argument
                .choices
                .as_ref()
                .map(|choices| Value::from_iter(choices.iter().map(value)))
                .into(),
        ),
        ("choices_from", source.into()),
    ])
}
