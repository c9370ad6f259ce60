//! Other tools' folders, and files as people really save them.

use serde_json::json;

use super::{Site, admin, public, savings};

#[test]
fn every_way_of_saving_gives_the_same_prompt() {
    let files = [
        (
            "Café Menu.YAML",
            "cafe_menu",
            "access: Public\nbody: |\n  Déjà\n  vu\n",
        ),
        (
            "a.yml",
            "a",
            "access: public\nmessages:\n- role: user\n  content: |\n    Déjà\n    vu\n",
        ),
        (
            "Git Tools/Fix It.MD",
            "git-tools-fix-it",
            "--- \naccess: public\n---\nDéjà\nvu\n",
        ),
        (
            "git/commit.toml",
            "git-commit",
            "access = 'public'\nprompt = '''\nDéjà\nvu\n'''\n",
        ),
        (
            "a.json",
            "a",
            "{\n  \"access\": \"public\",\n  \"body\": \"Déjà\\nvu\\n\"\n}\n",
        ),
    ];
    for (path, name, text) in files {
        for bytes in savings(text) {
            let site = Site::new(&[]);
            site.write(path, &bytes);
            assert_eq!(
                site.text(&public(), name, json!({})),
                "Déjà\nvu\n",
                "{path}: {bytes:?}"
            );
        }
    }
}

#[test]
fn markdown_is_literal_apart_from_its_own_placeholders() {
    let plain =
        "awk '{print $1}' costs $0.50; style={{ x }} {% raw %} ${HOME} !`date` @a.md\n---\n";
    let cases = [
        (
            "p.md",
            format!("{plain}$ARGUMENTS\n"),
            json!({"arguments": "$1"}),
            format!("{plain}$1\n"),
        ),
        (
            "p.md",
            "---\nargument-hint: [a] [b]\ndescription: Review: fast\n---\nGo\n".into(),
            json!({"arguments": "x"}),
            "Go\n\n\nARGUMENTS: x".into(),
        ),
        (
            "p.md",
            "---\narguments: [from, to]\n---\n$0 $to\n".into(),
            json!({"from": "a", "to": "b"}),
            "a b\n".into(),
        ),
        (
            "p.prompt.md",
            "${input:a:hint} ${input:b|two} ${file}\n".into(),
            json!({"a": "one"}),
            "one two ${file}\n".into(),
        ),
        (
            "p.toml",
            "prompt = '{{args}} {{x}}'".into(),
            json!({"args": "one"}),
            "one {{x}}".into(),
        ),
        (
            "p/system.md",
            "{{lang}} {{tone}} {{input}}\n".into(),
            json!({"lang": "fr", "input": "x"}),
            "fr {{tone}} x\n".into(),
        ),
        (
            "p.md",
            "---\narguments: [{name: a}]\n---\n{{ args.a | upper }}\n".into(),
            json!({"a": "x"}),
            "X\n".into(),
        ),
    ];
    for (path, text, values, expected) in cases {
        assert_eq!(
            Site::new(&[(path, &text)])
                .text(&admin(), "p", values)
                .trim_end(),
            expected.trim_end(),
            "{text}"
        );
    }
}

#[test]
fn front_matter_that_might_have_closed_a_prompt_withholds_it() {
    for front in [
        "acess: admin\n---",
        "Enabled: false\n---",
        "access: admin",
        "access: [admin\n---",
        "access: public\naccess: admin\n---",
    ] {
        let site = Site::new(&[
            ("cuedeck.yaml", "rules: [{path: '**', access: public}]"),
            ("p.md", &format!("---\n{front}\nText\n")),
        ]);
        assert_eq!(
            (site.names(&admin()).len(), site.problems().len()),
            (0, 1),
            "{front}"
        );
    }
}

#[test]
fn only_prompts_are_prompts() {
    let site = Site::new(&[
        ("README.md", "About"),
        ("_notes/a.md", "x"),
        (".hidden.md", "x"),
        ("a.yaml~", "body: x"),
        ("pdf/SKILL.md", "x"),
        ("pdf/forms/guide.md", "x"),
        ("pdf/inner/SKILL.md", "x"),
        ("sum/system.md", "x"),
        ("sum/user.md", "x"),
        ("system.site.yml", "name: Site\nlangcode: en"),
        ("package.json", "{\"name\": \"x\"}"),
    ]);
    assert_eq!(site.names(&admin()), ["pdf", "pdf-inner", "sum"]);
    assert_eq!(
        (site.problems().len(), site.snapshot().skipped().len()),
        (0, 4)
    );
    assert_eq!(
        Site::new(&[("SKILL.md", "x"), ("other.md", "x")]).names(&admin()),
        ["library"]
    );
}

