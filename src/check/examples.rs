//! Runs a prompt's examples, each as its own caller, by the same call that serves a client.

use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::eval::invalid_patterns;
use crate::prompt::{Example, Prompt};
use crate::registry::{Entry, RefusalKind, Reply, Snapshot};
use crate::template::Effort;

/// How much of a result a failure quotes.
const QUOTED_CHARACTERS: usize = 2000;

pub fn run(snapshot: &Snapshot, entry: &Entry) -> Vec<Diagnostic> {
    // Every example of a disabled or broken prompt would fail for that one reason.
    let Some(prompt) = entry
        .prompt
        .as_ref()
        .filter(|_| snapshot.gate(entry).level().is_some())
    else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for (n, example) in prompt.examples.iter().enumerate() {
        let field = FieldPath::from("examples").index(n);
        let patterns = example.answer.iter().flat_map(invalid_patterns);
        found.extend(patterns.map(|(index, message)| {
            let place = field.clone().key("answer").key("matches").index(index);
            Diagnostic::new(Code::FailedExample, message).at(place)
        }));
        let values = match snapshot.example_values(entry, example) {
            Ok(values) => values,
            Err(error) => {
                let place = field.key("files").key(&error.argument);
                found.push(Diagnostic::new(Code::FailedExample, error.message).at(place));
                continue;
            }
        };
        let reply = snapshot.get(&example.caller(), &entry.name, &values, Effort::Full);
        let label = if example.name.is_empty() {
            format!("{}", n + 1)
        } else {
            format!("`{}`", example.name)
        };
        for (place, expected) in failures(example, &reply, &field) {
            let message = format!(
                "example {label} fails as {}: expected {expected}",
                example.caller()
            );
            found.push(
                Diagnostic::new(Code::FailedExample, message)
                    .at(place)
                    .hint(actual(snapshot, &reply)),
            );
        }
        found.extend(dropped_values(prompt, example, &field));
    }
    found
}

/// Each expectation that does not hold, with its place.
fn failures(example: &Example, reply: &Reply, field: &FieldPath) -> Vec<(FieldPath, String)> {
    let expect = |key| field.clone().key("expect").key(key);
    match (&reply.result, &example.expect.error) {
        (Err(refusal), Some(wanted))
            if refusal
                .message
                .to_lowercase()
                .contains(&wanted.to_lowercase()) =>
        {
            Vec::new()
        }
        (_, Some(wanted)) => vec![(expect("error"), format!("an error with \"{wanted}\""))],
        (Err(_), None) => vec![(field.clone(), "a result".to_owned())],
        (Ok(rendered), None) => {
            let text = rendered.text();
            let lacking = example
                .expect
                .contains
                .iter()
                .enumerate()
                .filter(|(_, wanted)| !text.contains(*wanted));
            let present = example
                .expect
                .not_contains
                .iter()
                .enumerate()
                .filter(|(_, unwanted)| text.contains(*unwanted));
            let lacking =
                lacking.map(|(n, wanted)| (expect("contains").index(n), format!("\"{wanted}\"")));
            lacking
                .chain(present.map(|(n, unwanted)| {
                    (
                        expect("not_contains").index(n),
                        format!("no \"{unwanted}\""),
                    )
                }))
                .collect()
        }
    }
}

fn actual(snapshot: &Snapshot, Reply { result, trace }: &Reply) -> String {
    let outcome = match (result, &trace.fault, &trace.decision) {
        (Ok(rendered), ..) => {
            let text = rendered.text();
            let cut = if text.chars().nth(QUOTED_CHARACTERS).is_some() {
                "…"
            } else {
                ""
            };
            format!(
                "the result was:\n{:.QUOTED_CHARACTERS$}{cut}",
                text.trim_end()
            )
        }
        (Err(_), Some(fault), _) => {
            format!("rendering failed: {}", snapshot.locate((**fault).clone()))
        }
        (Err(refusal), _, Some(decision)) if refusal.kind == RefusalKind::Unknown => {
            format!("the error was \"{refusal}\", since {}", decision.reason)
        }
        (Err(refusal), ..) => format!("the error was \"{refusal}\""),
    };
    trace
        .misses
        .iter()
        .map(|miss| format!("{miss}\n"))
        .chain([outcome])
        .collect()
}

fn dropped_values(prompt: &Prompt, example: &Example, field: &FieldPath) -> Vec<Diagnostic> {
    // An example that expects the value to be absent is testing that it is dropped.
    let typed = example.args.iter().map(|pair| ("args", pair));
    let given = typed.chain(example.files.iter().map(|pair| ("files", pair)));
    let undeclared = given.filter(|(_, (name, value))| {
        prompt.argument(name).is_none() && !example.expect.not_contains.contains(value)
    });
    let finding = |(key, (name, _)): (&str, (&String, _))| {
        Diagnostic::new(
            Code::UndeclaredArgument,
            format!("the example gives `{name}`, which is not declared, so it is dropped"),
        )
        .at(field.clone().key(key).key(name))
        .hint("declare it, or remove it from the example")
        .suggest(
            name,
            prompt
                .arguments
                .iter()
                .map(|argument| argument.name.as_str()),
        )
    };
    undeclared.map(finding).collect()
}
