//! Answers a caller's requests: checks access, binds the arguments and renders.

use std::path::Path;
use std::sync::Arc;

use minijinja::Value;
use rmcp::model::PromptMessage;

use super::arguments::{Bound, Completion, Missing, Values};
use super::entry::{Entry, template_problem};
use super::folder::Folder;
use super::handler::{self, Request};
use super::placeholders;
use super::reply::{Refusal, RefusalKind, Rendered, Reply, Stop, Trace};
use super::snapshot::Snapshot;
use super::wire::{self, Listing};
use crate::access::{Caller, Decision, decide};
use crate::content::Reader;
use crate::diagnostic::{Code, Diagnostic};
use crate::prompt::{Prompt, Slot, Typed};
use crate::template::{Budget, Effort, ErrorKind, Scope};

/// The requests that callers can make. Each one checks access.
impl Snapshot {
    /// The prompts that the caller's user can pick from, in name order.
    pub fn list<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = Listing<'a>> {
        (self.open_to(caller)).filter(|listing| listing.prompt().invocation.by_user)
    }

    /// Every prompt that the caller can get, in name order.
    pub fn open_to<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = Listing<'a>> {
        let open = self
            .gated()
            .filter(|(entry, gate)| decide(gate, caller, self.folder(entry).groups()).allowed);
        open.filter_map(|(entry, _)| Listing::of(entry))
    }

    pub fn get(&self, caller: &Caller, name: &str, values: &Values, effort: Effort) -> Reply {
        let at = self.position(name).or_else(|| self.skill_position(name));
        let reply = self.answer(caller, at, values, effort, Missing::Refuse);
        self.pointing_to_files(caller, at, reply)
    }

    /// Like [`Self::get`], but without the note that tells a skill's caller where its files are
    /// served.
    pub fn render_alone(
        &self,
        caller: &Caller,
        entry: &Entry,
        values: &Values,
    ) -> Result<Rendered, Refusal> {
        let at = self.position_at(&entry.path);
        (self.answer(caller, at, values, Effort::Full, Missing::Refuse)).result
    }

    /// Like [`Self::get`], but a missing required value gets a placeholder.
    pub fn preview(&self, caller: &Caller, path: &Path, values: &Values, effort: Effort) -> Reply {
        let at = self.position_at(path);
        let reply = self.with_placeholders(caller, at, values, effort);
        self.pointing_to_files(caller, at, reply)
    }

    fn pointing_to_files(&self, caller: &Caller, at: Option<usize>, mut reply: Reply) -> Reply {
        if let Ok(rendered) = &mut reply.result
            && let Some(skill) = at.and_then(|at| self.skill_of(&self.entries[at], caller))
        {
            skill.point_to_files(rendered);
        }
        reply
    }

    pub(super) fn with_placeholders(
        &self,
        caller: &Caller,
        at: Option<usize>,
        values: &Values,
        effort: Effort,
    ) -> Reply {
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
            .filter(|&at| self.decide_at(at, caller).allowed);
        let entry = &self.entries[open.ok_or_else(Refusal::unknown)?];
        let prompt = entry.prompt.as_ref().ok_or_else(Refusal::unknown)?;
        let folder = self.folder(entry);
        let argument = prompt.argument(argument);
        argument.map_or_else(
            || Ok(Completion::default()),
            |argument| folder.suggest(&folder.reader(caller), argument, typed),
        )
    }

    fn decide_at(&self, at: usize, caller: &Caller) -> Decision {
        decide(
            &self.gates[at],
            caller,
            self.folder(&self.entries[at]).groups(),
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
            decision: at.map(|at| self.decide_at(at, caller)),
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
        let folder = self.folder(entry);
        let reader = Arc::new(folder.reader(caller));
        let bound = folder.bind(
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
                // A snapshot path can be absolute, and the server's own paths must not be sent to a
                // client.
                let located = self
                    .locate(fault.clone())
                    .in_file(entry.location.local(&fault.file));
                format!(": {located}")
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
        let (caller, folder) = (reader.caller(), self.folder(entry));
        if let Some(handler) = &entry.handler {
            let values: Vec<_> = bound
                .iter()
                .map(|(argument, text)| (argument.name.as_str(), &**text))
                .collect();
            let messages = handler::run(handler, &Request::new(caller.clone(), &values), effort)?;
            return wire::messages(&messages, &folder.resources, effort, |_, text| {
                Ok(text.to_owned())
            });
        }
        let scope = scope(folder, reader, &bound);
        let mut budget = Budget::new(effort);
        wire::messages(
            &prompt.messages,
            &folder.resources,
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
                        _ => template_problem(&entry.location, &entry.path, slot, error).into(),
                    })
            },
        )
    }
}

/// What a prompt's templates can see.
pub(super) fn scope<'a>(folder: &'a Folder, reader: &'a Arc<Reader>, bound: &Bound) -> Scope<'a> {
    let typed = bound.iter().map(|(argument, text)| {
        let value = match argument.kind.parse(text).unwrap_or(Typed::String(text)) {
            Typed::String(text) => Value::from(text),
            Typed::Integer(number) => number.into(),
            Typed::Number(number) => number.into(),
            Typed::Boolean(value) => value.into(),
        };
        (argument.name.as_str(), value)
    });
    let caller = reader.caller();
    Scope {
        args: Value::from_pairs(typed),
        persona: caller.persona().as_str(),
        groups: caller.groups(),
        site: reader.clone(),
        partials: &folder.partials,
        zone: &folder.resources.content.zone,
    }
}
