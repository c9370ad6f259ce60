//! The expectations that need no judge.

use std::ops::Range;

use regex::Regex;
use serde::de::IgnoredAny;

use super::outcome::{Check, Status};
use crate::prompt::AnswerExpect;

/// The index of each pattern that is not a regular expression, with the reason.
pub fn invalid_patterns(expect: &AnswerExpect) -> impl Iterator<Item = (usize, String)> {
    let patterns = expect.matches.iter().enumerate();
    patterns.filter_map(|(index, pattern)| Some((index, compile(pattern).err()?)))
}

fn compile(pattern: &str) -> Result<Regex, String> {
    Regex::new(pattern).map_err(|error| {
        let error = error.to_string();
        let reason = error.lines().last().unwrap_or_default();
        let reason = reason.trim_start_matches("error: ");
        format!("`{pattern}` is not a regular expression: {reason}")
    })
}

pub(super) fn check(expect: &AnswerExpect, answer: &str) -> Vec<Check> {
    let mut checks = Vec::new();
    for wanted in &expect.contains {
        checks.push(match answer.contains(wanted) {
            true => passed(format!("contains \"{wanted}\"")),
            false => failed(format!("does not contain \"{wanted}\""), []),
        });
    }
    for unwanted in &expect.not_contains {
        let found = answer.match_indices(unwanted);
        let spans = found.map(|(start, text)| start..start + text.len());
        checks.push(match answer.contains(unwanted) {
            true => failed(format!("contains \"{unwanted}\", and must not"), spans),
            false => passed(format!("has no \"{unwanted}\"")),
        });
    }
    for pattern in &expect.matches {
        // Commands end their output with a newline, which would stop a pattern ending in `$` from
        // matching.
        let is_match = |regex: &Regex| regex.is_match(answer) || regex.is_match(answer.trim());
        checks.push(match compile(pattern) {
            Ok(regex) if is_match(&regex) => passed(format!("matches `{pattern}`")),
            Ok(_) => failed(format!("does not match `{pattern}`"), []),
            Err(message) => Check::new(Status::Error, message),
        });
    }
    checks.extend(expect.json.then(|| json(answer)));
    checks.extend(expect.max_words.map(|limit| words(answer, limit)));
    checks
}

fn json(answer: &str) -> Check {
    let Err(error) = serde_json::from_str::<IgnoredAny>(answer) else {
        return passed("is JSON".to_owned());
    };
    let line = answer.lines().nth(error.line().saturating_sub(1));
    let span = line.map(|line| span_of(line, answer));
    match answer.trim_start().starts_with("```") {
        true => failed("is not JSON: it is in a code fence".to_owned(), span),
        false => failed(format!("is not JSON: {error}"), span),
    }
}

fn words(answer: &str, limit: u64) -> Check {
    let count = answer.split_whitespace().count();
    let first_extra = usize::try_from(limit).ok();
    match first_extra.and_then(|index| answer.split_whitespace().nth(index)) {
        Some(word) => failed(
            format!("has {count} words; max_words is {limit}"),
            Some(span_of(word, answer).start..answer.len()),
        ),
        None => passed(format!("has {count} of at most {limit} words")),
    }
}

/// Where `part`, a slice of `whole`, lies in it.
fn span_of(part: &str, whole: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

fn passed(message: String) -> Check {
    Check::new(Status::Pass, message)
}

fn failed(message: String, spans: impl IntoIterator<Item = Range<usize>>) -> Check {
    Check {
        spans: spans.into_iter().collect(),
        ..Check::new(Status::Fail, message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_points_at_the_text_that_caused_it() {
        let expect = AnswerExpect {
            not_contains: vec!["é".to_owned()],
            json: true,
            max_words: Some(3),
            ..AnswerExpect::default()
        };
        let answer = "[1,\n é two\nthree é]";
        let marked = |check: Check| Vec::from_iter(check.spans.into_iter().map(|it| &answer[it]));
        assert_eq!(
            Vec::from_iter(check(&expect, answer).into_iter().map(marked)),
            [vec!["é", "é"], vec![" é two"], vec!["three é]"]]
        );
    }
}
