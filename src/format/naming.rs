//! Converts between a prompt's name and the path of its file.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::descriptor::Format;
use super::field::Field;
use super::notation::Notation;
use crate::diagnostic::{Code, Diagnostic};
use crate::prompt::PromptName;

pub fn stem(path: &Path) -> Cow<'_, str> {
    path.file_stem().unwrap_or_default().to_string_lossy()
}

/// Fails for a path that Windows can't hold. This applies on every system, because one such file
/// stops a whole repository from being checked out there.
pub fn refuse_reserved_name(path: &Path) -> Result<(), Diagnostic> {
    for part in path {
        let part = part.to_string_lossy().to_lowercase();
        let name = part.split('.').next().unwrap_or_default();
        let port = name.strip_suffix(|c: char| c.is_ascii_digit());
        if matches!(name, "con" | "prn" | "aux" | "nul") || matches!(port, Some("com" | "lpt")) {
            let message = format!("Windows reserves `{name}`, so no file can have that name");
            return Err(Diagnostic::new(Code::BadName, message).hint("choose another name"));
        }
    }
    Ok(())
}

impl Format {
    /// The name of the prompt at `path`, whose file has the keys in `tree`.
    pub(super) fn name(self, path: &Path, tree: &Value) -> Result<PromptName, Diagnostic> {
        let by_path = Self::of_path(path);
        let base = match path.parent().filter(|folder| folder.file_name().is_some()) {
            Some(folder) if by_path.owns_folder() => folder.to_owned(),
            _ => {
                let suffix = by_path
                    .0
                    .file_pattern
                    .rsplit("{}")
                    .next()
                    .unwrap_or_default();
                let extensions = suffix.matches('.');
                extensions.fold(path.to_owned(), |path, _| path.with_extension(""))
            }
        };
        (self.0.name)(&base, tree)
    }

    /// The name that a prompt in this format takes when a user asks for `name`.
    pub fn name_for(self, name: &str) -> Result<PromptName, Diagnostic> {
        let name = match self.lacks(Field::Name) {
            Some(_) if self.is_skill() => PromptName::from_path(name)
                .and_then(|name| PromptName::from_path(&PromptName::for_skill(&name))),
            Some(_) => PromptName::from_path(name),
            None => PromptName::new(name),
        };
        name.map_err(|error| Diagnostic::new(Code::BadName, error.to_string()))
    }

    /// The new path of the prompt at `path` after it is renamed to `name`, in the same parent
    /// folder.
    pub fn path_beside(self, path: &Path, name: &str) -> PathBuf {
        // A Fabric pattern stays one when it has a `syntax`.
        let format = Notation::of(path).map_or(Self::of_path(path), |_| self);
        let folder = path.ancestors().nth(1 + usize::from(format.owns_folder()));
        let folder = folder.unwrap_or(Path::new(""));
        if self.lacks(Field::Name).is_none() {
            let extension = path.extension().unwrap_or_default();
            return folder.join(format.file_for(name)).with_extension(extension);
        }
        // Such a name starts with its folder, so a name without that prefix belongs at the root.
        let prefix = PromptName::from_path(&folder.to_string_lossy()).ok();
        match prefix.and_then(|prefix| name.strip_prefix(&*prefix)?.strip_prefix(['-', '_'])) {
            Some(rest) => folder.join(format.file_for(rest)),
            None => format.file_for(name),
        }
    }
}
