//! Finds the rows that a view's negative test was meant to leave out, but misses by a typo.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use jiff::tz::TimeZone;
use minijinja::Value;

use super::choices::distinct;
use super::collection::Collection;
use super::fields::Fields;
use super::markers::{FALSE, TRUE};
use super::value::list;
use crate::diagnostic::{Code, Diagnostic};
use crate::spelling::{near, same};
use crate::template::query::{self, Filter, Operator};

/// A word this long is rarely one letter away from another real value.
const MIN_DISTINCTIVE_LENGTH: usize = 6;

/// The ids of the objects that pass `filter` only because of a typo, and an error that says so.
pub(super) fn near_misses(
    filter: &Filter,
    collection: &Collection,
    zone: &TimeZone,
) -> Option<(Vec<Arc<str>>, Diagnostic)> {
    // Only a test that a missing field passes can let a row in by mistake.
    if !filter.accepts(&Value::UNDEFINED, zone) {
        return None;
    }
    let property = filter.property();
    let other_paths = other_spellings(property, collection.fields());
    let values = near_values(filter, collection, zone);
    if other_paths.is_empty() && values.is_empty() {
        return None;
    }
    let missed_entry = |object: &Value| {
        let own = query::field(object, property);
        if !own.is_undefined() {
            let found = distinct([object.clone()].into_iter(), property);
            let text = found.into_keys().find(|text| values.contains(text))?;
            return (filter.accepts(&own, zone)).then(|| format!("{property}: {text:.60}"));
        }
        let fields = Fields::of([object]);
        let mut paths = fields.paths().filter(|path| other_paths.contains(path));
        paths.find_map(|path| {
            let value = query::field(object, path);
            (!filter.accepts(&value, zone)).then(|| format!("{path}: {:.60}", value.to_string()))
        })
    };
    let (ids, entries): (Vec<_>, Vec<_>) = (collection.unredacted())
        .filter_map(|object| Some((object.id.clone(), missed_entry(&object.value)?)))
        .unzip();
    let message = format!(
        "the test of `{property}` nearly matches `{}` in the object `{}`, so such rows are left out",
        entries.first()?,
        ids.first()?
    );
    let hint = "spell it the same in the view and the objects, or list the values to include";
    Some((ids, Diagnostic::new(Code::BadValue, message).hint(hint)))
}

/// The other fields under which an object may hold what `property` names.
fn other_spellings<'a>(property: &str, fields: &'a Fields) -> HashSet<&'a str> {
    if !fields.contains(property) {
        return fields.resembling(property).into_iter().collect();
    }
    let is_other = |path: &&str| *path != property && near(path, property);
    fields.paths().filter(is_other).collect()
}

/// The values in the data that nearly match a text that `filter` excludes.
fn near_values(filter: &Filter, collection: &Collection, zone: &TimeZone) -> BTreeSet<String> {
    let Some((operator, excluded)) = filter.excluded_texts() else {
        return BTreeSet::new();
    };
    let objects = collection.unredacted().map(|object| object.value.clone());
    let (passing, failing): (Vec<_>, Vec<_>) = distinct(objects, filter.property())
        .into_iter()
        .partition(|(_, value)| filter.accepts(&list([value.clone()]), zone));
    let mut found = BTreeSet::new();
    // `notEqual: a, b` was meant as a list.
    let parts = excluded.iter().flat_map(|text| text.split(','));
    for written in parts.map(str::trim).filter(|text| !text.is_empty()) {
        // If the data contains the exact text, a similar value is not a typo: `team-b` is not
        // `team-a`.
        let is_used = (failing.iter()).any(|(text, _)| resembles(operator, text, written, false));
        let is_distinctive =
            written.len() >= MIN_DISTINCTIVE_LENGTH && written.chars().all(char::is_alphabetic);
        let allow_typo = !is_used || is_distinctive;
        let texts = passing.iter().map(|(text, _)| text);
        found.extend((texts.filter(|it| resembles(operator, it, written, allow_typo))).cloned());
    }
    found
}

/// Whether `text` would match `written` if letter case, separators and perhaps a typo were ignored.
fn resembles(operator: Operator, text: &str, written: &str, allow_typo: bool) -> bool {
    let is_like = |text: &str| {
        // A different number is not a typo: `v2` is not `v1`, and `-1` is not `1`.
        let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
        let has_letter = written.contains(char::is_alphabetic);
        let typo_counts = allow_typo && !(has_digit(text) && has_digit(written));
        has_letter && (same(text, written) || (typo_counts && near(text, written)))
    };
    if operator == Operator::Equal {
        return is_like(text) || spells_boolean(written, text);
    }
    let (text, lower) = (text.to_lowercase(), written.to_lowercase());
    let words = words(&text);
    let mut phrases = (words.windows(self::words(written).len().max(1))).map(<[&str]>::concat);
    match operator {
        Operator::Starts => {
            text.starts_with(&lower) || phrases.next().is_some_and(|it| is_like(&it))
        }
        Operator::Ends => {
            text.ends_with(&lower) || phrases.next_back().is_some_and(|it| is_like(&it))
        }
        _ => text.contains(&lower) || phrases.any(|it| is_like(&it)),
    }
}

/// Whether `word` is another way to write `boolean`. YAML 1.2 reads `yes` and `no` as text.
fn spells_boolean(word: &str, boolean: &str) -> bool {
    let spellings = match boolean {
        "true" => TRUE,
        "false" => FALSE,
        _ => return false,
    };
    spellings.iter().any(|it| same(it, word))
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect()
}