#[test]
fn a_file_past_a_limit_is_refused_by_name_and_the_rest_are_served() {
    let aliases: String = (1..30)
        .map(|n| format!("x-{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1))
        .collect();
    let texts = [
        format!("body: {}", "x".repeat(4 << 20)),
        format!("body: x\nx-a: {}", "[".repeat(50_000)),
        format!("body: x\nx-a: {}{}", "{a: ".repeat(200), "}".repeat(200)),
        format!("body: x\nx-a:\n{}x", "- ".repeat(50_000)),
        format!("body: x\nx-0: &a0 [x]\n{aliases}"),
        format!(
            "body: x\nx-0: &a {}\nx-1: [{}]",
            "x".repeat(100_000),
            "*a,".repeat(10_000)
        ),
    ];
    for text in texts {
        let site = Site::new(&[("big.yaml", &text), ("fine.yaml", "body: x")]);
        assert_eq!(site.names(&admin()), ["fine"], "{text:.40}");
        assert!(
            site.problems()[0].contains("error[limit]"),
            "{:?}",
            site.problems()
        );
    }
}

#[test]
fn look_alikes_are_told_apart() {
    let site = Site::new(&[
        ("README_zh.md", "x"),
        ("LICENSE-MIT.md", "x"),
        ("readme-fix.md", "x"),
        ("commands/create/skill.md", "x"),
        ("commands/create/agent.md", "x"),
        ("sow/skill.md", "x"),
        ("sow/notes.md", "x"),
        ("skills/low/skill.md", "x"),
        ("pdf/SKILL.md", "x"),
        ("pdf/system.md", "x"),
        ("pdf/notes/system.md", "x"),
        ("language/fr/news.settings.yml", "body: Bonjour"),
        ("closed.yaml", "---\nbody: |\n  x\n---\n"),
        (
            "shown.md",
            "---\nexamples: [{description: Basic, args: src/}]\n---\nx",
        ),
        ("uuid.yaml", "uuid: 1\nbody: x"),
    ]);
    let names = [
        "closed",
        "commands-create-agent",
        "commands-create-skill",
        "pdf",
        "readme-fix",
        "shown",
        "skills-low",
        "sow",
    ];
    assert_eq!(site.names(&admin()), names);
    assert_eq!(site.problems().len(), 1);
    assert!(site.problems()[0].contains("unknown key `uuid`"));
}

#[test]
fn only_our_own_keys_change_a_files_syntax() {
    let site = Site::new(&[
        ("a.md", "---\nargs: [{name: file}]\n---\n$ARGUMENTS {{ x }}"),
        (
            "b.json",
            r#"{"body": "{{ args.a }}", "args": [{"name": "a", "default": "D"}]}"#,
        ),
        (
            "c.json",
            r#"{"body": "{{ 1 ? 'twig' }}", "args": [{"name": "a"}]}"#,
        ),
        (
            "d.yml",
            "id: d\narguments: {2: {machine_name: a}}\nmessages: {1: {role: user, content: {3: {type: text, text: '{{ a }}'}}}}",
        ),
    ]);
    let text = |name, values| site.text(&admin(), name, values);
    assert_eq!(text("a", json!({"arguments": "A"})), "A {{ x }}\n");
    assert_eq!(
        [
            text("b", json!({})),
            text("c", json!({})),
            text("d", json!({"a": "A"}))
        ],
        ["D", "twig", "A"]
    );
}

#[test]
fn a_description_is_taken_from_prose() {
    let site = Site::new(&[(
        "a.md",
        "<!--\nLicence\n-->\n# Title\n```sh\nrm x\n```\n<role>\n<!-- a -->\nBe brief.\n",
    )]);
    let description = site
        .get(&admin(), "a", json!({}))
        .result
        .expect("a result")
        .description;
    assert_eq!(description.as_deref(), Some("Be brief."));
}
