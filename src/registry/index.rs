//! Builds a snapshot: orders the entries, finds problems between files, and works out each prompt's access.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::entry::Entry;
use super::extensions::Extensions;
use super::files::{File, FileContents};
use super::includes::persona_error;
use super::path_access::PathAccess;
use super::resources::Resources;
use super::snapshot::Snapshot;
use super::wire;
use crate::access::{Audience, Gate};
use crate::diagnostic::{Code, Diagnostic, FieldPath, MAX_FINDINGS};
use crate::format::layout::Role;
use crate::format::{self, Skip};
use crate::template::Partials;

impl Snapshot {
    pub fn new<'a>(
        files: impl Iterator<Item = &'a File>,
        resources: Arc<Resources>,
        extensions: Arc<Extensions>,
    ) -> Self {
        let (mut stored, mut skipped) = (Vec::new(), Vec::new());
        for file in files {
            match &file.contents {
                FileContents::Prompt(entry) => stored.push(entry.clone()),
                FileContents::Skipped(why) => skipped.push((file.path.clone(), *why)),
                _ => {}
            }
        }
        Self::index(
            stored,
            skipped.into(),
            resources.partials.clone(),
            resources,
            extensions,
            None,
        )
    }

    pub(super) fn index(
        mut entries: Vec<Arc<Entry>>,
        skipped: Arc<[(PathBuf, Skip)]>,
        partials: Arc<Partials>,
        resources: Arc<Resources>,
        extensions: Arc<Extensions>,
        path_access: Option<Arc<PathAccess>>,
    ) -> Self {
        let path_access = path_access
            .unwrap_or_else(|| PathAccess::new(resources.clone(), &entries, &skipped).into());
        let shadowing = add_code_prompts(&mut entries, &extensions);
        entries.sort_by(|a, b| a.order().cmp(&b.order()));

        let mut cross_file_problems = BTreeMap::<_, Vec<_>>::new();
        for same_name in entries.chunk_by(|a, b| a.name == b.name) {
            for (n, entry) in same_name.iter().enumerate() {
                let other = same_name.get(usize::from(n == 0));
                let mut problems = Vec::from_iter(other.map(|other| duplicate_name(other)));
                problems.extend(shadowing.contains(&entry.path).then(|| shadows_code(entry)));
                problems.extend(asset_problems(entry, &resources).take(MAX_FINDINGS + 1));
                problems.extend(persona_error(entry, &partials));
                if !problems.is_empty() {
                    let prompt = entry.prompt.as_ref();
                    format::locate(&entry.path, &entry.text, prompt, &mut problems);
                    cross_file_problems.insert(entry.path.clone(), problems);
                }
            }
        }

        let mut rule_mistakes = BTreeMap::new();
        let gate = |entry: &Arc<Entry>| {
            let has_error = cross_file_problems
                .get(&entry.path)
                .is_some_and(|found| found.iter().any(Diagnostic::is_error));
            gate(entry, &resources, &path_access, &mut rule_mistakes)
                .filter(|_| !has_error)
                .unwrap_or(Gate::Broken)
        };
        let gates: Vec<Gate> = entries.iter().map(gate).collect();

        let mistaken_rules = rule_mistakes.keys().copied().collect();
        let mut access_mistakes: Vec<Diagnostic> = rule_mistakes.into_values().collect();
        if let Some(file) = resources.definition(Role::Settings, "")
            && let Some(text) = resources.texts.get(file)
            && !access_mistakes.is_empty()
        {
            format::locate(file, text, None, &mut access_mistakes);
        }
        access_mistakes.extend(path_access.misplaced_settings_errors());

        let of_rules = resources
            .settings
            .rules
            .iter()
            .flat_map(|rule| rule.audience.groups());
        let group_names: BTreeSet<&String> = (resources.content.grants.keys())
            .chain(of_rules)
            .chain(gates.iter().flat_map(Gate::groups))
            .collect();
        Self {
            group_names: group_names.into_iter().cloned().collect(),
            path_access,
            access_mistakes,
            mistaken_rules,
            entries,
            gates,
            by_name: OnceLock::new(),
            by_path: OnceLock::new(),
            includers: OnceLock::new(),
            drafted: None,
            cross_file_problems,
            skipped,
            resources,
            partials,
            extensions,
        }
    }
}

