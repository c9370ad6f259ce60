//! Making and checking skills from the command line.

use serde_json::json;

use crate::folder::Folder;

/// Each finding as `file:line code`.
fn findings(files: &[(&str, &str)]) -> Vec<String> {
    let report = Folder::new(files).run("check --json").json();
    let found = report["diagnostics"].as_array().expect("findings").iter();
    let line = |it: &serde_json::Value| format!("{}:{} {}", it["file"], it["line"], it["code"]);
    found.map(|it| line(it).replace('"', "")).collect()
}

fn skill(keys: &str, body: &str) -> String {
    format!("---\nname: maps\ndescription: Read a map.\n{keys}---\n{body}\n")
}

#[test]
fn a_new_skill_passes_a_strict_check() {
    let folder = Folder::new(&[]);
    assert_eq!(folder.run("new Sea_Charts --skill --access public").code, 0);
    let text = folder.read("prompts/sea-charts/SKILL.md");
    assert!(
        text.starts_with("---\nname: sea-charts\ndescription: "),
        "{text}"
    );
    assert!(text.contains("\nmetadata:\n  access: public\n"), "{text}");
    assert_eq!(folder.run("check --strict").code, 0);
    assert_eq!(folder.run("new sea-charts --skill").code, 1);
}

#[test]
fn what_the_specification_forbids_is_reported_at_its_key() {
    let long = format!("compatibility: {}\n", "x".repeat(501));
    for (text, line) in [
        (skill("", "Go.").replace("maps", "Maps"), 2),
        (skill("", "Go.").replace("maps", "charts"), 2),
        (skill("", "Go.").replace("name: maps\n", ""), 2),
        (
            skill("", "Go.").replace("description: Read a map.\n", ""),
            2,
        ),
        (skill("", "Go.").replace("Read", &"x".repeat(1024)), 3),
        (skill("", "Go.").replace("Read", "When:"), 3),
        (skill(&long, "Go."), 4),
        (skill("version: 2\n", "Go."), 4),
        (skill("allowed-tools: [Read]\n", "Go."), 4),
        (skill("metadata:\n  tags: [a]\n", "Go."), 5),
    ] {
        assert_eq!(
            findings(&[("maps/SKILL.md", &text)]),
            [format!("maps/SKILL.md:{line} skill-spec")],
            "{text}"
        );
    }
    let valid = skill(
        "access: public\nargument-hint: place\nlicense: MIT\n",
        "Go.",
    );
    assert_eq!(findings(&[("maps/SKILL.md", &valid)]), [""; 0]);
}

#[test]
fn only_links_and_paths_to_files_that_the_skill_lacks_are_reported() {
    let body = "[a](refs/a%20b.md#top) [web](https://example.com/a.md) [here](#top) [all](./refs/) [x](url)
Edit `src/main.rs`, `app/scripts/x.py` and `scripts/<name>.py`.
[gone](gone.md)
Run `python scripts/gone.py`, then scripts/gone.py again.
Run ${CLAUDE_SKILL_DIR}/tool.sh.
[out](../other.md)
[tests](evals/a.json)";
    let found = findings(&[
        ("maps/SKILL.md", &skill("", body)),
        ("maps/evals/a.json", "{}"),
        ("maps/refs/a b.md", "[up](../SKILL.md)\n[gone](b.md)\n"),
    ]);
    let expected = (7..=11).map(|line| format!("maps/SKILL.md:{line} broken-link"));
    assert_eq!(
        found,
        Vec::from_iter(expected.chain(["maps/refs/a b.md:2 broken-link".to_owned()]))
    );
}

#[test]
fn hidden_text_is_found_wherever_a_model_would_read_it() {
    let found = findings(&[
        ("_partials/a", "One\nt\u{200b}wo"),
        ("a.json", r#"{"description": "d", "body": "a\u202eb"}"#),
        ("b.yaml", "body: x\ndescription: a\u{e0041}\n"),
        (
            "c.yaml",
            "description: d\nallow: [hidden-text]\nbody: a\u{200b}\n",
        ),
        ("maps/SKILL.md", &skill("", "Go.")),
        ("maps/run.py", "\u{feff}pass\n# \u{2066}\n"),
    ]);
    let places = ["_partials/a:2", "a.json:1", "b.yaml:2", "maps/run.py:2"];
    assert_eq!(found, places.map(|place| format!("{place} hidden-text")));
}

#[test]
fn a_long_skill_and_one_past_the_limits_are_warned_of() {
    let text = skill("", &"Go.\n".repeat(800));
    let names = Vec::from_iter((0..512).map(|n| format!("maps/{n}.txt")));
    let files = names.iter().map(|name| (name.as_str(), ""));
    let found = findings(&Vec::from_iter(files.chain([("maps/SKILL.md", &*text)])));
    assert_eq!(
        found,
        ["maps/SKILL.md:1 skill-size", "maps/SKILL.md:1 limit"]
    );
}

#[test]
fn a_private_file_in_a_public_skill_is_reported_unless_a_rule_closes_it() {
    let (text, secret) = (skill("access: public\n", "Go."), "DB_PASSWORD=tr0ub4dor3");
    let found = findings(&[
        (
            "cuedeck.yaml",
            "rules: [{path: 'maps/staff/**', access: admin}]",
        ),
        ("maps/SKILL.md", &text),
        ("maps/open.txt", secret),
        ("maps/plan.md", "---\naccess: admin\n---\nPlan.\n"),
        ("maps/staff/closed.txt", secret),
    ]);
    assert_eq!(
        found,
        ["maps/open.txt:1 public-secret", "maps/plan.md:2 bad-value"]
    );
}

#[test]
fn sarif_has_each_finding_with_its_rule_and_place() {
    let folder = Folder::new(&[("my notes.yaml", "description: d\nbody: é\u{200b}\n")]);
    let run = folder.run("check --sarif --strict");
    assert_eq!(run.code, 1);
    let report = run.json();
    assert_eq!(report["version"], "2.1.0");
    assert_eq!(
        report["runs"][0]["tool"]["driver"]["rules"][0]["id"],
        "hidden-text"
    );
    let result = &report["runs"][0]["results"][0];
    assert_eq!(
        [&result["ruleId"], &result["level"]],
        ["hidden-text", "warning"]
    );
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "prompts/my%20notes.yaml"},
            "region": {"startLine": 2, "startColumn": 8},
        })
    );
}
