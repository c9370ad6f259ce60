//! Renders both versions of a prompt for each caller and sample, and reports each difference once.

use std::collections::HashSet;

use indexmap::IndexMap;
use rmcp::model::{PromptMessage, Role};

use super::callers::describe;
use super::hunks::{Hunk, Sign, hunks};
use super::pair::Pair;
use super::report::{Finding, Kind};
use super::samples::{Sample, Samples};
use super::site::SiteChanges;
use super::templates::{TemplateChanges, unshown_edits};
use crate::access::Caller;
use crate::registry::{RefusalKind, Rendered, Reply};
use crate::template::Effort;

pub fn findings(pair: &Pair, callers: &[Caller]) -> Vec<Finding> {
    let templates = TemplateChanges::of(pair);
    let site = SiteChanges::of(pair, callers);
    let [old, new] = [pair.old.prompt, pair.new.prompt];
    let may_send_other_assets =
        !pair.shares_resources() && new.items().any(|(.., item)| item.content.file().is_some());
    let has_other_cause = templates.own
        || !site.names.is_empty()
        || old.arguments != new.arguments
        || may_send_other_assets;
    // A change that seems to affect only whitespace is rendered too, in case it affects the output.
    let sources = pair
        .texts
        .each_ref()
        .map(|texts| texts.iter().map(|it| (it.syntax, it.source)));
    let [old_sources, new_sources] = sources;
    if pair.new.entry.format.is_none() && pair.old.entry.format.is_none()
        || !has_other_cause && old_sources.eq(new_sources) && templates.partials.is_empty()
    {
        return Vec::new();
    }

    let callers = match pair.depends_on_caller() {
        true => callers,
        false => &callers[..callers.len().min(1)],
    };
    let mut differences = Differences {
        shows_text: has_other_cause || templates.partials.is_empty(),
        ..Differences::default()
    };
    let mut is_exhaustive = !pair.analyses().any(|it| it.reads_groups);
    for caller in callers {
        let samples = Samples::of(pair, caller, &site.object_ids);
        is_exhaustive &= samples.are_exhaustive;
        for sample in &samples.list {
            differences.add(caller, sample, render_both(pair, caller, sample));
        }
    }

    let mut findings = differences.into_findings(callers, &templates.partials);
    if !findings.iter().any(|it| it.kinds.contains(&Kind::Breaking)) {
        findings.extend(broken_partial(pair));
    }
    if templates.own {
        findings.extend(unshown_edits(pair, &findings));
    }
    if findings.is_empty() && !is_exhaustive && !site.names.is_empty() {
        let names = Vec::from_iter(site.names).join(", ");
        let summary = format!("{names} changed, which may show with other values than those tried");
        findings.push(Finding::new([Kind::Text], summary));
    }
    findings.extend(templates.partials);
    findings
}

/// Renders both versions with the placeholder values chosen for the old one, as an existing caller
/// would.
fn render_both(pair: &Pair, caller: &Caller, sample: &Sample) -> [Reply; 2] {
    let mut values = sample.values.clone();
    pair.versions().map(|version| {
        let reply = (version.snapshot).preview(caller, &version.entry.path, &values, Effort::Full);
        let placeholders = reply.trace.placeholders.iter();
        values.extend(placeholders.map(|it| (it.name.clone(), it.text.as_str().into())));
        reply
    })
}

/// A partial that is now missing or broken fails the requests that reach it, sampled or not.
fn broken_partial(pair: &Pair) -> Option<Finding> {
    let [old, new] = pair
        .versions()
        .map(|it| it.snapshot.partial_error(it.entry));
    let error = new.filter(|new| old.is_none_or(|old| old.message != new.message))?;
    let summary = format!("some requests now fail: {}", error.message);
    Some(Finding::new([Kind::Breaking], summary))
}

#[derive(PartialEq, Eq, Hash)]
enum Difference {
    Fails(String),
    NoLongerFails,
    /// Something that the text of the messages does not show.
    Attachments,
    Edit(Vec<(Sign, String)>),
}

