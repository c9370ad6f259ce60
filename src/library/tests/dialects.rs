//! Other tools' commands give the text that those tools send. `.ci/interop dialects` records the answers.

use serde::Deserialize;
use serde_json::json;

use super::{Site, admin};
use crate::template::Effort;

#[derive(Deserialize)]
struct Answer {
    file: String,
    source: String,
    typed: String,
    sent: String,
}

fn gives_the_recorded_answers(lines: &str, argument: &str) {
    let parse = |line| serde_json::from_str(line).expect("an answer");
    let answers: Vec<Answer> = lines.lines().map(parse).collect();
    assert!(answers.len() >= 12);
    let files = Vec::from_iter(answers.iter().map(|it| (&*it.file, &*it.source)));
    let snapshot = Site::new(&files).snapshot();
    let mut wrong = Vec::new();
    for (n, it) in answers.iter().enumerate() {
        let values = [(argument.to_owned(), json!(it.typed))]
            .into_iter()
            .collect();
        let reply = snapshot.get(&admin(), &format!("case{n}"), &values, Effort::Full);
        let text = reply.result.map(|rendered| rendered.text());
        if text.as_ref() != Ok(&it.sent) {
            let (source, typed, sent) = (&it.source, &it.typed, &it.sent);
            wrong.push(format!("{source:?} with {typed:?}\n  {sent:?}\n  {text:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn commands_give_what_claude_code_sent() {
    let answers = include_str!("../../../tests/dialects/claude-code.jsonl");
    gives_the_recorded_answers(answers, "arguments");
}

#[test]
fn commands_give_what_opencode_sent() {
    let answers = include_str!("../../../tests/dialects/opencode.jsonl");
    gives_the_recorded_answers(answers, "arguments");
}

#[test]
fn commands_give_what_gemini_cli_sent() {
    let answers = include_str!("../../../tests/dialects/gemini.jsonl");
    gives_the_recorded_answers(answers, "args");
}

#[test]
fn named_values_make_up_the_typed_line() {
    let text = "---\narguments: pot 2 glaze\n---\n$pot|$glaze|$0|$2|$ARGUMENTS\n";
    let site = Site::new(&[("p.md", text)]);
    let text = |values| site.text(&admin(), "p", values);
    assert_eq!(
        text(json!({"pot": "tall jug", "glaze": "ash", "arguments": "twice"})),
        "tall jug|ash|tall jug|twice|\"tall jug\" ash twice\n"
    );
    assert_eq!(text(json!({"glaze": "ash"})), "|ash|$0|$2|\"\" ash\n");
}

#[test]
fn a_skill_takes_a_typed_line_and_copilots_inputs() {
    let text =
        "---\nname: p\ndescription: Fire\n---\nFire ${input:pièce} at ${input:heat|cone 6}.\n";
    let site = Site::new(&[("p/SKILL.md", text)]);
    let text = |values| site.text(&admin(), "p", values);
    assert_eq!(
        text(json!({"pièce": "a jug", "arguments": "slowly"})),
        "Fire a jug at cone 6.\n\n\nARGUMENTS: slowly"
    );
    assert_eq!(text(json!({})), "Fire ${input:pièce} at cone 6.\n");
}

#[test]
fn copilots_own_target_is_not_a_collection() {
    for target in ["vscode", "github-copilot"] {
        let site = Site::new(&[
            ("cuedeck.yaml", "rules: [{path: '**', access: public}]"),
            ("p.prompt.md", &format!("---\ntarget: {target}\n---\nGo\n")),
        ]);
        assert_eq!(site.names(&super::public()), ["p"]);
    }
}
