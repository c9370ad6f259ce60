//! Builds a snapshot: orders the entries, finds problems between files, and works out each prompt's access.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::aliases::Aliases;
use super::entry::Entry;
use super::extensions::Extensions;
use super::files::{File, FileContents};
use super::folder::Folder;
use super::includes::persona_error;
use super::resources::Resources;
use super::skill_files::{SkillFiles, folder_of_skill};
use super::snapshot::Snapshot;
use super::wire;
use crate::access::{Audience, Gate};
use crate::diagnostic::{Code, Diagnostic, FieldPath, MAX_FINDINGS, slash_path};
use crate::format::{self, Skip};
use crate::prompt::PromptName;
use crate::settings::ServerSettings;

/// The first mistake found in each of a folder's rules, by the rule's index.
type RuleMistakes = BTreeMap<usize, Diagnostic>;

impl Snapshot {
    /// `folders` has the resources and the files of each opened folder, in order, and is not empty.
    pub fn new(folders: Vec<(Arc<Resources>, Vec<&File>)>, extensions: &Arc<Extensions>) -> Self {
        let (mut entries, mut skills) = (Vec::new(), SkillCopies::default());
        let has_several = folders.len() > 1;
        let folder = |(resources, files): (_, Vec<&File>)| {
            let (first, mut skipped) = (entries.len(), Vec::new());
            let of_skill = |file: &&File| match &file.contents {
                FileContents::SkillFiles(files) => Some((file.path.clone(), files.clone())),
                _ => None,
            };
            let skill_files: HashMap<_, _> = files.iter().filter_map(of_skill).collect();
            for file in files {
                match &file.contents {
                    FileContents::Prompt(entry)
                        if has_several && skills.is_copy(entry, &skill_files) =>
                    {
                        let why = Skip("an earlier folder has the same skill");
                        skipped.push((file.path.clone(), why));
                    }
                    FileContents::Prompt(entry) => entries.push(entry.clone()),
                    FileContents::Skipped(why) => skipped.push((file.path.clone(), *why)),
                    _ => {}
                }
            }
            Folder::new(
                resources,
                extensions.clone(),
                &entries[first..],
                skipped.into(),
                skill_files,
            )
        };
        let folders: Vec<Folder> = folders.into_iter().map(folder).collect();
        let skipped = folders.iter().flat_map(|it| it.skipped.iter().cloned());
        let skipped = skipped.collect();
        Self::index(entries, folders, skipped)
    }

