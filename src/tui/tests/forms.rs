//! Arguments, values, examples, settings and names.

use super::*;

#[test]
fn a_new_prompt_gets_a_snake_case_name_and_is_a_draft_until_saved() {
    let mut bench = Bench::site();
    looks!(
        bench.keys("nCafé Menu<tab>List the dishes.<tab>p"),
        "new_prompt"
    );
    bench
        .keys("<enter>Today's dishes?")
        .sees("Body · cafe_menu*");
    assert!(!bench.path("cafe_menu.yaml").exists());
    bench.keys("<ctrl+s>");
    insta::assert_snapshot!("new_prompt_file", bench.file("cafe_menu.yaml"));
}

#[test]
fn a_name_that_is_taken_is_refused_and_the_form_stays() {
    Bench::site()
        .keys("ngreet<enter>")
        .sees("already a prompt called greet")
        .keys("2<enter>")
        .sees("Body · greet2*");
}

#[test]
fn an_argument_is_added_reordered_and_removed() {
    let mut bench = Bench::site();
    looks!(
        bench.keys("aatimes<tab>How often<tab>n<tab>i<tab>2"),
        "argument"
    );
    bench.keys("<enter>Kjd<ctrl+s>");
    let file = bench.file("greet.yaml");
    assert!(
        file.contains(
            "    required: true\n  - name: times\n    description: How often\n    type: integer\n"
        ),
        "{file}"
    );
    assert!(!file.contains("name: tone"));
}

#[test]
fn a_default_of_the_wrong_type_is_refused_and_what_was_typed_comes_back() {
    let mut bench = Bench::site();
    bench
        .keys("aatimes<tab><tab><tab>i<tab>many<enter>")
        .sees("the default must be an integer");
    bench.keys("<esc>").lacks("greet*").keys("a").sees("many");
}

#[test]
fn renaming_an_argument_renames_its_uses_and_values() {
    let mut bench = Bench::site();
    bench.keys("a<enter>m<enter><ctrl+s>").sees("hello to Ada.");
    assert_eq!(
        bench.file("greet.yaml"),
        GREET
            .replace("who:", "whom:")
            .replace(": who", ": whom")
            .replace(".who", ".whom")
    );
}

#[test]
fn trial_values_take_many_lines_and_choices_and_leave_the_file_alone() {
    let mut bench = Bench::site();
    looks!(bench.keys("vAlan<ctrl+j>and Joan<tab> "), "values");
    bench
        .keys("form<enter><enter>")
        .sees("Say a formal hello to Alan")
        .sees("and Joan.")
        .lacks("greet*");
}

#[test]
fn values_are_kept_as_an_example_and_examples_switch_the_caller() {
    let mut bench = Bench::site();
    looks!(
        bench.keys("vLin<tab><tab>short<enter><ctrl+s>x"),
        "examples"
    );
    assert!(bench.file("greet.yaml").contains("name: short"));
    bench
        .keys("k<enter>")
        .sees("[public]")
        .sees("formal hello to Grace.");
}

#[test]
fn the_target_picker_tells_collections_from_views_and_access_follows() {
    let mut bench = Bench::site();
    looks!(bench.open("audit").keys("pm<shift+tab> "), "settings");
    bench
        .keys("recent<enter><enter>")
        .sees("via view recent")
        .keys("<ctrl+s>")
        .sees("would widen access")
        .keys("y");
    assert!(bench.file("site_audit.yaml").contains("target: recent\n"));
}

#[test]
fn text_typed_in_a_form_outlives_esc_quitting_and_a_crash() {
    for (opening, text) in [
        ("v", "Lovelace"),
        ("n<tab>", "A long description"),
        ("N", "sign_off"),
        ("D", "wave"),
        ("aa<tab>", "Still has no name"),
    ] {
        for ending in ["", "<esc>", "<esc><esc>q"] {
            let mut bench = Bench::site();
            bench.keys(opening).keys(text).keys(ending);
            let mut bench = bench.restart();
            bench.lacks("unsaved").keys(opening).sees(text);
        }
    }
}

