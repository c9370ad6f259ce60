//! Who gets which prompt.

use serde_json::json;

use super::{Site, admin, member, public};
use crate::registry::RefusalKind;

/// Each target, and whether each of the six callers below inherits access from it.
const TARGETS: [(&str, &str); 14] = [
    ("", "-----y"),
    ("nowhere", "-----y"),
    ("c_public", "yyyyyy"),
    ("c_signed_in", "--yy-y"),
    ("c_for_default", "-y-y-y"),
    ("c_admin", "-----y"),
    ("c_unset", "-----y"),
    ("c_unconfigured", "-----y"),
    ("c_broken", "-----y"),
    ("v_public", "yyyyyy"),
    ("v_signed_in", "-yyyyy"),
    ("v_admin", "-----y"),
    ("v_unset", "-----y"),
    ("v_broken", "-----y"),
];

#[test]
fn every_combination_of_access_target_persona_and_group() {
    let site = Site::new(&[
        (
            "cuedeck.yaml",
            "groups: {editors: [c_signed_in, c_admin], staff: all, default: [c_for_default]}",
        ),
        ("_content/c_public/_collection.yaml", "access: Public"),
        (
            "_content/c_signed_in/_collection.yaml",
            "access: authenticated",
        ),
        (
            "_content/c_for_default/_collection.yaml",
            "access: authenticated",
        ),
        ("_content/c_admin/_collection.yaml", "access: admin"),
        ("_content/c_unset/_collection.yaml", "label: Unset"),
        ("_content/c_unconfigured/one.yaml", "title: One"),
        (
            "_content/c_broken/_collection.yaml",
            "access: public\nhiden_fields: [x]",
        ),
        (
            "_views/v_signed_in.yaml",
            "collection: c_admin\naccess: authenticated",
        ),
        ("_views/v_admin.yaml", "collection: c_public\naccess: admin"),
        ("_views/v_unset.yaml", "collection: c_public"),
        (
            "_views/v_broken.yaml",
            "collection: c_public\naccess: public\nlimt: 1",
        ),
    ]);
    // Every collection shares its id with a public view, which must never count.
    for (id, _) in TARGETS
        .iter()
        .filter(|(id, _)| id.starts_with("c_") || *id == "v_public")
    {
        site.write(
            &format!("_views/{id}.yaml"),
            "collection: c_public\naccess: public",
        );
    }
    let levels = [
        ("", None),
        ("public", Some("yyyyyy")),
        ("authenticated", Some("-yyyyy")),
        ("admin", Some("-----y")),
    ];
    let mut expected = Vec::new();
    for (target, inherited) in TARGETS {
        for (access, explicit) in levels {
            for enabled in [true, false] {
                let name = format!("p_{target}_{access}_{enabled}");
                site.write(
                    &format!("{name}.yaml"),
                    format!("access: {access}\ntarget: {target}\nenabled: {enabled}\nbody: x"),
                );
                expected.push((
                    name,
                    if enabled {
                        explicit.unwrap_or(inherited)
                    } else {
                        "------"
                    },
                ));
            }
        }
    }
    let snapshot = site.snapshot();
    let callers = [
        public(),
        member(&[]),
        member(&["editors"]),
        member(&["other", "staff"]),
        member(&["other"]),
        admin(),
    ];
    for (n, caller) in callers.iter().enumerate() {
        let listed = super::names(&snapshot, caller);
        for (name, marks) in &expected {
            let got = snapshot
                .get(
                    caller,
                    name,
                    &Default::default(),
                    crate::template::Effort::Quick,
                )
                .result
                .is_ok();
            let answers = [
                listed.contains(name),
                got,
                snapshot.complete(caller, name, "x", "").is_ok(),
            ];
            assert_eq!(
                answers,
                [marks.as_bytes()[n] == b'y'; 3],
                "{name} as {caller}"
            );
        }
    }
}

