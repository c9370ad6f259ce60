//! Skills as whole folders: what is served of them, and editing them.

use std::path::Path;

use rmcp::model::SkillResources;
use serde_json::{Value, json};

use super::{Site, admin, member, public, savings};
use crate::access::{Caller, Persona};
use crate::format;
use crate::prompt::{Argument, Prompt, PromptName};
use crate::registry::Draft;

const MAPS: &str = "---\n# A comment.\nname: maps\ndescription: 'Read a map.'\nmetadata:\n  version: 1.10\n---\n\nGo to $ARGUMENTS.\n";

fn served(site: &Site, caller: &Caller, name: &str, path: &str) -> Option<String> {
    let snapshot = site.snapshot();
    let skill = snapshot.skill(caller, name)?;
    String::from_utf8(skill.read(skill.file(path)?).ok()?).ok()
}

fn paths(site: &Site, caller: &Caller, name: &str) -> Vec<String> {
    let snapshot = site.snapshot();
    let skill = snapshot.skill(caller, name).expect("a skill");
    skill.files().iter().map(|file| file.path.clone()).collect()
}

fn text_of(site: &Site, path: &str) -> String {
    String::from_utf8(site.read(path)).expect("text")
}

#[test]
fn a_valid_skill_is_served_as_written_however_it_was_saved() {
    let site = Site::new(&[]);
    for bytes in savings(MAPS) {
        site.write("maps/SKILL.md", bytes);
        assert_eq!(
            served(&site, &admin(), "maps", "SKILL.md").as_deref(),
            Some(MAPS)
        );
    }
}

#[test]
fn any_other_front_matter_is_made_valid_and_loses_our_keys() {
    let text = "---
name: Old Maps
description: Use when: lost --- or not
allowed-tools: [Read, Grep]
argument-hint: [place]
disable-model-invocation: true
examples: [{name: secret, args: {arguments: x}}]
metadata:
  groups: eng, ops
  tags: [a, b]
---
Go.
";
    let site = Site::new(&[("old_maps/SKILL.md", text)]);
    let expected = r#"---
name: old-maps
description: "Use when: lost -\u002d\u002d or not"
allowed-tools: Read Grep
disable-model-invocation: true
metadata:
  tags: a, b
  argument-hint: '[place]'
---
Go.
"#;
    assert_eq!(
        served(&site, &member(&["ops"]), "old-maps", "SKILL.md").as_deref(),
        Some(expected)
    );
    assert_eq!(
        served(&site, &member(&["sales"]), "old-maps", "SKILL.md"),
        None
    );
}

#[test]
fn a_template_is_rendered_for_each_caller_under_either_name() {
    let text = "---\nname: sign-off\ndescription: d\nsyntax: jinja\naccess: public\narguments: [{name: to, required: true}]\n---\n{% include 'bye' %} {{ args.to }}, {{ persona }}\n";
    let site = Site::new(&[("sign-off/SKILL.md", text), ("_partials/bye", "Bye")]);
    assert_eq!(site.names(&public()), ["sign_off"]);
    assert_eq!(
        site.text(&public(), "sign-off", json!({"to": "Al"})),
        "Bye Al, public\n"
    );
    let expected = "---\nname: sign-off\ndescription: d\n---\nBye ‹to›, admin\n";
    assert_eq!(
        served(&site, &admin(), "sign-off", "SKILL.md").as_deref(),
        Some(expected)
    );
}

#[test]
fn only_a_template_that_reads_the_clock_or_chance_is_dynamic() {
    let site = Site::new(&[("_content/posts/a.yaml", "day: 2026-01-31")]);
    for (body, is_dynamic) in [
        ("{{ 'now'|date('Y') }}", true),
        ("{{ date()|date_modify('+1 day')|date }}", true),
        ("{{ random(['heads', 'tails']) }}", true),
        ("{{ '3 March'|date }}", true),
        ("{{ cms.object('posts', 'a').day|date('j F') }}", false),
        ("{{ persona }}", false),
    ] {
        site.write("a/SKILL.md", format!("---\nsyntax: twig\n---\n{body}\n"));
        let (snapshot, caller) = (site.snapshot(), admin());
        let manifest = snapshot.skill(&caller, "a").expect("a skill").manifest();
        assert_eq!(
            manifest.expect("a manifest").resources == SkillResources::Dynamic,
            is_dynamic,
            "{body}"
        );
    }
}

