//! Total CMS's prompt objects, in their present shape and their older one.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::diagnostic::{Code, Diagnostic};
use crate::format::notation::{Keys, typed};
use crate::format::{
    Format, GUARDING, Problems, given, given_id, map, refuse_near_misses, spelling,
};
use crate::prompt::{Argument, Prompt, PromptName, Syntax};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    id: Option<String>,
    name: Option<String>,
    description: Option<String>,
    body: String,
    /// Not the CMS's key, but whoever adds it means it.
    enabled: Option<bool>,
    access: Option<String>,
    target: Option<String>,
    target_collection: Option<String>,
    #[serde(default)]
    args: Vec<ArgumentFile>,
}

#[derive(Deserialize)]
struct ArgumentFile {
    name: Option<String>,
    id: Option<String>,
    description: Option<String>,
    #[serde(default)]
    required: bool,
}

fn arguments_key(file: &Value) -> &'static str {
    spelling(file, ["args", "arguments"])
}

/// Older files have the name in `name`, beside an `id` that may differ.
fn name_key(file: &Value) -> &'static str {
    let older = file["name"]
        .as_str()
        .is_some_and(|name| PromptName::new(name).is_ok());
    if older { "name" } else { "id" }
}

pub fn read(path: &Path, tree: &Value) -> Result<Prompt, Problems> {
    refuse_near_misses(tree, &GUARDING)?;
    let mut listed = tree.clone();
    if let Some(keys) = listed.as_object_mut() {
        let named = |(name, fields): (&String, &Value)| {
            map([
                ("name", json!(name)),
                ("description", fields["description"].clone()),
                ("required", fields["required"].clone()),
            ])
        };
        let args = &tree[arguments_key(tree)];
        keys.insert(
            "args".into(),
            args.as_object()
                .map_or_else(|| args.clone(), |args| args.iter().map(named).collect()),
        );
    }
    let file: File = typed(&listed, Keys::Any)?;
    let name = match given(if name_key(tree) == "name" {
        file.name
    } else {
        file.id
    }) {
        Some(name) => PromptName::from_path(&name),
        None => Format::TotalCms.name_by_path(path),
    };
    let name =
        name.map_err(|error| vec![Diagnostic::new(Code::BadName, error.to_string()).at("id")])?;
    let argument = |file: ArgumentFile| Argument {
        description: given(file.description),
        required: file.required,
        ..Argument::new(given(file.name).or(file.id).unwrap_or_default())
    };
    Ok(Prompt {
        description: given(file.description),
        enabled: file.enabled.unwrap_or(true),
        access: super::access(file.access.as_deref()),
        target: given_id(file.target).or(given_id(file.target_collection)),
        syntax: Syntax::Twig,
        arguments: file.args.into_iter().map(argument).collect(),
        ..Prompt::new(name, file.body)
    })
}

pub fn tree(prompt: &Prompt, file: &Value) -> Value {
    let text = |text: Option<&str>| json!(text.unwrap_or_default());
    let argument = |key: &str, argument: &Argument| json!({key: argument.name, "description": text(argument.description.as_deref()), "required": argument.required});
    let arguments = prompt.arguments.iter();
    let args = match file[arguments_key(file)].get(0) {
        _ if prompt.arguments.is_empty() => json!([]),
        Some(first) => arguments
            .map(|each| argument(spelling(first, ["name", "id"]), each))
            .collect(),
        None => arguments
            .map(|each| (each.name.clone(), argument("id", each)))
            .collect(),
    };
    let (name, target) = (json!(&*prompt.name), text(prompt.target.as_deref()));
    let older_target = file.get("targetCollection").is_some();
    map([
        ("id", name.clone()),
        (name_key(file), name),
        ("description", text(prompt.description.as_deref())),
        (
            spelling(file, ["target", "targetCollection"]),
            target.clone(),
        ),
        (
            "targetCollection",
            if older_target { target } else { Value::Null },
        ),
        ("access", text(prompt.access.map(|level| level.as_str()))),
        (
            "enabled",
            json!(file.get("enabled").map(|_| prompt.enabled)),
        ),
        (arguments_key(file), args),
        ("body", text(prompt.body())),
    ])
}
