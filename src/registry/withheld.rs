//! Withholds the partials, assets, objects and views that someone tried to restrict by a means that
//! does not work for them.

use std::path::Path;
use std::sync::Arc;

use super::files::File;
use super::rules::Rules;
use crate::diagnostic::{Code, Diagnostic, slash_path};
use crate::format::layout::{self, Role};

/// For each of `files`, an unusable file to put in its place if it must be withheld.
pub(super) fn replacements(files: &[Arc<File>], rules: &Rules) -> Vec<Option<File>> {
    let misplaced = files.iter().filter(|file| is_misplaced_settings(file));
    let misplaced: Vec<&Path> = misplaced.map(|file| file.local_path()).collect();
    let replacement = |file: &Arc<File>| {
        let path = (file.role != Role::Folder).then(|| file.local_path())?;
        let problem = by_rule(path, rules).or_else(|| by_settings(path, &misplaced))?;
        let text = file.text.clone().unwrap_or_default();
        Some(File::unusable(
            &file.location,
            &file.path,
            file.role,
            text,
            vec![problem],
        ))
    };
    files.iter().map(replacement).collect()
}

fn by_rule(path: &Path, rules: &Rules) -> Option<Diagnostic> {
    let pattern = rules.rule_for_resource(path)?;
    let message = format!(
        "the rule for `{pattern}` names this file, but rules apply only to prompts, so the file is not used"
    );
    let hint = "remove the rule; set `access` on the collection or view, or on the prompts that use the file";
    Some(Diagnostic::new(Code::BadValue, message).hint(hint))
}

fn by_settings(path: &Path, misplaced: &[&Path]) -> Option<Diagnostic> {
    let is_above = |file: &&Path| file.parent().is_some_and(|it| path.starts_with(it));
    let settings = slash_path(misplaced.iter().copied().find(is_above)?);
    let message =
        format!("{settings} is not read as settings, so the files in its folder are not used");
    let hint = "remove or rename it; set `access` in a collection's _collection.yaml, in a view, or on the prompts that use a partial";
    Some(Diagnostic::new(Code::BadValue, message).hint(hint))
}

/// An object or a partial may have such a name by chance, so it must have a key of settings too.
fn is_misplaced_settings(file: &File) -> bool {
    let name = file.path.file_name().and_then(|name| name.to_str());
    let name = name.unwrap_or_default();
    let is_named_so = match file.role {
        Role::Object => {
            layout::looks_like_settings(name) || layout::looks_like_collection_settings(name)
        }
        Role::Partial | Role::View => layout::looks_like_settings(name),
        _ => false,
    };
    let restricts = |line: &str| {
        let line = line.trim_start_matches([' ', '{', '[', '"']);
        let (key, value) = line.split_once([':', '=', '"', ']']).unwrap_or_default();
        match key.trim_end() {
            "access" => file.role != Role::View && !value.contains("public"),
            "fields" => file.role != Role::View,
            key => matches!(key, "rules" | "hidden_fields"),
        }
    };
    let text = file.text.as_deref().unwrap_or_default();
    let is_in_collection = file.role == Role::Object && file.local_path().iter().count() > 2;
    is_named_so && ((is_in_collection && name.starts_with('_')) || text.lines().any(restricts))
}