#[test]
fn a_skill_at_the_root_never_serves_the_librarys_own_files() {
    let site = Site::new(&[
        ("SKILL.md", "Text.\n"),
        ("cuedeck.yaml", "rules: [{path: '**', access: public}]"),
        ("_content/pay/a.yaml", "amount: 1"),
        ("_partials/a", "x"),
        ("_notes/a.md", "x"),
        ("_private/SKILL.md", "x"),
    ]);
    assert_eq!(
        paths(&site, &public(), "library"),
        ["SKILL.md", "_notes/a.md"]
    );
}

#[test]
fn a_skill_past_a_limit_is_only_a_prompt() {
    let site = Site::new(&[
        ("few/SKILL.md", "x"),
        ("many/SKILL.md", "x"),
        ("big/SKILL.md", "x"),
    ]);
    (0..511).for_each(|n| site.write(&format!("few/{n}.txt"), ""));
    (0..512).for_each(|n| site.write(&format!("many/{n}.txt"), ""));
    site.write("big/data.bin", vec![0; 16 << 20]);
    let (snapshot, caller) = (site.snapshot(), admin());
    assert_eq!(
        Vec::from_iter(snapshot.skills(&caller).map(|it| it.name().to_owned())),
        ["few"]
    );
    assert_eq!(site.text(&caller, "many", Value::Null), "x\n");
}

#[test]
fn a_file_that_was_replaced_is_not_served_under_the_old_access() {
    let site = Site::new(&[("maps/SKILL.md", MAPS), ("maps/a.txt", "old")]);
    let (before, caller) = (site.snapshot(), admin());
    site.write("maps/a.txt", "newer");
    let skill = before.skill(&caller, "maps").expect("a skill");
    assert!(skill.read(&skill.files()[1]).is_err());
    assert_eq!(
        served(&site, &caller, "maps", "a.txt").as_deref(),
        Some("newer")
    );
}

#[test]
fn a_new_file_is_previewed_and_saved_in_its_skill() {
    let site = Site::new(&[("maps/SKILL.md", MAPS)]);
    let draft = |path: &str| Draft {
        path: path.into(),
        base: None,
        text: "pass".to_owned(),
    };
    let (drafted, caller) = (
        site.snapshot().with_draft(&draft("maps/scripts/_a.py")),
        admin(),
    );
    let skill = drafted.skill(&caller, "maps").expect("a skill");
    assert_eq!(skill.read(&skill.files()[1]).expect("its text"), b"pass");
    site.library
        .save(&draft("maps/scripts/_a.py"), false)
        .expect("a save");
    assert_eq!(paths(&site, &caller, "maps"), ["SKILL.md", "scripts/_a.py"]);
    assert!(site.library.save(&draft("maps/../a.py"), false).is_err());
}

