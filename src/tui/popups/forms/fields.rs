//! Fields and checks that several forms share.

use std::path::{Path, PathBuf};

use crate::access::Persona;
use crate::format;
use crate::prompt::PromptName;
use crate::tui::widget::{Field, Form};
use crate::tui::workspace::Workspace;

pub const NAME: &str = "Name";
pub const DESCRIPTION: &str = "Description";
const ACCESS: &str = "Access";

pub fn optional_line(label: &str, value: &Option<String>) -> Field {
    Field::line(label, value.as_deref().unwrap_or_default())
}

/// Reads an optional field. If it is unchanged this returns `before`, and if it is blank, `None`.
pub fn read_optional(form: &Form, label: &str, before: &Option<String>) -> Option<String> {
    match form.value(label) {
        text if text == before.as_deref().unwrap_or_default() => before.clone(),
        text => non_blank(text),
    }
}

pub fn non_blank(text: &str) -> Option<String> {
    (!text.trim().is_empty()).then(|| text.to_owned())
}

/// The trimmed, non-empty items of a list.
pub fn split_list(text: &str, separator: char) -> Vec<String> {
    let items = text.split(separator).map(str::trim);
    items.filter(|it| !it.is_empty()).map(Into::into).collect()
}

pub fn description_field(value: &Option<String>) -> Field {
    optional_line(DESCRIPTION, value)
        .placeholder("what it is for")
        .help("Clients show this beside the name.")
}

pub fn access_field(access: Option<Persona>) -> Field {
    let [public, authenticated, admin] = Persona::ALL.map(Persona::as_str);
    let chosen = access.map_or("inherit", Persona::as_str);
    Field::switch(ACCESS, &[public, authenticated, admin, "inherit"], chosen)
        .help("Who gets the prompt. Inherit: use the target's access, then the first matching rule. With neither, admin only.")
}

pub fn read_access(form: &Form) -> Option<Persona> {
    let chosen = form.value(ACCESS);
    Persona::ALL.into_iter().find(|it| it.as_str() == chosen)
}

/// Reads a path that stays inside its folder, and that every system can hold.
pub fn relative_path(text: &str) -> Result<PathBuf, String> {
    let parts = text.split(['/', '\\']).map(str::trim);
    let path: PathBuf = parts.filter(|part| !part.is_empty()).collect();
    if text.contains(|c: char| c.is_control() || "<>:\"|?*".contains(c)) {
        return Err("a path can't have any of < > : \" | ? *".into());
    } else if path
        .iter()
        .any(|part| part.as_encoded_bytes().starts_with(b"."))
    {
        return Err("no part of a path can start with a dot".into());
    }
    format::refuse_reserved_name(&path).map_err(|problem| problem.message)?;
    Ok(path)
}

/// Checks that `text` is a valid name that no prompt or draft has, other than the one at `own`.
pub fn unused_name(
    workspace: &Workspace,
    text: &str,
    own: Option<&Path>,
) -> Result<PromptName, String> {
    let name = PromptName::new(text).map_err(|error| error.to_string())?;
    let saved = (workspace.snapshot.entries().iter())
        .filter(|entry| entry.name.as_str() == text)
        .map(|entry| &entry.path);
    let drafted = (workspace.drafts())
        .filter(|document| document.name() == text)
        .map(|document| &document.source().path);
    match saved.chain(drafted).any(|path| Some(path.as_path()) != own) {
        true => Err(format!("there is already a prompt called {name}")),
        false => Ok(name),
    }
}
