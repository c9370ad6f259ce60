//! Variables that nothing defines.

use std::collections::HashSet;

use super::texts::Text;
use crate::diagnostic::{Code, Diagnostic, MAX_FINDINGS};
use crate::prompt::Prompt;
use crate::spelling;
use crate::template::{GLOBALS, Read, Survey};

/// `surveys` has one for each text.
pub fn lint(prompt: &Prompt, texts: &[Text], surveys: &[Survey]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for (at, (text, survey)) in texts.iter().zip(surveys).enumerate() {
        // A partial may be reached from any other text, and what it sets stays inside it.
        let others = surveys.iter().enumerate().filter(|(other, _)| *other != at);
        let includers = others.filter(|_| text.partial.is_some()).map(|(_, it)| it);
        let is_allowed_for = |name: &String| {
            let gives = |it: &Survey| it.gives_any || it.given.contains(name);
            survey.guarded.contains(name)
                || text.partial.is_some() && survey.tested.contains(name)
                || (includers.clone()).any(|it| gives(it) || it.guarded.contains(name))
        };
        let free = survey.free.iter().filter(|it| !is_allowed_for(&it.name));
        let free = free.map(|read| (read, false));
        let mut seen = HashSet::new();
        let reads = free.chain(survey.sealed.iter().map(|read| (read, true)));
        let reads = reads.filter(|(read, _)| seen.insert(&read.name));
        for (Read { name, range }, is_sealed) in reads.take(MAX_FINDINGS + 1) {
            let message = format!("the variable `{name}` is not defined, so it is always empty");
            let hint = match is_sealed {
                true => "a Twig macro sees only what it is passed; add a parameter".to_owned(),
                false => hint(prompt, survey, name),
            };
            let finding = Diagnostic::new(Code::UnknownVariable, message).hint(hint);
            found.push(text.in_prompt(finding, range));
        }
    }
    found
}

fn hint(prompt: &Prompt, survey: &Survey, name: &str) -> String {
    let arguments = prompt.arguments.iter().map(|it| it.name.as_str());
    let mut own: Vec<&str> = survey.given.iter().map(String::as_str).collect();
    own.sort_unstable();
    let near = spelling::suggestion(name, GLOBALS.into_iter().chain(own).chain(arguments));
    match prompt.argument(name).map(|_| name).or(near) {
        Some(near) if prompt.argument(near).is_some() => format!("did you mean `args.{near}`?"),
        Some(near) if near == name => "it is defined only inside another tag".to_owned(),
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("`set` it, or declare it under `arguments` and write `args.{name}`"),
    }
}
