//! Keeps text that was typed in a form and is in no draft: trial values, and unfinished forms.
//!
//! Each text is stored as a draft of a path under `.forms/`, which no library file has. So it is
//! autosaved and recovered exactly as drafts are.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::Document;
use crate::tui::source::Source;

const FOLDER: &str = ".forms";
const TRIAL_VALUES: &str = "trial values";
const TRIAL_FILES: &str = "trial files";

/// The values of a form's fields, by label.
pub type FormText = IndexMap<String, String>;

#[derive(Default)]
pub struct FormTexts {
    texts: BTreeMap<PathBuf, FormText>,
    /// The keys whose text has changed since the last autosave.
    changed: BTreeSet<PathBuf>,
    /// The form whose task is running. Its text is kept in case that fails.
    pub submitted: Option<PathBuf>,
}

impl FormTexts {
    /// The key of a form, which may be about one file.
    pub fn key(file: Option<&Path>, title: &str) -> PathBuf {
        Path::new(FOLDER)
            .join(file.unwrap_or(Path::new("")))
            .join(title)
    }

    pub fn get(&self, key: &Path) -> Option<&FormText> {
        self.texts.get(key)
    }

    pub fn keep(&mut self, key: &Path, text: &FormText) {
        if text.is_empty() {
            self.forget(key);
        } else if self.get(key) != Some(text) {
            self.texts.insert(key.to_owned(), text.clone());
            self.changed.insert(key.to_owned());
        }
    }

    pub fn forget(&mut self, key: &Path) {
        self.changed
            .extend(self.texts.remove_entry(key).map(|(key, _)| key));
    }

    /// Forgets every text that is about one file.
    pub fn forget_file(&mut self, file: &Path) {
        let folder = Path::new(FOLDER).join(file);
        let removed = self.texts.extract_if(.., |key, _| key.starts_with(&folder));
        self.changed.extend(removed.map(|(key, _)| key));
    }

    /// Keeps a document's trial values, unless one of its examples holds them.
    pub(super) fn keep_values(&mut self, document: &Document) {
        for (title, values) in [
            (TRIAL_VALUES, &document.values),
            (TRIAL_FILES, &document.files),
        ] {
            let key = Self::key(Some(&document.source().path), title);
            match document.example() {
                Some(_) => self.forget(&key),
                None => self.keep(&key, values),
            }
        }
    }

    pub(super) fn restore_values(&self, document: &mut Document) {
        let kept = |title| {
            self.get(&Self::key(Some(&document.source().path), title))
                .cloned()
        };
        let (values, files) = (kept(TRIAL_VALUES), kept(TRIAL_FILES));
        if values.is_some() || files.is_some() {
            (document.values, document.files) =
                (values.unwrap_or_default(), files.unwrap_or_default());
        }
    }

    /// The drafts to write or, for `None`, to remove.
    pub(super) fn take_changes(&mut self) -> impl Iterator<Item = (PathBuf, Option<Source>)> {
        mem::take(&mut self.changed).into_iter().map(|key| {
            let json = self
                .get(&key)
                .and_then(|text| serde_json::to_string(text).ok());
            (key.clone(), json.map(|json| Source::plain(key, &json)))
        })
    }

    /// Takes the form texts out of recovered drafts, and returns the titles of the unfinished forms.
    pub(super) fn recover(&mut self, drafts: &mut Vec<Source>) -> Vec<String> {
        let mut titles = Vec::new();
        for draft in drafts.extract_if(.., |draft| draft.path.starts_with(FOLDER)) {
            let title = draft
                .path
                .file_name()
                .filter(|name| *name != TRIAL_VALUES && *name != TRIAL_FILES);
            titles.extend(title.map(|title| title.to_string_lossy().into_owned()));
            let text = serde_json::from_str(&draft.text).unwrap_or_default();
            self.texts.insert(draft.path, text);
        }
        titles
    }
}
