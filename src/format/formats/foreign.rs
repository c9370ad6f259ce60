//! What other tools' prompt files have in common. Each is literal text apart from its tool's
//! placeholders, takes its name from its path, and may hold keys that we ignore.

use std::path::Path;

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::diagnostic::{Code, Diagnostic};
use crate::format::descriptor::{Descriptor, Format, Save, Skip};
use crate::format::document::Document;
use crate::format::field::Field;
use crate::format::notation::{Keys, Style, typed};
use crate::format::restricting_keys::refuse_near_misses;
use crate::format::restrictions;
use crate::format::values::{
    Problems, entries, has_any_key, items, key_in, map, non_blank, scalar_text, unless_empty,
};
use crate::prompt::{Argument, Example, Prompt, PromptName, Syntax};
use crate::template;

/// The one free-text argument of a command or a skill.
const ARGUMENTS: &str = "arguments";

/// A Markdown file with optional front matter. Each format states only where it differs from this.
pub const MARKDOWN: Descriptor = Descriptor {
    label: "Markdown",
    file_pattern: "{}.md",
    usual_folders: &[],
    syntax: Syntax::Claude,
    yaml_style: Style::Plain,
    matches: |_, _| true,
    skip: |_, _, _| None,
    name,
    read,
    to_tree: |save| map(to_entries(save, None)),
    lacks,
};

fn lacks(field: Field) -> Option<&'static str> {
    use Field::*;
    Some(match field {
        Aliases | Title | Description | Enabled | Access | Groups | Target | Examples | Allow => {
            return None;
        }
        Name => "its path is its name; rename the prompt instead",
        Syntax => "its placeholders follow its own tool's rules",
        Messages => "this format holds one user message of text",
        Arguments | ArgumentLabel | ArgumentType | ArgumentDefault | Choices | ChoicesFrom
        | Provider => "the placeholders in its text declare its arguments",
    })
}

/// Whether `path` is `FOLDER/{stem}.md`, in any letter case.
pub fn is_folder_file(path: &Path, stem: &str) -> bool {
    path.parent().and_then(Path::file_name).is_some()
        && path
            .file_stem()
            .is_some_and(|it| it.eq_ignore_ascii_case(stem))
}

/// Skips a README, a licence and the like.
pub fn skip_project_document(path: &Path, tree: &Value, text: &str) -> Option<Skip> {
    let first_word = path.file_name()?.to_str()?.split('.').next()?;
    // A short tag may follow a name in capitals, as in `README_zh` and `LICENSE-MIT`.
    let word = match first_word.split_once(['-', '_']) {
        Some((word, tag)) if tag.len() <= 6 && word == word.to_uppercase() => word,
        _ => first_word,
    };
    let name = ["README", "LICENSE", "LICENCE", "CHANGELOG", "CONTRIBUTING"]
        .into_iter()
        .find(|name| name.eq_ignore_ascii_case(word))?;
    // `changelog.md` is also a good name for a command.
    let looks_like_command = entries(tree).next().is_some() || text.contains("$ARGUMENTS");
    (name == first_word || !looks_like_command).then_some(Skip("it documents the folder"))
}

