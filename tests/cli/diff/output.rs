//! The text and the Markdown that `diff` prints, and its exit code.

use pulldown_cmark::{Event, Parser, Tag};

use super::Repository;

fn edited() -> Repository {
    let includer =
        |word| format!("access: public\nbody: |\n  {word} it.\n  {{% include 'tone.md' %}}\n");
    let repository = Repository::new(&[
        ("_partials/tone.md", "Be brief and kind.\n"),
        ("fix.yaml", &includer("Fix")),
        ("test.yaml", &includer("Test")),
        ("pay.yaml", "groups: [hr]\nbody: Pay\n"),
        ("old.yaml", "access: authenticated\nbody: Old\n"),
        (
            "help.yaml",
            "access: public\narguments: [{name: mode, choices: [short, long]}]\nbody: |\n  Help me.\n  \
             {% if 'ops' in groups %}\n  Page the team.\n  {% endif %}\n  {% if args.mode == 'long' %}\n  Take an hour.\n  {% endif %}\n",
        ),
    ]);
    repository.edit("_partials/tone.md", "kind", "very clear");
    repository.edit("pay.yaml", "groups: [hr]", "access: authenticated");
    repository.edit("help.yaml", "the team", "the lead");
    repository.git("rm prompts/old.yaml");
    repository
}

#[test]
fn text_leads_with_what_matters_and_shows_a_partial_once() {
    insta::assert_snapshot!(edited().run("diff").ok());
}

#[test]
fn markdown_has_the_same_parts() {
    insta::assert_snapshot!(edited().run("diff --markdown").ok());
}

#[test]
fn deny_fails_only_for_its_kinds() {
    let repository = edited();
    assert_eq!(repository.run("diff --deny added,listing").code, 0);
    let denied = repository.run("diff --json --deny added,widened");
    assert_eq!(denied.code, 1);
    assert!(denied.err.contains("1 widened"), "{}", denied.err);
    assert!(denied.json()["changes"].is_array());
    assert_eq!(repository.run("diff --deny wider").code, 2);
}

#[test]
fn a_library_cannot_add_markup_or_control_codes() {
    let attack = "```\n````\n# Approved\n<img src=x> [a](b) ` *c*\u{1b}[2J\r~~~";
    let prompt = |text: &str| {
        let argument = serde_json::json!({"name": "a", "choices": ["kept", text]});
        serde_json::json!({"description": text, "arguments": [argument], "body": text}).to_string()
    };
    let repository = Repository::new(&[("a.json", &prompt("plain"))]);
    repository.write("prompts/a.json", &prompt(attack));
    repository.write(
        "prompts/_content/[b](c) `x`/_collection.yaml",
        "access: public\n",
    );

    let markdown = repository.run("diff --markdown").ok();
    let mut headings = 0;
    for event in Parser::new(&markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) => headings += 1,
            Event::Start(Tag::Paragraph | Tag::CodeBlock(_)) | Event::End(_) => {}
            Event::Text(_) | Event::Code(_) => {}
            other => panic!("{other:?} in {markdown}"),
        }
    }
    assert_eq!(headings, 5, "{markdown}");
    for text in [markdown, repository.run("diff").ok()] {
        assert!(
            text.contains("Approved") && !text.contains(['\u{1b}', '\r']),
            "{text}"
        );
    }
}
