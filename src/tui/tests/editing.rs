//! The editor, and the messages and partials that it opens.

use ratatui::style::{Color, Modifier};

use super::*;

#[test]
fn the_preview_follows_each_keystroke_and_the_file_waits_for_a_save() {
    let mut bench = Bench::site();
    bench
        .keys("e<end> W")
        .sees("hello to Ada. W")
        .keys("ave!")
        .sees("hello to Ada. Wave!");
    looks!(bench, "editing");
    assert_eq!(bench.file("greet.yaml"), GREET);
    bench
        .keys("<ctrl+s>")
        .sees("Saved greet.yaml")
        .lacks("greet*");
    assert_eq!(
        bench.file("greet.yaml"),
        GREET.replace("}}.\n", "}}. Wave!\n")
    );
}

#[test]
fn a_paste_is_one_step_to_undo_and_redo() {
    let mut bench = Bench::site();
    let before = bench.body().to_owned();
    bench.keys("e").paste("one\r\ntwo\tq ");
    assert_eq!(bench.body(), format!("one\ntwo\tq {before}"));
    assert_eq!(bench.keys("<ctrl+z>").lacks("greet*").body(), before);
    bench.keys("<ctrl+y>").sees("two    q Say");
}

#[test]
fn a_selection_is_cut_copied_and_pasted() {
    let mut bench = Bench::site();
    bench
        .keys("e<shift+right><shift+right><shift+right><ctrl+x><end><ctrl+v>")
        .sees("hello to Ada.Say");
    assert_eq!(bench.copied.as_deref(), Some("Say"));
}

#[test]
fn find_goes_from_match_to_match() {
    let mut bench = Bench::site();
    bench
        .keys("e<ctrl+f>ARGS")
        .sees("1 of 2")
        .keys("<enter>")
        .sees("2 of 2")
        .keys("<esc>X")
        .sees("Xargs.who");
}

#[test]
fn templates_are_highlighted_and_an_error_is_underlined_where_it_is() {
    let mut bench = Bench::site();
    assert_eq!(bench.style_of("{{ args.tone").fg, Some(Color::Magenta));
    assert_eq!(bench.style_of("args.tone").fg, Some(Color::Cyan));
    bench.keys("e<end><enter>{{ args.who | shuot }}");
    let underlined = |text| {
        bench
            .style_of(text)
            .add_modifier
            .contains(Modifier::UNDERLINED)
    };
    assert!(underlined("shuot }}") && !underlined("Say a {{"));
    looks!(bench, "error");
}

#[test]
fn arguments_calls_collections_filters_and_partials_complete() {
    let mut bench = Bench::site();
    looks!(bench.keys("e<end><enter>{{ args."), "completion");
    bench.keys("t<tab> | upp<enter> }} {{ cms.collection.objectC<tab>('bl<tab>') }} {% include 'v<tab>' %}");
    assert!(bench.body().contains("{{ args.tone | upper }} {{ cms.collection.objectCount('blog') }} {% include 'voice.jinja' %}"));
    bench.sees("WARM 2 Be brief.");
}

#[test]
fn one_key_declares_an_argument_that_the_body_uses() {
    let mut bench = Bench::site();
    bench
        .keys("e{{ args.place }}")
        .sees("Ctrl+D declares it")
        .keys("<ctrl+d><ctrl+s>")
        .lacks("declares it");
    assert!(bench.file("greet.yaml").contains("  - name: place\n"));
}

#[test]
fn twig_in_a_jinja_body_offers_the_switch() {
    let mut bench = Bench::site();
    bench
        .keys("e{{ args.who ? 'Now: ' : '' }}")
        .sees("Ctrl+T switches to twig");
    bench
        .keys("<ctrl+t>")
        .sees("Now: Say a warm")
        .keys("<ctrl+s>");
    assert!(bench.file("greet.yaml").contains("syntax: twig\n"));
}

#[test]
fn text_from_the_users_own_editor_becomes_the_draft_and_keys_wait_for_it() {
    let mut bench = Bench::site();
    bench.keys("Ej");
    assert_eq!(
        bench.handed.as_deref(),
        Some("Say a {{ args.tone }} hello to {{ args.who }}.\n")
    );
    bench
        .send(Event::Edited(Some("Wave at {{ args.who }}.\r\n".into())))
        .sees("Body · news");
    bench
        .keys("k")
        .sees("Wave at Ada.")
        .keys("u")
        .sees("hello to Ada.");
}

#[test]
fn messages_are_added_edited_reordered_and_removed() {
    let mut bench = Bench::site();
    looks!(bench.open("tutor").keys("M"), "messages");
    bench.keys("aIt is a dot.<esc>MKjdk<enter><end> Look.<ctrl+s>");
    let saved = bench
        .library
        .snapshot()
        .entry("tutor")
        .and_then(|entry| entry.prompt.clone())
        .expect("a prompt");
    let turns = saved
        .messages
        .iter()
        .map(|turn| format!("{}: {}", turn.role, turn.plain_text().unwrap_or_default()));
    assert_eq!(
        turns.collect::<Vec<_>>(),
        [
            "user: Teach me.",
            "assistant: Gladly. Look.",
            "assistant: It is a dot."
        ]
    );
}

#[test]
fn a_partial_is_previewed_in_a_prompt_that_includes_it_and_saved() {
    let mut bench = Bench::site();
    looks!(bench.open("voice").keys("e<end> Be kind."), "partial");
    bench
        .keys("<ctrl+s><esc>Nsign off<enter>Bye, {{ persona }}.")
        .sees("Bye, admin.")
        .keys("<ctrl+s>");
    assert_eq!(bench.file("_partials/voice.jinja"), "Be brief. Be kind.\n");
    assert_eq!(
        bench.file("_partials/sign_off.jinja"),
        "Bye, {{ persona }}.\n"
    );
}

#[test]
fn a_broken_file_is_mended_as_text() {
    let mut bench = Bench::with(&[("wrong.yaml", "description: x\nbody: Hi\nacess: public\n")]);
    looks!(bench, "broken");
    bench
        .keys("e<down><down><right>c<ctrl+s><esc>f")
        .sees("Body · wrong")
        .sees("pub");
}

#[test]
fn control_codes_in_a_file_never_reach_the_screen() {
    let mut bench = Bench::with(&[(
        "a\x07.yaml",
        "name: a\ndescription: \"\\e]0;x\\a\"\nbody: \"\\e[2J\\u009b\"\n",
    )]);
    for keys in ["", "m", "<esc>c", "w", "<esc>M", "<esc>d"] {
        assert!(
            !bench
                .keys(keys)
                .screen()
                .contains(|c: char| c.is_control() && c != '\n')
        );
    }
    bench.keys("<esc>").sees("␛[2J");
}

#[test]
fn enter_ends_a_line_inside_a_tag_unless_a_completion_was_begun_or_chosen() {
    let mut bench = Bench::site();
    bench.keys("e{{ -1 |<enter>abs }}{% <enter>if 1 is <down><up><enter>");
    assert!(bench.body().starts_with("{{ -1 |\nabs }}{% \nif 1 is "));
    assert_eq!(bench.body().lines().count(), 3);
}