#[test]
fn kept_text_is_forgotten_once_it_is_used_or_cancelled_twice() {
    for keys in [
        "nfresh<enter><ctrl+s>",
        "nfresh<ctrl+c>n<ctrl+c>",
        "vLin<enter>x<enter>",
    ] {
        let mut bench = Bench::site();
        bench.keys(keys);
        let mut bench = bench.restart();
        bench
            .lacks("still have")
            .open("greet")
            .sees("hello to Ada.");
        bench.keys("n").sees("snake_case");
    }
}

#[test]
fn a_form_keeps_its_text_and_takes_the_rest_from_a_file_that_changes_under_it() {
    let mut bench = Bench::site();
    let closed = GREET.replace("access: public", "access: admin");
    bench.keys("vLin").outside("greet.yaml", &closed);
    bench.keys("da<tab><tab>linda<ctrl+s>");
    let file = bench.file("greet.yaml");
    assert!(
        file.contains("access: admin") && file.contains("Linda"),
        "{file}"
    );
}

#[test]
fn groups_are_set_in_the_settings_and_offered_for_the_preview() {
    let mut bench = Bench::site();
    bench
        .keys("m<tab><tab><tab><tab><tab>eng, legal,<enter>")
        .sees("access must be authenticated")
        .keys("<shift+tab><right><ctrl+s>");
    let snapshot = bench.library.snapshot();
    let saved = snapshot.entry("greet").and_then(|it| it.prompt.as_ref());
    assert_eq!(saved.expect("a prompt").groups, ["eng", "legal"]);
    bench.keys("g").sees("[ ] legal");
}

#[test]
fn trial_values_follow_a_rename() {
    let mut bench = Bench::site();
    bench.keys("vLin<enter>rsalute<enter>");
    bench.restart().open("salute").sees("hello to Lin.");
}

#[test]
fn ctrl_c_keeps_what_was_typed_for_the_next_time() {
    for form in ["n", "m<tab>", "v", "a<enter><tab>", "r"] {
        let mut bench = Bench::site();
        bench
            .keys(form)
            .keys("zebra<ctrl+c>")
            .lacks("zebra")
            .lacks("greet*");
        bench.restart().keys(form).sees("zebra");
    }
}

#[test]
fn ctrl_c_takes_back_what_a_form_changed() {
    Bench::site()
        .keys("m<tab>Hello")
        .sees("greet*")
        .keys("<ctrl+c>")
        .lacks("greet*");
}

#[test]
fn a_prompt_is_duplicated_renamed_disabled_and_deleted() {
    let mut bench = Bench::site();
    assert_eq!(
        bench.keys("Dwave<enter><ctrl+s><esc>").file("wave.yaml"),
        GREET
    );
    assert_eq!(
        bench
            .keys("rsalute<enter>")
            .sees("Body · salute")
            .file("salute.yaml"),
        GREET.replace("description: Greet", "aliases: [wave]\ndescription: Greet")
    );
    assert!(!bench.path("wave.yaml").exists());
    assert!(
        bench
            .keys("o<ctrl+s>y")
            .sees("it is disabled")
            .file("salute.yaml")
            .contains("enabled: false")
    );
    looks!(bench.keys("d"), "delete");
    assert!(bench.keys("<esc>").path("salute.yaml").exists());
    assert!(!bench.keys("dy").path("salute.yaml").exists());
}

const SECRETS: (&str, &str) = (
    "cuedeck.yaml",
    "rules: [{path: '**/*secret*', access: admin}, {path: '*secret*/**', access: admin}, {path: '**', access: public}]\n",
);

fn public_count(bench: &Bench) -> usize {
    bench.library.snapshot().list(&Caller::public()).count()
}

