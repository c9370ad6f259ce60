//! Agent Skills: a folder with a `SKILL.md`. With a `syntax`, its text is a cuedeck template.
//!
//! The specification allows other programs' keys only under `metadata`, and only as text. So our
//! keys are written there, and are lifted to the top level before a file is read.

use std::path::Path;

use serde_json::{Value, json};

use super::{foreign, native};
use crate::format::descriptor::{Descriptor, Format, Save};
use crate::format::document::Document;
use crate::format::field::Field;
use crate::format::notation::{Map, Notation, Reading, Style, yaml_lines};
use crate::format::restricting_keys::{KEYS, METADATA};
use crate::format::values::{Problems, entries, items, scalar_text};
use crate::prompt::{Prompt, PromptName, Syntax};
use crate::spelling::near;

/// cuedeck's keys under `metadata`, other than the access keys, which `restrictions` reads there
/// itself.
const LIFTED_KEYS: [&str; 7] = [
    "aliases",
    "title",
    "target",
    "syntax",
    "allow",
    "arguments",
    "examples",
];
/// The specification requires a description.
const DESCRIPTION_OF_NEW_SKILL: &str = "Say what this skill does, and when an agent should use it.";

pub const FORMAT: Format = Format(&Descriptor {
    label: "skill",
    file_pattern: "{}/SKILL.md",
    yaml_style: Style::Skill,
    usual_folders: &["skills"],
    syntax: Syntax::Skill,
    matches,
    read: |format, name, document| read_with(&foreign::MARKDOWN, format, name, document),
    to_tree: |save| to_tree_with(&foreign::MARKDOWN, save),
    ..foreign::MARKDOWN
});

pub const TEMPLATE: Format = Format(&Descriptor {
    label: "skill template",
    file_pattern: "{}/SKILL.md",
    yaml_style: Style::Skill,
    syntax: Syntax::Jinja,
    matches: |path, tree| matches(path, tree) && is_template(&lift(tree)),
    // With our keys at its top level, the file is named as any cuedeck prompt is.
    name: |base, tree| match is_template(tree) {
        true => (native::MARKDOWN.0.name)(base, tree),
        false => (foreign::MARKDOWN.name)(base, tree),
    },
    read: |format, name, document| read_with(native::MARKDOWN.0, format, name, document),
    to_tree: |save| to_tree_with(native::MARKDOWN.0, save),
    lacks: |field| match field {
        Field::Name => (foreign::MARKDOWN.lacks)(field),
        _ => native::MARKDOWN.lacks(field),
    },
    ..foreign::MARKDOWN
});

/// `skill.md` is also a good name for a command, so at the top or among commands it must be in capitals.
fn matches(path: &Path, _: &Value) -> bool {
    let is_in = |folder: &str| path.iter().any(|part| part == folder);
    Notation::of(path).is_none()
        && (path.file_stem().is_some_and(|stem| stem == "SKILL")
            || (foreign::is_folder_file(path, "skill") && (is_in("skills") || !is_in("commands"))))
}

fn is_template(tree: &Value) -> bool {
    (native::MARKDOWN.0.matches)(Path::new(""), tree)
}

/// Whether cuedeck reads this key, at the top level or under `metadata`. Claude Code's `arguments`
/// is a list of names, and ours is a list of maps.
pub fn is_our_key(key: &str, value: &Value) -> bool {
    match key {
        "arguments" | "args" => items(&from_text(key, value)).any(Value::is_object),
        _ => KEYS.contains(&key) || LIFTED_KEYS.contains(&key),
    }
}

/// Whether a key under `metadata` is ours. Other programs use `syntax` and `examples` there too.
pub fn is_our_metadata(key: &str, value: &Value) -> bool {
    let is_syntax = |word: &str| Syntax::NAMED.iter().any(|it| near(word, &it.to_string()));
    match key {
        "syntax" => value.as_str().is_some_and(is_syntax),
        "examples" => items(&from_text(key, value)).any(Value::is_object),
        "args" => false,
        _ => is_our_key(key, value),
    }
}