#[test]
fn the_first_matching_rule_decides_only_where_the_prompt_does_not() {
    let site = Site::new(&[
        (
            "cuedeck.yaml",
            "rules:\n- {path: shared/inner/, access: admin}\n- {path: 'shared/**', access: public}\n- {path: '*.md', access: public}",
        ),
        ("shared/a.yaml", "body: x"),
        ("shared/b.yaml", "access: admin\nbody: x"),
        ("shared/c.yaml", "target: nowhere\nbody: x"),
        ("shared/inner/d.yaml", "body: x"),
        ("e.md", "x"),
        ("deep/f.md", "x"),
    ]);
    assert_eq!(site.names(&public()), ["a", "e"]);
}

#[test]
fn broken_settings_mean_no_rules_and_no_grants() {
    let good = "rules: [{path: '**', access: public}]\ngroups: {staff: all}\n";
    let site = Site::new(&[
        ("cuedeck.yaml", good),
        ("_content/c/_collection.yaml", "access: authenticated"),
        ("by_rule.yaml", "body: x"),
        ("by_group.yaml", "target: c\nbody: x"),
    ]);
    assert_eq!(site.names(&member(&["staff"])), ["by_group", "by_rule"]);
    for fault in ["sitee: {}", "site: {timezone: Mars/Olympus}", "server: ["] {
        site.write("cuedeck.yaml", format!("{good}{fault}"));
        assert_eq!(site.names(&member(&["staff"])), [""; 0], "{fault}");
        assert!(site.snapshot().settings_error().is_some());
    }
}

#[test]
fn a_hidden_prompt_and_a_missing_one_look_the_same() {
    let site = Site::new(&[
        (
            "closed.yaml",
            "arguments: [{name: a, required: true, choices: [x]}]\nbody: x",
        ),
        ("off.yaml", "access: public\nenabled: no\nbody: x"),
        ("broken.yaml", "access: public\nbody: '{% if %}'"),
    ]);
    let missing = site.refusal(&public(), "missing", json!({}));
    assert_eq!(missing.kind, RefusalKind::Unknown);
    for name in ["closed", "off", "broken"] {
        assert_eq!(site.refusal(&public(), name, json!({})), missing);
        assert_eq!(
            site.snapshot().complete(&public(), name, "a", ""),
            Err(missing.clone())
        );
    }
}

#[test]
fn a_broken_file_is_reported_at_its_line_and_never_served_from_an_older_copy() {
    let site = Site::new(&[
        ("a.yaml", "access: public\nbody: x"),
        ("b.yaml", "access: public\nbody: x"),
    ]);
    assert_eq!(site.names(&public()), ["a", "b"]);
    site.write("a.yaml", "body: x\nacess: admin");
    assert_eq!(site.names(&public()), ["b"]);
    assert_eq!(
        site.problems(),
        ["a.yaml:2:1: error[unknown-key]: unknown key `acess` (did you mean `access`?)"]
    );
}

#[test]
fn two_files_with_one_name_are_both_withheld_even_if_one_is_broken() {
    let site = Site::new(&[
        ("a.yaml", "access: public\nbody: x"),
        ("sub/other.yaml", "name: a\nbody: y"),
    ]);
    assert_eq!((site.names(&admin()).len(), site.problems().len()), (0, 2));
    site.write("sub/other.yaml", "name: a\nbody: [");
    assert_eq!(site.names(&admin()), [""; 0]);
}

#[test]
fn only_an_admin_is_told_where_rendering_failed() {
    let site = Site::new(&[(
        "a.yaml",
        "access: public\nbody: |\n  fine\n  {% include 'marker.jinja' %}\n",
    )]);
    assert_eq!(
        site.refusal(&member(&[]), "a", json!({})).message,
        "prompt a could not be rendered"
    );
    let message = site.refusal(&admin(), "a", json!({})).message;
    assert!(
        message.contains("a.yaml:4:") && message.contains("marker.jinja"),
        "{message}"
    );
}
