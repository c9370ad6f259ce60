//! Likely mistakes in one prompt.

use std::collections::HashSet;

use heck::ToSnakeCase;

use super::placement::argument_field;
use super::{data, hidden_text, secrets, skills, templates, variables};
use crate::access::{Caller, Persona};
use crate::diagnostic::{Code, Diagnostic, MAX_FINDINGS};
use crate::prompt::{Argument, Prompt, Syntax};
use crate::registry::{Entry, Folder, Follow, Snapshot, Text};

pub fn lint(snapshot: &Snapshot, entry: &Entry) -> Vec<Diagnostic> {
    let Some(prompt) = entry.prompt.as_ref().filter(|_| entry.format.is_some()) else {
        return Vec::new();
    };
    let texts = snapshot.texts(entry, Follow::Named);
    let folder = snapshot.folder(entry);
    let mut found = declarations(folder, prompt);
    found.extend(crate::format::comment_warnings(&entry.path, &entry.text));
    found.extend(templates::lint_prompt(folder, prompt, &texts));
    found.extend(hidden_text::lint_prompt(&entry.text, prompt));
    if entry.is_skill() {
        found.extend(skills::lint(snapshot, entry, prompt));
    }
    // Until a template parses, its analysis is only a guess.
    if Syntax::NAMED.contains(&prompt.syntax) && texts.iter().all(|it| it.analysis.is_parsed) {
        found.extend(variables::lint(prompt, &texts));
        found.extend(undeclared_arguments(prompt, &texts));
        found.extend(unused_arguments(folder, prompt, &texts));
    }
    found.extend(data::lint(snapshot, entry, prompt, &texts));
    if snapshot.gate(entry).level() == Some(Persona::Public) {
        found.extend(secrets::lint_prompt(prompt, &texts));
    }
    found
}

fn declarations(folder: &Folder, prompt: &Prompt) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    if prompt.description.is_none() {
        let finding = Diagnostic::new(
            Code::MissingDescription,
            format!("`{}` has no description", prompt.name),
        );
        found.push(
            finding.hint("add a `description`: it is what people and agents choose a prompt by"),
        );
    }
    for (n, argument) in prompt.arguments.iter().enumerate() {
        let name = &argument.name;
        let is_identifier = name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_snake_case = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name
                .bytes()
                .all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        if is_identifier && !is_snake_case && Syntax::NAMED.contains(&prompt.syntax) {
            let snake = deunicode::deunicode(name).to_snake_case();
            let hint = if snake.starts_with(char::is_alphabetic) {
                format!("rename it `{snake}`")
            } else {
                "start it with a letter".to_owned()
            };
            found.push(
                Diagnostic::new(
                    Code::ArgumentName,
                    format!("the argument `{name}` is not snake_case"),
                )
                .at(argument_field(n, "name"))
                .hint(hint),
            );
        }
        if let Some(id) = folder.unbound_provider(argument) {
            let finding = Diagnostic::new(
                Code::UnboundProvider,
                format!("nothing binds the provider `{id}`, so `{name}` takes any text"),
            );
            found.push(finding.at(argument_field(n, "choices_from")).hint(format!(
                "add `providers: {{{id}: {{values: [...]}}}}` to cuedeck.yaml"
            )));
        }
        let outside = |default: &&str| {
            folder
                .choices(&Caller::admin(), argument)
                .is_some_and(|choices| choices.iter().all(|it| it != default))
        };
        if let Some(default) = argument.given_default().filter(outside) {
            let finding = Diagnostic::new(
                Code::DefaultNotAChoice,
                format!("the default of `{name}` is not one of its choices"),
            );
            let choices = argument.choices.iter().flatten().map(String::as_str);
            found.push(
                finding
                    .at(argument_field(n, "default"))
                    .hint("add it to the choices, or use one of them")
                    .suggest(default, choices),
            );
        }
    }
    found
}

fn undeclared_arguments(prompt: &Prompt, texts: &[Text]) -> Vec<Diagnostic> {
    let mut known: HashSet<&str> = prompt.arguments.iter().map(|it| &*it.name).collect();
    let mut found = Vec::new();
    for text in texts {
        for (name, used) in &text.analysis.arguments {
            // A shared partial may offer an argument that only some of its includers declare.
            let is_offered = text.partial.is_some() && used.is_optional;
            if is_offered || found.len() > MAX_FINDINGS || !known.insert(name) {
                continue;
            }
            let finding = match prompt.syntax {
                Syntax::Placeholders => Diagnostic::new(
                    Code::UnmatchedPlaceholder,
                    format!(
                        "no argument is called `{name}`, so this placeholder is sent as written"
                    ),
                ),
                _ => Diagnostic::new(
                    Code::UndeclaredArgument,
                    format!(
                        "the argument `{name}` is used but not declared, so it is always empty"
                    ),
                ),
            };
            let finding = finding
                .hint("declare it under `arguments`")
                .suggest(name, prompt.arguments.iter().map(|it| it.name.as_str()));
            found.push(text.in_prompt(finding, &used.range));
        }
    }
    found
}

fn unused_arguments(folder: &Folder, prompt: &Prompt, texts: &[Text]) -> Vec<Diagnostic> {
    let may_use_any = |text: &Text| {
        let mut includes = text.analysis.includes.iter();
        text.analysis.reads_any_argument
            || text.analysis.computed_include.is_some()
            || includes.any(|it| !it.is_optional && folder.partials().source(&it.name).is_none())
    };
    if texts.iter().any(may_use_any) {
        return Vec::new();
    }
    let is_used = |name: &str| {
        texts
            .iter()
            .any(|it| it.analysis.arguments.contains_key(name))
    };
    let arguments = prompt.arguments.iter().enumerate();
    let unused = arguments.filter(|(_, argument)| !is_used(&argument.name));
    let finding = |(n, argument): (usize, &Argument)| {
        let name = &argument.name;
        let hint = match prompt.syntax {
            Syntax::Literal => {
                "a literal text takes no arguments; remove it, or change `syntax`".to_owned()
            }
            Syntax::Placeholders => {
                format!("write `{{{{ {name} }}}}` where it belongs, or remove it")
            }
            _ => format!("write `{{{{ args.{name} }}}}` where it belongs, or remove it"),
        };
        Diagnostic::new(
            Code::UnusedArgument,
            format!("the argument `{name}` is declared but not used"),
        )
        .at(argument_field(n, "name"))
        .hint(hint)
    };
    unused.map(finding).collect()
}
