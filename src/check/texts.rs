//! Every text that rendering a prompt can reach: its own strings, and the partials they include.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use jiff::tz::TimeZone;

use crate::diagnostic::{Code, Diagnostic, MAX_FINDINGS};
use crate::format::layout;
use crate::prompt::{ChoiceSource, Prompt, Slot, Syntax};
use crate::registry::{Snapshot, template_problem};
use crate::template::{self, Partials, Survey, Template, Use, UseKind, WordKind};

pub struct Text<'a> {
    pub source: &'a str,
    pub uses: Vec<Use<'a>>,
    slot: Slot,
    /// For a partial: its name, and the place in the prompt's own string that leads to it.
    pub partial: Option<(&'a str, Range<usize>)>,
}

impl Text<'_> {
    /// For what is wrong with the text itself, whoever includes it.
    pub fn here(&self, finding: Diagnostic, range: &Range<usize>) -> Diagnostic {
        match self.partial {
            Some((name, _)) => finding
                .in_file(Path::new(layout::PARTIALS).join(name))
                .within(range.clone()),
            None => self.in_prompt(finding, range),
        }
    }

    /// For what is wrong only in this prompt.
    pub fn in_prompt(&self, mut finding: Diagnostic, range: &Range<usize>) -> Diagnostic {
        if let Some((name, _)) = self.partial {
            finding.message += &format!(", in the partial {name}");
        }
        finding.at(self.slot.field()).within(
            self.partial
                .as_ref()
                .map_or(range, |(_, include)| include)
                .clone(),
        )
    }
}

pub fn reachable<'a>(prompt: &'a Prompt, partials: &'a Partials) -> Vec<Text<'a>> {
    let text = |slot, source, partial| Text {
        source,
        uses: template::uses(prompt.syntax, source),
        slot,
        partial,
    };
    let mut texts: Vec<Text> = prompt
        .texts()
        .map(|(slot, source)| text(slot, source, None))
        .collect();
    let mut next = 0;
    while let Some(includer) = texts.get(next) {
        let (slot, entry) = (
            includer.slot,
            includer.partial.as_ref().map(|(_, entry)| entry.clone()),
        );
        let included = includer.uses.iter().filter_map(|found| match found.kind {
            UseKind::Include {
                name: Some(name), ..
            } => Some((name, partials.source(name)?, found.range.clone())),
            _ => None,
        });
        for (name, source, range) in included.collect::<Vec<_>>() {
            if texts
                .iter()
                .all(|text| text.partial.as_ref().is_none_or(|(seen, _)| *seen != name))
            {
                texts.push(text(
                    slot,
                    source,
                    Some((name, entry.clone().unwrap_or(range))),
                ));
            }
        }
        next += 1;
    }
    texts
}

/// Whether each partial compiles, so that a thousand includers cost one try.
#[derive(Default)]
pub struct Included(Mutex<HashMap<(String, Syntax), Option<Diagnostic>>>);

impl Included {
    pub fn fault(&self, text: &Text, syntax: Syntax) -> Option<Diagnostic> {
        let (name, _) = text.partial.as_ref()?;
        let compile = || {
            let mut error = Template::compile(syntax, text.source, &[]).err()?;
            error.partial = Some((*name).to_owned());
            Some(template_problem(Path::new(""), text.slot, error))
        };
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known
            .entry(((*name).to_owned(), syntax))
            .or_insert_with(compile)
            .clone()
    }
}

/// Each text's survey. The arguments' types count unless a text gives `args` another value.
pub fn surveys(prompt: &Prompt, texts: &[Text]) -> Vec<Survey> {
    let all = |arguments| -> Vec<Survey> {
        let survey = |text: &Text| template::survey(prompt.syntax, text.source, arguments);
        texts.iter().map(survey).collect()
    };
    let surveys = all(&prompt.arguments);
    match surveys.iter().any(|survey| survey.given.contains("args")) {
        true => all(&[]),
        false => surveys,
    }
}

