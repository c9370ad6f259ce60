//! Checking, binding and completing a caller's values.

use std::path::Path;

use serde_json::json;

use super::{Site, admin, public};
use crate::registry::RefusalKind;
use crate::template::Effort;

const PROMPT: &str = "
access: public
args:
  - {name: text, required: true}
  - {name: tone, choices: [Formal, friendly, informal], default: friendly}
  - {name: count, type: integer}
  - {name: loud, type: boolean}
  - {name: version, default: 1.10}
  - {name: none, choices: []}
  - {name: path}
body: '{{ args.text }}|{{ args.tone }}|{{ args.count + 1 if args.count }}|{{ \"!\" if args.loud }}|{{ args.version }}|{{ args.path }}{{ args.extra }}'
";

fn site() -> Site {
    Site::new(&[("p.yaml", PROMPT)])
}

#[test]
fn values_are_data_and_reach_the_template_as_their_type() {
    let text = |values| site().text(&public(), "p", values);
    assert_eq!(
        text(json!({"text": "{{ a.b }} < b & c", "extra": "dropped"})),
        "{{ a.b }} < b & c|friendly|||1.10|"
    );
    assert_eq!(
        text(json!({"text": 7, "count": "41", "loud": "Yes", "tone": " ", "version": null})),
        "7|friendly|42|!|1.10|"
    );
    assert_eq!(
        text(json!({"text": "1.10", "count": 1, "loud": "false"})),
        "1.10|friendly|2||1.10|"
    );
}

#[test]
fn a_bad_value_is_refused_by_name_and_never_repeated() {
    let cases = [
        ("text", json!("")),
        ("text", json!(" \n")),
        ("text", json!(null)),
        ("text", json!(["MARK"])),
        ("count", json!("1.5")),
        ("count", json!("MARK")),
        ("loud", json!("MARK")),
        ("tone", json!("formal")),
        ("tone", json!("Formal ")),
        ("none", json!("MARK")),
    ];
    let site = site();
    for (name, value) in cases {
        let mut values = json!({"text": "x"});
        values[name] = value;
        let refusal = site.refusal(&public(), "p", values);
        assert_eq!(refusal.kind, RefusalKind::BadArgument);
        assert!(
            refusal.message.contains(&format!("`{name}`")) && !refusal.message.contains("MARK"),
            "{refusal}"
        );
    }
}

#[test]
fn completion_prefers_values_that_start_with_what_was_typed() {
    let snapshot = site().snapshot();
    let values = |argument, typed| {
        snapshot
            .complete(&public(), "p", argument, typed)
            .expect("open")
            .values
    };
    assert_eq!(values("tone", "f"), ["Formal", "friendly"]);
    assert_eq!(values("tone", "ORM"), ["Formal", "informal"]);
    assert_eq!(values("loud", ""), ["true", "false"]);
    assert_eq!(values("text", ""), [""; 0]);
}

#[test]
fn completion_gives_a_hundred_values_and_counts_the_rest() {
    let choices: Vec<String> = (0..250).map(|n| format!("v{n}")).collect();
    let site = Site::new(&[(
        "p.yaml",
        &json!({"args": [{"name": "a", "choices": choices}], "body": "x"}).to_string(),
    )]);
    let found = site
        .snapshot()
        .complete(&admin(), "p", "a", "v")
        .expect("open");
    assert_eq!((found.values.len(), found.total), (100, 250));
}

#[test]
fn a_preview_marks_what_a_caller_would_have_to_give() {
    let site = Site::new(&[
        (
            "a.yaml",
            "args: [{name: who, required: true, choices: [x]}]\nbody: Hello {{ args.who }}",
        ),
        (
            "b.yaml",
            "args: [{name: n, required: true, type: integer}]\nbody: Next {{ args.n + 1 }}",
        ),
    ]);
    let preview = |path| {
        site.snapshot()
            .preview(&admin(), Path::new(path), &Default::default(), Effort::Full)
    };
    assert_eq!(
        preview("a.yaml").result.expect("a result").text(),
        "Hello ‹who›"
    );
    assert_eq!(preview("b.yaml").result.expect("a result").text(), "Next 2");
    assert_eq!(preview("b.yaml").trace.placeholders[0].text, "1");
}

#[test]
fn drupal_providers_add_up_and_an_unbound_one_takes_any_text() {
    let prompt = "
id: pick
arguments:
  - machine_name: region
    completion_providers:
      - {plugin_id: static_list, configuration: {values: [north]}}
      - {plugin_id: regions, configuration: {  }}
messages: [{role: user, content: [{type: text, text: '{{region}} {{ other }}'}]}]
";
    let site = Site::new(&[("mcp_server.mcp_prompt_config.pick.yml", prompt)]);
    assert_eq!(
        site.text(&admin(), "pick", json!({"region": "west"})),
        "west {{ other }}"
    );
    site.write("cuedeck.yaml", "providers: {regions: {values: [south]}}");
    assert_eq!(
        site.snapshot()
            .complete(&admin(), "pick", "region", "")
            .expect("open")
            .values,
        ["north", "south"]
    );
    assert_eq!(
        site.refusal(&admin(), "pick", json!({"region": "west"}))
            .kind,
        RefusalKind::BadArgument
    );
    site.write("cuedeck.yaml", "providers: {regions: {values: [south");
    assert_eq!(
        site.refusal(&admin(), "pick", json!({"region": "west"}))
            .kind,
        RefusalKind::BadArgument
    );
}
