//! Errors in the templates that prompts reach, beyond those that loading has reported.

use std::collections::HashSet;

use super::{directives, dollars, secrets};
use crate::access::Persona;
use crate::diagnostic::{Code, Diagnostic, MAX_FINDINGS};
use crate::prompt::{Prompt, Syntax};
use crate::registry::{Entry, Folder, Follow, Snapshot, Text};
use crate::template::Analysis;

/// The findings that belong to one prompt: those in its own strings, and those that its
/// arguments cause in a partial.
pub fn lint_prompt(folder: &Folder, prompt: &Prompt, texts: &[Text]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    // The declared types say nothing about an `args` that a template has redefined.
    let has_types = texts.iter().all(|it| !it.analysis.defined.contains("args"));
    for text in texts {
        match text.partial {
            None => {
                let unknown_calls = text.analysis.conditional_errors.iter();
                found.extend(unknown_calls.map(|it| text.diagnostic(it.error.clone())));
                found.extend(
                    text.missing_partials(folder.partials())
                        .take(MAX_FINDINGS + 1),
                );
                found.extend(empty_calls(text));
                found.extend(directives::lint(text));
                found.extend(dollars::lint(prompt, text));
            }
            Some((name, _)) if has_types && text.syntax == Syntax::Jinja => {
                for mut error in folder.partials().type_errors(name, &prompt.arguments) {
                    error.message += &format!(", when `{}` includes this", prompt.name);
                    found.push(text.diagnostic(error));
                }
            }
            Some(_) => {}
        }
    }
    found
}

/// A check that runs once on a partial, however many prompts reach it.
#[derive(PartialEq, Eq, Hash)]
enum PartialCheck {
    Errors(Syntax),
    ConditionalError(Syntax, usize),
    MissingPartials,
    EmptyCalls,
    Secrets,
}

/// The findings in the partials that these prompts reach. A warning is left out only if every
/// prompt that it concerns allows it.
pub fn lint_partials<'a>(
    snapshot: &'a Snapshot,
    entries: impl IntoIterator<Item = &'a Entry>,
) -> Vec<Diagnostic> {
    let (mut found, mut done) = (Vec::new(), HashSet::new());
    for entry in entries {
        let Some(prompt) = &entry.prompt else {
            continue;
        };
        let folder = snapshot.folder(entry);
        let texts = snapshot.texts(entry, Follow::Named);
        let includers: Vec<&Analysis> = texts.iter().map(|text| text.analysis).collect();
        for text in &texts {
            let Some((name, _)) = text.partial else {
                continue;
            };
            let mut is_new = |check| done.insert((entry.location.index, name, check));
            if is_new(PartialCheck::Errors(text.syntax)) {
                let errors = text.analysis.errors.iter();
                found.extend(errors.map(|error| text.diagnostic(error.clone())));
            }
            for (n, it) in text.analysis.conditional_errors.iter().enumerate() {
                if it.applies(&includers, &prompt.arguments)
                    && is_new(PartialCheck::ConditionalError(text.syntax, n))
                {
                    found.push(text.diagnostic(it.error.clone()));
                }
            }
            if text.analysis.uses_partials() && is_new(PartialCheck::MissingPartials) {
                found.extend(
                    text.missing_partials(folder.partials())
                        .take(MAX_FINDINGS + 1),
                );
            }
            let warns = |code| !prompt.allow.contains(&code);
            if text.syntax == Syntax::Twig
                && warns(Code::EmptyCall)
                && is_new(PartialCheck::EmptyCalls)
            {
                found.extend(empty_calls(text));
            }
            let is_public = snapshot.gate(entry).level() == Some(Persona::Public);
            if is_public && warns(Code::PublicSecret) && is_new(PartialCheck::Secrets) {
                found.extend(secrets::lint_text(text));
            }
        }
    }
    snapshot.locate_all(found)
}

fn empty_calls(text: &Text) -> Vec<Diagnostic> {
    let findings = text.analysis.empty_calls.iter().filter_map(|call| {
        let message = format!("{}, so this call is always empty", call.message);
        let finding = Diagnostic::new(Code::EmptyCall, message).hint(call.hint.clone()?);
        Some(text.in_own_file(finding, call.range.as_ref()?))
    });
    findings.take(MAX_FINDINGS + 1).collect()
}
