//! Everything that the rest of the program needs to know about one file format.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document::Document;
use super::field::Field;
use super::notation::Style;
use super::values::Problems;
use crate::diagnostic::Diagnostic;
use crate::prompt::{Prompt, PromptName, Syntax};

pub struct Descriptor {
    /// What users see. No two formats share one.
    pub label: &'static str,
    /// The path of a prompt's file, with `{}` for its name. A `/` in it means that the prompt is
    /// the whole folder, in which no other file is a prompt.
    pub file_pattern: &'static str,
    /// The path suffixes of the folders that usually hold this format. The first prompt created in
    /// such a folder uses it.
    pub usual_folders: &'static [&'static str],
    /// The syntax that the format imposes, or that a new prompt starts in.
    pub syntax: Syntax,
    pub yaml_style: Style,
    /// Whether a file with this path and these keys is in this format. The keys are null where
    /// only the path is known.
    pub matches: fn(&Path, &Value) -> bool,
    /// Why a file that matches is still not a prompt, given its path, keys and text.
    pub skip: fn(&Path, &Value, &str) -> Option<Skip>,
    /// The prompt's name, given the file's keys and its path without the end of `file_pattern`.
    pub name: fn(&Path, &Value) -> Result<PromptName, Diagnostic>,
    pub read: fn(Format, PromptName, &Document) -> Result<Prompt, Problems>,
    /// The keys that a file in this format has for a prompt.
    pub to_tree: fn(&Save) -> Value,
    /// Why the format can't hold a field. Match every field by name, with no `_` arm, so that a new
    /// field does not compile until each format handles it.
    pub lacks: fn(Field) -> Option<&'static str>,
}

/// A prompt that is being written, and the file that it goes into.
pub struct Save<'a> {
    pub prompt: &'a Prompt,
    /// The prompt that the file holds now.
    pub old: &'a Prompt,
    /// The file's current keys, whose spellings are kept. Null for a new file.
    pub file: &'a Value,
    /// The name that the path gives if the file states none.
    pub default_name: Option<&'a PromptName>,
}

/// Why a file is not a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skip(pub &'static str);

/// A file format for prompts.
#[derive(Clone, Copy)]
pub struct Format(pub(super) &'static Descriptor);

impl Format {
    pub fn label(self) -> &'static str {
        self.0.label
    }

    pub fn syntax(self) -> Syntax {
        self.0.syntax
    }

    /// Why this format can't hold `field`, if it can't.
    pub fn lacks(self, field: Field) -> Option<&'static str> {
        (self.0.lacks)(field)
    }

    /// The file for a prompt called `name`, relative to the folder that it goes in.
    pub fn file_for(self, name: &str) -> PathBuf {
        self.0.file_pattern.replace("{}", name).split('/').collect()
    }

    /// Whether a prompt is a whole folder, as a skill is.
    pub fn owns_folder(self) -> bool {
        self.0.file_pattern.contains('/')
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.label() == other.label()
    }
}

impl Eq for Format {}

impl Hash for Format {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.label().hash(state);
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.label())
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.label())
    }
}
