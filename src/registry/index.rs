//! Builds a snapshot: orders the entries, finds what is wrong between files, and sets each gate.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::includes::persona_error;
use super::path_access::PathAccess;
use super::{Entry, Extensions, File, FileContents, Resources, Snapshot, wire};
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
        let mut clashes = BTreeMap::<PathBuf, Vec<Diagnostic>>::new();
        let mut report = |entry: &Entry, mut problems: Vec<Diagnostic>| {
            format::locate(
                &entry.path,
                &entry.text,
                entry.prompt.as_ref(),
                &mut problems,
            );
            clashes
                .entry(entry.path.clone())
                .or_default()
                .extend(problems);
        };
        let mut in_code = Vec::new();
        for defined in extensions.entries() {
            match entries.iter().find(|stored| stored.name == defined.name) {
                Some(stored) => {
                    let message = format!(
                        "this file takes the place of the prompt `{}` that the program defines",
                        stored.name
                    );
                    report(
                        stored,
                        vec![
                            Diagnostic::new(Code::ShadowedCode, message)
                                .at("name")
                                .hint("rename it to serve both"),
                        ],
                    );
                }
                None => in_code.push(defined.clone()),
            }
        }
        entries.extend(in_code);
        entries.sort_by(|a, b| a.order().cmp(&b.order()));

        for namesakes in entries
            .chunk_by(|a, b| a.name == b.name)
            .filter(|it| it.len() > 1)
        {
            for (n, entry) in namesakes.iter().enumerate() {
                let message = format!(
                    "the name `{}` is also that of {}",
                    entry.name,
                    namesakes[usize::from(n == 0)].path.display()
                );
                let hint = "rename one of them; until then neither is served";
                report(
                    entry,
                    vec![
                        Diagnostic::new(Code::DuplicateName, message)
                            .at("name")
                            .hint(hint),
                    ],
                );
            }
        }
        for entry in &entries {
            let mut problems =
                Vec::from_iter(asset_problems(entry, &resources).take(MAX_FINDINGS + 1));
            problems.extend(persona_error(entry, &partials));
            if !problems.is_empty() {
                report(entry, problems);
            }
        }

        let mut rule_mistakes = BTreeMap::new();
        let gate = |entry: &Arc<Entry>| {
            let clashing = clashes
                .get(&entry.path)
                .is_some_and(|found| found.iter().any(Diagnostic::is_error));
            gate(entry, &resources, &path_access, &mut rule_mistakes)
                .filter(|_| !clashing)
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
            clashes,
            skipped,
            resources,
            partials,
            extensions,
        }
    }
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
                        "the ending of `{file}` is not that of any {} type",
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
