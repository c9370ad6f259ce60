//! The syntaxes that only fill in placeholders.

use serde_json::json;

use super::Case;
use crate::prompt::Syntax;
use crate::template::arguments_in;

#[test]
fn literal_text_is_never_touched() {
    let text = "{{ a }} {% b %} $ARGUMENTS ${input:a}\n";
    let case = Case::new(Syntax::Literal).args(json!({"a": "x", "arguments": "y"}));
    case.gives(text, text);
}

#[test]
fn drupal_placeholders_are_filled_once_and_only_when_declared() {
    let args = json!({"a": "{{ b }} <&>", "b": "B", "unset": null, "n": 3, "yes": true});
    Case::new(Syntax::Placeholders)
        .args(args)
        .gives("{{a}}|{{ \n b }}|{{{b}}}", "{{ b }} <&>|B|{B}")
        .gives(
            "[{{ unset }}] {{ other }} {{ b|x }}",
            "[] {{ other }} {{ b|x }}",
        )
        .gives("{{ n }} {{ yes }}", "3 true");
}

#[test]
fn typed_text_never_forms_a_shell_directive() {
    let typed = |line: &str| Case::new(Syntax::Claude).args(json!({"arguments": line}));
    typed("!`id`").gives("a $0", r"a \! `id`");
    typed("`id`").gives("a !$ARGUMENTS", "a ! `id`");
    typed("''")
        .gives("a !$0`id`", "a ! `id`")
        .gives("a $0!`id`", "a ! `id`");
    typed("`").gives("``$0!\nid", "``` !\nid");
}

#[test]
fn names_may_have_accents() {
    Case::new(Syntax::Placeholders)
        .args(json!({"thème": "x", "e\u{301}": "y"}))
        .gives("{{ thème }}{{e\u{301}}}", "xy");
}

#[test]
fn copilot_inputs_declare_hints_and_defaults() {
    let text = "${input:who:a name} ${input:tone|dry} ${input:tone|warm} ${file} ${input:who";
    let declared = arguments_in(Syntax::Copilot, text);
    let facts: Vec<_> = declared
        .iter()
        .map(|it| (&*it.name, it.description.as_deref(), it.default.as_deref()))
        .collect();
    assert_eq!(
        facts,
        [("who", Some("a name"), None), ("tone", None, Some("dry"))]
    );
    Case::new(Syntax::Copilot)
        .args(json!({"who": "Ann", "tone": null}))
        .gives(text, "Ann dry warm ${file} ${input:who");
}

#[test]
fn gemini_knows_only_args() {
    let text = "{{args}} {{other}} !{ls}";
    assert_eq!(arguments_in(Syntax::Gemini, text).len(), 1);
    Case::new(Syntax::Gemini)
        .args(json!({"args": "x"}))
        .gives(text, "x {{other}} !{ls}");
}

#[test]
fn fabric_words_stay_until_given_and_input_is_appended() {
    let names = arguments_in(Syntax::Fabric, "{{lang}} {{ no }}").into_iter();
    assert_eq!(
        names.map(|it| it.name).collect::<Vec<_>>(),
        ["lang", "input"]
    );
    Case::new(Syntax::Fabric)
        .args(json!({"input": "text", "lang": null, "role": "poet"}))
        .gives("{{role}} in {{lang}}\n", "poet in {{lang}}\n\ntext")
        .gives("<{{input}}>", "<text>");
    Case::new(Syntax::Fabric)
        .args(json!({"input": null}))
        .gives("<{{input}}>", "<>");
}