/// Adds each prompt of the program's whose name no file has. Returns the files that do have one.
fn add_code_prompts(entries: &mut Vec<Arc<Entry>>, extensions: &Extensions) -> Vec<PathBuf> {
    let (stored, mut shadowing) = (entries.len(), Vec::new());
    for defined in extensions.entries() {
        match entries[..stored].iter().find(|it| it.name == defined.name) {
            Some(file) => shadowing.push(file.path.clone()),
            None => entries.push(defined.clone()),
        }
    }
    shadowing
}

fn shadows_code(Entry { name, .. }: &Entry) -> Diagnostic {
    let message =
        format!("this file takes the place of the prompt `{name}` that the program defines");
    Diagnostic::new(Code::ShadowedCode, message)
        .at("name")
        .hint("rename it to serve both")
}

fn duplicate_name(Entry { name, path, .. }: &Entry) -> Diagnostic {
    let message = format!("the name `{name}` is also that of {}", path.display());
    Diagnostic::new(Code::DuplicateName, message)
        .at("name")
        .hint("rename one of them; until then neither is served")
}

/// `None` for a file with an error. Adds the first mistake found in each rule to `rule_mistakes`.
fn gate(
    entry: &Entry,
    resources: &Resources,
    path_access: &PathAccess,
    rule_mistakes: &mut BTreeMap<usize, Diagnostic>,
) -> Option<Gate> {
    let prompt = entry
        .prompt
        .as_ref()
        .filter(|_| entry.diagnostics.is_empty())?;
    if !prompt.enabled {
        return Some(Gate::Disabled);
    } else if let Some(gate) = path_access.gate_of_closed_folder(&entry.path) {
        return Some(gate);
    }
    let audience = Audience::new(prompt.access, &prompt.groups).ok()?;
    Some(match (audience, &prompt.target) {
        (Some(Audience::Persona(level)), _) => Gate::Explicit(level),
        (Some(groups), _) => Gate::Groups(groups),
        (None, Some(target)) => resources.content.gate_of_target(target),
        // Rules are about files, and a catch-all must not open what a program left closed.
        (None, None) if entry.handler.is_some() => Gate::Unset,
        (None, None) => {
            let ruling = path_access.ruling(&entry.path);
            for (rule, mistake) in ruling.mistakes {
                rule_mistakes.entry(rule).or_insert(mistake);
            }
            ruling.gate
        }
    })
}

fn asset_problems<'a>(
    entry: &'a Entry,
    resources: &'a Resources,
) -> impl Iterator<Item = Diagnostic> {
    entry
        .prompt
        .iter()
        .flat_map(|prompt| prompt.items())
        .filter_map(|(m, i, item)| {
            let file = item.content.file()?;
            let problem = match resources.asset(file) {
                None => Diagnostic::new(
                    Code::MissingAsset,
                    format!("there is no file `{file}` in _assets/"),
                )
                .hint("`file` is a path from _assets/, and never a template")
                .suggest(file, resources.asset_names()),
                Some(asset) if asset.size / 3 * 4 > wire::RESULT_BYTES as u64 => {
                    Diagnostic::new(Code::Limit, format!("with `{file}`, {}", wire::too_large()))
                        .hint("send a resource_link in its place")
                }
                Some(_) if wire::lacks_mime_type(&item.content) => Diagnostic::new(
                    Code::BadValue,
                    format!(
                        "the extension of `{file}` is not that of any {} type",
                        item.content.kind()
                    ),
                )
                .hint("give the item a `mimeType`"),
                Some(_) => return None,
            };
            Some(
                problem.at(FieldPath::from("messages")
                    .index(m)
                    .key("content")
                    .index(i)
                    .key("file")),
            )
        })
}
