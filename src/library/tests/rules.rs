//! Rules and `groups`: who gets a prompt, also where a restriction was written wrongly.

use std::path::Path;

use serde_json::Value;

use super::{Site, admin, member, public};
use crate::registry::Draft;

const OPEN: (&str, &str) = ("cuedeck.yaml", "rules: [{path: '**', access: public}]");

/// A library with these rules, each `PATH LEVEL` or `PATH [GROUPS]`, and a prompt at each path.
fn site(rules: &[&str], paths: &[&str]) -> Site {
    let rule = |rule: &&str| {
        let (path, who) = rule.split_once(' ').expect("a path and who gets it");
        let key = if who.starts_with('[') {
            "groups"
        } else {
            "access"
        };
        format!("- {{path: '{path}', {key}: {who}}}\n")
    };
    let settings = format!("rules:\n{}", rules.iter().map(rule).collect::<String>());
    let prompts = paths.iter().map(|&path| (path, "body: x"));
    Site::new(&Vec::from_iter(
        prompts.chain([("cuedeck.yaml", &*settings)]),
    ))
}

#[test]
fn a_stricter_rule_that_nearly_matches_applies_and_is_reported_with_its_fix() {
    for path in [
        "hr/pya/**",
        "HR/Pay/",
        "hr/pay",
        "library/hr/pay/**",
        "{hr/pya,none}/**",
    ] {
        let rules = [&*format!("{path} admin"), "** public"];
        let site = site(&rules, &["hr/pay/scale.yaml", "hr/hello.yaml"]);
        assert_eq!(site.names(&public()), ["hello"], "{path}");
        assert_eq!(site.names(&admin()), ["hello", "scale"]);
        assert_eq!(
            site.problems(),
            [format!(
                "cuedeck.yaml:2:10: error[bad-value]: the rule for `{path}` nearly matches {}, so it applies there (did you mean `hr/pay/**`?)",
                Path::new("hr").join("pay").join("scale.yaml").display()
            )]
        );
        assert_eq!(site.snapshot().folders()[0].unused_rules().count(), 0);
    }
}

#[test]
fn a_rule_that_nearly_matches_grants_nothing() {
    let site = site(
        &["shraed/** public", "Shared/** authenticated"],
        &["shared/a.yaml"],
    );
    assert_eq!(site.names(&member(&[])), [""; 0]);
    assert_eq!(site.problems(), [""; 0]);
    assert_eq!(site.snapshot().folders()[0].unused_rules().count(), 2);
}

#[test]
fn a_rule_that_matches_a_prompt_or_is_written_ahead_of_need_is_read_exactly() {
    for rule in ["note/** admin", "legal/** admin", "**/*.{toml,json} admin"] {
        let site = site(&[rule, "** public"], &["note/a.yaml", "notes/b.yaml"]);
        assert!(site.names(&public()).contains(&"b".to_owned()), "{rule}");
        assert_eq!(site.problems(), [""; 0]);
    }
}

#[test]
fn a_stricter_rule_below_a_broader_one_applies() {
    for rules in [
        ["** public", "team/hr/** admin"],
        ["team/** authenticated", "team/hr/pay.yaml admin"],
        ["team/** public", "team/** [hr]"],
        ["team/** public", "**/hr/** admin"],
        ["**/*.yaml public", "team/** admin"],
        ["team/** [eng]", "team/hr/** [hr]"],
    ] {
        let site = site(&rules, &["team/hr/pay.yaml"]);
        assert_eq!(site.names(&member(&["eng"])), [""; 0], "{rules:?}");
        assert!(site.problems()[0].contains("move it above"), "{rules:?}");
    }
}

#[test]
fn an_open_exception_above_a_stricter_rule_stays_open() {
    for rules in [
        ["team/open/** public", "team/** admin"],
        ["team/open/*.yaml public", "team/open/ admin"],
        ["**/open/** public", "team/** admin"],
        ["{docs,team/open}/** public", "team/** admin"],
        ["**/*.yaml public", "** admin"],
        ["team/** public", "**/*.yaml admin"],
    ] {
        let site = site(&rules, &["team/open/team.yaml"]);
        assert_eq!(site.names(&public()), ["team"], "{rules:?}");
        assert_eq!(site.problems(), [""; 0]);
    }
}

#[test]
fn a_draft_of_a_new_file_gets_the_rule_that_saving_it_would() {
    let site = site(&["legl/** admin", "** public"], &["a.yaml"]);
    let draft = Draft {
        path: "legal/b.yaml".into(),
        base: None,
        text: "body: x".into(),
    };
    assert_eq!(
        super::names(&site.snapshot().with_draft(&draft), &public()),
        ["a"]
    );
}

#[test]
fn settings_in_a_subfolder_keep_that_folder_for_admin() {
    for settings in ["rules: [{path: '**', access: admin}]", "rules: [", ""] {
        let site = Site::new(&[
            OPEN,
            ("team/cuedeck.yaml", settings),
            ("team/deep/a.yaml", "body: x"),
            ("team/b.yaml", "access: public\nbody: x"),
            ("teams/c.yaml", "body: x"),
        ]);
        assert_eq!(site.names(&member(&[])), ["c"], "{settings}");
        assert_eq!(site.names(&admin()), ["a", "b", "c"]);
        assert!(
            site.problems()
                .concat()
                .contains("only at the library's root")
        );
    }
    let site = Site::new(&[OPEN, ("tools/cuedeck.yaml", "body: x")]);
    assert_eq!(site.names(&public()), ["cuedeck"]);
}

