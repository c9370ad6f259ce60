//! Other tools' files are edited in place, within what each can hold.

use super::*;

const DRUPAL: (&str, &str) = (
    "mcp_server.mcp_prompt_config.chart.yml",
    "uuid: 0a\nlangcode: en\nstatus: true\nid: chart\nlabel: Chart\ndescription: 'Chart a data set.'\narguments:\n  -\n    label: Set\n    machine_name: set\n    description: Which\n    required: false\n    completion_providers:\n      -\n        plugin_id: data_sets\n        configuration: {  }\nmessages:\n  -\n    role: user\n    content:\n      -\n        type: text\n        text: 'Describe {{ set }}.'\n",
);
const TOTAL_CMS: (&str, &str) = (
    "mcp-prompt/recap.json",
    "{\n    \"id\": \"recap\",\n    \"description\": \"Recap\",\n    \"body\": \"Describe {{ 1 > 0 ? 'caf\\u00e9' : '' }}.\",\n    \"access\": \"public\",\n    \"args\": [],\n    \"colour\": \"red\"\n}",
);
const COMMAND: (&str, &str) = (
    "git/fix.md",
    "---\r\ndescription: Fix it\r\nmodel: small\r\n---\r\nDescribe $ARGUMENTS and {{ this }}.\r\n",
);
const COPILOT: (&str, &str) = (
    "fix.prompt.md",
    "---\ndescription: Fix it\n---\nDescribe ${input:bug}.\n",
);
const GEMINI: (&str, &str) = (
    "fix.toml",
    "# Mine.\ndescription = \"Fix it\"\nprompt = \"\"\"\nDescribe {{args}}.\n\"\"\"\n",
);
const FABRIC: (&str, &str) = ("fix/system.md", "Describe the input.\n");

#[test]
fn an_edit_changes_that_much_of_the_file_and_a_new_prompt_takes_the_folders_format() {
    for ((path, text), new) in [
        (DRUPAL, "mcp_server.mcp_prompt_config.extra.yml"),
        (TOTAL_CMS, "mcp-prompt/extra.json"),
        (COMMAND, "extra.md"),
        (COPILOT, "extra.prompt.md"),
        (GEMINI, "extra.toml"),
        (FABRIC, "extra/system.md"),
    ] {
        let mut bench = Bench::with(&[(path, text)]);
        bench.keys("eNow <ctrl+s>").sees("Saved").lacks("unsaved");
        assert_eq!(bench.file(path), text.replace("Describe", "Now Describe"));
        bench
            .keys("<esc>nextra<tab>More.<enter>")
            .sees("Body · extra*")
            .keys("Say more.<ctrl+s>")
            .lacks("unsaved");
        assert!(
            bench
                .keys(" And on.<ctrl+s>")
                .file(new)
                .contains("Say more. And on."),
            "{new}"
        );
    }
}

#[test]
fn a_field_that_the_format_lacks_is_disabled_with_the_reason() {
    let mut bench = Bench::with(&[DRUPAL]);
    looks!(
        bench.keys("m<tab><tab><tab><tab>p<right>").lacks("chart*"),
        "drupal_settings"
    );
    Bench::with(&[TOTAL_CMS])
        .keys("o")
        .sees("Total CMS serves every prompt")
        .keys("Ma")
        .sees("holds one user message");
    Bench::with(&[COMMAND])
        .keys("aa")
        .sees("placeholders in its text declare");
}

#[test]
fn an_argument_whose_provider_is_not_bound_is_marked_unchecked() {
    let mut bench = Bench::with(&[DRUPAL]);
    bench
        .sees("unchecked")
        .outside("cuedeck.yaml", "providers: {data_sets: {values: [rain]}}\n")
        .lacks("unchecked");
    bench.keys("v<right><enter>").sees("Describe rain.");
}

#[test]
fn a_placeholder_declares_its_argument_as_it_is_typed() {
    Bench::with(&[COPILOT])
        .keys("e${input:when} <esc>vToday<enter>")
        .sees("Today Describe");
}

#[test]
fn twig_is_highlighted_and_completed_in_a_total_cms_folder() {
    let mut bench = Bench::with(&[TOTAL_CMS]);
    bench
        .sees("Describe café.")
        .keys("e{% if false %}{% elsei<tab> true %}Yes. {% endif %}")
        .sees("Yes. Describe café.");
    assert_eq!(
        bench.style_of("elseif").fg,
        Some(ratatui::style::Color::Magenta)
    );
}

#[test]
fn an_empty_body_shows_how_its_format_writes_an_argument() {
    for file in [
        ("greet.yaml", GREET),
        DRUPAL,
        TOTAL_CMS,
        COMMAND,
        COPILOT,
        GEMINI,
        FABRIC,
    ] {
        let mut bench = Bench::with(&[file]);
        let screen = bench.resize(200, 30).keys("nextra<enter>").screen();
        let (before, _) = screen
            .split_once(" stands for an argument")
            .expect("a hint");
        let sample = before.rsplit('│').next().unwrap_or_default().trim();
        bench
            .paste(&format!("<{sample}>"))
            .keys("<ctrl+d><esc>vtrial<enter>")
            .sees("<trial>");
    }
}
