//! Removes hidden fields from an object before anything reads it.

use std::collections::BTreeSet;

use heck::ToSnakeCase;
use minijinja::Value;
use minijinja::value::ValueKind;

use super::fields::Fields;
use super::pattern::{Pattern, Progress};
use super::value::{entries, items, list};
use crate::diagnostic::{Code, Diagnostic, FieldPath};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hidden {
    /// The entries of `hidden_fields`, as the author wrote them.
    entries: Vec<String>,
    patterns: Vec<Pattern>,
    /// Dotted paths of the fields that are hidden because a misspelt entry resembles them.
    guessed: BTreeSet<String>,
    /// If set, fields named like secrets are hidden at any depth, except these top-level ones.
    secrets_except: Option<Vec<String>>,
}

impl Hidden {
    pub fn new(entries: Vec<String>) -> Self {
        Self {
            patterns: entries.iter().map(|entry| Pattern::new(entry)).collect(),
            entries,
            ..Self::default()
        }
    }

    /// Also hides fields that are named like secrets, except these top-level ones.
    pub fn with_secrets_except(mut self, declared: Vec<String>) -> Self {
        self.secrets_except = Some(declared);
        self
    }

    pub(super) fn entries(&self) -> &[String] {
        &self.entries
    }

    /// Hides the fields that each entry resembles, if it matches none as written, and returns an
    /// error for that entry. An entry that resembles no field is allowed: the field may come later.
    pub(super) fn correct_typos(&mut self, fields: &Fields) -> Vec<Diagnostic> {
        let named_by = |name: &str| -> Vec<&str> {
            let pattern = Pattern::new(name);
            fields.paths().filter(|path| pattern.covers(path)).collect()
        };
        let meant_by = |name: &str| {
            Some(named_by(name))
                .filter(|paths| !paths.is_empty())
                .unwrap_or_else(|| fields.resembling(name))
        };
        let start = Progress::start(&self.patterns);
        let mut errors = Vec::new();
        for (n, entry) in self.entries.iter().enumerate() {
            let mut meant = meant_by(entry);
            if meant.is_empty() {
                // A wrong comma or indent joins several names into one entry.
                let names = entry.split([',', ';', ' ']).filter(|name| name.len() > 1);
                meant.extend(names.flat_map(|name| meant_by(&name.replace(['/', ':'], "."))));
            }
            if meant.is_empty() && entry.ends_with(['_', '-']) {
                // Treat `internal_` as a typo for `internal_*`.
                meant = named_by(&format!("{}_*", entry.trim_end_matches(['_', '-', '*'])));
            }
            meant.retain(|path| !start.enter(path).is_complete());
            if meant.is_empty() {
                continue;
            }
            let examples = meant[..meant.len().min(3)].join("`, `");
            let message = format!("`{entry}` matches no field, so `{examples}` is hidden instead");
            errors.push(
                Diagnostic::new(Code::BadValue, message)
                    .at(FieldPath::from("hidden_fields").index(n))
                    .hint(format!("write `{examples}`, or remove the entry")),
            );
            self.guessed.extend(meant.into_iter().map(str::to_owned));
        }
        errors
    }

    /// Whether the field at the dotted `path`, or one of its parents, is hidden by an entry.
    pub(super) fn covers(&self, path: &str) -> bool {
        let mut parents = path.match_indices('.').map(|(at, _)| &path[..at]);
        self.patterns.iter().any(|pattern| pattern.covers(path))
            || self.guessed.contains(path)
            || parents.any(|parent| self.guessed.contains(parent))
    }

    pub(super) fn remove_from(&self, object: &Value) -> Value {
        self.remove_below(object, &Progress::start(&self.patterns), "")
    }

    /// `prefix` is the path to `value` with a final dot, or is empty at the top.
    fn remove_below(&self, value: &Value, progress: &Progress, prefix: &str) -> Value {
        if progress.is_exhausted() && self.guessed.is_empty() && self.secrets_except.is_none() {
            return value.clone();
        }
        let keep = |(key, inner): (Value, Value)| {
            let name = key.as_str().unwrap_or_default();
            let (progress, path) = (progress.enter(name), [prefix, name].concat());
            let is_secret = (self.secrets_except.as_ref())
                .is_some_and(|except| is_named_like_a_secret(name) && !except.contains(&path));
            let is_hidden = is_secret || progress.is_complete() || self.guessed.contains(&path);
            (!is_hidden).then(|| (key, self.remove_below(&inner, &progress, &(path + "."))))
        };
        match value.kind() {
            ValueKind::Map => Value::from_pairs(entries(value).filter_map(keep)),
            ValueKind::Seq => list(items(value).map(|it| self.remove_below(&it, progress, prefix))),
            _ => value.clone(),
        }
    }
}

fn is_named_like_a_secret(name: &str) -> bool {
    const ANYWHERE: [&str; 9] = [
        "secretkey",
        "password",
        "passwd",
        "passphrase",
        "credential",
        "apikey",
        "privatekey",
        "accesskey",
        "licensekey",
    ];
    let words = name.to_snake_case();
    let ends_a_word = |word: &str| {
        let word = word
            .trim_end_matches(char::is_numeric)
            .trim_end_matches('s');
        word.ends_with("secret") || word.ends_with("token")
    };
    let joined = words.replace('_', "");
    ANYWHERE.iter().any(|word| joined.contains(word)) || words.split('_').any(ends_a_word)
}
