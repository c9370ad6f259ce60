//! An exported prompt renders the same messages, to no more callers.

use fastrand::Rng;
use serde_json::json;

use crate::folder::Folder;

const PIECES: [&str; 20] = [
    "word", "é", " ", "\n", "\n\n", "\t", "'", "\"", "\\", ": ", "#", "{", "}", "{{ x }}",
    "{% if %}", "{#", "#}", "$1", "- ", "---",
];

/// A prompt of each format, around a random text that holds its one argument, `input`.
fn random_files(rng: &mut Rng, n: usize) -> Vec<(String, String)> {
    let mut text = |placeholder: &str, pieces: &[&str]| {
        let mut some = || {
            (0..rng.usize(..5))
                .map(|_| pieces[rng.usize(..pieces.len())])
                .collect::<String>()
        };
        format!("Start {} {placeholder} {}\n", some(), some())
    };
    let (plain, arguments) = (&PIECES[..11], json!([{"name": "input"}]));
    let drupal = |text| json!({"id": format!("drupal{n}"), "arguments": [{"machine_name": "input"}], "messages": [{"role": "user", "content": text}]});
    vec![
        (
            format!("jinja{n}.yaml"),
            json!({"args": arguments, "body": text("{{ args.input }}", plain)}).to_string(),
        ),
        (
            format!("literal{n}.yaml"),
            json!({"syntax": "literal", "body": text("", &PIECES)}).to_string(),
        ),
        (
            format!("twig{n}.json"),
            json!({"args": arguments, "body": text("{{ args.input }}", plain)}).to_string(),
        ),
        (
            format!("drupal{n}.yml"),
            drupal(text("{{input}}", &PIECES)).to_string(),
        ),
        (
            format!("command{n}.md"),
            text("$ARGUMENTS", &PIECES).replace("$1", "$1.50"),
        ),
        (
            format!("copilot{n}.prompt.md"),
            text("${input:input}", &PIECES),
        ),
        (format!("fabric{n}/system.md"), text("{{input}}", plain)),
        (
            format!("gemini{n}.toml"),
            format!("prompt = {}", json!(text("{{args}}", &PIECES))),
        ),
    ]
}

#[test]
fn seeded_prompts_of_every_format_render_the_same_after_export() {
    let folder = Folder::new(&[("cuedeck.yaml", "rules: [{path: '**', access: public}]")]);
    let rng = &mut Rng::with_seed(7);
    (0..4)
        .flat_map(|n| random_files(rng, n))
        .for_each(|(path, text)| folder.write(&format!("prompts/{path}"), &text));
    let render = |dir: &str, name: &str| {
        ["", "input='{{ a }}\n' arguments=b args=c"].map(|values| {
            folder
                .run(&format!("render {name} {values} --json --dir {dir}"))
                .ok()
        })
    };
    let sources: Vec<_> = folder
        .names("")
        .into_iter()
        .map(|name| (render("prompts", &name), name))
        .collect();
    assert_eq!(sources.len(), 32);
    for to in ["native", "drupal", "totalcms"] {
        let run = folder.run(&format!("export --to {to} --out {to}"));
        let exported = folder.names(&format!("--dir {to}"));
        assert!(
            exported.len() >= if to == "drupal" { 24 } else { 32 },
            "{}",
            run.err
        );
        for (rendered, name) in &sources {
            match exported.contains(name) {
                true => assert_eq!(&render(to, name), rendered, "{name} as {to}"),
                false => assert!(run.err.contains(&format!("{name} is not exported"))),
            }
        }
    }
}

#[test]
fn access_is_never_widened() {
    let folder = Folder::new(&[
        (
            "cuedeck.yaml",
            "rules: [{path: 'ruled.*', access: authenticated}]\ngroups: {team: [c]}",
        ),
        ("_content/c/_collection.yaml", "access: authenticated"),
        ("open.yaml", "access: public\nbody: x"),
        ("ruled.yaml", "body: x"),
        ("unset.yaml", "body: x"),
        ("lost.yaml", "target: v\nbody: x"),
        ("grouped.yaml", "target: c\nbody: x"),
        ("off.yaml", "enabled: false\naccess: public\nbody: x"),
    ]);
    for to in ["native", "drupal", "totalcms"] {
        folder.write(
            &format!("{to}/cuedeck.yaml"),
            "rules: [{path: '**', access: public}]",
        );
        ["v", "c"].iter().for_each(|id| {
            folder.write(
                &format!("{to}/_views/{id}.yaml"),
                "access: public\ncollection: x",
            )
        });
        folder.run(&format!("export --to {to} --out {to}"));
        assert_eq!(
            folder.names(&format!("--dir {to} --as public")),
            ["open"],
            "{to}"
        );
        let signed_in = if to == "drupal" {
            &["open"][..]
        } else {
            &["open", "ruled"]
        };
        assert_eq!(
            folder.names(&format!("--dir {to} --as authenticated")),
            signed_in,
            "{to}"
        );
    }
}

#[test]
fn what_a_format_cannot_say_is_refused_and_the_rest_is_written() {
    let folder = Folder::starter();
    let run = folder.run("export --to drupal --out out");
    assert_eq!(
        (run.code, folder.names("--dir out")),
        (1, vec!["commit_message".to_owned()])
    );
    assert!(
        run.err
            .contains("draft_post is not exported: Drupal arguments"),
        "{}",
        run.err
    );
    let run = folder.run("export --to totalcms --out cms commit_message");
    assert!(
        run.code == 1 && run.err.contains("one user message") && !folder.path("cms").exists(),
        "{}",
        run.err
    );
}

#[test]
fn partials_go_along_and_nothing_is_overwritten() {
    let folder = Folder::starter();
    folder
        .run("export --to native --out out draft_post tighten_post")
        .ok();
    assert_eq!(
        folder.read("out/_partials/house_style.jinja"),
        folder.read("prompts/_partials/house_style.jinja")
    );
    folder.write("out/review_diff.yaml", "mine: true");
    assert_eq!(
        folder.run("export --to native --out out review_diff").code,
        1
    );
    assert_eq!(folder.read("out/review_diff.yaml"), "mine: true");
}

#[test]
fn one_kind_of_folder_is_never_turned_into_the_other() {
    let folder = Folder::new(&[
        ("a.md", "x"),
        ("../own/b.md", "x"),
        ("../cms/mcp-prompt/c.json", "{\"body\": \"x\"}"),
    ]);
    for words in [
        "export --to totalcms --out own",
        "export --to native --out cms",
        "init --dir cms",
    ] {
        let run = folder.run(words);
        assert!(
            run.code == 1 && run.err.contains("Total CMS folder"),
            "{words}: {}",
            run.err
        );
    }
    assert!(!folder.path("own/mcp-prompt").exists() && !folder.path("cms/a.yaml").exists());
}

#[test]
fn what_the_settings_gave_is_written_out_or_remarked_on() {
    let folder = Folder::new(&[
        (
            "cuedeck.yaml",
            "site: {timezone: Asia/Tokyo}\nproviders: {p: {values: [only]}}",
        ),
        ("a.yaml", "body: \"{{ 'now' | date }}\""),
        (
            "b.yaml",
            "access: public\narguments: [{name: a, choices_from: {provider: p}}]\nbody: '{{ args.a }}'",
        ),
    ]);
    assert!(
        folder
            .run("export --to native --out n a")
            .err
            .contains("site values")
    );
    assert_eq!(folder.run("export --to drupal --out d b").code, 0);
    assert!(
        folder
            .run("render b a=other --dir d")
            .err
            .contains("one of: only")
    );
}
