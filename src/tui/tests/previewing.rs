//! What the preview says, for each caller and in each form.

use ratatui::style::{Color, Modifier};

use super::*;
use crate::prompt::{Message, Prompt, PromptName};
use crate::registry::Extensions;

#[test]
fn a_hidden_prompt_stays_in_the_list_and_gives_the_reason_for_its_text() {
    let mut bench = Bench::site();
    looks!(
        bench
            .open("site_audit")
            .sees("Be brief.")
            .keys("<esc>p")
            .lacks("Be brief."),
        "refused"
    );
}

#[test]
fn groups_decide_a_prompt_that_inherits_from_a_collection() {
    let mut bench = Bench::site();
    bench
        .open("plan")
        .keys("pp")
        .sees("hidden from authenticated")
        .lacks("Spring issue");
    looks!(bench.keys("g "), "groups");
    bench
        .keys("<enter>")
        .sees("Plan Spring issue.")
        .sees("group editors");
}

#[test]
fn compare_marks_the_words_that_differ() {
    let mut bench = Bench::site();
    looks!(bench.open("news").keys("c"), "compare");
    assert_eq!(bench.style_of("Secret merger").fg, Some(Color::Yellow));
    assert_eq!(bench.style_of("Summer light").fg, Some(Color::Reset));
    looks!(
        bench.open("tutor").keys("c").resize(80, 24),
        "compare_80x24"
    );
}

#[test]
fn compare_has_a_column_for_each_different_reply_and_reaches_those_that_do_not_fit() {
    let body = "Hi {% for g in groups if 'sales' in groups or 'legal' in groups %}{{ g }}!{% endfor %}{{ 'boss' if persona == 'admin' }}";
    let file = format!("access: public\nbody: |\n  {body}\n");
    let mut bench = Bench::with(&[("a.yaml", &file)]);
    bench
        .resize(140, 30)
        .keys("c")
        .sees("5 different replies for 6 callers");
    bench
        .sees("Hi legal!")
        .sees("Hi sales!")
        .sees("same for authenticated");
    bench.resize(60, 20).sees("Hi boss").lacks("group legal ");
    bench.keys("<left><left>").sees("Hi legal!");
    bench
        .resize(120, 30)
        .keys("<esc>")
        .sees("Hi legal!")
        .lacks("Hi sales!");
}

#[test]
fn the_palette_offers_nothing_rather_than_an_unrelated_command() {
    for query in ["merge", "publish now", "sign in"] {
        Bench::site()
            .keys(":")
            .keys(query)
            .sees("No command matches");
    }
    Bench::site()
        .keys(":cmpare<enter>")
        .sees("the same for all");
}

#[test]
fn lookups_that_were_withheld_or_found_nothing_are_named() {
    let mut bench = Bench::site();
    bench
        .keys("pe")
        .paste("{{ cms.object('briefs', 'spring').title }}{{ cms.object('blog', 'nope').title }}");
    bench
        .sees("withheld: collection briefs")
        .sees("not found: object nope")
        .lacks("Spring issue");
}

#[test]
fn a_missing_required_value_is_a_marked_stand_in() {
    let mut bench = Bench::site();
    bench
        .keys("v<backspace><enter>")
        .sees("hello to ‹who›.")
        .sees("placeholder for who");
    assert_eq!(bench.style_of("‹who›").fg, Some(Color::Yellow));
}

#[test]
fn the_preview_is_copied_as_text_or_as_wire_json() {
    let mut bench = Bench::site();
    assert_eq!(
        bench.keys("y").copied.as_deref(),
        Some("Say a warm hello to Ada.\n")
    );
    looks!(bench.keys("w"), "wire");
    let wire: serde_json::Value =
        serde_json::from_str(bench.keys("y").copied.as_deref().unwrap_or_default()).expect("JSON");
    assert_eq!(
        wire["messages"][0]["content"]["text"],
        "Say a warm hello to Ada.\n"
    );
}

#[test]
fn the_preview_says_what_a_client_would_make_of_the_prompt() {
    looks!(Bench::site().keys("ized<enter>").sees("in Zed"), "client");
}

#[test]
fn the_draft_is_shown_against_the_saved_file() {
    let mut bench = Bench::site();
    looks!(bench.keys("eNow. <esc>="), "diff");
    let (x, y) = bench.place_of("+   Now. Say");
    let reversed = |x| {
        bench.terminal.backend().buffer()[(x, y)]
            .modifier
            .contains(Modifier::REVERSED)
    };
    assert!(reversed(x + 4) && !reversed(x + 9));
}

#[test]
fn a_prompt_defined_in_code_is_previewed_and_read_only() {
    let mut extensions = Extensions::default();
    let prompt = Prompt {
        messages: Vec::new(),
        ..Prompt::new(PromptName::new("clock").expect("a name"), "")
    };
    extensions.add_prompt(
        prompt,
        Box::new(|request| Ok(vec![Message::user(format!("Noon, {}.", request.caller()))])),
    );
    let mut bench = Bench::start(
        Bench::site().home,
        Options {
            extensions: extensions.into(),
            ..Options::default()
        },
    );
    looks!(bench.sees("Noon, admin."), "code");
    for keys in ["e", "m", "d", "r", "o", "E", "f", "3a"] {
        bench.keys(keys).sees("defined in code, so it is read-only");
    }
}

#[test]
fn the_last_good_text_stays_in_sight_only_while_a_tag_is_being_typed() {
    let mut bench = Bench::site();
    bench
        .keys("e<end> {{ 1 +")
        .sees("hello to Ada.")
        .sees("before the error");
    bench
        .keys("<esc>")
        .lacks("hello to Ada.")
        .sees("served to nobody");
    bench.keys("pe").lacks("hello to Ada.");
    bench
        .keys(" 2 }}")
        .sees("hello to Ada. 3")
        .lacks("before the error");
}

#[test]
fn a_value_that_must_be_a_number_or_a_date_gets_such_a_stand_in_and_the_rest_stay_marks() {
    for (syntax, body, text, named) in [
        ("jinja", "{{ args.n|int + 1 }}", "is 2", "who, n = 1, d:"),
        ("twig", "{{ args.n + 1 }}", "is 2", "who, n = 1, d:"),
        ("jinja", "{{ args.n|date }}", "is January", "who, n = 1, d:"),
        (
            "jinja",
            "{{ args.d|date('Y') }}",
            "is 1970",
            "who, n, d = 1:",
        ),
        (
            "twig",
            "{{ args.n + 1 }} {{ date(args.d ~ ' 10:00')|date('Y') }}",
            "is 2 2000",
            "n = 1, d = 2000-01-31:",
        ),
    ] {
        let arguments =
            "[{name: who, required: true}, {name: n, required: true}, {name: d, required: true}]";
        let file = format!(
            "syntax: {syntax}\narguments: {arguments}\nbody: |\n  {{{{ args.who }}}} is {body}\n"
        );
        Bench::with(&[("a.yaml", &file)])
            .keys("4z")
            .sees(&format!("‹who› {text}"))
            .sees(named);
    }
}

#[test]
fn a_stand_in_that_cannot_be_a_mark_is_one_of_the_choices() {
    let file = "arguments: [{name: n, required: true, choices: [40, 50]}]\nbody: Next {{ args.n|int + 1 }}\n";
    Bench::with(&[("a.yaml", file)])
        .sees("Next 41")
        .sees("n = 40");
}
