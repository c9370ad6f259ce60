//! One sync: decides which skills belong in the two folders, and updates each.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::folder::{self, Wanted};
use super::instructions::Instructions;
use super::manifest::hash;
use super::report::{Change, Report};
use super::target::{Scope, Target};
use crate::access::Caller;
use crate::diagnostic::slash_path;
use crate::format::layout::SYNC_MARKER;
use crate::format::skill_spec::ServedFrontMatter;
use crate::format::{Format, refuse_reserved_name};
use crate::library::{FolderLock, Library};
use crate::prompt::{Prompt, PromptName};
use crate::registry::{Entry, SKILL_MD, Snapshot};

pub struct Request {
    pub caller: Caller,
    pub scope: Scope,
    /// The prompts to write. With none, all are.
    pub names: Vec<String>,
    /// Only report what would change.
    pub is_check: bool,
}

/// The prompts whose names convert to the same skill name. The first one gets it.
type Claims<'a> = Vec<(&'a Entry, &'a Prompt)>;

/// Fails only if nothing could be tried. Any other problem is in the report.
pub fn run(library: &Library, request: &Request) -> io::Result<Report> {
    let base = request.scope.base()?;
    let _lock = FolderLock::new(&base)?;
    let snapshot = library.snapshot();
    let skills = skills_by_name(&snapshot, &request.caller);
    let mut report = Report {
        is_check: request.is_check,
        ..Report::default()
    };
    let mut targets = Vec::new();
    for target in Target::all(request.scope, &base) {
        targets.extend(target.map_err(|problem| report.problems.push(problem)));
    }

    // Remove first, since that withdraws prompts that are now private, and frees disk space.
    for target in &targets {
        let mut obsolete = target.synced_names().unwrap_or_else(|error| {
            (report.problems).push(format!("{}: {error}", slash_path(&target.shown)));
            Vec::new()
        });
        obsolete.retain(|name| !skills.contains_key(name));
        let remove = |name: &String| folder::update(target, name, &[], request.is_check);
        let removed = obsolete.par_iter().map(remove);
        report = report.merge(removed.reduce(Report::default, Report::merge));
    }

    let mut chosen = Vec::from_iter(&skills);
    if !request.names.is_empty() {
        let named = BTreeMap::from_iter(
            request
                .names
                .iter()
                .map(|it| (PromptName::for_skill(it), it)),
        );
        chosen.retain(|(name, _)| named.contains_key(*name));
        let unknown = named.iter().filter(|(name, _)| !skills.contains_key(*name));
        report.problems.extend(unknown.map(|(_, name)| {
            format!(
                "{} gets no prompt called `{name}`; `cuedeck access` says who gets which",
                request.caller
            )
        }));
    }
    let writer = Writer {
        instructions: Instructions {
            snapshot: &snapshot,
            caller: &request.caller,
            library_flags: &library_flags(library, request.scope, &base),
        },
        root: library.root(),
        targets: &targets,
        is_check: request.is_check,
    };
    let written = chosen
        .par_iter()
        .map(|(name, claims)| writer.sync(name, claims));
    report = report.merge(written.reduce(Report::default, Report::merge));
    if !request.is_check {
        targets.iter().for_each(Target::remove_if_empty);
    }
    Ok(report)
}

/// A prompt whose own name is already the skill's comes before those that only convert to it.
fn skills_by_name<'a>(snapshot: &'a Snapshot, caller: &Caller) -> BTreeMap<String, Claims<'a>> {
    let mut skills = BTreeMap::<String, Claims>::new();
    for entry in snapshot.entries() {
        if let Some(prompt) = &entry.prompt
            && snapshot.decide(entry, caller).allowed
        {
            let name = PromptName::for_skill(&entry.name);
            let is_exact = name == entry.name;
            let claims = skills.entry(name).or_default();
            claims.insert(if is_exact { 0 } else { claims.len() }, (entry, prompt));
        }
    }
    skills
}

