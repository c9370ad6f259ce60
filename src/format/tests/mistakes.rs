//! A mistake in a restriction leaves the prompt restricted, and a file with no mistake is left alone.

use std::path::Path;

use super::load;
use crate::access::Persona;
use crate::format;

/// The first problem in a prompt's file, with its hint.
fn problem(path: &str, text: &str) -> String {
    let found = format::read(Path::new(path), text).expect("a prompt's file");
    found.prompt.expect_err(text)[0].to_string()
}

fn markdown(keys: &str) -> String {
    format!("---\ndescription: d\n{keys}\n---\nText\n")
}

#[test]
fn restricting_keys_outside_proper_fences_are_an_error() {
    let layouts = [
        "KEYS\n---\nText",
        "title: T\nKEYS\n\nText",
        "--\nKEYS\n--\nText",
        "<!--\nKEYS\n-->\nText",
        "***\nKEYS\n***\nText",
        "- - -\nKEYS\n- - -\nText",
        "```yaml\nKEYS\n```\nText",
        "---KEYS\n---\nText",
        "# A\n# B\n\n---\nKEYS\n---\nText",
        "<!-- c -->\nKEYS\n---\nText",
        "---\ntitle: T\n---\nKEYS\n---\nText",
    ];
    let keys = [
        "access: admin",
        "Acess: \"Admin\" # c",
        "draft: true",
        "enabled: no",
        "groups: [eng]",
        "metadata:\n  access: admin",
    ];
    for layout in layouts {
        for keys in keys {
            let text = layout.replace("KEYS", keys);
            assert!(
                problem("a.md", &text).contains("looks like front matter"),
                "{text}"
            );
        }
    }
}

#[test]
fn prose_that_resembles_keys_stays_text() {
    for text in [
        "Target: developers\nTone: warm\n---\nWrite.\n",
        "# Title\n\ntarget: prod\n\n---\n",
        "Public: no\n",
        "Access: ask an admin first\n",
        "Role: admin\n\n# Config\nenabled: false\n",
        "# Setup\n```yaml\nenabled: false\n```\n",
        "Config:\n  enabled: false\n",
        "draft: false\n---\nText\n",
        "<!-- c -->\n---\nA section between rules.\n---\n",
    ] {
        assert_eq!(load("a.md", text).1.body(), Some(text));
    }
}

#[test]
fn comments_above_front_matter_are_not_sent() {
    for above in [
        "<!-- a -->\n",
        "<!--\na\n-->\n\n<!-- b -->\n",
        "{# a #}\n",
        "[//]: # (a)\n",
        "\u{feff}",
    ] {
        let prompt = load("a.md", &format!("{above}{}", markdown("access: public"))).1;
        assert_eq!(
            (prompt.access, prompt.body()),
            (Some(Persona::Public), Some("Text\n"))
        );
    }
}

