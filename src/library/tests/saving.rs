//! Saves, renames and new files lose no data, and overwrite nothing without confirmation.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{Site, admin, savings};
use crate::library::SaveError;
use crate::prompt::{Prompt, PromptName};
use crate::registry::Draft;
use crate::template::Effort;

#[test]
fn a_save_keeps_the_files_encoding_and_line_ends() {
    let [before, after] =
        ["one", "two"].map(|word| savings(&format!("# café\nbody: |\n  {word}\n  end\n")));
    for (before, after) in before.into_iter().zip(after) {
        let site = Site::new(&[]);
        site.write("p.yaml", before);
        site.library
            .save(&site.draft("p.yaml", "one", "two"), false)
            .expect("a save");
        assert_eq!(site.read("p.yaml"), after);
        assert_eq!(fs::read_dir(site.path("")).expect("a folder").count(), 1);
    }
}

#[test]
fn a_file_that_changed_under_a_draft_is_not_overwritten_unasked() {
    let site = Site::new(&[("p.yaml", "body: one\n")]);
    let draft = site.draft("p.yaml", "one", "mine");
    site.write("p.yaml", "body: theirs\n");
    for draft in [
        &draft,
        &Draft {
            base: None,
            ..draft.clone()
        },
    ] {
        assert!(matches!(
            site.library.save(draft, false),
            Err(SaveError::Changed(_))
        ));
    }
    assert_eq!(site.read("p.yaml"), b"body: theirs\n");
    site.library.save(&draft, true).expect("a save");
    assert_eq!(site.read("p.yaml"), b"body: mine\n");
}

#[test]
fn of_two_saves_from_one_version_exactly_one_lands() {
    let site = Site::new(&[("p.yaml", "body: start\n")]);
    let drafts = ["left", "right"].map(|word| site.draft("p.yaml", "start", word));
    let landed = std::thread::scope(|scope| {
        drafts
            .each_ref()
            .map(|draft| scope.spawn(|| site.library.save(draft, false).is_ok()))
            .map(|it| it.join().expect("no panic"))
    });
    assert_ne!(landed[0], landed[1]);
    assert_eq!(
        site.read("p.yaml"),
        drafts[usize::from(landed[1])].text.as_bytes()
    );
}

#[cfg(unix)]
#[test]
fn a_save_keeps_the_mode_and_respects_a_read_only_one() {
    use std::os::unix::fs::PermissionsExt;
    let site = Site::new(&[("p.yaml", "body: one\n")]);
    let set_mode = |mode| {
        fs::set_permissions(site.path("p.yaml"), fs::Permissions::from_mode(mode)).expect("a mode")
    };
    set_mode(0o640);
    site.library
        .save(&site.draft("p.yaml", "one", "two"), false)
        .expect("a save");
    assert_eq!(
        site.path("p.yaml")
            .metadata()
            .expect("a file")
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    set_mode(0o444);
    assert!(matches!(
        site.library
            .save(&site.draft("p.yaml", "two", "three"), false),
        Err(SaveError::ReadOnly(_))
    ));
}

#[test]
fn bytes_that_could_not_be_read_are_not_saved_over() {
    let site = Site::new(&[]);
    site.write("p.yaml", b"body: caf\xe9 one\n");
    assert!(site.problems()[0].starts_with("p.yaml:1:10: error[unreadable]"));
    assert!(
        site.library
            .save(&site.draft("p.yaml", "one", "two"), false)
            .is_err()
    );
    assert_eq!(site.read("p.yaml"), b"body: caf\xe9 one\n");
}

#[test]
fn a_draft_previews_as_it_will_be_served_and_is_not_served_before() {
    let site = Site::new(&[("p.md", "old\n")]);
    let draft = site.draft("p.md", "old\n", "new\r\nlines");
    let preview = site.snapshot().with_draft(&draft).preview(
        &admin(),
        &draft.path,
        &Default::default(),
        Effort::Full,
    );
    assert_eq!(site.text(&admin(), "p", json!({})), "old\n");
    site.library.save(&draft, false).expect("a save");
    assert_eq!(preview.result, site.get(&admin(), "p", json!({})).result);
}

#[test]
fn a_rename_moves_the_file_in_each_format() {
    let drupal = "id: old\nmessages: [{role: user, content: x}]\n";
    let cases = [
        ("sub/old.yml", "body: x\n", "sub/new.yml"),
        ("old.yaml", "name: old\nbody: x\n", "new.yaml"),
        (
            "mcp_server.mcp_prompt_config.old.yml",
            drupal,
            "mcp_server.mcp_prompt_config.new.yml",
        ),
        (
            "mcp-prompt/old.json",
            r#"{"id": "old", "body": "x"}"#,
            "mcp-prompt/new.json",
        ),
        ("old.prompt.md", "x\n", "new.prompt.md"),
        ("old/SKILL.md", "x\n", "new/SKILL.md"),
    ];
    for (from, text, to) in cases {
        let site = Site::new(&[(from, text)]);
        assert_eq!(
            site.library
                .rename(Path::new(from), "new")
                .expect("a rename"),
            Path::new(to)
        );
        assert_eq!(site.names(&admin()), ["new"], "{from}");
    }
    let site = Site::new(&[("a.yaml", "body: a"), ("b.yaml", "not: a prompt")]);
    assert!(matches!(
        site.library.rename(Path::new("a.yaml"), "b"),
        Err(SaveError::Exists(_))
    ));
}

#[test]
fn a_new_prompt_takes_the_folders_format() {
    let cases = [
        ("notes.txt", "", "fresh.yaml"),
        ("a.md", "x", "fresh.md"),
        ("a.toml", "prompt = 'x'", "fresh.toml"),
        ("a/SKILL.md", "x", "fresh/SKILL.md"),
        ("blog/.meta.json", "{}", "mcp-prompt/fresh.json"),
        (
            "core.extension.yml",
            "module: {}",
            "mcp_server.mcp_prompt_config.fresh.yml",
        ),
    ];
    for (path, text, expected) in cases {
        let site = Site::new(&[(path, text)]);
        let prompt = Prompt::new(PromptName::new("fresh").expect("a name"), "Hello\n");
        site.library
            .save(&site.snapshot().new_draft(&prompt).expect("a draft"), false)
            .expect("a save");
        assert_eq!(
            site.snapshot().entry("fresh").expect("an entry").path,
            Path::new(expected)
        );
        assert_eq!(site.text(&admin(), "fresh", json!({})), "Hello\n");
        assert!(site.snapshot().new_draft(&prompt).is_err());
    }
}
