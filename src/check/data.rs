//! Checks that the collections and views a prompt names exist, and that its callers can read them.

use std::collections::HashSet;

use super::placement::argument_field;
use crate::access::{Caller, Gate, Persona};
use crate::content::TargetKind;
use crate::diagnostic::{Code, Diagnostic, MAX_FINDINGS};
use crate::prompt::{ChoiceSource, Prompt};
use crate::registry::{Entry, Folder, Snapshot, Text};
use crate::template::FieldUse;

pub fn lint(
    snapshot: &Snapshot,
    entry: &Entry,
    prompt: &Prompt,
    texts: &[Text],
) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let folder = snapshot.folder(entry);
    let content = folder.content();
    if let Some(Gate::MissingTarget(id)) = prompt
        .target
        .as_deref()
        .map(|id| content.gate_of_target(id))
    {
        let effect = if prompt.access.is_none() {
            ", so only admin gets this prompt"
        } else {
            ""
        };
        let finding = Diagnostic::new(
            Code::MissingTarget,
            format!("no collection or view is called `{id}`{effect}"),
        );
        let known = content
            .collections
            .keys()
            .chain(content.views.keys())
            .map(|id| &**id);
        found.push(
            finding
                .at("target")
                .hint("name one that exists, or set `access`")
                .suggest(&id, known),
        );
    }
    for (n, argument) in prompt.arguments.iter().enumerate() {
        let named = argument.sources.iter().filter_map(|source| match source {
            ChoiceSource::Collection { id, field } => {
                problem(snapshot, folder, Some(entry), TargetKind::Collection, id)
                    .or_else(|| unusable_field(folder, id, field, "so there are no choices"))
            }
            ChoiceSource::View { id, .. } => {
                problem(snapshot, folder, Some(entry), TargetKind::View, id)
            }
            ChoiceSource::Provider { .. } => None,
        });
        found.extend(named.map(|finding| finding.at(argument_field(n, "choices_from"))));
    }
    // A prompt that checks who is calling may already hide restricted data from other callers.
    let judged = Some(entry).filter(|_| texts.iter().all(|text| !text.analysis.reads_caller));
    let mut seen = HashSet::new();
    for text in texts {
        for (content, range) in &text.analysis.content {
            let kind = match content.is_view {
                true => TargetKind::View,
                false => TargetKind::Collection,
            };
            if found.len() <= MAX_FINDINGS && seen.insert(content) {
                let finding = problem(snapshot, folder, judged, kind, &content.id);
                found.extend(finding.map(|finding| text.in_prompt(finding, range)));
            }
        }
        for used in text.analysis.fields.iter().take(MAX_FINDINGS) {
            found.extend(empty_field(folder, used).map(|it| text.in_prompt(it, &used.range)));
        }
    }
    found
}

/// A field that a template reads, and that no row or object can have.
fn empty_field(folder: &Folder, used: &FieldUse) -> Option<Diagnostic> {
    const EFFECT: &str = "so it is always empty";
    let (id, field) = (used.content.id.as_str(), used.field.as_str());
    if !used.content.is_view {
        return unusable_field(folder, id, field, EFFECT);
    }
    let query = folder.content().views.get(id)?.query()?;
    let listed = query.fields.iter().flatten();
    let listed = listed.filter_map(|path| path.split('.').next());
    if query.fields.is_none() || listed.clone().any(|name| name == field) {
        return unusable_field(folder, &query.collection, field, EFFECT);
    }
    let message = format!("the view `{id}` has no field `{field}`, {EFFECT}");
    let finding = Diagnostic::new(Code::MissingContent, message);
    Some(
        finding
            .hint("add it to the view's `fields`")
            .suggest(field, listed),
    )
}

pub fn missing(folder: &Folder, kind: TargetKind, id: &str) -> Option<Diagnostic> {
    folder.content().gate(kind, id).is_none().then(|| {
        let targets = folder.targets();
        let known = targets
            .iter()
            .filter(|target| target.kind == kind)
            .map(|target| &*target.id);
        Diagnostic::new(Code::MissingContent, format!("there is no {kind} `{id}`"))
            .hint(format!("name a {kind} that exists"))
            .suggest(id, known)
    })
}

pub fn unusable_field(
    folder: &Folder,
    collection: &str,
    field: &str,
    effect: &str,
) -> Option<Diagnostic> {
    let problem = folder
        .content()
        .collections
        .get(collection)?
        .field_problem(field)?;
    Some(problem.finding(collection, field, effect))
}

/// The problem with a use of a collection or view. If an entry is given, this also checks that all
/// of its callers can read the data.
fn problem(
    snapshot: &Snapshot,
    folder: &Folder,
    entry: Option<&Entry>,
    kind: TargetKind,
    id: &str,
) -> Option<Diagnostic> {
    missing(folder, kind, id).or_else(|| {
        let entry = entry?;
        let mut audience = snapshot.callers().into_iter().filter(|caller| snapshot.decide(entry, caller).allowed);
        let (caller, why): (Caller, _) = audience.find_map(|caller| Some((caller.clone(), folder.reader(&caller).admits(kind, id).err()??)))?;
        let hint = match caller.persona() {
            Persona::Admin => "remove the lookup".to_owned(),
            _ => format!("inherit access with `target: {id}`, open the {kind}, or test `persona` around the lookup"),
        };
        Some(Diagnostic::new(Code::ClosedContent, format!("{caller} gets this prompt but can't read the {kind} `{id}` ({why})")).hint(hint))
    })
}
