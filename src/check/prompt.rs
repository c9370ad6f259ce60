//! Likely mistakes in one prompt.

use std::collections::HashSet;
use std::sync::LazyLock;

use heck::ToSnakeCase;
use regex::Regex;

use super::texts::{self, Included, Text};
use super::{data, secrets, variables};
use crate::access::{Caller, Persona};
use crate::diagnostic::{Code, Diagnostic, FieldPath, MAX_FINDINGS};
use crate::prompt::{Prompt, Syntax};
use crate::registry::{Entry, Snapshot};
use crate::template::{Use, UseKind};

/// A finding with no file is about the entry's own.
pub fn lint(snapshot: &Snapshot, entry: &Entry, included: &Included) -> Vec<Diagnostic> {
    let Some(prompt) = entry.prompt.as_ref().filter(|_| entry.format.is_some()) else {
        return Vec::new();
    };
    let mut found = declarations(snapshot, prompt);
    let mut texts = texts::reachable(prompt, snapshot.partials());
    let surveys = texts::surveys(prompt, &texts);
    for (text, survey) in texts.iter().zip(&surveys) {
        let foreseen = texts::foreseen(prompt, text, survey).into_iter();
        // Loading has reported the first one in each of the prompt's own texts.
        let is_new = |it: &Diagnostic| {
            let place = (it.code, &it.field, &it.range);
            let mut reported = snapshot.diagnostics_of(entry);
            !reported.any(|other| (other.code, &other.field, &other.range) == place)
        };
        found.extend(foreseen.filter(is_new));
    }
    // What a text that does not parse seems to use is a guess.
    if !entry.parses() {
        texts.clear();
    }
    found.extend(variables::lint(prompt, &texts, &surveys));
    let mut whole = entry.parses();
    for text in &texts {
        let mut unknown = texts::unknown_names(text, prompt.syntax, snapshot.partials());
        // Compiling stops at one unknown name, which loading has reported.
        for reported in snapshot.diagnostics_of(entry) {
            let repeat = unknown.iter().position(|it| is_part_of(it, reported));
            repeat.map(|at| unknown.remove(at));
        }
        let fault = included.fault(text, prompt.syntax);
        let fault = fault.filter(|fault| fault.code != Code::UnknownCall || unknown.is_empty());
        whole &= fault.is_none()
            && unknown
                .iter()
                .all(|finding| finding.code != Code::MissingPartial);
        found.extend(fault.map_or(unknown, |fault| vec![fault]));
    }
    if Syntax::NAMED.contains(&prompt.syntax) {
        found.extend(undeclared_arguments(prompt, &texts));
        found.extend(if whole {
            unused_arguments(prompt, &texts)
        } else {
            Vec::new()
        });
    } else {
        found.extend(texts.iter().filter_map(directive));
    }
    found.extend(data::lint(snapshot, entry, prompt, &texts));
    if snapshot.gate(entry).level() == Some(Persona::Public) {
        found.extend(secrets::lint(prompt, &texts));
    }
    found
}

fn is_part_of(finding: &Diagnostic, other: &Diagnostic) -> bool {
    let ranges = finding.range.as_ref().zip(other.range.as_ref());
    (finding.code, &finding.field) == (other.code, &other.field)
        && ranges.is_some_and(|(part, whole)| whole.contains(&part.start))
}

pub fn argument_field(index: usize, key: &str) -> FieldPath {
    FieldPath::from("arguments").index(index).key(key)
}

fn declarations(snapshot: &Snapshot, prompt: &Prompt) -> Vec<Diagnostic> {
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
        if let Some(id) = snapshot.unbound_provider(argument) {
            let finding = Diagnostic::new(
                Code::UnboundProvider,
                format!("nothing binds the provider `{id}`, so `{name}` takes any text"),
            );
            found.push(finding.at(argument_field(n, "choices_from")).hint(format!(
                "add `providers: {{{id}: {{values: [...]}}}}` to cuedeck.yaml"
            )));
        }
        let outside = |default: &&str| {
            snapshot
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
                    .hint("add it to the choices, or take one of them")
                    .suggest(default, choices),
            );
        }
    }
    found
}

fn undeclared_arguments(prompt: &Prompt, texts: &[Text]) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    for text in texts {
        // A shared partial may offer an argument that only some of its includers take.
        let guarded =
            (text.uses.iter()).filter(|used| text.partial.is_some() && is_guarded(text, used));
        let optional: HashSet<&str> = guarded
            .filter_map(|used| match used.kind {
                UseKind::Argument(name) => Some(name),
                _ => None,
            })
            .collect();
        for Use { range, kind } in &text.uses {
            let UseKind::Argument(name) = *kind else {
                continue;
            };
            if found.len() > MAX_FINDINGS
                || optional.contains(name)
                || !seen.insert(name)
                || prompt.argument(name).is_some()
            {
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
            found.push(text.in_prompt(finding, range));
        }
    }
    found
}

/// Whether the text allows here for the argument not being given.
fn is_guarded(text: &Text, used: &Use) -> bool {
    let before = text.source[..used.range.start]
        .trim_end_matches(['.', '[', '"', '\''])
        .trim_end_matches("args")
        .trim_end();
    let after = text.source[used.range.end..].chars();
    let after: String = after.filter(|c| !" \"']".contains(*c)).take(12).collect();
    let guards = ["|default", "|d(", "?", "is", "or"];
    before.ends_with("if") || guards.iter().any(|guard| after.starts_with(guard))
}

fn unused_arguments(prompt: &Prompt, texts: &[Text]) -> Vec<Diagnostic> {
    let mut used = HashSet::new();
    for found in texts.iter().flat_map(|text| &text.uses) {
        match found.kind {
            UseKind::AllArguments | UseKind::Include { name: None, .. } => return Vec::new(),
            UseKind::Argument(name) => drop(used.insert(name)),
            _ => {}
        }
    }
    let unused = prompt
        .arguments
        .iter()
        .enumerate()
        .filter(|(_, argument)| !used.contains(argument.name.as_str()));
    let finding = |(n, argument): (usize, &crate::prompt::Argument)| {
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

/// The first thing that the file's own tool would run or read.
fn directive(text: &Text) -> Option<Diagnostic> {
    static DIRECTIVE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?m)(?:^|[ \t(])(!`[^`\n]+`|[!@]\{[^\n]*\}|@[A-Za-z0-9_./~-]*\.(?:md|txt|json|ya?ml|toml|[jt]sx?|py|rs|go|sh))(?:$|[ \t).,])").ok()
    });
    let range = DIRECTIVE.as_ref()?.captures(text.source)?.get(1)?.range();
    let finding = Diagnostic::new(
        Code::Directive,
        "this shell or file directive is sent as text",
    );
    Some(text.here(
        finding.hint("cuedeck runs no command and reads no file for a prompt"),
        &range,
    ))
}
