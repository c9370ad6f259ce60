//! The result of a comparison: for each prompt, collection and view, what differs for callers.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::hunks::Hunk;
use crate::content::TargetKind;
use crate::diagnostic::slash_path;

/// A kind of change. The most important comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A caller gains a prompt, a collection, a view or a field
    Widened,
    /// A request that worked would now be refused
    Breaking,
    /// A caller loses a prompt, a collection, a view or a field
    Narrowed,
    /// A prompt goes
    Removed,
    /// A prompt appears
    Added,
    /// A prompt's title, description or arguments differ
    Listing,
    /// A prompt's result differs, or its template does
    Text,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

pub type Kinds = BTreeSet<Kind>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Collection(String),
    View(String),
    Prompt(String),
}

impl Subject {
    pub(super) fn target(kind: TargetKind, id: &str) -> Self {
        match kind {
            TargetKind::Collection => Self::Collection(id.to_owned()),
            TargetKind::View => Self::View(id.to_owned()),
        }
    }

    /// The word for what it is, and its name.
    pub fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::Collection(id) => ("collection", id),
            Self::View(id) => ("view", id),
            Self::Prompt(name) => ("prompt", name),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts() {
            ("prompt", name) => f.write_str(name),
            (word, id) => write!(f, "{word} {id}"),
        }
    }
}

/// One difference. Its summary does not name the subject, so that equal ones can be shown once.
#[derive(Clone, Debug)]
pub struct Finding {
    pub kinds: Kinds,
    pub summary: String,
    pub hunks: Arc<[Hunk]>,
}

impl Finding {
    pub(super) fn new(kinds: impl IntoIterator<Item = Kind>, summary: impl Into<String>) -> Self {
        Self {
            kinds: kinds.into_iter().collect(),
            summary: summary.into(),
            hunks: Arc::default(),
        }
    }

    pub(super) fn showing(mut self, hunks: impl Into<Arc<[Hunk]>>) -> Self {
        self.hunks = hunks.into();
        self
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    pub subject: Subject,
    /// A prompt's file: its current one, if it still has one.
    pub path: Option<PathBuf>,
    pub findings: Vec<Finding>,
}

impl Change {
    pub fn kinds(&self) -> Kinds {
        let findings = self.findings.iter();
        findings.flat_map(|it| it.kinds.iter().copied()).collect()
    }

    fn to_json(&self) -> Value {
        let detail = |finding: &Finding| {
            let hunks: Vec<String> = finding.hunks.iter().map(Hunk::to_string).collect();
            json!({"kinds": finding.kinds, "summary": finding.summary, "diff": hunks})
        };
        let (key, name) = self.subject.parts();
        json!({
            key: name,
            "kinds": self.kinds(),
            "file": self.path.as_deref().map(slash_path),
            "details": self.findings.iter().map(detail).collect::<Vec<_>>(),
        })
    }
}

/// A difference with everything that it applies to.
pub struct Item<'a> {
    pub finding: &'a Finding,
    pub subjects: Vec<&'a Subject>,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Collections, views and then prompts, each in name order.
    pub changes: Vec<Change>,
}

impl Report {
    /// How many changes have each kind.
    pub fn counts(&self) -> BTreeMap<Kind, usize> {
        let mut counts = BTreeMap::new();
        for kind in self.changes.iter().flat_map(Change::kinds) {
            *counts.entry(kind).or_default() += 1;
        }
        counts
    }

    /// A sentence such as "3 changes since HEAD: 1 widened, 2 text".
    pub fn summary(&self, since: &str) -> String {
        let counts = self.counts().into_iter();
        let counts: Vec<String> = counts.map(|(kind, n)| format!("{n} {kind}")).collect();
        match self.changes.len() {
            0 => format!("Nothing has changed for callers since {since}."),
            1 => format!("1 change since {since}: {}.", counts.join(", ")),
            n => format!("{n} changes since {since}: {}.", counts.join(", ")),
        }
    }

    /// Each distinct difference once, under the most important of its kinds.
    pub fn sections(&self) -> BTreeMap<Kind, Vec<Item<'_>>> {
        let mut distinct = IndexMap::<_, Item>::new();
        for change in &self.changes {
            for finding in &change.findings {
                let edits: Vec<_> = finding.hunks.iter().map(Hunk::edits).collect();
                let item = distinct.entry((&finding.kinds, &finding.summary, edits));
                let subjects = Vec::new();
                let item = item.or_insert(Item { finding, subjects });
                item.subjects.push(&change.subject);
            }
        }
        let mut sections = BTreeMap::<Kind, Vec<Item>>::new();
        for item in distinct.into_values() {
            let kind = item.finding.kinds.first().copied().unwrap_or(Kind::Text);
            sections.entry(kind).or_default().push(item);
        }
        sections
    }

    pub fn changes_as_json(&self) -> Value {
        self.changes.iter().map(Change::to_json).collect()
    }
}

/// The first few of `names` in backticks, for a summary.
pub(super) fn quoted_list(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let shown = names
        .iter()
        .take(SHOWN)
        .map(|it| format!("`{}`", it.as_ref()));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