#[test]
fn a_partial_that_tries_to_restrict_itself_is_not_included() {
    let includes = |settings: &str, partial: &str| {
        let site = Site::new(&[
            ("cuedeck.yaml", settings),
            ("a.yaml", "access: public\nbody: '{% include \"p.md\" %}'"),
            ("_partials/p.md", partial),
        ]);
        let is_sent = site.get(&public(), "a", Value::Null).result.is_ok();
        assert_eq!(site.problems().is_empty(), is_sent, "{partial}");
        is_sent
    };
    for partial in [
        "---\naccess: admin\n---\nx",
        "---\ntitle: T\nAcess: \"admin\" # why\n---\nx",
        "access: admin\n---\nx",
        "---\ngroups: [hr, eng]\n---\nx",
        "---\nmetadata:\n  access: admin\n---\nx",
        "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n",
    ] {
        assert!(!includes("", partial), "{partial}");
    }
    for partial in [
        "---\ntitle: T\n---\naccess: admin",
        "---\nAccess: ask at the desk\n---",
        "Write this:\n\n---\naccess: admin\n---",
    ] {
        assert!(includes("", partial), "{partial}");
    }
    let rule = |path: &str| format!("rules: [{{path: '{path}', access: admin}}]");
    for path in ["_partials/**", "_partials/p.md", "partials/", "_Partials/p"] {
        assert!(!includes(&rule(path), "x"), "{path}");
    }
    for path in ["**", "**/*.md", "_partials/other.md"] {
        assert!(includes(&rule(path), "x"), "{path}");
    }
}

#[test]
fn a_rule_for_a_collection_closes_it() {
    let site = Site::new(&[
        (
            "cuedeck.yaml",
            "rules: [{path: '_content/hr/**', access: admin}]",
        ),
        ("_content/hr/_collection.yaml", "access: public"),
        ("_content/hr/a.yaml", "pay: 1"),
    ]);
    assert_eq!(
        site.eval(&public(), "{{ cms.collection('hr')|tojson }}"),
        "[]"
    );
    assert!(site.problems()[0].contains("rules apply only to prompts"));
}

#[test]
fn groups_admit_admin_and_their_authenticated_members() {
    let site = site(&["ruled/** [eng, ops]", "** public"], &["ruled/a.yaml"]);
    site.write("b.yaml", "groups: [eng]\nbody: x");
    site.write(
        "c.md",
        "---\naccess: authenticated\ngroups: [default]\n---\nx",
    );
    assert_eq!(site.names(&public()), [""; 0]);
    assert_eq!(site.names(&member(&["Eng", "other"])), [""; 0]);
    assert_eq!(site.names(&member(&[])), ["c"]);
    assert_eq!(site.names(&member(&["ops"])), ["a"]);
    assert_eq!(site.names(&member(&["eng", "other"])), ["a", "b"]);
    assert_eq!(site.names(&admin()), ["a", "b", "c"]);
    let callers = [
        public(),
        member(&[]),
        member(&["eng"]),
        member(&["ops"]),
        admin(),
    ];
    assert_eq!(site.snapshot().callers(), callers);
}

#[test]
fn groups_with_public_or_admin_access_are_an_error() {
    for access in ["public", "admin"] {
        let keys = format!("access: {access}, groups: [eng]");
        let site = Site::new(&[
            ("cuedeck.yaml", &format!("rules: [{{path: '**', {keys}}}]")),
            ("a.yaml", &format!("{{{keys}, body: x}}")),
            ("b.yaml", "body: x"),
        ]);
        assert_eq!(site.names(&member(&["eng"])), [""; 0]);
        assert_eq!(site.names(&admin()), ["b"]);
        assert_eq!(site.problems().concat().matches("can't go with").count(), 2);
    }
}

#[test]
fn a_copy_that_leaves_its_rule_keeps_the_groups() {
    let site = site(&["a.yaml [eng]", "** public"], &["a.yaml"]);
    let copy = site
        .snapshot()
        .copy_draft(&site.draft("a.yaml", "x", "y"), "other");
    site.write("other.yaml", copy.expect("a copy").text);
    assert_eq!(site.names(&member(&[])), [""; 0]);
    assert_eq!(site.names(&member(&["eng"])), ["a", "other"]);
}

#[cfg(unix)]
#[test]
fn a_link_gets_the_stricter_of_its_two_paths_rules() {
    let site = site(
        &[
            "hr/** admin",
            "open/** public",
            "team/** public",
            "** admin",
        ],
        &["hr/pay.yaml", "open/a.yaml", "_releases/7/b.yaml"],
    );
    for (link, real) in [
        ("open/salary.yaml", "../hr/pay.yaml"),
        ("hr/a2.yaml", "../open/a.yaml"),
        ("team", "_releases/7"),
    ] {
        std::os::unix::fs::symlink(real, site.path(link)).expect("a link");
    }
    assert_eq!(site.names(&public()), ["a", "b"]);
    assert!(site.problems()[0].contains("open/salary.yaml is a link to hr/pay.yaml"));
}