#[test]
fn edits_put_our_keys_under_metadata_as_text() {
    let path = Path::new("maps/SKILL.md");
    let edited = |text: &str, edit: fn(&mut Prompt)| {
        let found = format::read(path, text).expect("a skill");
        let mut prompt = found.prompt.expect("no error");
        edit(&mut prompt);
        let written = format::write(found.format, path, text, &prompt)?;
        assert_eq!(
            format::read(path, &written).expect("a skill").prompt,
            Ok(prompt)
        );
        Ok::<_, crate::diagnostic::Diagnostic>(written)
    };
    let written = edited(MAPS, |it| {
        (it.title, it.enabled, it.groups) =
            (Some("Maps".into()), false, vec!["a".into(), "b".into()]);
    });
    let keys = "1.10\n  enabled: 'false'\n  groups: a, b\n  title: Maps\n";
    assert_eq!(written, Ok(MAPS.replace("1.10\n", keys)));

    let template = MAPS.replace("1.10\n", "1.10\n  syntax: jinja\n");
    let written = edited(&template, |it| it.arguments.push(Argument::new("place")));
    assert_eq!(
        written,
        Ok(template.replace("jinja\n", "jinja\n  arguments: |\n    - name: place\n"))
    );
    assert!(edited(MAPS, |it| it.description = None).is_err());
    assert!(edited(MAPS, |it| it.description = Some("x".repeat(1025))).is_err());
}

#[test]
fn a_new_skill_is_valid_whatever_it_is_called() {
    let site = Site::new(&[]);
    let prompt = Prompt {
        access: Some(Persona::Public),
        ..Prompt::new(PromptName::from_path("Café_menu").expect("a name"), "Go.\n")
    };
    let draft = site.snapshot().new_skill_draft(&prompt).expect("a draft");
    assert_eq!(draft.path, Path::new("cafe-menu/SKILL.md"));
    assert_eq!(
        format::skill_spec::violations(&draft.path, &draft.text, "cafe-menu"),
        []
    );
    site.library.save(&draft, false).expect("a save");
    assert_eq!(site.names(&public()), ["cafe-menu"]);
}

#[test]
fn a_rename_keeps_the_folder_and_the_name_in_step() {
    for (text, name) in [
        (MAPS.to_owned(), "sea-charts"),
        (MAPS.replace("# A comment.", "syntax: jinja"), "sea_charts"),
    ] {
        let site = Site::new(&[("maps/SKILL.md", &text), ("maps/refs/a.md", "A")]);
        site.library
            .rename(Path::new("maps/SKILL.md"), "sea_charts")
            .expect("a rename");
        assert_eq!(
            text_of(&site, "sea-charts/SKILL.md"),
            text.replace("name: maps", "name: sea-charts")
        );
        assert_eq!(site.names(&admin()), [name]);
        assert_eq!(
            paths(&site, &admin(), "sea-charts"),
            ["SKILL.md", "refs/a.md"]
        );
    }
}

#[test]
fn a_rename_does_not_take_a_file_out_of_its_rule() {
    let rules = "rules: [{path: 'maps/staff/**', access: admin}, {path: '**', access: public}]";
    let site = Site::new(&[
        ("cuedeck.yaml", rules),
        ("maps/SKILL.md", MAPS),
        ("maps/staff/a.txt", "A"),
    ]);
    assert_eq!(paths(&site, &public(), "maps"), ["SKILL.md"]);
    let refusal = site
        .library
        .rename(Path::new("maps/SKILL.md"), "charts")
        .expect_err("a refusal");
    assert!(refusal.to_string().contains("staff/a.txt"), "{refusal}");
}

#[test]
fn a_copy_and_a_delete_take_the_whole_folder_but_no_other_skill() {
    let site = Site::new(&[
        ("maps/SKILL.md", MAPS),
        ("maps/refs/a.md", "A"),
        ("maps/inner/SKILL.md", "Inner"),
    ]);
    let source = site.draft("maps/SKILL.md", "Go", "Walk");
    let copy = site.library.duplicate(&source, "charts").expect("a copy");
    assert_eq!(
        text_of(&site, "charts/SKILL.md"),
        source.text.replace("name: maps", "name: charts")
    );
    assert_eq!(paths(&site, &admin(), "charts"), ["SKILL.md", "refs/a.md"]);

    assert!(site.library.delete(&source.path).is_err());
    site.library.delete(&copy.path).expect("a delete");
    assert_eq!(site.names(&admin()), ["maps", "maps-inner"]);
    assert_eq!(site.library.root().read_dir().expect("a folder").count(), 1);
}