fn name(base: &Path, _: &Value) -> Result<PromptName, Diagnostic> {
    PromptName::from_path(&base.to_string_lossy())
        .map_err(|error| Diagnostic::new(Code::BadName, error.to_string()))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OurKeys {
    name: Option<String>,
    aliases: Vec<String>,
    title: Option<String>,
    description: Option<String>,
    examples: Vec<Example>,
    allow: Vec<Code>,
}

fn read(format: Format, name: PromptName, document: &Document) -> Result<Prompt, Problems> {
    let tree = &document.tree;
    refuse_near_misses(tree, &[])?;
    let ours = entries(tree).filter(|(key, value)| is_ours(key, value));
    let ours = map(ours.map(|(key, value)| (key.as_str(), value.clone())));
    let file: OurKeys = typed(&ours, Keys::Known)?;
    let body = document.body().or(tree["prompt"].as_str());
    let not_text = || vec![Diagnostic::new(Code::BadValue, "`prompt` must be text").at("prompt")];
    let body = body.ok_or_else(not_text)?;
    let prompt = Prompt {
        aliases: file.aliases,
        title: non_blank(file.title).or(non_blank(file.name)),
        description: non_blank(file.description).or_else(|| first_line_of_prose(body)),
        syntax: format.syntax(),
        arguments: arguments(format.syntax(), tree, body),
        examples: file.examples,
        allow: file.allow,
        ..Prompt::new(name, body)
    };
    if is_copilots_target(tree) {
        let mut tree = tree.clone();
        tree["target"] = Value::Null;
        return restrictions::apply(prompt, &tree, document);
    }
    restrictions::apply(prompt, tree, document)
}

/// Copilot's `target` names the program that a file is for, not a collection or a view.
fn is_copilots_target(tree: &Value) -> bool {
    matches!(tree["target"].as_str(), Some("vscode" | "github-copilot"))
}

/// Whether a key is one of cuedeck's. Other tools use some of the same names, so the value's type
/// decides.
fn is_ours(key: &str, value: &Value) -> bool {
    let is_example = |it: &Value| {
        it["args"].is_object()
            || has_any_key(it, &["expect", "as", "groups"])
            || it["files"].is_object()
            || it["answer"].is_object()
    };
    let is_only_name = |it: &Value| it.is_object() && entries(it).all(|(key, _)| key == "name");
    match key {
        "name" | "title" | "description" => !value.is_array() && !value.is_object(),
        "examples" => {
            items(value).any(is_example) || (value.is_array() && items(value).all(is_only_name))
        }
        "aliases" => value.is_string() || (value.is_array() && items(value).all(Value::is_string)),
        "allow" => items(value).any(|item| Code::deserialize(item).is_ok()),
        _ => false,
    }
}

fn words(value: &Value) -> Vec<String> {
    let nested = items(value).flat_map(words);
    nested.chain(scalar_text(value)).collect()
}

/// The prompt's arguments: the declared positional names, then those implied by placeholders and by
/// the syntax.
fn arguments(syntax: Syntax, tree: &Value, body: &str) -> Vec<Argument> {
    let mut names: IndexSet<&str> = match &tree[ARGUMENTS] {
        _ if !matches!(syntax, Syntax::Claude | Syntax::Skill) => IndexSet::new(),
        Value::String(names) => names.split_whitespace().collect(),
        list => items(list).filter_map(Value::as_str).collect(),
    };
    // A numeric name would be mistaken for a position.
    names.retain(|&name| name != ARGUMENTS && !name.trim().bytes().all(|b| b.is_ascii_digit()));
    let mut found = template::arguments_in(syntax, body);
    found.retain(|argument| !names.contains(argument.name.as_str()));
    let hint = non_blank(Some(words(&tree["argument-hint"]).join(" ")));
    let free_text = template::free_text(syntax);
    if let Some(argument) = found.iter_mut().find(|it| Some(&*it.name) == free_text) {
        argument.description = hint;
    }
    names.into_iter().map(Argument::new).chain(found).collect()
}

/// Headings, code, comments and lone tags are not prose.
fn first_line_of_prose(body: &str) -> Option<String> {
    let mut lines = body.lines().map(str::trim).peekable();
    let underlines = |next: &&str| {
        next.len() > 2 && (next.bytes().all(|b| b == b'=') || next.bytes().all(|b| b == b'-'))
    };
    while let Some(line) = lines.next() {
        let is_tag = line.starts_with('<') && line.find('>') == Some(line.len() - 1);
        if line.starts_with("```") {
            lines.find(|line| line.starts_with("```"));
        } else if line.starts_with("<!--") && !line.contains("-->") {
            lines.find(|line| line.contains("-->"));
        } else if line.contains(char::is_alphanumeric)
            && !line.starts_with('#')
            && !is_tag
            && !lines.peek().is_some_and(underlines)
        {
            return Some(line.to_owned());
        }
    }
    None
}

/// The entries that such a file has for a prompt. `body` is for a format that keeps it under a key.
pub fn to_entries(
    &Save { prompt, file, .. }: &Save,
    body: Option<&str>,
) -> Vec<(&'static str, Value)> {
    let mut entries = vec![
        (key_in(file, ["title", "name"]), json!(prompt.title)),
        ("description", json!(prompt.description)),
    ];
    entries.extend(restrictions::to_entries(prompt, file));
    entries.extend([
        ("aliases", unless_empty(json!(prompt.aliases))),
        ("allow", unless_empty(json!(prompt.allow))),
        ("prompt", json!(body)),
        ("examples", unless_empty(json!(prompt.examples))),
    ]);
    entries
}
