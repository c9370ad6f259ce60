//! Rules go by path, so a prompt whose path changes could be opened by another rule.

use std::path::Path;

use super::Snapshot;
use crate::access::Persona;
use crate::diagnostic::{Code, Diagnostic};
use crate::format::{Field, Format};
use crate::prompt::Prompt;

impl Snapshot {
    /// `prompt` as it must be written at `to`, to be no more open than it is at `from`.
    pub(super) fn no_more_open(
        &self,
        prompt: Prompt,
        format: Format,
        from: &Path,
        to: &Path,
    ) -> Result<Prompt, Diagnostic> {
        let Some(level) = self.level_lost(&prompt, from, to)? else {
            return Ok(prompt);
        };
        match format.lacks(Field::Access) {
            None => Ok(Prompt {
                access: Some(level),
                ..prompt
            }),
            Some(reason) => Err(Diagnostic::new(
                Code::Unwritable,
                format!("a rule would open this {level} prompt under that name, and {reason}"),
            )),
        }
    }

    /// The level that `prompt` has at `from`, if the rules make it more open at `to`.
    /// One that is disabled or broken counts too, since it will be served again.
    pub fn level_lost(
        &self,
        prompt: &Prompt,
        from: &Path,
        to: &Path,
    ) -> Result<Option<Persona>, Diagnostic> {
        if prompt.access.is_some() || prompt.target.is_some() || from == to {
            return Ok(None);
        } else if self.settings_error().is_some() {
            let message = "cuedeck.yaml has an error, so its rules might open the prompt under that name; fix it first";
            return Err(Diagnostic::new(Code::Unwritable, message));
        }
        let [old, new] = [from, to].map(|path| self.resources.gate_by_rule(path).level());
        Ok(old.filter(|_| new < old))
    }
}
