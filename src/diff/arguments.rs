//! Differences in a prompt's listing, and in the values that its arguments accept.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::callers::describe;
use super::comparison::Choices;
use super::hunks::hunks;
use super::pair::Pair;
use super::report::{Finding, Kind, quoted_list};
use crate::access::Caller;
use crate::prompt::{Argument, ArgumentKind, Prompt};

const BREAKING: [Kind; 2] = [Kind::Breaking, Kind::Listing];

pub fn findings(pair: &Pair, callers: &[Caller]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let [old_listing, new_listing] = pair.versions().map(|it| listing(it.prompt));
    if old_listing != new_listing {
        let finding = Finding::new(
            [Kind::Listing],
            "the title, description or arguments differ",
        );
        findings.push(finding.showing(hunks(&old_listing, &new_listing)));
    }
    for new in &pair.new.prompt.arguments {
        let (name, old) = (&new.name, pair.old.prompt.argument(&new.name));
        if new.required && !old.is_some_and(|old| old.required) {
            findings.push(Finding::new(BREAKING, format!("`{name}` is now required")));
        }
        let Some(old) = old else { continue };
        if !accepts_type(new.kind, old) {
            let summary = format!("`{name}` must now be {}", new.kind.expectation());
            findings.push(Finding::new(BREAKING, summary));
        }
        if old != new || !old.sources.is_empty() {
            findings.extend(changed_choices(pair, name, callers));
        }
    }
    findings
}

/// Everything about a prompt that a caller can see or rely on before rendering it.
fn listing(prompt: &Prompt) -> String {
    let field = |key: &str, value: &Option<String>| match value {
        Some(value) => format!("{key}: {value}\n"),
        None => String::new(),
    };
    let mut text = field("title", &prompt.title) + &field("description", &prompt.description);
    for argument in &prompt.arguments {
        let need = if argument.required {
            "required"
        } else {
            "optional"
        };
        text += &format!("argument {}: {}, {need}\n", argument.name, argument.kind);
        text += &field("  label", &argument.label);
        text += &field("  description", &argument.description);
        text += &field("  default", &argument.given_default().map(str::to_owned));
    }
    text
}

/// Whether every value that `old` accepted is of the type `kind`.
fn accepts_type(kind: ArgumentKind, old: &Argument) -> bool {
    let listed = old.choices.as_ref().filter(|_| old.sources.is_empty());
    kind == old.kind
        || matches!(
            (old.kind, kind),
            (_, ArgumentKind::String) | (ArgumentKind::Integer, ArgumentKind::Number)
        )
        || listed.is_some_and(|all| all.iter().all(|choice| kind.parse(choice).is_some()))
}

/// What the argument `name` accepts from `caller` on each side.
pub fn choices(pair: &Pair, name: &str, caller: &Caller) -> Arc<Choices> {
    let arguments = pair.versions().map(|it| it.prompt.argument(name));
    let compute = || {
        let [old, new] = [0, 1].map(|side| {
            let folder = pair.versions()[side].folder();
            folder
                .choices(caller, arguments[side]?)
                .map(IndexSet::from_iter)
        });
        let only_in = |one: &Option<IndexSet<String>>, other: &Option<IndexSet<String>>| {
            let both = one.as_ref().zip(other.as_ref());
            both.map_or(Vec::new(), |(one, other)| {
                one.difference(other).cloned().collect()
            })
        };
        Arc::new(Choices {
            lost: only_in(&old, &new),
            gained: only_in(&new, &old),
            is_reordered: !old.iter().flatten().eq(new.iter().flatten()),
            old,
            new,
        })
    };
    // Cached, since choices from content can be numerous and shared by many prompts.
    match arguments.iter().flatten().all(|it| it.sources.is_empty()) {
        true => compute(),
        false => {
            let definitions = arguments.map(|it| it.map(|it| (&it.choices, &it.sources)));
            let key = (pair.folders(), format!("{definitions:?}"), caller.clone());
            pair.comparison.choices.get(key, compute)
        }
    }
}

fn changed_choices(pair: &Pair, name: &str, callers: &[Caller]) -> Vec<Finding> {
    let mut affected = IndexMap::<(&[Kind], String), Vec<&Caller>>::new();
    for caller in callers {
        let mut note = |kinds, summary| affected.entry((kinds, summary)).or_default().push(caller);
        let choices = choices(pair, name, caller);
        let (lost, gained) = (&choices.lost, &choices.gained);
        match (&choices.old, &choices.new) {
            (None, Some(only)) => {
                let only = quoted_list(&Vec::from_iter(only));
                note(
                    &BREAKING,
                    format!("`{name}` now accepts only its choices ({only})"),
                );
            }
            (Some(_), None) => note(&[Kind::Listing], format!("`{name}` now accepts any value")),
            _ if lost.is_empty() && gained.is_empty() && choices.is_reordered => {
                note(
                    &[Kind::Listing],
                    format!("the choices of `{name}` are in another order"),
                );
            }
            _ => {}
        }
        if !lost.is_empty() {
            note(
                &BREAKING,
                format!("`{name}` no longer accepts {}", quoted_list(lost)),
            );
        }
        if !gained.is_empty() {
            note(
                &[Kind::Listing],
                format!("`{name}` now also accepts {}", quoted_list(gained)),
            );
        }
    }
    let finding = |((kinds, summary), some): ((&[Kind], String), Vec<&Caller>)| {
        let who = describe(callers, |it| some.contains(&it)).filter(|_| some.len() < callers.len());
        let from = who.map(|who| format!(" from {who}")).unwrap_or_default();
        Finding::new(kinds.iter().copied(), summary + &from)
    };
    affected.into_iter().map(finding).collect()
}
