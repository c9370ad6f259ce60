//! Keeps a renamed or copied prompt from getting wider access from the rules at its new path.

use std::path::Path;

use super::snapshot::Snapshot;
use crate::access::{Audience, Caller, Gate, Persona};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::{Field, Format};
use crate::prompt::Prompt;

impl Snapshot {
    /// `prompt`, with explicit access added if it would otherwise have wider access at `to` than at
    /// `from`.
    pub(super) fn without_wider_access(
        &self,
        prompt: Prompt,
        format: Format,
        from: &Path,
        to: &Path,
    ) -> Result<Prompt, Diagnostic> {
        let Some(audience) = self.audience_to_preserve(&prompt, from, to)? else {
            return Ok(prompt);
        };
        let field = match audience {
            Audience::Persona(_) => Field::Access,
            Audience::Groups(_) => Field::Groups,
        };
        match format.lacks(field) {
            None => Ok(Prompt {
                access: Some(audience.level()),
                groups: audience.groups().to_vec(),
                ..prompt
            }),
            Some(reason) => Err(Diagnostic::new(
                Code::Unwritable,
                format!(
                    "a rule would open this {} prompt under that name, and {reason}",
                    audience.level()
                ),
            )),
        }
    }

    /// Fails if a rule restricts a file of the skill at `from`, and would not at `to`.
    pub(super) fn refuse_opening_skill_files(
        &self,
        from: &Path,
        to: &Path,
    ) -> Result<(), Diagnostic> {
        let admin = Caller::admin();
        let skill = self.entry_at(from);
        // A disabled skill counts too, and so do the files of the skills inside one.
        let own = skill
            .and_then(|it| self.skill_files(it))
            .into_iter()
            .flat_map(|it| it.files());
        let open = skill.and_then(|it| self.skill_of(it, &admin));
        let inner = open
            .iter()
            .flat_map(|it| &it.files()[1..])
            .map(|file| &file.path);
        let is_opened = |file: &&String| {
            let [old, new] = [from, to].map(|skill| self.audiences_of_skill_file(skill, file));
            old.iter().any(|rule| !new.contains(rule))
        };
        let opened = own.map(|file| &file.path).chain(inner).find(is_opened);
        opened.map_or(Ok(()), |file| {
            let message = format!("a rule restricts its file {file}, and would not under that name; add one that does first");
            Err(Diagnostic::new(Code::Unwritable, message))
        })
    }

    /// The audience that `prompt` has at `from`, if the rules give it to other callers at `to`.
    /// A disabled or broken prompt counts too, since it will be served again.
    pub fn audience_to_preserve(
        &self,
        prompt: &Prompt,
        from: &Path,
        to: &Path,
    ) -> Result<Option<Audience>, Diagnostic> {
        let has_own =
            prompt.access.is_some() || prompt.target.is_some() || !prompt.groups.is_empty();
        let folder = self.folder_of(from);
        if has_own || from == to {
            return Ok(None);
        } else if folder.settings_error().is_some() {
            let message = "cuedeck.yaml has an error, so its rules might open the prompt under that name; fix it first";
            return Err(Diagnostic::new(Code::Unwritable, message));
        }
        let local_paths = [from, to].map(|path| folder.location().local(path));
        let [old, new] = local_paths.map(|path| match folder.path_access.ruling(path).gate {
            Gate::Rule(_, audience) => audience,
            _ => Audience::Persona(Persona::Admin),
        });
        Ok((!old.includes(&new)).then_some(old))
    }
}