/// Every certain fault, where compiling stops at the first and knows no includer's arguments.
pub fn foreseen(prompt: &Prompt, text: &Text, survey: &Survey) -> Vec<Diagnostic> {
    let alone = LazyCell::new(|| template::survey(prompt.syntax, text.source, &[]).faults);
    let faults = survey.faults.iter().map(|fault| {
        let mut error = fault.clone();
        error.partial = text.partial.as_ref().map(|(name, _)| (*name).to_owned());
        if error.partial.is_some() && !alone.contains(fault) {
            error.message += &format!(", when `{}` includes this", prompt.name);
        }
        template_problem(Path::new(""), text.slot, error)
    });
    let empty = survey.empty_calls.iter().filter_map(|call| {
        let message = format!("{}, so this call is always empty", call.message);
        let finding = Diagnostic::new(Code::EmptyCall, message).hint(call.hint.clone()?);
        Some(text.here(finding, call.range.as_ref()?))
    });
    faults.chain(empty).take(MAX_FINDINGS + 1).collect()
}

/// Names that would fail as soon as rendering reached them.
pub fn unknown_names(text: &Text, syntax: Syntax, partials: &Partials) -> Vec<Diagnostic> {
    let unknown = |kind: WordKind, what: &str, name: &str| {
        let known = template::vocabulary(syntax)
            .iter()
            .filter(|word| word.kind == kind);
        let prefix = if kind == WordKind::Cms { "cms." } else { "" };
        let known: Vec<String> = known.map(|word| format!("{prefix}{}", word.name)).collect();
        Diagnostic::new(
            Code::UnknownCall,
            format!("unknown {what} `{prefix}{name}`"),
        )
        .hint(format!(
            "the manual's page on templates lists what {syntax} has"
        ))
        .suggest(&format!("{prefix}{name}"), known.iter().map(String::as_str))
    };
    let finding = |found: &Use| {
        let finding = match &found.kind {
            UseKind::Filter { name, known: false } => unknown(WordKind::Filter, "filter", name),
            UseKind::Test { name, known: false } => unknown(WordKind::Test, "test", name),
            UseKind::Function { name, known: false } => {
                unknown(WordKind::Function, "function", name)
            }
            UseKind::Cms {
                path, known: false, ..
            } => unknown(WordKind::Cms, "call", path),
            UseKind::Include {
                name: Some(name),
                optional: false,
            } if partials.source(name).is_none() => Diagnostic::new(
                Code::MissingPartial,
                format!("there is no partial `{name}`"),
            )
            .hint("a partial is named by its path from _partials/, with its ending")
            .suggest(name, partials.names()),
            _ => return None,
        };
        Some(text.here(finding, &found.range))
    };
    let found = text.uses.iter().filter_map(finding);
    found.take(MAX_FINDINGS + 1).collect()
}

/// The partials that rendering might read: all of them, where a name is only known by then.
pub fn partials_reached<'a>(snapshot: &'a Snapshot, prompt: &'a Prompt) -> Vec<&'a str> {
    let texts = reachable(prompt, snapshot.partials());
    match texts
        .iter()
        .flat_map(|text| &text.uses)
        .any(|found| matches!(found.kind, UseKind::Include { name: None, .. }))
    {
        true => snapshot.partials().names().collect(),
        false => texts
            .iter()
            .filter_map(|text| Some(text.partial.as_ref()?.0))
            .collect(),
    }
}

/// Whether the prompt reads collections, views or site values, of which the time zone is one.
pub fn content_named(snapshot: &Snapshot, prompt: &Prompt) -> bool {
    let texts = reachable(prompt, snapshot.partials());
    let mut sources = prompt
        .arguments
        .iter()
        .flat_map(|argument| &argument.sources);
    texts
        .iter()
        .flat_map(|text| &text.uses)
        .any(|found| match found.kind {
            UseKind::Filter { name, .. } | UseKind::Function { name, .. } => {
                name.starts_with("date") && snapshot.content().zone != TimeZone::UTC
            }
            ref kind => matches!(kind, UseKind::Cms { .. }),
        })
        || sources.any(|source| !matches!(source, ChoiceSource::Provider { .. }))
}
