//! A caller's values: checking them against a prompt's arguments, and suggesting them.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::Value;

use super::folder::Folder;
use super::placeholders::Sample;
use super::reply::{Placeholder, Refusal, RefusalKind};
use crate::access::Caller;
use crate::content::{Choices, Reader, TargetKind};
use crate::prompt::{Argument, ArgumentKind, ChoiceSource};
use crate::template::Effort;

/// Arguments as a client sends them.
pub type Values = serde_json::Map<String, Value>;

/// MCP's limit on the values in one completion.
const MAX_SUGGESTIONS: usize = 100;
/// How many objects may be scanned for choices within the quick budget.
const MAX_QUICK_SCAN: usize = 500;

/// Suggested values for an argument.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completion {
    /// The best matches, at most 100.
    pub values: Vec<String>,
    /// How many values match in all.
    pub total: usize,
}

/// What to do about a required value that was not given.
#[derive(Clone, Copy)]
pub(super) enum Missing<'a> {
    Refuse,
    /// The sample for each missing value, in order. Any further value gets its name.
    Placeholder(&'a [Sample]),
}

pub(super) type Bound<'a> = Vec<(&'a Argument, Cow<'a, str>)>;

/// The values that one argument allows, from each place that gives some.
struct Allowed<'a> {
    listed: Vec<Cow<'a, [String]>>,
    live: Vec<Arc<Choices>>,
}

impl Allowed<'_> {
    fn contains(&self, text: &str) -> bool {
        self.listed
            .iter()
            .any(|list| list.iter().any(|it| it == text))
            || self.live.iter().any(|it| it.contains_key(text))
    }

    fn iter(&self) -> impl Iterator<Item = &str> {
        let listed = self.listed.iter().flat_map(|list| list.iter());
        listed
            .chain(self.live.iter().flat_map(|choices| choices.keys()))
            .map(String::as_str)
    }

    /// The choices, for an error message. Completion would show them to this caller anyway.
    fn describe(&self) -> String {
        let few: IndexSet<&str> = self.iter().take(11).collect();
        let shown: Vec<&str> = few.iter().take(10).copied().collect();
        match few.len() {
            0 => "one of its choices, and it has none".to_owned(),
            11 => format!("one of: {}, …", shown.join(", ")),
            _ => format!("one of: {}", shown.join(", ")),
        }
    }
}