    pub(super) fn index(
        mut entries: Vec<Arc<Entry>>,
        mut folders: Vec<Folder>,
        skipped: Arc<[(PathBuf, Skip)]>,
    ) -> Self {
        let shadowing = add_code_prompts(&mut entries, &folders[0].extensions);
        entries.sort_by(|a, b| a.order().cmp(&b.order()));

        let mut cross_file_problems = BTreeMap::<_, Vec<_>>::new();
        let mut rule_mistakes = vec![RuleMistakes::new(); folders.len()];
        let mut gates = Vec::with_capacity(entries.len());
        for same_name in entries.chunk_by(|a, b| a.name == b.name) {
            let winner = &same_name[0];
            for (n, entry) in same_name.iter().enumerate() {
                let index = entry.location.index;
                let (folder, is_shadowed) = (&folders[index], index != winner.location.index);
                let mut problems = Vec::from_iter(match same_name.get(usize::from(n == 0)) {
                    Some(_) if is_shadowed => shadowed(entry, winner),
                    other => (other.filter(|other| other.location.index == index))
                        .map(|other| duplicate_name(other)),
                });
                problems.extend(shadowing.contains(&entry.path).then(|| shadows_code(entry)));
                problems.extend(asset_problems(entry, &folder.resources).take(MAX_FINDINGS + 1));
                problems.extend(persona_error(entry, &folder.partials));
                let own_gate = gate(entry, folder, &mut rule_mistakes[index]);
                gates.push(match own_gate {
                    Some(_) if problems.iter().any(Diagnostic::is_error) => Gate::Broken,
                    Some(_) if is_shadowed => Gate::Shadowed(slash_path(&winner.path).into()),
                    own_gate => own_gate.unwrap_or(Gate::Broken),
                });
                if !problems.is_empty() {
                    let prompt = entry.prompt.as_ref();
                    format::locate(&entry.path, &entry.text, prompt, &mut problems);
                    cross_file_problems.insert(entry.path.clone(), problems);
                }
            }
        }

        let aliases = Aliases::of(&entries);
        for (index, problem) in aliases.problems {
            let (entry, mut located) = (&entries[index], vec![problem]);
            format::locate(
                &entry.path,
                &entry.text,
                entry.prompt.as_ref(),
                &mut located,
            );
            let known = cross_file_problems.entry(entry.path.clone());
            known.or_default().extend(located);
        }

        let mut access_mistakes = Vec::new();
        for (folder, mut mistakes) in folders.iter_mut().zip(rule_mistakes) {
            for (rule, mistake) in &folder.path_access.skill_file_mistakes {
                mistakes.entry(*rule).or_insert_with(|| mistake.clone());
            }
            folder.skill_positions = skill_positions(&entries, folder.location().index).into();
            folder.mistaken_rules = mistakes.keys().copied().collect();
            access_mistakes.extend(locate_in_settings(folder, mistakes.into_values().collect()));
            access_mistakes.extend(folder.path_access.misplaced_settings_errors());
        }

        let of_settings = folders.iter().flat_map(|folder| {
            let rules = folder.settings().rules.iter();
            (folder.groups().keys()).chain(rules.flat_map(|rule| rule.audience.groups()))
        });
        let group_names: BTreeSet<&String> =
            (of_settings.chain(gates.iter().flat_map(Gate::groups))).collect();
        let mut snapshot = Self {
            group_names: group_names.into_iter().cloned().collect(),
            folders,
            access_mistakes,
            entries,
            gates,
            aliases: aliases.targets,
            by_name: OnceLock::new(),
            by_path: OnceLock::new(),
            includers: OnceLock::new(),
            drafted: None,
            cross_file_problems,
            skipped,
        };
        let folders = snapshot.folders.iter();
        let ignored = Vec::from_iter(folders.flat_map(|it| ignored_server_settings(&snapshot, it)));
        snapshot.access_mistakes.extend(ignored);
        snapshot
    }
}

/// Finds the skills that several tools' folders each have a copy of.
#[derive(Default)]
struct SkillCopies(HashMap<SkillIdentity, Vec<Original>>);

/// A skill that is not a copy, with the index of its opened folder.
struct Original {
    folder: usize,
    files: Option<Arc<SkillFiles>>,
}

/// What a scan knows of a skill. Supporting files are read only when all of this is equal.
#[derive(PartialEq, Eq, Hash)]
struct SkillIdentity {
    name: Option<OsString>,
    text: Arc<str>,
    files: BTreeMap<String, u64>,
}

impl SkillCopies {
    fn is_copy(&mut self, entry: &Entry, skill_files: &HashMap<PathBuf, Arc<SkillFiles>>) -> bool {
        if !entry.is_skill() || entry.prompt.is_none() {
            return false;
        }
        let folder = folder_of_skill(&entry.path);
        let own = skill_files.get(folder);
        let files = own.into_iter().flat_map(|it| it.files());
        let identity = SkillIdentity {
            name: folder.file_name().map(OsString::from),
            text: entry.text.clone(),
            files: files.map(|file| (file.path.clone(), file.size)).collect(),
        };
        let originals = self.0.entry(identity).or_default();
        let is_copy = originals.iter().any(|original| {
            let both = own.zip(original.files.as_ref());
            original.folder != entry.location.index
                && both.is_none_or(|(a, b)| have_same_bytes(a, b))
        });
        if !is_copy {
            originals.push(Original {
                folder: entry.location.index,
                files: own.cloned(),
            });
        }
        is_copy
    }
}