#[test]
fn a_rename_or_a_copy_keeps_closed_what_a_rule_closed() {
    for file in [
        ("secret_x.yaml", "body: Hush\n"),
        ("secret_x.yaml", "enabled: false\nbody: Hush\n"),
        ("secret_x.md", "Hush\n"),
        ("secret_x.prompt.md", "Hush\n"),
        ("secret_x.toml", "prompt = \"Hush\"\n"),
        ("secret_x/SKILL.md", "---\ndescription: Quiet\n---\nHush\n"),
    ] {
        for keys in ["rplan<enter>", "Dplan<enter><ctrl+s>"] {
            let mut bench = Bench::with(&[SECRETS, file]);
            let snapshot = bench.keys(keys).library.snapshot();
            let prompt = snapshot
                .entry("plan")
                .and_then(|entry| entry.prompt.as_ref());
            let access = prompt.and_then(|prompt| prompt.access);
            assert_eq!(
                access,
                Some(crate::access::Persona::Admin),
                "{file:?}\n{}",
                bench.screen()
            );
            assert_eq!(public_count(&bench), 0);
        }
    }
}

#[test]
fn a_rename_that_opens_nothing_adds_nothing_to_the_file() {
    let mut bench = Bench::with(&[SECRETS, ("open.yaml", "body: Hi\n")]);
    assert_eq!(
        bench.keys("rplain<up><right><enter>").file("plain.yaml"),
        "body: Hi\n"
    );
    assert_eq!(
        bench.keys("rsecret<up><right><enter>").file("secret.yaml"),
        "body: Hi\n"
    );
}

#[test]
fn a_rename_or_a_copy_that_cannot_be_kept_closed_is_refused() {
    let drupal = (
        "mcp_server.mcp_prompt_config.secret_x.yml",
        "id: secret_x\nlabel: secret_x\nmessages: [{role: user, content: [{type: text, text: Hush}]}]\n",
    );
    let unknown_rules = [
        ("cuedeck.yaml", "rules: ["),
        ("secret_x.yaml", "body: Hush\n"),
    ];
    for (files, reason) in [
        ([SECRETS, drupal], "Drupal files hold no access"),
        (unknown_rules, "its rules might open"),
    ] {
        for keys in ["rplan<enter>", "Dplan<enter>"] {
            let mut bench = Bench::with(&files);
            let before = bench.files();
            assert_eq!(
                bench.open("secret_x").keys(keys).sees(reason).files(),
                before
            );
        }
    }
}

#[test]
fn renaming_a_skill_does_not_open_another_in_its_folder() {
    let skill = "---\ndescription: Quiet\n---\nHush\n";
    let mut bench = Bench::with(&[
        SECRETS,
        ("secret/SKILL.md", skill),
        ("secret/zed/SKILL.md", skill),
    ]);
    bench.keys("rplan<enter>").sees("would move too");
    assert_eq!(public_count(&bench), 0);
}

#[test]
fn values_kept_under_an_examples_name_leave_its_caller_alone() {
    let mut bench = Bench::site();
    let file = bench
        .keys("vLin<tab><tab>formal<enter><ctrl+s>")
        .file("greet.yaml");
    assert!(
        file.contains("name: formal\n    as: public\n    args: {who: Lin}"),
        "{file}"
    );
}

#[test]
fn a_long_field_without_the_focus_shows_its_head_and_that_there_is_more() {
    let text = "description: \"first\\nsecond\\nthird\"\narguments: [{name: pick, choices: [one, 'b, c', last]}]\nbody: Hi\n";
    let mut bench = Bench::with(&[("a.yaml", text)]);
    bench.keys("m").sees("Description  first").sees("second…");
    bench.keys("<tab><tab>!").sees("third!").lacks("second…");
    bench
        .keys("<tab>")
        .sees("Description  first")
        .sees("second…");
    bench.keys("<ctrl+c>a<enter>").sees(" one").sees("b, c…");
}
