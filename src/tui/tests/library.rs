//! The files that are not prompts, keys, and the problems that show without being asked for.

use super::*;
use crate::state::keys;

const SIGNED: &str = "\
description: x
body: |
  {% include 'voice.jinja' %} Signed.
examples:
  - name: brief
    expect: {contains: [Be brief]}
";

#[test]
fn a_view_is_previewed_as_each_callers_rows_while_it_is_edited() {
    let mut bench = Bench::site();
    looks!(
        bench.open("recent.yaml").sees("title: Summer light"),
        "view"
    );
    bench
        .lacks("Secret merger")
        .keys("e<end><ctrl+w>admin<esc>p");
    bench
        .sees("Hidden from public")
        .keys("efields<esc>")
        .sees("1 error");
    assert_eq!(
        bench.file("_views/recent.yaml"),
        "access: public\ncollection: blog\n"
    );
}

#[test]
fn an_edited_object_reaches_prompts_once_it_is_saved() {
    let mut bench = Bench::site();
    bench.open("light.yaml").keys("e<end> at dusk<ctrl+s><esc>");
    bench.open("news").sees("- Summer light at dusk");
    bench.open("merger.yaml").keys("p").sees("it is a draft");
}

#[test]
fn a_library_gets_content_settings_and_a_key_without_a_shell() {
    let mut bench = Bench::with(&[]);
    bench
        .keys("Aobject<enter>")
        .sees("There is no collection yet");
    bench.keys("Acollection<enter>people<tab><left><ctrl+s><esc>");
    assert_eq!(
        bench.file("_content/people/_collection.yaml"),
        "access: authenticated\n"
    );
    bench
        .keys("Aobject<enter>ada-l<enter>")
        .sees("id: ada-l")
        .keys("<ctrl+s><esc>");
    bench.keys("Aview<enter>team<ctrl+s><esc>").sees("1 row");
    bench.keys("Asettings<enter>groups: {hr: [people]}<ctrl+s><ctrl+y><esc>");
    bench.keys("ghr<enter>").sees("Reads 1 of 2");

    bench
        .keys("K<enter>laptop<up>hr<enter>")
        .sees("cdk_")
        .keys("y<esc>");
    let state = StateDir::new(Some(bench.home.path().join("state")), bench.library.root());
    let secret = bench.copied.clone().expect("the key");
    assert_eq!(
        keys::find(&state, &secret).expect("a key").caller.groups(),
        ["hr"]
    );
    bench.keys("Klaptop<enter>y").sees("Revoked");
    assert!(keys::find(&state, &secret).is_none());
}

#[test]
fn a_draft_of_a_broken_file_is_recovered_as_it_was_typed() {
    let mut bench = Bench::site();
    bench.open("cuedeck.yaml").keys("e[oops<esc>");
    bench
        .open("voice")
        .keys("e---<enter>access: admin<enter>---<enter><esc>");
    let mut bench = bench.restart();
    assert!(bench.open("cuedeck.yaml").body().starts_with("[oops"));
    assert!(bench.open("voice").body().starts_with("---\naccess"));
}

#[test]
fn a_draft_of_a_partial_shows_which_examples_it_breaks() {
    let mut bench = Bench::site();
    bench.outside("unsigned.yaml", SIGNED).lacks("error");
    bench.open("voice").keys("e<ctrl+k>Ramble.<esc>");
    looks!(
        bench.sees("1 error").sees("1 failing of 2"),
        "partial_with_failures"
    );
    bench
        .sees("example `brief` fails")
        .keys("]")
        .sees("Audit the site.");
    bench
        .lacks("expected")
        .keys("3k<enter>")
        .sees("Body · unsigned");
    bench.open("voice").keys("u").lacks("error");
}

#[test]
fn renaming_a_partial_renames_its_includes_and_nothing_else() {
    let mut bench = Bench::site();
    bench.outside(
        "signed.yaml",
        &SIGNED.replace("Signed.", "See voice.jinja."),
    );
    bench.outside(
        "_partials/outer.twig",
        "{{ include('voice.jinja') }}{{ 1 ?? 2 }}\n",
    );
    bench.open("site_audit").keys("eX<esc>").open("voice.jinja");
    bench
        .keys("rstyle/tone<enter>")
        .sees("site_audit includes it");
    bench
        .keys("<esc>")
        .open("site_audit")
        .keys("U")
        .open("voice.jinja");
    bench.keys("r<enter>").sees("Be brief.").lacks("error");
    assert_eq!(bench.file("_partials/style/tone.jinja"), "Be brief.\n");
    assert!(
        bench
            .file("signed.yaml")
            .contains("{% include 'style/tone.jinja' %} See voice.jinja.")
    );
    assert!(
        bench
            .file("site_audit.yaml")
            .contains("\"style/tone.jinja\"")
    );
    assert!(
        bench
            .file("_partials/outer.twig")
            .contains("'style/tone.jinja'")
    );
    assert!(!bench.path("_partials/voice.jinja").exists());
}

#[test]
fn declaring_makes_an_argument_required_unless_the_text_allows_for_its_absence() {
    let mut bench = Bench::site();
    bench
        .keys("nask<enter>")
        .paste("{{ args.topic }}{% if args.tone %}{{ args.tone }}{% endif %}");
    bench
        .keys("<ctrl+d>")
        .sees("topic (required), tone (optional)")
        .sees("topic*");
}

#[test]
fn saving_the_settings_with_a_new_error_asks_first() {
    let mut bench = Bench::site();
    let before = bench.files();
    bench
        .open("cuedeck.yaml")
        .keys("ex<ctrl+s>")
        .sees("This file has an error");
    assert_eq!(bench.files(), before);
    bench.keys("<ctrl+y>").sees("Saved cuedeck.yaml");
}

#[test]
fn a_renamed_file_keeps_its_bytes_and_an_object_keeps_its_format() {
    let mut bench = Bench::site();
    bench.outside("_partials/voice.jinja", "\u{feff}Be brief.\r\n");
    bench.open("voice").keys("rtone<enter>");
    assert_eq!(bench.file("_partials/tone.jinja"), "\u{feff}Be brief.\r\n");
    bench
        .open("merger")
        .keys("rmerger.md<enter>")
        .sees("extension must stay");
    bench.keys("rdeal<enter>").sees("id: deal");
}

#[test]
fn a_skills_files_are_read_edited_and_added_under_it() {
    let mut bench = Bench::with(&[
        ("pdf/SKILL.md", "---\nname: pdf\ndescription: x\n---\nHi\n"),
        ("pdf/references/fields.md", "Fields.\n"),
        ("pdf/logo.png", "\0\0"),
    ]);
    bench.sees("▸ pdf").keys("ljlj").sees("8 bytes");
    bench
        .keys("eAll <esc>")
        .sees("12 bytes")
        .keys("=")
        .sees("All Fields.");
    bench.keys("<esc><ctrl+s>p").sees("Hidden from public");
    assert_eq!(bench.file("pdf/references/fields.md"), "All Fields.\n");
    bench.keys("A<enter>scripts/run.py<enter>pass<ctrl+s><esc>");
    assert_eq!(bench.file("pdf/scripts/run.py"), "pass\n");
    bench.open("logo").keys("e").sees("is not text");
    bench.keys("Askill<enter>fill form<tab>Fills one.<enter>Do it.<ctrl+s>");
    assert!(bench.file("fill-form/SKILL.md").contains("name: fill-form"));
}
