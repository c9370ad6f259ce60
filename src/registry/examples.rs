//! An example's values, some of which are read from files in `_examples/`.

use std::path::Path;

use indexmap::IndexMap;

use super::arguments::Values;
use super::entry::Entry;
use super::snapshot::Snapshot;
use crate::format::encoding::{LastLine, decode};
use crate::prompt::Example;
use crate::spelling;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct BadValueFile {
    /// The argument whose file it is.
    pub argument: String,
    pub message: String,
}

impl Snapshot {
    /// The example's arguments as a client would send them.
    pub fn example_values(&self, entry: &Entry, example: &Example) -> Result<Values, BadValueFile> {
        self.values_with_files(&entry.path, &example.args, &example.files)
    }

    /// `typed`, with the text of each of `files`, for the prompt at `path`.
    pub fn values_with_files(
        &self,
        path: &Path,
        typed: &IndexMap<String, String>,
        files: &IndexMap<String, String>,
    ) -> Result<Values, BadValueFile> {
        let mut values: Values = typed
            .iter()
            .map(|(name, value)| (name.clone(), value.as_str().into()))
            .collect();
        for (argument, file) in files {
            let text = match typed.contains_key(argument) {
                true => Err(format!("`{argument}` is in both `args` and `files`")),
                false => self.example_file(path, file),
            };
            let text = text.map_err(|message| BadValueFile {
                argument: argument.clone(),
                message,
            })?;
            values.insert(argument.clone(), text.into());
        }
        Ok(values)
    }

    /// The names of the files that the examples of the prompt at `path` can use.
    pub fn example_file_names(&self, path: &Path) -> impl Iterator<Item = &str> {
        let files = &self.folder_of(path).resources().example_files;
        files.keys().map(String::as_str)
    }

    fn example_file(&self, path: &Path, name: &str) -> Result<String, String> {
        let files = &self.folder_of(path).resources().example_files;
        let Some(file) = files.get(name.trim_start_matches("./")) else {
            let near = spelling::suggestion(name, self.example_file_names(path));
            let near = near.map_or_else(String::new, |near| format!("; did you mean `{near}`?"));
            return Err(format!("there is no file `{name}` in _examples/{near}"));
        };
        let unreadable = |why: String| format!("`{name}` in _examples/ can't be read: {why}");
        let bytes = file
            .bytes()
            .map_err(|error| unreadable(error.to_string()))?;
        match decode(bytes, LastLine::AsWritten) {
            (text, None) => Ok(text),
            (_, Some(problem)) => Err(unreadable(problem.message)),
        }
    }
}
