//! Finds stand-ins that a template will take. A mark is text, which it may not add to or read as a date.

use super::Reply;
use crate::diagnostic::Code;
use crate::prompt::{Argument, ArgumentKind};

/// Bounds each stage of the search, which runs at every keystroke while a template has a fault.
const MAX_TRIES: usize = 24;

#[derive(Clone, Copy)]
pub(super) enum Sample {
    Mark,
    Number,
    Date,
}

impl Sample {
    /// Other than a mark, it is a value that the argument's type allows.
    pub(super) fn text_for(self, argument: &Argument) -> String {
        match (self, argument.kind) {
            (Self::Mark, _) => format!("‹{}›", argument.name),
            (_, ArgumentKind::Boolean) => "true".to_owned(),
            (Self::Date, ArgumentKind::String) => "2000-01-31".to_owned(),
            _ => "1".to_owned(),
        }
    }
}

/// A reply with as many marks as will render. A program's own code is run again only once.
pub(super) fn search(is_code: bool, attempt: impl Fn(&[Sample]) -> Reply) -> Reply {
    let marked = attempt(&[]);
    let count = marked.trace.placeholders.len();
    if count == 0 || !may_be_the_stand_ins(&marked) {
        return marked;
    }
    let mut samples = vec![Sample::Number; count];
    let mut best = attempt(&samples);
    if is_code {
        return best;
    }
    if may_be_the_stand_ins(&best) {
        let mut tries = with_dates(count).map(|samples| (attempt(&samples), samples));
        match tries.find(|(reply, _)| !may_be_the_stand_ins(reply)) {
            Some(found) => (best, samples) = found,
            None if best.result == marked.result => return marked,
            None => return best,
        }
    }
    for at in 0..count.min(MAX_TRIES) {
        if best.result.is_err() {
            break;
        }
        let needed = std::mem::replace(&mut samples[at], Sample::Mark);
        match attempt(&samples) {
            reply if reply.trace.fault.is_some() => samples[at] = needed,
            reply => best = reply,
        }
    }
    best
}

/// A render that reached a limit is too slow to try again.
fn may_be_the_stand_ins(reply: &Reply) -> bool {
    (reply.trace.fault.as_ref()).is_some_and(|fault| fault.code != Code::Limit)
}

/// Numbers with one date among them, then with two, and last all dates.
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
