//! Collections, views and site values, as each caller reads them.

mod mistakes;

use std::time::{Duration, Instant};

use minijinja::Value;
use serde_json::json;

use super::{Site, admin, member, public};
use crate::registry::RefusalKind;
use crate::template::{Effort, Lookup, Site as _};

fn site() -> Site {
    Site::new(&[
        (
            "cuedeck.yaml",
            "site: {displayName: Notes, env: prod, timezone: Asia/Tokyo, mail: {from: desk}}\ngroups: {finance: [ledger]}",
        ),
        (
            "_content/blog/_collection.yaml",
            "label: Post\nlabel_plural: Posts\naccess: public\nhidden_fields: [notes, author.email]",
        ),
        (
            "_content/blog/b.md",
            "---\ntitle: Beta\ntags: [x, y]\nrank: 10\nNotes: hush\nauthor: {name: desk, email: hush}\n---\nSlow *tea*.\n",
        ),
        (
            "_content/blog/2026/a.json",
            r#"{"id": "ignored", "title": "Alpha", "tags": ["y"], "rank": 9, "draft": false}"#,
        ),
        (
            "_content/blog/c.yaml",
            "title: Gamma\ntags: [z]\nrank: 1\nDraft: maybe",
        ),
        ("_content/blog/unreadable.yaml", "title: ["),
        (
            "_content/ledger/_collection.yaml",
            "access: authenticated\nhidden_fields: [sum]",
        ),
        (
            "_content/ledger/q1.yaml",
            "title: First\nsum: 5\nopen: true",
        ),
        (
            "_content/ledger/q2.yaml",
            "title: Second\nsum: 6\nopen: true\ndraft: true",
        ),
        ("_content/ledger/q3.yaml", "title: Third\nsum: 7"),
    ])
}

#[test]
fn each_call_gives_what_the_manual_says() {
    let site = site();
    let cases = [
        (
            "{{ cms.collection.object('blog', 'b').body }}",
            "Slow *tea*.\n",
        ),
        (
            "{{ cms.object('blog', 'a').id }} {{ cms.object('blog', 'zz') | length }}",
            "a 0",
        ),
        (
            "{{ cms.collection.objects('blog') | map(attribute='id') | join }}",
            "ab",
        ),
        (
            "{{ cms.collection('blog') | length }} {{ cms.collection.objectCount('blog') }}",
            "2 2",
        ),
        (
            "{{ cms.collection.search('blog', 'TEA beta') | map(attribute='id') | join }}",
            "b",
        ),
        ("{{ cms.collection.property('blog', 'tags') | join }}", "yx"),
        (
            "{% for c in cms.collections %}{{ c.id }} {{ c.label }} {{ c.labelPlural }} {{ c.count }};{% endfor %}",
            "blog Post Posts 2;",
        ),
        ("{{ cms.collection.list() | length }}", "1"),
        (
            "{{ cms.config('displayName') }} {{ cms.config('mail', 'from') }} {{ cms.env }} {{ cms.config('PATH') }}",
            "Notes desk prod ",
        ),
        (
            "{{ '2026-01-01T00:00:00Z' | date('H') }} {{ persona }}",
            "09 public",
        ),
    ];
    for (body, expected) in cases {
        assert_eq!(site.eval(&public(), body), expected, "{body}");
    }
}

#[test]
fn drafts_are_for_admin_and_hidden_fields_for_nobody() {
    let site = site();
    let body = "{{ cms.collection.objectCount('blog') }} {{ cms.object('blog', 'c').title }} {{ cms.collection.search('blog', 'hush') | length }}";
    assert_eq!(site.eval(&member(&["finance"]), body), "2  0");
    assert_eq!(site.eval(&admin(), body), "3 Gamma 0");
    let whole = site.eval(&admin(), "{{ cms.object('blog', 'b') | tojson }}");
    assert!(whole.contains("desk") && !whole.contains("hush"), "{whole}");
}

#[test]
fn the_trace_tells_what_was_withheld_from_what_was_not_found() {
    let site = site();
    assert_eq!(site.eval(&public(), "{{ cms.object('ledger', 'q1').title }}{{ cms.object('blog', 'c').title }}{{ cms.object('blog', 'zz').title }}"), "");
    let misses: Vec<String> = site
        .get(&public(), "probe", json!({}))
        .trace
        .misses
        .iter()
        .map(ToString::to_string)
        .collect();
    let expected = [
        "withheld: collection ledger (via collection ledger, which is authenticated)",
        "withheld: object c of collection blog (it is a draft)",
        "not found: object zz of collection blog",
    ];
    assert_eq!(misses, expected);
}

