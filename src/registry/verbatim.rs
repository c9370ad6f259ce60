//! Finds attempts to restrict files that are sent as written: assets, and a skill's other files.

use std::path::Path;

use super::partial::access_line;
use crate::access::{Audience, Persona};
use crate::diagnostic::{Code, Diagnostic};
use crate::format;
use crate::template::persona_test_in_plain_text;

/// An error for a test of `persona`. Tests of `groups` pass, since Ansible's templates have them too.
pub(super) fn persona_test(text: &str) -> Option<Diagnostic> {
    let error = persona_test_in_plain_text(text)?;
    let problem = Diagnostic::new(Code::Template, error.message).within(error.range);
    let span = problem.range.clone()?;
    let is_of_persona = text[span.clone()].contains("ersona");
    let hint =
        "move the test to a body that is a template; to show it as an example, put it in backticks";
    is_of_persona.then(|| problem.spanning(text, span).hint(hint))
}

/// Whom one of a skill's other files seems to be meant for, and the error to report if others get
/// the skill. Only Markdown is examined.
pub fn skill_file_restriction(path: &str, text: &str) -> Option<(Audience, Diagnostic)> {
    let admin = Audience::Persona(Persona::Admin);
    if !is_markdown(path) {
        return None;
    } else if let Some(problem) = persona_test(text) {
        return Some((admin, problem));
    }
    let line = access_line(text)?;
    let audience = match format::read(Path::new("file.md"), text).ok()?.prompt {
        Ok(keys) => Audience::new(keys.access, &keys.groups).unwrap_or(Some(admin))?,
        Err(_) => admin,
    };
    let message = "a skill's other files can't have access of their own, so callers see this one listed but can't read it";
    let problem = Diagnostic::new(Code::BadValue, message)
        .spanning(text, line)
        .hint("add a rule for its path to cuedeck.yaml");
    Some((audience, problem))
}

pub(super) fn is_markdown(path: &str) -> bool {
    let extension = Path::new(path).extension();
    extension.is_some_and(|it| it.eq_ignore_ascii_case("md"))
}