/// Where a difference was first seen, and every caller who sees it.
struct Occurrence<'a> {
    label: String,
    hunk: Option<Hunk>,
    callers: Vec<&'a Caller>,
}

#[derive(Default)]
struct Differences<'a> {
    /// False when changed partials are the only cause, since those are shown once for all prompts.
    shows_text: bool,
    seen: IndexMap<Difference, Occurrence<'a>>,
}

impl<'a> Differences<'a> {
    fn add(&mut self, caller: &'a Caller, sample: &Sample, [old, new]: [Reply; 2]) {
        let mut note = |difference, hunk| {
            let occurrence = self.seen.entry(difference).or_insert_with(|| Occurrence {
                label: sample.label.clone(),
                hunk,
                callers: Vec::new(),
            });
            if occurrence.callers.last() != Some(&caller) {
                occurrence.callers.push(caller);
            }
        };
        match (&old.result, &new.result, new.trace.fault) {
            (Ok(_), Err(_), Some(fault)) => note(Difference::Fails(fault.message), None),
            (Err(refusal), Ok(_), _) if refusal.kind == RefusalKind::Failed => {
                note(Difference::NoLongerFails, None);
            }
            (Ok(old), Ok(new), _) if self.shows_text && old.messages != new.messages => {
                let hunks = hunks(&transcript(&old.messages), &transcript(&new.messages));
                if hunks.is_empty() {
                    note(Difference::Attachments, None);
                }
                for hunk in hunks {
                    let edits = hunk
                        .edits()
                        .into_iter()
                        .map(|(sign, it)| (sign, it.to_owned()));
                    note(Difference::Edit(edits.collect()), Some(hunk));
                }
            }
            // A rejected argument is already reported by the comparison of declared arguments.
            _ => {}
        }
    }

    /// Drops the edits that `partials` already show, and merges those that the same callers see.
    fn into_findings(self, all: &[Caller], partials: &[Finding]) -> Vec<Finding> {
        let of_partials = partials.iter().flat_map(|finding| finding.hunks.iter());
        let of_partials: HashSet<_> = of_partials.flat_map(Hunk::edits).collect();
        let mut joined = IndexMap::<(Kind, String), Vec<Hunk>>::new();
        for (difference, occurrence) in self.seen {
            let is_in_partial =
                |hunk: &Hunk| hunk.edits().iter().all(|it| of_partials.contains(it));
            if !partials.is_empty() && occurrence.hunk.as_ref().is_some_and(is_in_partial) {
                continue;
            }
            let who = describe(all, |caller| occurrence.callers.contains(&caller));
            let who = who.filter(|_| occurrence.callers.len() < all.len());
            let when = [who.map(|who| format!("for {who}")), Some(occurrence.label)];
            let when: String = (when.into_iter().flatten())
                .filter(|part| !part.is_empty())
                .map(|part| format!(" {part}"))
                .collect();
            let key = match difference {
                Difference::Fails(why) => (Kind::Breaking, format!("now fails{when}: {why}")),
                Difference::NoLongerFails => (Kind::Text, format!("no longer fails{when}")),
                Difference::Attachments => (
                    Kind::Text,
                    format!("an attachment or annotation differs{when}"),
                ),
                Difference::Edit(_) => (Kind::Text, format!("the text differs{when}")),
            };
            joined.entry(key).or_default().extend(occurrence.hunk);
        }
        let finding = |((kind, summary), hunks): ((Kind, String), Vec<Hunk>)| {
            Finding::new([kind], summary).showing(hunks)
        };
        joined.into_iter().map(finding).collect()
    }
}

/// The messages as one text. Each starts with its role, unless the first is the user's.
fn transcript(messages: &[PromptMessage]) -> String {
    let part = |(at, message): (usize, &PromptMessage)| {
        let heading = match message.role {
            Role::User if at == 0 => "",
            Role::User => "[user]\n",
            Role::Assistant => "[assistant]\n",
        };
        format!("{heading}{}", Rendered::text_of(&message.content))
    };
    messages
        .iter()
        .enumerate()
        .map(part)
        .collect::<Vec<_>>()
        .join("\n")
}
