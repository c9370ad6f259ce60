//! A file's keys as a tree, whether they are the whole file or its front matter.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use serde_json::Value;

use super::notation::{Change, Notation, Reading, Style};
use super::{Format, front_matter};
use crate::diagnostic::Diagnostic;

pub struct Document<'a> {
    pub text: &'a str,
    pub notation: Notation,
    pub tree: Value,
    /// Where the keys stand in `text`.
    pub keys: Range<usize>,
    /// The keys' text as it was parsed: see [`front_matter::parse`].
    pub parsed: Cow<'a, str>,
    /// In Markdown, where the text after the front matter starts.
    pub body_start: Option<usize>,
}

impl<'a> Document<'a> {
    /// For a file that defines something: a prompt, settings, a view.
    pub fn parse(path: &Path, text: &'a str) -> Result<Self, Diagnostic> {
        let foreign = Reading::Foreign(&super::GUARDING);
        Self::parse_as(
            path,
            text,
            Notation::of(path).map_or(foreign, |_| Reading::Spelled),
        )
    }

    pub fn parse_as(path: &Path, text: &'a str, reading: Reading) -> Result<Self, Diagnostic> {
        super::refuse_conflict_markers(text)?;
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
        let (keys, body_start) = front_matter::split(text)?;
        if body_start == 0 {
            front_matter::refuse_misplaced(text, reading)?;
        }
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

    /// The text with `tree` for its keys and, in Markdown, `body` after them.
    pub fn change(
        &self,
        format: Format,
        tree: &Value,
        body: Option<&str>,
    ) -> Result<String, Diagnostic> {
        let change = Change {
            text: &self.text[self.keys.clone()],
            parsed: &self.parsed,
            old: &self.tree,
            new: tree,
            style: if format == Format::Drupal {
                Style::Drupal
            } else {
                Style::Plain
            },
        };
        let Some(body_start) = self.body_start else {
            return self.notation.change(&change, |text| {
                self.notation.parse(text, Reading::Spelled).ok()
            });
        };
        let read = |keys: &str| Some(front_matter::parse(keys, Reading::Foreign(&[])).ok()?.0);
        let keys = self.notation.change(&change, read)?;
        let fences = match keys.is_empty() && !self.keys.is_empty() {
            true => ("", ""),
            false => (
                &self.text[..self.keys.start],
                &self.text[self.keys.end..body_start],
            ),
        };
        Ok(front_matter::join(fences, &keys, body.unwrap_or_default()))
    }
}
