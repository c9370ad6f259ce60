//! Who gains and who loses a prompt.

use super::callers::describe;
use super::comparison::{Comparison, Version};
use super::report::{Finding, Kind};
use crate::access::{Caller, Gate};

/// Whether every caller gets both versions or neither.
pub fn is_unchanged(old: Version, new: Version) -> bool {
    let gate = old.snapshot.gate(old.entry);
    gate == new.snapshot.gate(new.entry)
        && (!matches!(gate, Gate::Collection(..)) || old.folder().groups() == new.folder().groups())
}

pub fn widened(comparison: &Comparison, old: Version, new: Version) -> Option<Finding> {
    let gains = |caller: &Caller| new.is_open_to(caller) && !old.is_open_to(caller);
    let who = describe(&comparison.callers, gains)?;
    let reason = reason(comparison, new, gains)?;
    Some(Finding::new(
        [Kind::Widened],
        format!("now open to {who}: {reason}"),
    ))
}

pub fn narrowed(comparison: &Comparison, old: Version, new: Version) -> Option<Finding> {
    let loses = |caller: &Caller| old.is_open_to(caller) && !new.is_open_to(caller);
    let who = describe(&comparison.callers, loses)?;
    let summary = format!("now closed to {who}: {}", reason(comparison, new, loses)?);
    Some(Finding::new([Kind::Breaking, Kind::Narrowed], summary))
}

/// Names the callers who get `version`.
pub fn audience(comparison: &Comparison, version: Version) -> String {
    describe(&comparison.callers, |caller| version.is_open_to(caller)).unwrap_or_default()
}

fn reason(
    comparison: &Comparison,
    new: Version,
    is_affected: impl Fn(&Caller) -> bool,
) -> Option<String> {
    let caller = comparison.callers.iter().find(|it| is_affected(it))?;
    Some(match new.snapshot.gate(new.entry) {
        // Only for a collection does the reason add something: which group grants access.
        Gate::Collection(..) => new.snapshot.decide(new.entry, caller).reason.to_string(),
        gate => gate.to_string(),
    })
}
