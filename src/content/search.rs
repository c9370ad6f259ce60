//! `cms.collection.search`, in its plain form and in Total CMS's form with ranking.

use minijinja::Value;

use super::value::{entries, items, list, text_of};

/// The lower-case text of every scalar in `value`, one on each line.
pub(super) fn searchable_text(value: &Value) -> String {
    fn append(value: &Value, text: &mut String) {
        text.push_str(&text_of(value));
        text.push('\n');
        for inner in items(value).chain(entries(value).map(|(_, inner)| inner)) {
            append(&inner, text);
        }
    }
    let mut text = String::new();
    append(value, &mut text);
    text.to_lowercase()
}

/// The objects whose text contains every word, in any letter case.
pub(super) fn plain<'a>(objects: impl Iterator<Item = (&'a Value, &'a str)>, words: &str) -> Value {
    let words = words.to_lowercase();
    let found = objects.filter(|(_, text)| words.split_whitespace().all(|it| text.contains(it)));
    list(found.map(|(object, _)| object.clone()))
}

/// Total CMS's search. A term matches at the start of a word, `field:term` looks in one field, and
/// `or` makes one term enough. Results are ordered by the first of `fields` that has a term.
pub(super) fn ranked<'a>(
    objects: impl Iterator<Item = (&'a Value, &'a str)>,
    query: &str,
    fields: &[String],
) -> Value {
    let query = query.to_lowercase();
    let mut terms = terms(&query);
    let needs_all = !terms.contains(&"or");
    terms.retain(|term| !matches!(*term, "and" | "or"));
    let field_text = |object: &Value, field: &str| {
        searchable_text(&object.get_attr(field.trim()).unwrap_or_default())
    };
    let is_match = |&(object, text): &(&Value, &str)| {
        let has = |term: &&str| match term.split_once(':') {
            Some((field, term)) => starts_a_word(&field_text(object, field), term),
            None => starts_a_word(text, term),
        };
        match needs_all {
            true => !terms.is_empty() && terms.iter().all(has),
            false => terms.iter().any(has),
        }
    };
    let mut found: Vec<Value> = (objects.filter(is_match))
        .map(|(object, _)| object.clone())
        .collect();
    found.sort_by_cached_key(|object| {
        let mut texts = fields.iter().map(|field| field_text(object, field));
        let rank = texts.position(|text| terms.iter().any(|term| starts_a_word(&text, term)));
        rank.unwrap_or(usize::MAX)
    });
    found.into()
}

/// The words of a query. A phrase in double quotes is one term.
fn terms(query: &str) -> Vec<&str> {
    let (mut terms, mut rest) = (Vec::new(), query.trim());
    while !rest.is_empty() {
        let phrase = (rest.strip_prefix('"').and_then(|it| it.split_once('"')))
            .filter(|(phrase, _)| !phrase.is_empty());
        let word = || rest.split_once(char::is_whitespace);
        let (term, after) = phrase.or_else(word).unwrap_or((rest, ""));
        terms.push(term);
        rest = after.trim_start();
    }
    terms
}

/// Whether `term` occurs at a word boundary. As in PHP, only ASCII characters make up words.
fn starts_a_word(text: &str, term: &str) -> bool {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(term)
        .any(|(at, _)| !(text[..at].ends_with(in_word) && term.starts_with(in_word)))
}
