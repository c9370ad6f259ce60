//! A skill as one caller gets it: its `SKILL.md`, and the other files that are open to that caller.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use sha2::{Digest, Sha256};

use super::arguments::Values;
use super::entry::Entry;
use super::reply::{Refusal, RefusalKind};
use super::skill_files::{SkillFiles, SupportingFile, folder_of_skill};
use super::snapshot::Snapshot;
use super::verbatim::{is_markdown, skill_file_restriction};
use crate::access::{Caller, Gate, decide};
use crate::diagnostic::slash_path;
use crate::format::Format;
use crate::format::encoding::{LastLine, decode};
use crate::format::skill_spec::ServedFrontMatter;
use crate::prompt::{Prompt, PromptName};
use crate::template::Effort;

pub const SKILL_MD: &str = "SKILL.md";
/// The skills extension's limits for one skill.
pub const MAX_SKILL_FILES: usize = 512;
pub const MAX_SKILL_BYTES: u64 = 16 << 20;

/// A skill, as seen by a caller that has access to it.
pub struct Skill<'a> {
    snapshot: &'a Snapshot,
    caller: &'a Caller,
    entry: &'a Entry,
    prompt: &'a Prompt,
    name: String,
    files: Vec<SkillFile<'a>>,
}

pub struct SkillFile<'a> {
    /// From the skill's folder, with `/` between its parts.
    pub path: String,
    origin: Origin<'a>,
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    /// The `SKILL.md` of this skill, or of one inside it.
    Instructions(&'a Entry, &'a Prompt),
    Supporting(&'a SkillFiles, &'a SupportingFile),
}

impl Snapshot {
    /// `None` if the entry is not a skill, or is closed to the caller.
    pub fn skill_of<'a>(&'a self, entry: &'a Entry, caller: &'a Caller) -> Option<Skill<'a>> {
        let prompt = self.open_skill(entry, caller)?;
        let mut files = Vec::new();
        self.add_open_files(entry, prompt, caller, "", &mut files);
        Some(Skill {
            snapshot: self,
            caller,
            entry,
            prompt,
            name: PromptName::for_skill(&entry.name),
            files,
        })
    }

    /// The skills that the caller can read as resources, in name order.
    pub fn skills<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = Skill<'a>> {
        let skills = (self.entries.iter()).filter_map(|entry| self.skill_of(entry, caller));
        skills.filter(Skill::is_published)
    }

    /// One of [`Self::skills`], by its own name or its prompt's.
    pub fn skill<'a>(&'a self, caller: &'a Caller, name: &str) -> Option<Skill<'a>> {
        let entry = self.skill_named(name).or_else(|| self.entry(name))?;
        self.skill_of(entry, caller).filter(Skill::is_published)
    }

    fn open_skill<'a>(&self, entry: &'a Entry, caller: &Caller) -> Option<&'a Prompt> {
        let is_open = entry.is_skill() && self.decide(entry, caller).allowed;
        entry.prompt.as_ref().filter(|_| is_open)
    }

    /// Adds the files of a skill that is open to the caller, each with `prefix` before its path.
    fn add_open_files<'a>(
        &'a self,
        entry: &'a Entry,
        prompt: &'a Prompt,
        caller: &Caller,
        prefix: &str,
        open: &mut Vec<SkillFile<'a>>,
    ) {
        let first = open.len();
        open.push(SkillFile {
            path: [prefix, SKILL_MD].concat(),
            origin: Origin::Instructions(entry, prompt),
        });
        let Some(all) = self.skill_files(entry) else {
            return;
        };
        for nested in &all.nested {
            let inner = self.entry_at(&folder_of_skill(&entry.path).join(nested));
            if let Some((inner, prompt)) =
                inner.and_then(|it| Some((it, self.open_skill(it, caller)?)))
            {
                let prefix = format!("{prefix}{}/", slash_path(folder_of_skill(nested)));
                self.add_open_files(inner, prompt, caller, &prefix, open);
            }
        }
        let (folder, local_path) = (self.folder(entry), entry.local_path());
        let passes_rules = |file: &&SupportingFile| {
            let audiences = folder.path_access.for_skill_file(local_path, &file.path);
            audiences.into_iter().all(|(_, audience)| {
                let gate = Gate::Rule("".into(), audience.clone());
                decide(&gate, caller, folder.groups()).allowed
            })
        };
        let as_open = |file: &'a SupportingFile| SkillFile {
            path: [prefix, &file.path].concat(),
            origin: Origin::Supporting(all, file),
        };
        let (links, plain): (Vec<_>, Vec<_>) =
            (all.files().iter().filter(passes_rules)).partition(|file| file.link_target.is_some());
        open.extend(plain.into_iter().map(as_open));
        if !links.is_empty() {
            // A link is served only if its target is served too, and never if it leads to the
            // source of a `SKILL.md`.
            let targets: HashSet<String> = (open[first..].iter())
                .filter(|file| matches!(file.origin, Origin::Supporting(..)))
                .map(|file| file.path[prefix.len()..].to_owned())
                .collect();
            let is_open =
                |file: &&SupportingFile| file.link_target.iter().all(|it| targets.contains(it));
            open.extend(links.into_iter().filter(is_open).map(as_open));
        }
        open[first + 1..].sort_by(|a, b| a.path.cmp(&b.path));
    }
}