/// A project's skills get committed, so its paths are relative.
fn library_flags(library: &Library, scope: Scope, base: &Path) -> Vec<String> {
    let flag = |root: &PathBuf| {
        let root = fs::canonicalize(root).unwrap_or_else(|_| root.clone());
        let below = |(up, above)| Some((up, root.strip_prefix(above).ok()?));
        let path = match base.ancestors().enumerate().find_map(below) {
            Some((0, rest)) if scope == Scope::Project && rest.as_os_str().is_empty() => ".".into(),
            Some((up, rest)) if scope == Scope::Project => "../".repeat(up) + &slash_path(rest),
            _ => root.display().to_string(),
        };
        ["--dir".to_owned(), path]
    };
    let follow = library.follows_links().then(|| "--follow-links".to_owned());
    library
        .roots()
        .iter()
        .flat_map(flag)
        .chain(follow)
        .collect()
}

struct Writer<'a> {
    instructions: Instructions<'a>,
    /// The folder that the entries' paths are relative to.
    root: &'a Path,
    targets: &'a [Target],
    is_check: bool,
}

impl Writer<'_> {
    fn sync(&self, name: &str, claims: &Claims) -> Report {
        let mut report = Report::default();
        let (entry, prompt) = claims[0];
        report.problems.extend(claims[1..].iter().map(|(other, _)| {
            let (winner, other) = (&entry.name, &other.name);
            format!("`{other}` is left out, because `{winner}` is also the skill `{name}`; rename one of them")
        }));
        let files = match self.files(name, entry, prompt) {
            Ok(files) => files,
            Err(why) => {
                (report.problems).push(format!("`{}` is left out: {why}", entry.name));
                return report;
            }
        };
        for target in self.targets {
            if self.has_source(target, name, entry) {
                (report.folders).push((target.shown.join(name), Change::LeftAlone));
            } else {
                report = report.merge(folder::update(target, name, &files, self.is_check));
            }
        }
        report
    }

    /// Whether the target holds the skill's source, a link to it, or a copy that sync did not make.
    fn has_source(&self, target: &Target, name: &str, entry: &Entry) -> bool {
        let folder = target.path.join(name);
        let is_copy = |file: &Path| {
            let is_same = |bytes: Vec<u8>| hash(&bytes) == hash(entry.text.as_bytes());
            file.is_file() && fs::read(file).is_ok_and(is_same)
        };
        entry.is_skill()
            && !folder.join(SYNC_MARKER).exists()
            && (fs::canonicalize(self.root.join(&entry.path)).is_ok_and(|source| {
                source.starts_with(&target.path)
                    || fs::canonicalize(&folder).is_ok_and(|it| source.parent() == Some(&it))
            }) || is_copy(&folder.join(SKILL_MD)))
    }

    /// `SKILL.md`, and then a skill's other files.
    fn files(&self, name: &str, entry: &Entry, prompt: &Prompt) -> Result<Vec<Wanted>, String> {
        refuse_reserved_name(Path::new(name)).map_err(|problem| problem.message)?;
        let Instructions {
            snapshot, caller, ..
        } = self.instructions;
        let generated = |front_matter: &ServedFrontMatter| {
            let body = (self.instructions.body(entry, prompt)).map_err(|it| it.message)?;
            Wanted::new(
                SKILL_MD,
                (front_matter.text.clone() + &body).into_bytes(),
                false,
            )
        };
        let Some(skill) = snapshot.skill_of(entry, caller) else {
            return Ok(vec![generated(&ServedFrontMatter::of_prompt(
                prompt, name,
            ))?]);
        };
        let mut files = Vec::new();
        for file in skill.files() {
            if file.path == SKILL_MD && !is_portable(entry, prompt) {
                files.push(generated(skill.front_matter())?);
            // A template among the files is a skill inside this one, and is written on its own.
            } else if file.size().is_some() {
                let bytes = skill.read(file).map_err(|it| it.message)?;
                files.push(Wanted::new(&file.path, bytes, file.is_executable())?);
            }
        }
        Ok(files)
    }
}

/// Whether a skill's text works as its author wrote it. A template doesn't, and neither does `$name`,
/// since the specification has no key that declares the name.
fn is_portable(entry: &Entry, prompt: &Prompt) -> bool {
    let body = prompt.body().unwrap_or_default();
    let undeclared = crate::template::arguments_in(prompt.syntax, body);
    entry.format == Some(Format::SKILL) && undeclared.len() == prompt.arguments.len()
}