#[test]
fn other_spellings_of_a_restriction_are_honoured() {
    for keys in [
        "draft: true",
        "disabled: yes",
        "enabled: true\nmetadata: {draft: 'true'}",
    ] {
        assert!(!load("a.md", &markdown(keys)).1.enabled, "{keys}");
    }
    for keys in [
        "metadata: {access: admin}",
        "access: public\nmetadata: {access: admin}",
        "access:",
    ] {
        assert_eq!(
            load("a.md", &markdown(keys)).1.access,
            Some(Persona::Admin),
            "{keys}"
        );
    }
    assert_eq!(
        load("a.md", &markdown("metadata: {groups: eng}")).1.groups,
        ["eng"]
    );
    assert!(!load("a.toml", "prompt = 'x'\ndraft = true").1.enabled);
    assert!(
        !load("a.json", r#"{"body": "x", "disabled": true}"#)
            .1
            .enabled
    );
}

#[test]
fn a_near_miss_of_a_restriction_is_an_error_that_gives_the_fix() {
    for (keys, fix) in [
        ("Drafts: true", "`draft`"),
        ("is_draft: yes", "`draft`"),
        ("disable: true", "`disabled`"),
        ("draft: ture", "true or false"),
        ("group: eng", "`groups`"),
        ("private: true", "`access`"),
        ("access_level: admin", "`access`"),
        ("metdata: {draft: true}", "`metadata`"),
        ("metadata: {acess: admin}", "`access`"),
        ("metadata: {access: admn}", "`admin`"),
        ("metadata:\n  access:admin", "space after the colon"),
        ("hooks:\n  access: admin", "top-level"),
        ("metadata:\n  - access: admin", "must be a map"),
        ("title: |\n  T\n  access: admin", "top-level"),
        ("enabled:", "give it a value"),
        ("draft:", "give it a value"),
        ("target:", "give it a value"),
        ("target: ''", "give it a value"),
        ("groups:", "give it a value"),
        ("groups: []", "remove the key"),
    ] {
        let problem = problem("a.md", &markdown(keys));
        assert!(problem.contains(fix), "{keys}: {problem}");
    }
    for (path, text) in [
        ("a.yaml", "enabled:\nbody: x"),
        ("a.toml", "prompt = 'x'\n[options]\naccess = 'admin'"),
        ("a.json", r#"{"body": "x", "targetColection": "c"}"#),
        (
            "a.yml",
            "id: a\nstatus:\nmessages: [{role: user, content: x}]",
        ),
        (
            "a.yml",
            "id: a\ngroups: [eng]\nmessages: [{role: user, content: x}]",
        ),
    ] {
        assert!(problem(path, text).starts_with("error"), "{text}");
    }
}

#[test]
fn other_tools_keys_restrict_nothing() {
    for keys in [
        "draft: false",
        "drift: high",
        "role: admin",
        "x-access: admin",
        "access: null",
        "hooks: {enabled: false}",
        "metadata: {success: true, target: web}",
        "metadata: text",
    ] {
        let prompt = load("a.md", &markdown(keys)).1;
        assert_eq!(
            (prompt.enabled, prompt.access, prompt.target),
            (true, None, None),
            "{keys}"
        );
    }
}

#[test]
fn a_conflict_is_an_error_in_every_notation_but_not_in_a_readme() {
    let conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n";
    for (path, text) in [
        ("a.md", conflict.to_owned()),
        ("a.toml", format!("prompt = '''\n{conflict}'''")),
        ("a.json", serde_json::json!({"body": conflict}).to_string()),
    ] {
        assert!(problem(path, &text).contains("git conflict"), "{text}");
    }
    assert!(format::read(Path::new("README.md"), conflict).is_err());
}

#[test]
fn a_broken_file_keeps_the_name_that_it_states() {
    for (path, text) in [
        ("a.yaml", "body: [\n\"name\" : 'twin' # c\n"),
        ("a.yaml", "{name: twin, acess: admin, body: x}"),
        (
            "a.json",
            r#"{"name": "twin", "acess": "admin", "body": "x"}"#,
        ),
        (
            "a.json",
            "{\n  \"body\": \"x\"\n  \"id\": \"twin\",\n  \"a\": 1\n}",
        ),
        ("a.toml", "name = 'twin'\nbody = '''\nx"),
        ("a.md", "---\nname: twin\nsyntax: jinja\nx"),
    ] {
        let found = format::read(Path::new(path), text).expect("a prompt's file");
        assert_eq!(
            (&*found.name, found.prompt.is_err()),
            ("twin", true),
            "{text}"
        );
    }
}

#[test]
fn a_comment_that_cuts_a_sentence_gets_a_warning() {
    let count = |text: &str| format::comment_warnings(Path::new("a.yaml"), text).len();
    for text in [
        "body: Close ticket #12 and say why.",
        "body: Start each heading with # and a space",
        "body: Count them. #1 comes first.",
        "description: #1 choice\nbody: x",
        "messages:\n- role: user\n  content:\n  - Post in #general",
    ] {
        assert_eq!(count(text), 1, "{text}");
    }
    for text in [
        "body: Say hello # shown first",
        "body: Say hello #TODO reword",
        "body: 'Close ticket #12' #quoted",
        "body: |\n  Close ticket #12",
        "access: public #everyone\nbody: x",
    ] {
        assert_eq!(count(text), 0, "{text}");
    }
    let text = markdown("title: Fix #12");
    let warnings = format::comment_warnings(Path::new("a.md"), &text);
    assert_eq!(warnings[0].line_and_column(), (3, 12));
}

#[test]
fn a_skipped_file_that_was_meant_as_a_prompt_gets_a_warning() {
    let warns = |(path, text): (&str, &str)| {
        let skip = format::read(Path::new(path), text).err().expect(text);
        skip.warning(Path::new(path)).is_some()
    };
    let meant = [
        ("a.toml", "[command]\nprompt = 'x'"),
        ("a.toml", "promt = 'x'"),
        ("a.yaml", "greet:\n  body: x"),
        ("a.json", r#"{"bdoy": "x"}"#),
    ];
    assert_eq!(meant.map(warns), [true; 4]);
    let others = [
        ("a.toml", "[package]\nname = 'x'"),
        ("user.mail.yml", "langcode: en\nwelcome: {body: x}"),
    ];
    assert_eq!(others.map(warns), [false; 2]);
}
