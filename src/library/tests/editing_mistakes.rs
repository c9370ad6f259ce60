//! Common editing mistakes restrict access and never widen it.

use serde_json::json;

use super::{Site, admin, public};

const OPEN: (&str, &str) = ("cuedeck.yaml", "rules: [{path: '**', access: public}]");
const OBJECTS: &str = "{{ cms.collection('c') | tojson }}{{ cms.view.get('v') | tojson }}";

fn misplaced(keys: &str) -> Vec<String> {
    let openers = [
        "<!-- lint\noff -->\n--",
        "--- # about",
        "---yaml",
        "----",
        "—",
        "```markdown\n---",
        "# a.md\n---",
    ];
    Vec::from(openers.map(|opener| format!("{opener}\n{keys}\n---\nSECRET\n")))
}

#[test]
fn misplaced_front_matter_withholds_what_it_would_have_closed() {
    for text in ["access: admin", "title: T\nEnabled: no", "target: c"]
        .map(misplaced)
        .concat()
    {
        let site = Site::new(&[OPEN, ("a.md", &text)]);
        assert!(site.names(&admin()).is_empty(), "{text}");
        assert!(site.problems()[0].contains("looks like front matter"));
    }
    let others = [
        "{\n  \"draft\": true\n}\nSECRET".to_owned(),
        "--- # a\nnotes: SECRET\n---\n".to_owned(),
    ];
    for text in misplaced("draft: true").into_iter().chain(others) {
        let site = Site::new(&[
            ("_content/c/_collection.yaml", "access: public"),
            ("_content/c/a.md", &text),
        ]);
        assert_eq!(site.eval(&public(), OBJECTS), "[][]", "{text}");
    }
}

#[test]
fn rules_and_other_tools_keys_below_the_top_stay_text() {
    let later = [
        "# Title\n\nWrite this:\n\n---\naccess: admin\n---\n",
        "# Title\n---\nSet this:\n\nenabled: false\n---\n",
        "# Title\n{\n  \"target\": \"es2022\"\n}\n",
    ];
    for text in misplaced("description: d")
        .into_iter()
        .chain(later.map(str::to_owned))
    {
        assert_eq!(
            Site::new(&[("a.md", &text)]).text(&admin(), "a", json!({})),
            text
        );
    }
}

#[test]
fn a_blank_access_is_not_left_to_the_rules() {
    let site = Site::new(&[
        OPEN,
        ("a.yaml", "access:\nbody: x"),
        ("b.md", "---\naccess:\n---\nx"),
        ("c.md", "x"),
    ]);
    assert_eq!(site.names(&public()), ["c"]);
    assert_eq!(site.names(&admin()), ["a", "b", "c"]);
}

#[test]
fn a_view_that_filters_on_a_hidden_or_misspelt_field_has_no_rows() {
    let rows = |hidden: &str, field: &str| {
        Site::new(&[
            ("_content/c/_collection.yaml", &format!("hidden_fields: [{hidden}]")),
            ("_content/c/a.yaml", "status: private"),
            ("_content/c/b.yaml", "{status: live, by: {name: N, phone: P}}"),
            ("_views/v.yaml", &format!("{{access: public, collection: c, fields: [id, by.name], where: {{{field}: {{notEqual: private}}}}}}")),
        ])
        .eval(&public(), "{% for row in cms.view.get('v') %}{{ row.id }}{{ row.by.name }}{{ row.by.phone }}{% endfor %}")
    };
    assert_eq!([rows("", "status"), rows("", "archived")], ["bN", "abN"]);
    assert_eq!(
        [
            rows("Status", "status"),
            rows("", "Status"),
            rows("", "staus")
        ],
        ["", "", ""]
    );
}

#[test]
fn typos_in_a_collections_settings_hide_no_less() {
    let object = ("_content/c/sub/a.yaml", "{notes: SECRET, status: SECRET}");
    for fields in ["\n- notes, status", "\n- notes\n - status"] {
        let settings = format!("access: public\nhidden_fields: {fields}");
        let site = Site::new(&[object, ("_content/c/_collection.yaml", &settings)]);
        assert_eq!(
            site.eval(&public(), "{{ cms.object('c', 'a') | list | join }}"),
            "id"
        );
    }
    for (top, below) in [
        ("_collection.yaml", "access: admin"),
        ("other.yaml", "access: public"),
    ] {
        let top = format!("_content/c/{top}");
        let site = Site::new(&[
            object,
            (&top, "access: public"),
            ("_content/c/sub/_collection.yaml", below),
        ]);
        assert_eq!(site.eval(&public(), OBJECTS), "[][]");
        assert!(
            site.problems()
                .concat()
                .contains("a subfolder can't have settings")
        );
    }
}
