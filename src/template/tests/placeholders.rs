//! The syntaxes that only fill holes.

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
fn claude_leaves_shell_code_and_prices_alone() {
    Case::new(Syntax::Claude)
        .args(json!({"arguments": "$0 now"}))
        .gives(
            "awk '{print $1}' $0.50 $ARGUMENTS!",
            "awk '{print $1}' $0.50 $0 now!",
        )
        .gives("Review it.", "Review it.\n\n$0 now")
        .gives("$ARGUMENTS_FILE\n", "$ARGUMENTS_FILE\n\n$0 now");
    Case::new(Syntax::Claude)
        .args(json!({"arguments": null}))
        .gives("Review it.\n", "Review it.\n");
}

#[test]
fn claude_named_arguments_enable_positions_and_names() {
    Case::new(Syntax::Claude)
        .args(json!({"file": "a.rs", "file-mode": "fast"}))
        .gives("$0 $1 $2 $0.50 $ARGUMENTS[1]", "a.rs fast $2 $0.50 fast")
        .gives(
            "$file, $file-mode, $files, $HOME",
            "a.rs, fast, $files, $HOME",
        );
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