impl Folder {
    /// Values are never repeated in a refusal, since those reach logs.
    pub(super) fn bind<'a>(
        &self,
        reader: &Reader,
        arguments: &'a [Argument],
        values: &'a Values,
        (effort, missing): (Effort, Missing),
        placeholders: &mut Vec<Placeholder>,
    ) -> Result<Bound<'a>, Refusal> {
        let (mut bound, mut errors) = (Vec::with_capacity(arguments.len()), Vec::new());
        for argument in arguments {
            let mut refuse = |why: &str| errors.push(format!("argument `{}` {why}", argument.name));
            let given: Option<Cow<str>> = match values.get(&argument.name) {
                None | Some(Value::Null) => None,
                Some(Value::String(text)) => (!text.trim().is_empty()).then(|| text.into()),
                Some(scalar @ (Value::Bool(_) | Value::Number(_))) => {
                    Some(scalar.to_string().into())
                }
                Some(Value::Array(_) | Value::Object(_)) => {
                    refuse(&format!(
                        "must be {}, not a list or a map",
                        argument.kind.expectation()
                    ));
                    continue;
                }
            };
            match given {
                Some(text) if argument.kind.parse(&text).is_none() => {
                    refuse(&format!("must be {}", argument.kind.expectation()))
                }
                Some(text) => match self.allowed(reader, argument, effort)? {
                    Some(allowed) if !allowed.contains(&text) => {
                        refuse(&format!("must be {}", allowed.describe()))
                    }
                    _ => bound.push((argument, text)),
                },
                None if !argument.required => {
                    bound.extend(argument.given_default().map(|text| (argument, text.into())))
                }
                None => {
                    let Missing::Placeholder(samples) = missing else {
                        refuse("is required");
                        continue;
                    };
                    let sample = samples.get(placeholders.len()).unwrap_or(&Sample::Name);
                    let choices = match sample {
                        Sample::Name => None,
                        _ => self.allowed(reader, argument, effort)?,
                    };
                    let choice = choices.and_then(|it| it.iter().next().map(str::to_owned));
                    let text = choice.unwrap_or_else(|| sample.text_for(argument));
                    placeholders.push(Placeholder {
                        name: argument.name.clone(),
                        text: text.clone(),
                    });
                    bound.push((argument, text.into()));
                }
            }
        }
        if errors.is_empty() {
            Ok(bound)
        } else {
            Err(Refusal::new(RefusalKind::BadArgument, errors.join("; ")))
        }
    }

    /// The values that the argument accepts. `None` if it accepts any text.
    fn allowed<'a>(
        &'a self,
        reader: &Reader,
        argument: &'a Argument,
        effort: Effort,
    ) -> Result<Option<Allowed<'a>>, Refusal> {
        let checked = (argument.choices.is_some() || !argument.sources.is_empty())
            && self.unbound_provider(argument).is_none();
        Ok(if checked {
            Some(self.offered(reader, argument, effort)?)
        } else {
            None
        })
    }

    fn offered<'a>(
        &'a self,
        reader: &Reader,
        argument: &'a Argument,
        effort: Effort,
    ) -> Result<Allowed<'a>, Refusal> {
        let mut allowed = Allowed {
            listed: argument.choices.iter().map(|list| list.into()).collect(),
            live: Vec::new(),
        };
        let max_objects = if effort == Effort::Quick {
            MAX_QUICK_SCAN
        } else {
            usize::MAX
        };
        let live = |kind, id, field| {
            reader
                .choices(kind, id, field, max_objects)
                .ok_or_else(Refusal::needs_full_effort)
        };
        for source in &argument.sources {
            match source {
                ChoiceSource::Collection { id, field } => {
                    allowed.live.push(live(TargetKind::Collection, id, field)?)
                }
                ChoiceSource::View { id, field } => {
                    allowed.live.push(live(TargetKind::View, id, field)?)
                }
                ChoiceSource::Provider { id } => {
                    allowed
                        .listed
                        .push(match self.settings().providers.get(id) {
                            Some(provider) => provider.values.as_slice().into(),
                            None => self.extensions.provide(id, reader.caller(), effort)?.into(),
                        })
                }
            }
        }
        Ok(allowed)
    }

    /// A provider that the argument names and nothing binds. Such an argument takes free text,
    /// unless the settings that might bind it are broken.
    pub fn unbound_provider<'a>(&self, argument: &'a Argument) -> Option<&'a str> {
        let is_bound = |id| {
            self.settings().providers.contains_key(id)
                || self.extensions.binds(id)
                || self.settings_error().is_some()
        };
        argument.sources.iter().find_map(|source| match source {
            ChoiceSource::Provider { id } if !is_bound(id) => Some(id.as_str()),
            _ => None,
        })
    }

    /// All that `caller` may send for an argument. `None` for free text.
    pub fn choices(&self, caller: &Caller, argument: &Argument) -> Option<Vec<String>> {
        let allowed = self
            .allowed(&self.reader(caller), argument, Effort::Full)
            .ok()??;
        let distinct: IndexSet<&str> = allowed.iter().collect();
        Some(distinct.into_iter().map(str::to_owned).collect())
    }

    /// The values that start with what was typed or, if none does, those that contain it.
    pub(super) fn suggest(
        &self,
        reader: &Reader,
        argument: &Argument,
        typed: &str,
    ) -> Result<Completion, Refusal> {
        let mut offered = self.offered(reader, argument, Effort::Full)?;
        if argument.kind == ArgumentKind::Boolean
            && offered.listed.is_empty()
            && offered.live.is_empty()
        {
            offered
                .listed
                .push(vec!["true".to_owned(), "false".to_owned()].into());
        }
        let typed = typed.to_lowercase();
        let matching = |test: fn(&str, &str) -> bool| -> IndexSet<&str> {
            let folded = |value: &str| {
                if value
                    .bytes()
                    .any(|b| !b.is_ascii() || b.is_ascii_uppercase())
                {
                    test(&value.to_lowercase(), &typed)
                } else {
                    test(value, &typed)
                }
            };
            offered.iter().filter(|value| folded(value)).collect()
        };
        let mut found = matching(|value, typed| value.starts_with(typed));
        if found.is_empty() {
            found = matching(|value, typed| value.contains(typed));
        }
        Ok(Completion {
            total: found.len(),
            values: found
                .into_iter()
                .take(MAX_SUGGESTIONS)
                .map(str::to_owned)
                .collect(),
        })
    }
}
