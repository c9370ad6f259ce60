//! A test of the caller that can't work withholds its prompt, and a correct one doesn't.

use std::sync::Arc;

use crate::access::Caller;
use crate::format::layout::Layout;
use crate::registry::{File, Resources, Snapshot};

fn snapshot(files: &[(&str, &str)]) -> Snapshot {
    let location = Arc::default();
    let read = |&(path, text): &(&str, &str)| {
        let role = Layout::Native.role(path.as_ref()).expect("a library file");
        File::read(&location, path.as_ref(), role, text.into())
    };
    let files: Vec<Arc<File>> = files.iter().map(read).map(Arc::new).collect();
    let all: Vec<&File> = files.iter().map(|file| &**file).collect();
    let resources = Resources::new(location, files.clone());
    Snapshot::new(vec![(resources.into(), all)], &Arc::default())
}

fn prompt(syntax: &str, body: &str) -> String {
    serde_json::json!({"access": "public", "syntax": syntax, "body": body}).to_string()
}

fn is_served(files: &[(&str, &str)]) -> bool {
    snapshot(files).list(&Caller::public()).count() == 1
}

/// Checks a condition in the prompt's own text, and in a partial two includes away.
#[track_caller]
fn assert_served(syntax: &str, setup: &str, condition: &str, expected: bool) {
    let test = format!("{{% if {condition} %}}x{{% endif %}}");
    let own = prompt(syntax, &format!("{setup}{test}"));
    assert_eq!(is_served(&[("p.json", &own)]), expected, "{own}");
    let includer = prompt(syntax, &format!("{setup}{{% include 'a' %}}"));
    let files = [
        ("p.json", &*includer),
        ("_partials/a", "{% include 'b' %}"),
        ("_partials/b", &test),
    ];
    assert_eq!(is_served(&files), expected, "{syntax}: {test} in a partial");
}

#[test]
fn a_word_that_is_not_a_persona_withholds_the_prompt() {
    for condition in [
        "persona == 'anonymous'",
        "persona != 'Public'",
        "'pubic' != persona",
        "persona not in ['public', 'guest']",
        "persona in 'admin, staff'",
        "persona|lower|trim == 'user'",
        "persona != public",
        "persona != ['public']",
        "presona != 'public'",
        "args.persona != 'public'",
        "'anon' in persona",
    ] {
        assert_served("jinja", "", condition, false);
        assert_served("twig", "", condition, false);
    }
    assert_served("jinja", "", "persona is ne('guest')", false);
    assert_served("jinja", "", "persona is not in(['guest'])", false);
    assert_served("twig", "", "persona is not same as('guest')", false);
    assert_served("twig", "", "persona starts with 'anon'", false);
    for syntax in ["jinja", "twig"] {
        let body = "{% set who = persona %}{% set out = ['guest'] %}{{ who in out }}";
        assert!(!is_served(&[("p.json", &prompt(syntax, body))]));
    }
}

#[test]
fn correct_tests_and_other_personas_are_served() {
    for (setup, condition) in [
        ("", "persona == 'admin' or persona != 'public'"),
        ("", "persona in ['admin', 'authenticated']"),
        ("", "persona|upper == 'ADMIN'"),
        ("", "'auth' in persona and 'staff' in groups"),
        ("", "args.persona == 'pirate' or args.role == persona"),
        ("{% set wanted = 'admin' %}", "persona == wanted"),
        ("{% set persona = args.voice %}", "persona == 'pirate'"),
        ("{% set person = args.who %}", "person == 'admin'"),
    ] {
        assert_served("jinja", setup, condition, true);
        assert_served("twig", setup, condition, true);
    }
}

#[test]
fn a_persona_test_outside_a_template_withholds_the_prompt() {
    for (text, is_fine) in [
        ("{% if persona == 'admin' %}x{% endif %}", false),
        (
            "{%- if user and persona!=\"public\" -%}x{%- endif -%}",
            false,
        ),
        ("{% if persona in ['admin'] %}x{% endif %}", false),
        ("{% if 'admin' == persona %}x{% endif %}", false),
        ("{% if 'staff' in groups %}x{% endif %}", false),
        ("{{ 'x' if persona == 'admin' }}", false),
        (
            "Take the persona in {{ persona }}; persona == 'admin' is a test.",
            true,
        ),
        (
            "{% if buyer.persona == 'cto' or my_persona == 'a' %}x{% endif %}",
            true,
        ),
        ("Write `{% if persona == 'admin' %}` to hide text.", true),
    ] {
        let markdown = format!("---\naccess: public\n---\nHi {text}\n");
        let described = serde_json::json!({"access": "public", "description": text, "body": "x"});
        for (path, file) in [
            ("p.md", markdown),
            ("p.json", prompt("literal", text)),
            ("p.json", prompt("placeholders", text)),
            ("p.json", described.to_string()),
        ] {
            assert_eq!(is_served(&[(path, &file)]), is_fine, "{file}");
        }
        let raw = prompt("twig", "{{ source('a') }}");
        assert_eq!(
            is_served(&[("p.json", &raw), ("_partials/a", text)]),
            is_fine,
            "{text}"
        );
    }
}

#[test]
fn a_computed_include_may_reach_any_partial() {
    let includer = prompt("jinja", "{% include args.name %}");
    let partial = "{% if persona != 'guest' %}x{% endif %}";
    assert!(!is_served(&[
        ("p.json", &includer),
        ("_partials/a", partial)
    ]));
}

#[test]
fn includers_are_found_through_other_partials() {
    let snapshot = snapshot(&[
        ("direct.json", &prompt("twig", "{{ include('b') }}")),
        ("indirect.json", &prompt("jinja", "{% include 'a' %}")),
        ("other.json", &prompt("jinja", "{# include 'b' #}")),
        ("_partials/a", "{% include 'b' %}{% include 'gone' %}"),
        ("_partials/b", "{% if false %}{% include 'b' %}{% endif %}"),
    ]);
    let includers =
        |path: &str| Vec::from_iter(snapshot.includers(path.as_ref()).map(|it| it.name.as_str()));
    assert_eq!(includers("_partials/b"), ["direct", "indirect"]);
    assert_eq!(includers("_partials/gone"), ["indirect"]);
    let errors = snapshot
        .entries()
        .iter()
        .map(|it| Some(snapshot.partial_error(it)?.message));
    assert_eq!(
        Vec::from_iter(errors),
        [None, Some("there is no partial `gone`".to_owned()), None]
    );
}
