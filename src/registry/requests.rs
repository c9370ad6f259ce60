//! Answers a caller's requests: checks access, binds the arguments and renders.

use std::path::Path;
use std::sync::Arc;

use minijinja::Value;
use rmcp::model::PromptMessage;

use super::arguments::{Bound, Completion, Missing, Values};
use super::entry::{Entry, template_problem};
use super::handler::{self, Request};
use super::placeholders;
use super::reply::{Refusal, RefusalKind, Rendered, Reply, Stop, Trace};
use super::snapshot::Snapshot;
use super::wire::{self, Listing};
use crate::access::{Caller, decide};
use crate::content::Reader;
use crate::diagnostic::{Code, Diagnostic};
use crate::prompt::{Prompt, Slot, Typed};
use crate::template::{Budget, Effort, ErrorKind, Scope};

/// The requests that callers can make. Each one checks access.
impl Snapshot {
    /// The caller's prompts, in name order.
    pub fn list<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = Listing<'a>> {
        let open = self
            .gated()
            .filter(|(_, gate)| decide(gate, caller, self.groups()).allowed);
        open.filter_map(|(entry, _)| Listing::of(entry))
    }

    pub fn get(&self, caller: &Caller, name: &str, values: &Values, effort: Effort) -> Reply {
        self.answer(caller, self.position(name), values, effort, Missing::Refuse)
    }

    /// What [`Self::get`] gives, except that a missing required value gets a placeholder.
    pub fn preview(&self, caller: &Caller, path: &Path, values: &Values, effort: Effort) -> Reply {
        let at = self.position_at(path);
        let is_code = at.is_some_and(|at| self.entries[at].handler.is_some());
        placeholders::search(is_code, |samples| {
            self.answer(caller, at, values, effort, Missing::Placeholder(samples))
        })
    }

    pub fn complete(
        &self,
        caller: &Caller,
        name: &str,
        argument: &str,
        typed: &str,
    ) -> Result<Completion, Refusal> {
        let open = self
            .position(name)
            .filter(|&at| decide(&self.gates[at], caller, self.groups()).allowed);
        let prompt = open
            .and_then(|at| self.entries[at].prompt.as_ref())
            .ok_or_else(Refusal::unknown)?;
        let argument = prompt.argument(argument);
        argument.map_or_else(
            || Ok(Completion::default()),
            |argument| self.suggest(&self.reader(caller), argument, typed),
        )
    }

    fn answer(
        &self,
        caller: &Caller,
        at: Option<usize>,
        values: &Values,
        effort: Effort,
        missing: Missing,
    ) -> Reply {
        let mut trace = Trace {
            decision: at.map(|at| decide(&self.gates[at], caller, self.groups())),
            ..Trace::default()
        };
        let entry = at
            .filter(|_| trace.decision.as_ref().is_some_and(|it| it.allowed))
            .map(|at| &*self.entries[at]);
        let Some((entry, prompt)) = entry.and_then(|entry| Some((entry, entry.prompt.as_ref()?)))
        else {
            return Reply {
                result: Err(Refusal::unknown()),
                trace,
            };
        };
        let reader = Arc::new(self.reader(caller));
        let bound = self.bind(
            &reader,
            &prompt.arguments,
            values,
            (effort, missing),
            &mut trace.placeholders,
        );
        let result =
            bound.and_then(
                |bound| match self.render(entry, prompt, &reader, bound, effort) {
                    Ok(messages) => Ok(Rendered {
                        description: prompt.description.clone(),
                        messages,
                    }),
                    Err(Stop::NeedsFullEffort) => Err(Refusal::needs_full_effort()),
                    Err(Stop::Fault(mut fault)) => {
                        if fault.file.as_os_str().is_empty() {
                            fault.file.clone_from(&entry.path);
                        }
                        Err(self.refusal(caller, entry, trace.fault.insert(fault)))
                    }
                },
            );
        trace.misses = reader.take_misses();
        Reply { result, trace }
    }

    /// An error may quote the template or its data, so only admin gets the details. Others are told only of limits.
    fn refusal(&self, caller: &Caller, entry: &Entry, fault: &Diagnostic) -> Refusal {
        let detail = match fault.code {
            _ if caller.is_admin() && entry.format.is_some() => {
                format!(": {}", self.locate(fault.clone()))
            }
            code if caller.is_admin() || code == Code::Limit => format!(": {}", fault.message),
            _ => String::new(),
        };
        Refusal::new(
            RefusalKind::Failed,
            format!("prompt {} could not be rendered{detail}", entry.name),
        )
    }

    fn render(
        &self,
        entry: &Entry,
        prompt: &Prompt,
        reader: &Arc<Reader>,
        bound: Bound,
        effort: Effort,
    ) -> Result<Vec<PromptMessage>, Stop> {
        let caller = reader.caller();
        if let Some(handler) = &entry.handler {
            let values: Vec<_> = bound
                .iter()
                .map(|(argument, text)| (argument.name.as_str(), &**text))
                .collect();
            let messages = handler::run(handler, &Request::new(caller.clone(), &values), effort)?;
            return wire::messages(&messages, &self.resources, effort, |_, text| {
                Ok(text.to_owned())
            });
        }
        let typed = bound.iter().map(|(argument, text)| {
            let value = match argument.kind.parse(text).unwrap_or(Typed::String(text)) {
                Typed::String(text) => Value::from(text),
                Typed::Integer(number) => number.into(),
                Typed::Number(number) => number.into(),
                Typed::Boolean(value) => value.into(),
            };
            (argument.name.as_str(), value)
        });
        let scope = Scope {
            args: Value::from_pairs(typed),
            persona: caller.persona().as_str(),
            groups: caller.groups(),
            site: reader.clone(),
            partials: &self.partials,
            zone: &self.resources.content.zone,
        };
        let mut budget = Budget::new(effort);
        wire::messages(
            &prompt.messages,
            &self.resources,
            effort,
            |slot: Slot, text| {
                let Ok(at) = entry
                    .templates
                    .binary_search_by_key(&slot, |(slot, _)| *slot)
                else {
                    return Ok(text.to_owned());
                };
                entry.templates[at]
                    .1
                    .render(&scope, &mut budget)
                    .map_err(|error| match error.kind {
                        ErrorKind::NeedsFullEffort => Stop::NeedsFullEffort,
                        _ => template_problem(&entry.path, slot, error).into(),
                    })
            },
        )
    }
}
