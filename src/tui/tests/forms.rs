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
        .keys("<ctrl+s>");
    assert!(bench.file("site_audit.yaml").contains("target: recent\n"));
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
        GREET
    );
    assert!(!bench.path("wave.yaml").exists());
    assert!(
        bench
            .keys("o<ctrl+s>")
            .sees("it is disabled")
            .file("salute.yaml")
            .contains("enabled: false")
    );
    looks!(bench.keys("d"), "delete");
    assert!(bench.keys("<esc>").path("salute.yaml").exists());
    assert!(!bench.keys("dy").path("salute.yaml").exists());
}