/// A value as the text that `metadata` holds: words with commas between them, or else YAML.
pub fn to_text(value: &Value) -> String {
    let is_word = |word: &String| !word.contains([',', '\n']);
    let word = |item| scalar_text(item).filter(is_word);
    match value {
        Value::Array(list) => match list.iter().map(word).collect::<Option<Vec<_>>>() {
            Some(words) => words.join(", "),
            None => yaml_lines(value),
        },
        Value::Object(_) => yaml_lines(value),
        _ => scalar_text(value).unwrap_or_default(),
    }
}

/// The reverse of [`to_text`], for those of our keys that hold a list.
fn from_text(key: &str, value: &Value) -> Value {
    let as_yaml = |text| Notation::Yaml.parse(text, Reading::Verbatim).ok();
    match (key, value.as_str()) {
        ("aliases" | "groups" | "allow" | "arguments" | "examples", Some(text)) => {
            let words = text.split(',').map(str::trim).filter(|it| !it.is_empty());
            (as_yaml(text).filter(Value::is_array)).unwrap_or_else(|| words.collect())
        }
        _ => value.clone(),
    }
}

/// The file's keys, with cuedeck's moved from `metadata` to the top level.
fn lift(file: &Value) -> Value {
    let mut tree = file.clone();
    for (key, value) in entries(&file[METADATA]).filter(|(key, it)| is_our_metadata(key, it)) {
        let value = from_text(key, value);
        if !LIFTED_KEYS.contains(&key.as_str()) {
            tree[METADATA][key] = value;
        } else if file.get(key).is_none() {
            tree[key] = value;
        }
    }
    tree
}

fn read_with(
    base: &Descriptor,
    format: Format,
    name: PromptName,
    document: &Document,
) -> Result<Prompt, Problems> {
    let lifted = Document {
        tree: lift(&document.tree),
        keys: document.keys.clone(),
        parsed: document.parsed.clone(),
        ..*document
    };
    (base.read)(format, name, &lifted)
}

/// The keys that `base` writes. cuedeck's go under `metadata`, unless the file has them at the top
/// level.
fn to_tree_with(base: &Descriptor, save: &Save) -> Value {
    let (prompt, file) = (save.prompt, save.file);
    let mut tree = (base.to_tree)(&Save {
        file: &lift(file),
        ..*save
    });
    // `name` is the folder's name, so it is never edited as a title.
    let title = prompt.title.as_deref().filter(|&it| file["name"] != it);
    (tree["title"], tree["name"]) = (json!(title), file["name"].clone());
    if file.is_null() {
        tree["name"] = json!(PromptName::for_skill(&prompt.name));
        let description = prompt.description.as_deref();
        tree["description"] = json!(description.unwrap_or(DESCRIPTION_OF_NEW_SKILL));
    }

    let theirs = entries(&file[METADATA]).filter(|(key, it)| !is_our_metadata(key, it));
    let mut metadata: Map = theirs.map(|(key, it)| (key.clone(), it.clone())).collect();
    metadata.extend(entries(&tree[METADATA]).map(|(key, it)| (key.clone(), to_text(it).into())));
    let has_room = file[METADATA].is_null() || file[METADATA].is_object();
    let mut top = Map::new();
    let required = ["name", "description"].map(|key| (key, &tree[key]));
    let others = entries(&tree).map(|(key, value)| (key.as_str(), value));
    for (key, value) in required.into_iter().chain(others) {
        if value.is_null() || key == METADATA {
            continue;
        } else if has_room && is_our_key(key, value) && file.get(key).is_none() {
            metadata.insert(key.to_owned(), to_text(value).into());
        } else {
            top.insert(key.to_owned(), value.clone());
        }
    }
    top.extend((!metadata.is_empty()).then(|| (METADATA.to_owned(), metadata.into())));
    top.into()
}
