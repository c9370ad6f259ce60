//! Total CMS's prompt objects, in their present shape and their older one.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::diagnostic::{Code, Diagnostic};
use crate::format::descriptor::{Descriptor, Format, Save};
use crate::format::document::Document;
use crate::format::field::Field;
use crate::format::notation::{Keys, Notation, Style, typed};
use crate::format::restricting_keys::refuse_near_misses;
use crate::format::values::{
    Problems, entries, has_any_key, items, key_in, map, non_blank, scalar_text,
};
use crate::format::{restrictions, totalcms};
use crate::prompt::{Argument, Prompt, PromptName, Syntax};

pub const FORMAT: Format = Format(&Descriptor {
    label: "Total CMS",
    file_pattern: "{}.json",
    usual_folders: &[],
    syntax: Syntax::Twig,
    yaml_style: Style::Plain,
    matches,
    skip: |_, _, _| None,
    name,
    read,
    to_tree,
    lacks,
});

fn lacks(field: Field) -> Option<&'static str> {
    use Field::*;
    Some(match field {
        Name | Description | Access | Target | Arguments => return None,
        Title => "Total CMS prompts have no title",
        Enabled => "Total CMS serves every prompt; set access to admin instead",
        Syntax => "Total CMS bodies are always Twig",
        Messages => "this format holds one user message of text",
        Aliases | Groups | Examples | Allow => {
            "Total CMS would drop cuedeck's keys at its next save"
        }
        ArgumentLabel | ArgumentType | ArgumentDefault | Choices | ChoicesFrom | Provider => {
            "a Total CMS argument has only a name, a description and `required`"
        }
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PromptObject {
    description: Option<String>,
    body: String,
    access: Option<String>,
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

/// Outside the CMS's own folder, a JSON file with `body` is a Total CMS prompt unless it uses one
/// of cuedeck's keys.
fn matches(path: &Path, tree: &Value) -> bool {
    let uses_our_keys = || {
        let is_typed = |it| has_any_key(it, &["type", "default", "choices", "choices_from"]);
        // The CMS writes an empty `access` only beside an id or a target. Ours is a mistake.
        let has_blank_access =
            tree["access"] == "" && !has_any_key(tree, &["target", "targetCollection"]);
        tree.get("id").is_none()
            && (has_blank_access
                || has_any_key(tree, &["syntax", "examples", "allow", "groups"])
                || items(&tree[arguments_key(tree)]).any(is_typed))
    };
    Notation::of(path) == Some(Notation::Json)
        && (path
            .parent()
            .is_some_and(|folder| folder.ends_with(totalcms::PROMPTS))
            || (has_any_key(tree, &["body"]) && !uses_our_keys()))
}

fn arguments_key(file: &Value) -> &'static str {
    key_in(file, ["args", "arguments"])
}

/// Older files have the name in `name`, beside an `id` that may differ.
fn name_key(file: &Value) -> &'static str {
    let name = file["name"].as_str().unwrap_or_default();
    PromptName::new(name).map_or("id", |_| "name")
}

fn name(base: &Path, tree: &Value) -> Result<PromptName, Diagnostic> {
    let file_name = base.file_name().unwrap_or_default().to_string_lossy();
    let stated = non_blank(scalar_text(&tree[name_key(tree)]));
    PromptName::from_path(stated.as_deref().unwrap_or(&file_name))
        .map_err(|error| Diagnostic::new(Code::BadName, error.to_string()).at("id"))
}

fn read(format: Format, name: PromptName, document: &Document) -> Result<Prompt, Problems> {
    refuse_near_misses(&document.tree, &["targetCollection"])?;
    let mut tree = document.tree.clone();
    let args = &document.tree[arguments_key(&tree)];
    // The present shape keeps arguments in a map by name, and the older one in a list.
    let as_item = |(name, fields): (&String, &Value)| json!({"name": name, "description": fields["description"], "required": fields["required"]});
    let args = match args {
        Value::Object(_) => entries(args).map(as_item).collect(),
        _ => args.clone(),
    };
    if let Some(keys) = tree.as_object_mut() {
        keys.insert("args".into(), args);
    }
    let file: PromptObject = typed(&tree, Keys::Any)?;
    let argument = |file: ArgumentFile| Argument {
        description: non_blank(file.description),
        required: file.required,
        ..Argument::new(non_blank(file.name).or(file.id).unwrap_or_default())
    };
    // The CMS has its own names for access levels. cuedeck's other access keys apply if someone
    // added them.
    tree["access"] = json!(totalcms::access(file.access.as_deref()));
    if non_blank(scalar_text(&tree["target"])).is_none() && file.target_collection.is_some() {
        tree["target"] = json!(file.target_collection);
    }
    let prompt = Prompt {
        description: non_blank(file.description),
        syntax: format.syntax(),
        arguments: file.args.into_iter().map(argument).collect(),
        ..Prompt::new(name, file.body)
    };
    restrictions::apply(prompt, &tree, document)
}

fn to_tree(&Save { prompt, file, .. }: &Save) -> Value {
    let text = |text: Option<&str>| json!(text.unwrap_or_default());
    let argument = |key: &str, it: &Argument| json!({key: it.name, "description": text(it.description.as_deref()), "required": it.required});
    let arguments = prompt.arguments.iter();
    let args = match file[arguments_key(file)].get(0) {
        _ if prompt.arguments.is_empty() => json!([]),
        Some(first) => arguments
            .map(|each| argument(key_in(first, ["name", "id"]), each))
            .collect(),
        None => arguments
            .map(|each| (each.name.clone(), argument("id", each)))
            .collect(),
    };
    let (name, target) = (json!(&*prompt.name), text(prompt.target.as_deref()));
    let older_target = json!(file.get("targetCollection").and(Some(&target)));
    let access = match prompt.access {
        // Without an id, an empty `access` would read as a mistake.
        None if file.is_object() && file.get("id").is_none() => Value::Null,
        access => text(access.map(|level| level.as_str())),
    };
    let mut entries = vec![
        ("id", name.clone()),
        (name_key(file), name),
        ("description", text(prompt.description.as_deref())),
        (key_in(file, ["target", "targetCollection"]), target),
        ("targetCollection", older_target),
        ("access", access),
        (arguments_key(file), args),
        ("body", text(prompt.body())),
    ];
    let is_added = |key: &str| file.get(key).is_some() && !matches!(key, "access" | "target");
    let restrictions = restrictions::to_entries(prompt, file).into_iter();
    entries.extend(restrictions.filter(|(key, _)| is_added(key)));
    map(entries)
}