/// For two lists of the same paths. A file that can't be read counts as different.
fn have_same_bytes(a: &SkillFiles, b: &SkillFiles) -> bool {
    let mut pairs = a.files().iter().zip(b.files());
    pairs.all(|(x, y)| matches!((a.digest(x), b.digest(y)), (Ok(x), Ok(y)) if x == y))
}

fn skill_positions(entries: &[Arc<Entry>], folder: usize) -> HashMap<String, usize> {
    let mut positions = HashMap::new();
    let is_own = |entry: &Entry| entry.location.index == folder && entry.is_skill();
    for (at, entry) in entries.iter().enumerate().filter(|(_, it)| is_own(it)) {
        let name = PromptName::for_skill(&entry.name);
        let is_exact = name == entry.name;
        let first = positions.entry(name).or_insert(at);
        if is_exact && entries[*first].name != entry.name {
            *first = at;
        }
    }
    positions
}

/// Warnings for `server` settings that are ignored. They may include `require_auth`, so they are
/// reported at load time, when a server logs them.
fn ignored_server_settings(snapshot: &Snapshot, folder: &Folder) -> Vec<Diagnostic> {
    let own = &folder.settings().server;
    if *own == ServerSettings::default() || *own == snapshot.settings().server {
        return Vec::new();
    }
    let used = snapshot.server_folder().location().label();
    let message = format!("these `server` settings are ignored, since those of {used} apply");
    let warning = Diagnostic::new(Code::IgnoredSettings, message)
        .at("server")
        .hint("move them to that folder's cuedeck.yaml, or give this folder first");
    locate_in_settings(folder, vec![warning])
}

fn locate_in_settings(folder: &Folder, mut mistakes: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if let Some(file) = folder.settings_file()
        && let Some(text) = folder.resources.texts.get(file)
        && !mistakes.is_empty()
    {
        format::locate(file, text, None, &mut mistakes);
    }
    mistakes
}

/// The warning for a prompt that an earlier folder's prompt hides. `None` if the prompt silences
/// it.
fn shadowed(entry: &Entry, winner: &Entry) -> Option<Diagnostic> {
    let is_allowed =
        (entry.prompt.as_ref()).is_some_and(|it| it.allow.contains(&Code::ShadowedPrompt));
    let message = format!(
        "the name `{}` is also that of {}, whose folder comes first, so this prompt is not served",
        entry.name,
        slash_path(&winner.path)
    );
    let warning = Diagnostic::new(Code::ShadowedPrompt, message)
        .at("name")
        .hint("rename it to serve both");
    (!is_allowed).then_some(warning)
}

/// Adds each prompt that is defined in code, unless a file has its name. Returns the files that do.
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
fn gate(entry: &Entry, folder: &Folder, rule_mistakes: &mut RuleMistakes) -> Option<Gate> {
    let path_access = &folder.path_access;
    let prompt = entry
        .prompt
        .as_ref()
        .filter(|_| entry.diagnostics.is_empty())?;
    if !prompt.enabled {
        return Some(Gate::Disabled);
    } else if let Some(gate) = path_access.gate_of_closed_folder(entry.local_path()) {
        return Some(gate);
    }
    let audience = Audience::new(prompt.access, &prompt.groups).ok()?;
    Some(match (audience, &prompt.target) {
        (Some(Audience::Persona(level)), _) => Gate::Explicit(level),
        (Some(groups), _) => Gate::Groups(groups),
        (None, Some(target)) => folder.content().gate_of_target(target),
        // Rules apply only to files. A catch-all rule must not open a prompt that is defined in
        // code.
        (None, None) if entry.handler.is_some() => Gate::Unset,
        (None, None) => {
            let ruling = path_access.ruling(entry.local_path());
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
                Some(asset) if wire::may_send_text(&item.content) => {
                    let test = asset.persona_test()?;
                    let (line, _) = test.line_and_column();
                    let message = format!("on line {line} of `{file}`: {}", test.message);
                    Diagnostic {
                        hint: test.hint.clone(),
                        ..Diagnostic::new(test.code, message)
                    }
                }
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
