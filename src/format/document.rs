//! Parses a file's keys into a tree, whether they are the whole file or its front matter.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use serde_json::Value;

use super::conflict::refuse_conflict_markers;
use super::notation::{Change, Map, Notation, Reading, Style};
use super::values::entries;
use super::{front_matter, restricting_keys};
use crate::diagnostic::{Diagnostic, FieldPath, Step};

/// Bounds the work of [`recover_keys`], which runs the parser once for each line.
const MAX_RECOVERED_LINES: usize = 500;

pub struct Document<'a> {
    pub text: &'a str,
    pub notation: Notation,
    pub tree: Value,
    /// Where the keys are in `text`.
    pub keys: Range<usize>,
    /// The keys' text as it was parsed: see [`front_matter::parse`].
    pub parsed: Cow<'a, str>,
    /// In Markdown, where the text after the front matter starts.
    pub body_start: Option<usize>,
}

impl<'a> Document<'a> {
    /// For a file that defines something: a prompt, settings, a view.
    pub fn parse(path: &Path, text: &'a str) -> Result<Self, Diagnostic> {
        let reading = match Notation::of(path) {
            Some(_) => Reading::Verbatim,
            None => Reading::FrontMatter(&restricting_keys::KEYS),
        };
        Self::parse_as(path, text, reading)
    }

    pub fn parse_as(path: &Path, text: &'a str, reading: Reading) -> Result<Self, Diagnostic> {
        refuse_conflict_markers(text)?;
        if let Some(notation) = Notation::of(path) {
            let (tree, keys) = (notation.parse(text, reading)?, 0..text.len());
            return Ok(Self {
                text,
                notation,
                tree,
                keys,
                parsed: text.into(),
                body_start: None,
            });
        }
        let (keys, body_start) = front_matter::split(text, reading)?;
        let (tree, parsed) =
            front_matter::parse(&text[keys.clone()], reading).map_err(|problem| {
                let span = problem.position.as_ref().map_or(0..0, |at| at.span.clone());
                problem.spanning(text, keys.start + span.start..keys.start + span.end)
            })?;
        Ok(Self {
            text,
            notation: Notation::Yaml,
            tree,
            keys,
            parsed,
            body_start: Some(body_start),
        })
    }

    pub fn blank(path: &Path) -> Self {
        let notation = Notation::of(path);
        Self {
            text: "",
            notation: notation.unwrap_or(Notation::Yaml),
            tree: Value::Object(Default::default()),
            keys: 0..0,
            parsed: "".into(),
            body_start: notation.is_none().then_some(0),
        }
    }

    pub fn body(&self) -> Option<&'a str> {
        self.body_start.map(|start| &self.text[start..])
    }

    /// Whether the key at `field` has nothing after its colon, rather than an explicit `null`.
    pub fn is_left_blank(&self, field: &FieldPath) -> bool {
        let outline = self.notation.outline(&self.parsed);
        let value = field
            .0
            .iter()
            .fold(outline.as_ref(), |node, step| match step {
                Step::Key(key) => Some(&node?.child(key)?.value),
                Step::Index(index) => Some(&node?.children.get(*index)?.value),
            });
        // A key with no position in the text came from a YAML merge.
        value.map_or(self.notation == Notation::Yaml, |value| {
            value.span.is_empty()
        })
    }

    /// The text with `tree` as its keys and, in Markdown, `body` after them.
    pub fn rewrite(
        &self,
        tree: &Value,
        body: Option<&str>,
        style: Style,
    ) -> Result<String, Diagnostic> {
        let change = Change {
            text: &self.text[self.keys.clone()],
            parsed: &self.parsed,
            old: &self.tree,
            new: tree,
            style,
        };
        let Some(body_start) = self.body_start else {
            return self.notation.change(&change, |text| {
                self.notation.parse(text, Reading::Verbatim).ok()
            });
        };
        let read = |keys: &str| Some(front_matter::parse(keys, Reading::FrontMatter(&[])).ok()?.0);
        let keys = self.notation.change(&change, read)?;
        let (before, between) = (
            &self.text[..self.keys.start],
            &self.text[self.keys.end..body_start],
        );
        let loses_last_key = keys.is_empty() && !self.keys.is_empty() && before.trim() == "---";
        let fences = if loses_last_key {
            ("", "")
        } else {
            (before, between)
        };
        Ok(front_matter::join(fences, &keys, body.unwrap_or_default()))
    }
}

/// The top-level keys that can still be read in a file that does not parse.
pub fn recover_keys(path: &Path, text: &str) -> Value {
    // YAML's parser also reads JSON, even with a trailing comma, and TOML's strings.
    let parse = |text: &str| Notation::Yaml.parse(text, Reading::FrontMatter(&[])).ok();
    let notation = Notation::of(path);
    if let Some(tree) = notation.and_then(|_| parse(text)).filter(Value::is_object) {
        return tree;
    }
    let mut keys = Map::new();
    for line in text.lines().take(MAX_RECOVERED_LINES) {
        let line = match notation {
            Some(Notation::Json) => line.trim_matches([' ', '\t', ',', '{', '}']).to_owned(),
            Some(Notation::Toml) => line.replacen('=', ": ", 1),
            _ if line.starts_with([' ', '\t']) => continue,
            _ => line.to_owned(),
        };
        let key_alone = || parse(&format!("{}:", line.split_once(':')?.0));
        for (key, value) in entries(&parse(&line).or_else(key_alone).unwrap_or_default()) {
            keys.entry(key).or_insert_with(|| value.clone());
        }
    }
    keys.into()
}
