//! Reads a prompt's file in whichever format it is in, and writes edits back into its text.

use std::path::Path;

use serde_json::Value;

use super::conflict;
use super::descriptor::{Format, Save, Skip};
use super::document::{Document, recover_keys};
use super::field::{Field, edited_fields};
use super::formats::native::{NO_PROMPT_KEYS, PROMPT_KEYS};
use super::indented::refuse_indented_keys;
use super::naming::{refuse_reserved_name, stem};
use super::notation::{Notation, merge};
use super::restricting_keys::METADATA_KEYS;
use super::skill_spec::refuse_new_violation;
use super::values::Problems;
use crate::diagnostic::{Code, Diagnostic};
use crate::prompt::{Prompt, PromptName};

/// A prompt's file, with or without errors.
pub struct Found {
    pub format: Format,
    /// A broken file has a name too, so that no other file is served in its place.
    pub name: String,
    pub prompt: Result<Prompt, Problems>,
}

pub fn read(path: &Path, text: &str) -> Result<Found, Skip> {
    read_in(Path::new(""), path, text)
}

/// Reads the file at `path` in `folder`, whose name may decide the format.
pub fn read_in(folder: &Path, path: &Path, text: &str) -> Result<Found, Skip> {
    let document = match Document::parse(path, text) {
        Ok(document) => document,
        Err(problem) if is_other_data(path, text, &problem) => return Err(NO_PROMPT_KEYS),
        Err(problem) => {
            let found = broken(path, text, problem);
            // A README is skipped even if it has conflict markers.
            let skip = (found.format.0.skip)(path, &Value::Null, text);
            let is_markdown = Notation::of(path).is_none();
            return skip
                .filter(|_| is_markdown && !text.starts_with("---"))
                .map_or(Ok(found), Err);
        }
    };
    let format = Format::detect(path, &document.tree).in_folder(folder);
    if let Some(skip) = (format.0.skip)(path, &document.tree, text) {
        return Err(skip);
    }
    Ok(Found {
        format,
        name: name_or_guess(format, path, &document.tree),
        prompt: read_as(format, path, &document),
    })
}

/// Whether a file is one of cuedeck's own prompts, and not a project's document or configuration.
pub fn is_native_prompt(path: &Path, text: &str) -> bool {
    let is_native = |format: Format| format.lacks(Field::Name).is_none();
    // Other programs' files have similar keys, so a broken file counts as a prompt only if it has a
    // body.
    let has_body = || text.lines().any(|line| line.starts_with("body"));
    PROMPT_KEYS
        .iter()
        .chain(&["syntax"])
        .any(|key| text.contains(key))
        && read(path, text)
            .is_ok_and(|it| is_native(it.format) && (it.prompt.is_ok() || has_body()))
}

/// The result for a prompt's file that can't be read or parsed.
pub fn broken(path: &Path, text: &str, problem: Diagnostic) -> Found {
    let tree = recover_keys(path, text);
    let format = Format::detect(path, &tree);
    Found {
        format,
        name: name_or_guess(format, path, &tree),
        prompt: Err(vec![problem]),
    }
}

fn name_or_guess(format: Format, path: &Path, tree: &Value) -> String {
    let name = format
        .name(path, tree)
        .or_else(|_| format.name(path, &Value::Null));
    name.map_or_else(|_| stem(path).into_owned(), |name| name.to_string())
}

/// Other tools keep JSON with comments, and YAML of several documents. We can parse neither.
fn is_other_data(path: &Path, text: &str, problem: &Diagnostic) -> bool {
    let is_dialect = match Format::of_path(path) {
        format if format == Format::YAML => problem.message.contains("more than one document"),
        format => {
            Notation::of(path).is_some() && ![Format::DRUPAL, Format::TOTAL_CMS].contains(&format)
        }
    };
    let text = text.to_lowercase();
    is_dialect && !PROMPT_KEYS.iter().any(|key| text.contains(key))
}

fn read_as(format: Format, path: &Path, document: &Document) -> Result<Prompt, Problems> {
    let read = |name| (format.0.read)(format, name, document);
    let prompt = match format.name(path, &document.tree) {
        Ok(name) => read(name)?,
        Err(problem) => {
            // Read the file under a dummy name, to report its other problems too.
            let others = PromptName::new("unnamed")
                .ok()
                .and_then(|name| read(name).err());
            return Err(others.into_iter().flatten().chain([problem]).collect());
        }
    };
    refuse_indented_keys(document, &METADATA_KEYS).map_err(|problem| vec![problem])?;
    // Markers that are indented or escaped in the file show only in the parsed text.
    for (slot, text) in prompt.texts().filter(|_| document.body_start.is_none()) {
        if let Some(marker) = conflict::find_marker(text) {
            return Err(vec![
                conflict::conflict_error().at(slot.field()).within(marker),
            ]);
        }
    }
    Ok(prompt)
}

/// Puts `prompt` into the text of its file, and changes only what differs.
pub fn write(
    format: Format,
    path: &Path,
    text: &str,
    prompt: &Prompt,
) -> Result<String, Diagnostic> {
    let write = || {
        let document = Document::parse(path, text)?;
        let old = read_as(format, path, &document).map_err(first_problem)?;
        let edited = edited_fields(&old, prompt, format.lacks(Field::Arguments).is_none());
        if let Some(reason) = edited.into_iter().find_map(|field| format.lacks(field)) {
            return Err(Diagnostic::new(Code::Unwritable, reason));
        }
        let file = &document.tree;
        let [before, after] = [&old, prompt].map(|it| to_tree(format, path, it, &old, file));
        let merged = merge(file, &before, &after);
        let new = document.rewrite(&merged, prompt.body(), format.0.yaml_style)?;
        keep_valid(format, path, text, new)
    };
    write().map_err(|problem| problem.in_file(path))
}

/// The text of a new file for `prompt`, without the fields that the format lacks.
pub fn create(format: Format, path: &Path, prompt: &Prompt) -> Result<String, Diagnostic> {
    refuse_reserved_name(path)?;
    let tree = to_tree(format, path, prompt, prompt, &Value::Null);
    let text = Document::blank(path).rewrite(&tree, prompt.body(), format.0.yaml_style);
    let text = text.and_then(|text| keep_valid(format, path, "", text));
    text.map_err(|problem| problem.in_file(path))
}

/// Returns `new`, or fails if it would make a skill invalid.
fn keep_valid(format: Format, path: &Path, old: &str, new: String) -> Result<String, Diagnostic> {
    if format.is_skill() {
        refuse_new_violation(path, old, &new)?;
    }
    Ok(new)
}

fn to_tree(format: Format, path: &Path, prompt: &Prompt, old: &Prompt, file: &Value) -> Value {
    (format.0.to_tree)(&Save {
        prompt,
        old,
        file,
        default_name: format.name(path, &Value::Null).ok().as_ref(),
    })
}

fn first_problem(problems: Problems) -> Diagnostic {
    let unreadable = || Diagnostic::new(Code::Unreadable, "the file can't be read");
    problems.into_iter().next().unwrap_or_else(unreadable)
}