impl<'a> Skill<'a> {
    /// The prompt's name in the form that the specification allows.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn prompt(&self) -> &'a Prompt {
        self.prompt
    }

    /// `SKILL.md`, and then the others in order of path.
    pub fn files(&self) -> &[SkillFile<'a>] {
        &self.files
    }

    pub fn file(&self, path: &str) -> Option<&SkillFile<'a>> {
        self.files.iter().find(|file| file.path == path)
    }

    /// The size of all its files. A template counts as its source.
    pub fn total_bytes(&self) -> u64 {
        let size = |file: &SkillFile| match file.origin {
            Origin::Instructions(entry, _) => entry.text.len() as u64,
            Origin::Supporting(_, file) => file.size,
        };
        self.files.iter().map(size).sum()
    }

    /// Whether the skill is served as resources: it is within the extension's limits, and no other
    /// skill has taken its name.
    pub fn is_published(&self) -> bool {
        let named = self.snapshot.skill_named(&self.name);
        self.files.len() <= MAX_SKILL_FILES
            && self.total_bytes() <= MAX_SKILL_BYTES
            && named.is_some_and(|named| std::ptr::eq(&**named, self.entry))
    }

    /// Hashes what `resources/list` says of it, without the cost of building that.
    pub fn hash_listing(&self, hasher: &mut impl Hasher) {
        (&self.name, &self.prompt.description).hash(hasher);
        for file in &self.files {
            let size = match file.origin {
                Origin::Instructions(entry, _) if is_template(entry) => 0,
                Origin::Instructions(entry, _) => entry.text.len() as u64,
                Origin::Supporting(_, file) => file.size,
            };
            (&file.path, size).hash(hasher);
        }
    }

    pub fn front_matter(&self) -> &'a ServedFrontMatter {
        front_matter(self.entry, self.prompt)
    }

    /// A supporting file's own bytes, or a `SKILL.md` as it is served. Reading may take long.
    pub fn read(&self, file: &SkillFile) -> Result<Vec<u8>, Refusal> {
        match file.origin {
            Origin::Supporting(all, it) => {
                let bytes = all.read(it).map_err(|error| file.unreadable(&error))?;
                match self.is_meant_for_others(it.link_target.as_ref().unwrap_or(&it.path), &bytes)
                {
                    true => Err(file.unreadable(&std::io::Error::other("it has a mistake"))),
                    false => Ok(bytes),
                }
            }
            Origin::Instructions(entry, prompt) => {
                let body = match is_template(entry) {
                    true => {
                        let at = self.snapshot.position_at(&entry.path);
                        let no_values = &Values::new();
                        let reply = (self.snapshot).with_placeholders(
                            self.caller,
                            at,
                            no_values,
                            Effort::Full,
                        );
                        reply.result?.text()
                    }
                    false => prompt.body().unwrap_or_default().to_owned(),
                };
                Ok([front_matter(entry, prompt).text.as_bytes(), body.as_bytes()].concat())
            }
        }
    }

    /// Whether a file's own text shows that it is not for this caller.
    fn is_meant_for_others(&self, path: &str, bytes: &[u8]) -> bool {
        if self.caller.is_admin() || !is_markdown(path) {
            return false;
        }
        let (text, _) = decode(bytes, LastLine::AsWritten);
        skill_file_restriction(path, &text).is_some_and(|(audience, _)| {
            let groups = self.snapshot.folder(self.entry).groups();
            !decide(&Gate::Rule("".into(), audience), self.caller, groups).allowed
        })
    }

    /// The SHA-256 hash and the size of what [`Self::read`] gives.
    pub(super) fn digest(&self, file: &SkillFile) -> Result<([u8; 32], u64), Refusal> {
        match file.origin {
            Origin::Supporting(all, it) => {
                let digest = all.digest(it).map_err(|error| file.unreadable(&error))?;
                Ok((digest, it.size))
            }
            Origin::Instructions(..) => {
                let bytes = self.read(file)?;
                Ok((Sha256::digest(&bytes).into(), bytes.len() as u64))
            }
        }
    }
}

impl SkillFile<'_> {
    /// `None` for a template, whose size is known only once it is rendered.
    pub fn size(&self) -> Option<u64> {
        match self.origin {
            Origin::Supporting(_, file) => Some(file.size),
            Origin::Instructions(entry, _) if is_template(entry) => None,
            Origin::Instructions(entry, prompt) => {
                Some((front_matter(entry, prompt).text.len() + prompt.body()?.len()) as u64)
            }
        }
    }

    pub fn is_executable(&self) -> bool {
        matches!(self.origin, Origin::Supporting(_, file) if file.is_executable)
    }

    fn unreadable(&self, error: &std::io::Error) -> Refusal {
        let message = format!("{} can't be read: {error}", self.path);
        Refusal::new(RefusalKind::Failed, message)
    }
}

/// Whether cuedeck renders this skill as a template. In a plain skill, placeholders are left for
/// the client to fill in.
fn is_template(entry: &Entry) -> bool {
    entry.format != Some(Format::SKILL)
}

fn front_matter<'a>(entry: &'a Entry, prompt: &Prompt) -> &'a ServedFrontMatter {
    entry.served_front_matter.get_or_init(|| {
        let name = PromptName::for_skill(&entry.name);
        ServedFrontMatter::new(entry.local_path(), &entry.text, prompt, &name).into()
    })
}
