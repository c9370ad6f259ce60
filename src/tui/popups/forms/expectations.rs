//! The fields of an example's form that say what a model's answer must be like.

use crate::eval::invalid_patterns;
use crate::prompt::AnswerExpect;
use crate::tui::widget::{Field, Form};

const JSON: &str = "Answer is JSON";
const MAX_WORDS: &str = "Answer's max words";

type List = fn(&mut AnswerExpect) -> &mut Vec<String>;

/// Each list's label, help text and accessor. Its field has one item on each line.
#[rustfmt::skip]
const LISTS: [(&str, &str, List); 4] = [
    ("Answer contains", "Text that the answer must have, one per line.", |it| &mut it.contains),
    ("Answer lacks", "Text that the answer must not have, one per line.", |it| &mut it.not_contains),
    ("Answer matches", "Regular expressions that the answer must match, one per line.", |it| &mut it.matches),
    ("Judge finds", "Statements about the answer that a model must find true, one per line.", |it| &mut it.judge),
];

pub fn fields(mut expect: AnswerExpect) -> Vec<Field> {
    let list = |(label, help, list): (&str, &str, List)| {
        Field::lines(label, &list(&mut expect).join("\n")).help(help)
    };
    let mut fields = Vec::from(LISTS.map(list));
    let limit = expect.max_words.map(|it| it.to_string());
    fields.extend([
        Field::line(MAX_WORDS, &limit.unwrap_or_default()).placeholder("no limit"),
        Field::yes_no(JSON, expect.json).help("Whether the whole answer must be valid JSON."),
    ]);
    fields
}

/// Reads the fields, which started from `before`.
pub fn read(form: &Form, before: &Option<AnswerExpect>) -> Result<Option<AnswerExpect>, String> {
    let mut expect = before.clone().unwrap_or_default();
    for (label, _, list) in LISTS {
        // An item in the file may hold a line break, so an untouched list stays as it is.
        let (text, list) = (form.value(label), list(&mut expect));
        if text != list.join("\n") {
            let items = text.lines().filter(|line| !line.trim().is_empty());
            *list = items.map(str::to_owned).collect();
        }
    }
    expect.json = form.value(JSON) == "yes";
    expect.max_words = match form.value(MAX_WORDS).trim() {
        "" => None,
        text => Some(
            text.parse()
                .map_err(|_| "max words must be a whole number")?,
        ),
    };
    if let Some((_, reason)) = invalid_patterns(&expect).next() {
        return Err(reason);
    }
    let is_wanted = expect != AnswerExpect::default() || before.as_ref() == Some(&expect);
    Ok(is_wanted.then_some(expect))
}
