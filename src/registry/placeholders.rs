//! Chooses placeholders for the required values that a preview lacks.
//!
//! A placeholder is `‹name›` where the template accepts that, and a number or a date where it does not.

use super::reply::Reply;
use crate::diagnostic::Code;
use crate::prompt::{Argument, ArgumentKind};

/// Bounds each stage of the search, which runs at every keystroke while a template has an error.
const MAX_TRIES: usize = 24;

#[derive(Clone, Copy)]
pub(super) enum Sample {
    Name,
    Number,
    Date,
}

impl Sample {
    /// Except for `Name`, this is a value that the argument's type allows.
    pub(super) fn text_for(self, argument: &Argument) -> String {
        match (self, argument.kind) {
            (Self::Name, _) => format!("‹{}›", argument.name),
            (_, ArgumentKind::Boolean) => "true".to_owned(),
            (Self::Date, ArgumentKind::String) => "2000-01-31".to_owned(),
            _ => "1".to_owned(),
        }
    }
}

/// Finds a reply with as many `‹name›` placeholders as will render. A handler is retried only once.
pub(super) fn search(is_code: bool, attempt: impl Fn(&[Sample]) -> Reply) -> Reply {
    let with_names = attempt(&[]);
    let count = with_names.trace.placeholders.len();
    if count == 0 || !may_be_due_to_placeholders(&with_names) {
        return with_names;
    }
    let mut samples = vec![Sample::Number; count];
    let mut best = attempt(&samples);
    if is_code {
        return best;
    }
    if may_be_due_to_placeholders(&best) {
        let mut tries = with_dates(count).map(|samples| (attempt(&samples), samples));
        match tries.find(|(reply, _)| !may_be_due_to_placeholders(reply)) {
            Some(found) => (best, samples) = found,
            None if best.result == with_names.result => return with_names,
            None => return best,
        }
    }
    for at in 0..count.min(MAX_TRIES) {
        if best.result.is_err() {
            break;
        }
        let needed = std::mem::replace(&mut samples[at], Sample::Name);
        match attempt(&samples) {
            reply if reply.trace.fault.is_some() => samples[at] = needed,
            reply => best = reply,
        }
    }
    best
}

/// A render that reached a limit is too slow to try again.
fn may_be_due_to_placeholders(reply: &Reply) -> bool {
    (reply.trace.fault.as_ref()).is_some_and(|fault| fault.code != Code::Limit)
}

/// The combinations of samples to try: numbers with one date, then with two, and finally all dates.
fn with_dates(count: usize) -> impl Iterator<Item = Vec<Sample>> {
    let ones = (0..count).map(|at| [at, at]);
    let twos = (0..count).flat_map(|last| (0..last).map(move |first| [first, last]));
    let mixed = ones.chain(twos).map(move |dates| {
        let mut samples = vec![Sample::Number; count];
        dates.into_iter().for_each(|at| samples[at] = Sample::Date);
        samples
    });
    mixed.take(MAX_TRIES).chain([vec![Sample::Date; count]])
}
