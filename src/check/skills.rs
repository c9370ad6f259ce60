//! Likely mistakes in a skill: against the specification, in its size, and in its other files.

use super::skill_links::SkillPaths;
use super::{hidden_text, secrets};
use crate::access::Caller;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::format::encoding::{LastLine, decode};
use crate::format::skill_spec;
use crate::prompt::{Prompt, Slot};
use crate::registry::{
    Entry, MAX_SKILL_BYTES, MAX_SKILL_FILES, Skill, Snapshot, skill_file_restriction,
};

/// The size that the specification advises for a `SKILL.md`. The warning starts at 1.5 times this.
const ADVISED_LINES: usize = 500;
const ADVISED_TOKENS: usize = 5_000;
/// A larger file is data, and is not searched.
const MAX_SEARCHED_BYTES: u64 = 1 << 20;

/// The findings about a skill's `SKILL.md`. This reads no other file.
pub fn lint(snapshot: &Snapshot, entry: &Entry, prompt: &Prompt) -> Vec<Diagnostic> {
    let folder = entry.local_path().parent().and_then(|it| it.file_name());
    let folder = folder.map_or(entry.location.name().into(), |it| it.to_string_lossy());
    let mut found = skill_spec::violations(entry.local_path(), &entry.text, &folder);
    let body = prompt.body().unwrap_or_default();
    found.extend(oversized(body));
    if let Some(skill) = snapshot.skill_of(entry, &Caller::admin()) {
        found.extend(unpublished(snapshot, &skill));
        let broken = paths_of(&skill).broken_links("", body).into_iter();
        found.extend(broken.map(|(range, it)| it.at(Slot::default().field()).within(range)));
    }
    found
}

/// The findings in a skill's other text files, each of which is read.
pub fn lint_files(snapshot: &Snapshot, entry: &Entry) -> Vec<Diagnostic> {
    let (admin, public) = (Caller::admin(), Caller::public());
    let (Some(files), Some(skill)) = (
        snapshot.skill_files(entry),
        snapshot.skill_of(entry, &admin),
    ) else {
        return Vec::new();
    };
    if !skill.is_published() {
        return Vec::new();
    }
    let (paths, for_anyone) = (paths_of(&skill), snapshot.skill_of(entry, &public));
    let mut found = Vec::new();
    let is_searched = |size, is_link: bool| size <= MAX_SEARCHED_BYTES && !is_link;
    for file in (files.files().iter()).filter(|it| is_searched(it.size, it.link_target.is_some())) {
        let Ok((text, None)) = files
            .read(file)
            .map(|bytes| decode(&bytes, LastLine::AsWritten))
        else {
            continue;
        };
        let mut in_file = hidden_text::lint(&text);
        if for_anyone
            .as_ref()
            .is_some_and(|it| it.file(&file.path).is_some())
        {
            in_file.extend(secrets::lint_file(&text));
        }
        if let Some((_, problem)) = skill_file_restriction(&file.path, &text)
            && is_listed_but_refused(snapshot, entry, &file.path)
        {
            in_file.push(problem);
        }
        if file.path.ends_with(".md") {
            let folder = file.path.rsplit_once('/').map_or(".", |(folder, _)| folder);
            // A link in a document template is about the document that is made from it.
            let is_template = ["assets", "templates"]
                .iter()
                .any(|it| folder.starts_with(it));
            let broken = (!is_template).then(|| paths.broken_links(folder, &text));
            in_file.extend(
                broken
                    .into_iter()
                    .flatten()
                    .map(|(range, it)| it.spanning(&text, range)),
            );
        }
        let path = entry.path.with_file_name(&file.path);
        found.extend(in_file.into_iter().map(|it| it.in_file(&path)));
    }
    found
}

fn is_listed_but_refused(snapshot: &Snapshot, entry: &Entry, path: &str) -> bool {
    snapshot.callers().iter().any(|caller| {
        let skill = snapshot.skill_of(entry, caller);
        skill.is_some_and(|skill| skill.file(path).is_some_and(|it| skill.read(it).is_err()))
    })
}

fn paths_of<'a>(skill: &'a Skill) -> SkillPaths<'a> {
    SkillPaths::new(skill.files().iter().map(|file| file.path.as_str()))
}

fn oversized(body: &str) -> Option<Diagnostic> {
    let (lines, tokens) = (body.lines().count(), body.len() / 4);
    let message = match () {
        () if 2 * lines > 3 * ADVISED_LINES => {
            format!(
                "the skill has {lines} lines, and the specification advises under {ADVISED_LINES}"
            )
        }
        () if 2 * tokens > 3 * ADVISED_TOKENS => {
            format!(
                "the skill has about {tokens} tokens, and the specification advises under {ADVISED_TOKENS}"
            )
        }
        () => return None,
    };
    let hint =
        "move the details to files in references/, which an agent reads only when it needs them";
    Some(Diagnostic::new(Code::SkillSize, message).hint(hint))
}

/// Why a skill is served only as a prompt, if it is. That is no error, since the prompt still works.
fn unpublished(snapshot: &Snapshot, skill: &Skill) -> Option<Diagnostic> {
    let (count, bytes, name) = (skill.files().len(), skill.total_bytes(), skill.name());
    let fewer = "remove files, or split the skill";
    let (code, reason, hint) = match snapshot.skill_named(name) {
        _ if skill.is_published() => return None,
        _ if count > MAX_SKILL_FILES => {
            let reason = format!("it has {count} files, and the limit is {MAX_SKILL_FILES}");
            (Code::Limit, reason, fewer)
        }
        _ if bytes > MAX_SKILL_BYTES => {
            let reason = format!(
                "its files exceed the limit of {} MiB",
                MAX_SKILL_BYTES >> 20
            );
            (Code::Limit, reason, fewer)
        }
        other => {
            let reason = format!("`{}` is served as skill://{name}", other?.name);
            (Code::DuplicateName, reason, "rename one of them")
        }
    };
    let message = format!("this skill is served only as a prompt, without its files: {reason}");
    Some(Diagnostic {
        severity: Severity::Warning,
        ..Diagnostic::new(code, message).hint(hint)
    })
}