#[test]
fn a_view_publishes_part_of_a_closed_collection() {
    let site = site();
    let rows = |view: &str| {
        site.write("_views/v.yaml", format!("access: public\n{view}"));
        site.eval(&public(), "{% for row in cms.view.get('v') %}{{ row.id }}{{ row.title }}{{ row.sum }};{% endfor %}")
    };
    assert_eq!(rows("collection: ledger\nwhere: {open: true}"), "q1First;");
    assert_eq!(rows("collection: ledger\nwhere: {sum: {gt: 0}}"), "");
    assert_eq!(
        rows("collection: ledger\nwhere: {open: {isempty: true}}\nfields: [title, sum]"),
        "Third;"
    );
    assert_eq!(
        rows("collection: blog\nsort: -rank\nlimit: 1\nwhere: {tags: [y, z]}"),
        "bBeta;"
    );
    assert_eq!(site.eval(&public(), "{{ cms.view.list()[0].id }}"), "v");
    assert_eq!(
        rows("collection: ledger\nwhere: {title: }"),
        "",
        "a blank condition must not publish everything"
    );
}

#[test]
fn a_collection_without_sound_settings_feeds_no_view() {
    let site = site();
    site.write("_views/v.yaml", "access: public\ncollection: ledger");
    let counts = || {
        site.eval(
            &admin(),
            "{{ cms.view.get('v') | length }} {{ cms.collection.objectCount('ledger') }}",
        )
    };
    assert_eq!(counts(), "2 3");
    site.write("_content/ledger/_collection.yaml", "hidden_fields: [sum");
    assert_eq!(counts(), "0 0");
    site.write("_content/ledger/_collection.yaml", "");
    assert_eq!(counts(), "0 3");
    std::fs::remove_file(site.path("_content/ledger/_collection.yaml")).expect("a file");
    assert_eq!(counts(), "0 3");
}

#[test]
fn live_choices_are_the_callers_own() {
    let site = site();
    site.write("p.yaml", "access: public\nargs: [{name: id, choices_from: {collection: ledger}}]\nbody: '{{ args.id }}'");
    let offered = |caller| {
        site.snapshot()
            .complete(&caller, "p", "id", "")
            .expect("open")
            .values
            .join(" ")
    };
    assert_eq!(
        [
            offered(public()),
            offered(member(&["finance"])),
            offered(admin())
        ],
        ["", "q1 q3", "q1 q2 q3"]
    );
    assert_eq!(
        site.text(&member(&["finance"]), "p", json!({"id": "q1"})),
        "q1"
    );
    let [draft, missing] =
        ["q2", "q9"].map(|id| site.refusal(&member(&["finance"]), "p", json!({"id": id})));
    assert_eq!((draft.kind, &draft), (RefusalKind::BadArgument, &missing));
}

#[test]
fn two_objects_with_one_id_are_both_left_out() {
    let site = site();
    site.write("_content/blog/a.yaml", "title: Again\ndraft: true");
    assert_eq!(
        site.eval(&admin(), "{{ cms.object('blog', 'a').title }}"),
        ""
    );
    assert_eq!(
        site.problems()
            .iter()
            .filter(|problem| problem.contains("duplicate-name"))
            .count(),
        2
    );
}

#[test]
fn a_view_that_reads_the_clock_is_cached_until_its_rows_change() {
    let site = Site::new(&[
        ("_content/c/_collection.yaml", "access: admin"),
        ("_content/c/old.yaml", "at: 2001-01-01"),
        ("_content/c/far.yaml", "at: 2999-01-01"),
        ("_views/v.yaml", "collection: c\nwhere: {at: {past: true}}"),
        ("p.yaml", "body: \"{{ cms.view.get('v') | length }}\""),
    ]);
    let snapshot = site.snapshot();
    let rows = || {
        snapshot.folders()[0]
            .reader(&admin())
            .look_up(&Lookup::View { id: "v" })
    };
    let (first, second) = (rows(), rows());
    let address = |rows: &Value| {
        rows.downcast_object_ref::<Vec<Value>>()
            .map(|it| it.as_ptr())
    };
    assert!(address(&first).is_some() && address(&first) == address(&second));

    let soon = jiff::Timestamp::now().as_second() + 1;
    site.write("_content/c/soon.yaml", format!("at: {soon}"));
    let snapshot = site.snapshot();
    let count = || {
        snapshot
            .get(&admin(), "p", &Default::default(), Effort::Full)
            .result
    };
    let deadline = Instant::now() + Duration::from_secs(30);
    while count().expect("a result").text() != "2" {
        assert!(Instant::now() < deadline, "the new row never appeared");
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(jiff::Timestamp::now().as_second() >= soon);
}
