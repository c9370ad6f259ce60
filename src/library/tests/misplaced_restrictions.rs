//! A restriction that is written where it has no effect still keeps its text from callers.

use super::leaks::everything_sent;
use super::{Site, admin, public};

const OPEN: (&str, &str) = ("cuedeck.yaml", "rules: [{path: '**', access: public}]");

/// Asserts that public is not sent `SECRET`, and that an error says `message`.
#[track_caller]
fn assert_closed(files: &[(&str, &str)], message: &str) {
    let site = Site::new(&[&[OPEN][..], files].concat());
    let sent = everything_sent(&site.snapshot(), &public());
    assert!(!sent.contains("SECRET"), "{files:?}");
    let problems = site.problems().concat();
    assert!(problems.contains(message), "{files:?}: {problems}");
}

#[test]
fn a_null_switch_or_an_empty_access_is_an_error() {
    assert_closed(&[("a.yaml", "enabled: null\nbody: SECRET")], "left blank");
    assert_closed(&[("a.md", "---\ndraft: ~\n---\nSECRET")], "left blank");
    assert_closed(
        &[("a.json", r#"{"access": "", "body": "SECRET"}"#)],
        "error",
    );
    let cms = r#"{"id": "a", "access": "", "body": "x"}"#;
    assert_eq!(Site::new(&[OPEN, ("a.json", cms)]).names(&public()), ["a"]);
}

#[test]
fn a_restriction_indented_into_a_text_is_an_error() {
    for text in [
        "body: |\n  SECRET\n  access: admin\n",
        "body: >\n  SECRET\n\n  groups: [eng]\n  title: T\n",
        "description: Plans\n  access admin\nbody: SECRET",
        "description: >\n  Plans\n  enabled: false\nbody: SECRET",
        "messages:\n- role: user\n  content: |\n    SECRET\n    access: admin\n",
    ] {
        assert_closed(&[("a.yaml", text)], "is indented");
    }
    for text in [
        "body: |\n  Explain this:\n  access: admin\n",
        "body: |\n  port: 80\n  enabled: false\n",
        "body: |\n  ```\n  access: admin\n  ```\n",
        "access: public\nbody: |\n  Explain it.\n  access: admin\n",
    ] {
        let site = Site::new(&[OPEN, ("a.yaml", text)]);
        assert_eq!(site.names(&public()), ["a"], "{text}");
    }
}

#[test]
fn settings_in_the_wrong_place_close_their_folder() {
    let reader = "body: \"{{ cms.collection('c')|tojson }}\"";
    let content = |other| {
        [
            ("a.yaml", reader),
            ("_content/c/_collection.yaml", "access: public"),
            ("_content/c/a.yaml", "notes: SECRET"),
            other,
        ]
    };
    let rules = "rules: [{path: '**', access: admin}]";
    for other in [
        ("_content/cuedeck.yaml", rules),
        ("_content/c/cuedeck.yaml", "access: admin"),
        ("_content/c/collection.yaml", "hidden_fields: [notes]"),
        ("_content/c/_collection.json", r#"{"fields": ["id"]}"#),
    ] {
        assert_closed(&content(other), "is not read as settings");
    }
    let site = Site::new(&content(("_content/c/cuedeck.yaml", "title: A tool")));
    assert_eq!(site.problems(), [""; 0]);
    let partials = [
        ("a.yaml", "body: '{% include \"hr/p.md\" %}'"),
        ("_partials/hr/p.md", "SECRET"),
        ("_partials/hr/cuedeck.yaml", rules),
    ];
    assert_closed(&partials, "is not read as settings");
    let hidden = [("hr/.cuedeck.yaml", rules), ("hr/a.md", "SECRET")];
    assert_closed(&hidden, "only at the library's root");
}

#[test]
fn an_object_with_a_faulty_marker_is_reported_at_that_line() {
    let object = |text| {
        [
            ("a.yaml", "body: \"{{ cms.collection('c')|tojson }}\""),
            ("_content/c/_collection.yaml", "access: public"),
            ("_content/c/a.yaml", text),
        ]
    };
    assert_closed(&object("title: SECRET\ndrafts: true"), "a.yaml:2:");
    assert_closed(&object("text: |\n  SECRET\n  draft: true"), "a.yaml:3:");
}

#[test]
fn a_test_of_the_caller_that_hides_nothing_is_an_error() {
    for syntax in ["jinja", "twig"] {
        let body = "{% if persona == 'admin' or 'authenticated' %}SECRET{% endif %}";
        let text = format!("syntax: {syntax}\nbody: |\n  {body}");
        assert_closed(&[("a.yaml", &text)], "true for every caller");
    }
    let item = "{type: resource, resource: {uri: 'notes://a', file: a.md}}";
    let prompt = format!("messages: [{{role: user, content: {item}}}]");
    let asset = "Hello.\n{% if persona == 'admin' %}SECRET{% endif %}";
    assert_closed(
        &[("a.yaml", &prompt), ("_assets/a.md", asset)],
        "on line 2 of `a.md`",
    );
}

const SKILL: (&str, &str) = ("s/SKILL.md", "---\nname: s\ndescription: d\n---\nText");

#[test]
fn a_rule_that_nearly_matches_a_skills_file_applies_to_it() {
    for path in [
        "s/private",
        "S/Private/**",
        "s/privat/**",
        "library/s/private/*",
    ] {
        let rules =
            format!("rules: [{{path: '{path}', access: admin}}, {{path: '**', access: public}}]");
        let files = [
            ("cuedeck.yaml", &*rules),
            SKILL,
            ("s/private/pay.md", "SECRET"),
        ];
        assert_closed(&files, "nearly matches");
    }
}

#[test]
fn a_skills_file_that_tries_to_restrict_itself_is_not_sent() {
    let sent = |text, caller| {
        let site = Site::new(&[OPEN, SKILL, ("s/notes.md", text)]);
        everything_sent(&site.snapshot(), &caller).contains("MARK")
    };
    for text in [
        "---\naccess: admin\n---\nMARK",
        "acess: admin\n---\nMARK",
        "---\ngroups: [eng]\n---\nMARK",
        "{% if persona == 'admin' %}MARK{% endif %}",
    ] {
        assert!(!sent(text, public()) && sent(text, admin()), "{text}");
    }
    for text in [
        "---\naccess: public\n---\nMARK",
        "{% if 'web' in groups %}MARK{% endif %}",
    ] {
        assert!(sent(text, public()), "{text}");
    }
}
