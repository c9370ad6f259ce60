//! A mistake in a restriction on content keeps the data hidden and is reported. Correct files, and
//! restrictions written before they are needed, are left alone.

use serde_json::json;

use crate::library::tests::{Site, admin, member, public, savings};

const EVERYTHING: &str = "{{ cms.collection('c') | tojson }}{{ cms.view.get('v') | tojson }}";

/// A public collection `c` with one YAML file for each object.
fn collection(settings: &str, objects: &[&str]) -> Site {
    let site = Site::new(&[]);
    let settings = format!("access: public\n{settings}\n");
    site.write("_content/c/_collection.yaml", settings);
    for (n, object) in objects.iter().enumerate() {
        site.write(&format!("_content/c/o{n}.yaml"), object);
    }
    site
}

/// A public view `v` of a collection that only admin can read.
fn view(keys: &str, objects: &[&str]) -> Site {
    let site = collection("", objects);
    site.write("_content/c/_collection.yaml", "access: admin");
    site.write(
        "_views/v.yaml",
        format!("access: public\ncollection: c\n{keys}\n"),
    );
    site
}

/// A public caller sees every `FINE` in `files` and no `SECRET`.
#[track_caller]
fn assert_outcome(site: &Site, files: &str, has_error: bool) {
    let text = site.eval(&public(), EVERYTHING);
    let counts = [text.matches("SECRET").count(), text.matches("FINE").count()];
    assert_eq!(
        counts,
        [0, files.matches("FINE").count()],
        "{files}: {text}"
    );
    let problems = site.problems().concat();
    assert_eq!(
        problems.contains("error["),
        has_error,
        "{files}: {problems}"
    );
}

#[test]
fn hidden_fields_match_any_spelling_and_wildcards() {
    for (entry, object) in [
        (
            "api_key",
            "{apiKey: SECRET, API-KEY: SECRET, api_keys: FINE}",
        ),
        (
            "'staff[].Home-Phone'",
            "staff: [{home_phone: SECRET, name: FINE}]",
        ),
        ("'staff[0].pin'", "staff: [{pin: SECRET}, {pin: SECRET}]"),
        (
            "'staff.*.pin'",
            "staff: [{pin: SECRET}, {a: {pin: SECRET}}]",
        ),
        ("'staff.*'", "{staff: [SECRET], other: FINE}"),
        ("'is_*'", "{isLate: SECRET, is-new: SECRET, issue: FINE}"),
        ("'_*'", "{_rev: SECRET, rev: FINE}"),
        ("'*Cost'", "{unit_cost: SECRET, cost_centre: FINE}"),
        ("'*.pin'", "{a: {pin: SECRET}, pin: FINE}"),
        (
            "'**.pin'",
            "{pin: SECRET, a: {b: [{pin: SECRET, c: FINE}]}}",
        ),
        ("a.b", "a.b: SECRET"),
        ("name", "{name: SECRET, team: {name: FINE}, names: FINE}"),
        ("note, notes", "notes: SECRET"),
        (
            "wage, uid, 'is_*', boss.phone",
            "{issue: FINE, office: {phone: FINE}}",
        ),
    ] {
        let site = collection(&format!("hidden_fields: [{entry}]"), &[object]);
        assert_outcome(&site, object, false);
    }
}

#[test]
fn a_hidden_field_that_matches_nothing_hides_what_it_resembles() {
    for (entry, object) in [
        ("slaary", "{salary: SECRET, title: FINE}"),
        (
            "pin",
            "{a: {pin: SECRET, b: FINE}, c: [{d: {pin: SECRET}}]}",
        ),
        ("pni", "a: {pin: SECRET}"),
        ("boss.pin", "{pin: SECRET, boss: {card: {pin: SECRET}}}"),
        ("bos.pin", "boss: {pin: SECRET}"),
        ("boss/pin", "boss: {pin: SECRET, name: FINE}"),
        ("boss_pin", "boss: {pin: SECRET}"),
        ("'privte_*'", "{private_notes: SECRET, title: FINE}"),
        ("'private_*'", "a: {privateNotes: SECRET}"),
        ("wage pin", "{wage: SECRET, pin: SECRET}"),
    ] {
        let site = collection(&format!("hidden_fields: [{entry}]"), &[object]);
        assert_outcome(&site, object, true);
    }
    let site = collection("hidden_fields: [a, wages]", &["wage: 1"]);
    let expected = "_content/c/_collection.yaml:2:20: error[bad-value]: `wages` matches no field, \
        so `wage` is hidden instead (write `wage`, or remove the entry)";
    assert_eq!(site.problems(), [expected]);
}

#[test]
fn a_blank_restriction_or_a_misspelt_key_closes_the_data() {
    for keys in [
        "hidden_fields:",
        "hidden_fields:\n-",
        "fields:",
        "hiddenFields: [t]",
        "feilds: []",
    ] {
        assert_outcome(&collection(keys, &["t: SECRET"]), keys, true);
    }
    for keys in [
        "fields:",
        "fields: ''",
        "where:",
        "where: ~",
        "Where: {a: b}",
        "field: [id]",
    ] {
        assert_outcome(&view(keys, &["t: SECRET"]), keys, true);
    }
    assert_outcome(
        &collection("hidden_fields: []", &["t: FINE"]),
        "FINE",
        false,
    );
    assert_outcome(&view("where: {}", &["t: FINE"]), "FINE", false);
}

#[test]
fn markers_restrict_an_object_and_other_data_does_not() {
    let check = |markers: &[&str], text: &str, has_error| {
        for marker in markers {
            let object = format!("{{{marker}, t: {text}}}");
            assert_outcome(&collection("", &[&object]), &object, has_error);
        }
    };
    let exact = [
        "Published: no",
        "status: Draft",
        "isDraft: true",
        "draft:true",
        "access: Admin",
        "access: private",
    ];
    check(&exact, "SECRET", false);
    let misspelt = [
        "darft: yes",
        "publised: false",
        "published: flase",
        "status: draf",
    ];
    check(&misspelt, "SECRET", true);
    check(
        &["acess: admin", "access: authenticatd", "access: "],
        "SECRET",
        true,
    );
    let data = [
        "published: 2026-01-01",
        "published: now",
        "status: live",
        "drafts: 1",
    ];
    check(&data, "FINE", false);
    let data = [
        "craft: true, draft: false",
        "access: ramp",
        "access: [admin, public]",
    ];
    check(&data, "FINE", false);
}

#[test]
fn a_collection_can_turn_off_the_extra_draft_markers() {
    let objects = [
        "{status: draft, craft: true, published: false, t: FINE}",
        "{draft: true, t: SECRET}",
        "{access: admin, t: SECRET}",
    ];
    let site = collection("extra_draft_markers: false", &objects);
    assert_outcome(&site, "FINE", false);
}

#[test]
fn an_objects_access_applies_to_every_way_of_reading_it() {
    let objects = [
        "t: x",
        "{t: xx, access: authenticated}",
        "{t: xxx, access: admin}",
    ];
    let site = collection("", &objects);
    site.write("_views/v.yaml", "access: public\ncollection: c");
    let sources = "[{name: a, choices_from: {collection: c}}, {name: b, choices_from: {view: v}}]";
    site.write(
        "p.yaml",
        format!("access: public\nargs: {sources}\nbody: x"),
    );
    let counts = "{{ cms.collection('c') | length }}{{ cms.collection.objectCount('c') }}\
        {{ cms.collections[0].count }}{{ cms.collection.search('c', 'x') | length }}\
        {{ cms.collection.property('c', 't') | length }}{{ cms.view.get('v') | length }}\
        {{ ['o0', 'o1', 'o2'] | select('in', [cms.object('c', 'o0').id, cms.object('c', 'o1').id, \
        cms.object('c', 'o2').id]) | list | length }}";
    // Admin goes first, so that a cache shared between callers would show.
    for (caller, count) in [(admin(), 3), (member(&[]), 2), (public(), 1)] {
        assert_eq!(site.eval(&caller, counts), count.to_string().repeat(7));
        for argument in ["a", "b"] {
            let offered = site.snapshot().complete(&caller, "p", argument, "");
            assert_eq!(offered.expect("a completion").values.len(), count);
        }
    }
}

#[test]
fn front_matter_without_its_opening_line_is_an_error_if_it_restricts() {
    for (text, has_error) in [
        ("title: T\nstatus: draft\n---\nSECRET\n", true),
        ("access: admin\n---\nSECRET\n", true),
        ("pin: SECRET\n---\nText\n", true),
        ("Note: a heading\n---\nFINE\n", false),
        (
            "---\n---\n<<<<<<< HEAD\na\n=======\nSECRET\n>>>>>>> other\n",
            true,
        ),
    ] {
        for bytes in savings(text) {
            let site = collection("hidden_fields: [pin]", &[]);
            site.write("_content/c/a.md", bytes);
            assert_outcome(&site, text, has_error);
        }
    }
}

#[test]
fn a_negative_test_leaves_out_what_it_nearly_matches() {
    for (test, hidden, shown) in [
        ("s: {notEqual: closed}", "s: CLOSED", "s: open"),
        ("s: {notEqual: colsed}", "s: closed", "s: open"),
        ("s: {notEqual: [a, on_hold]}", "s: [x, On hold]", "s: b"),
        ("s: {notEqual: 'closed, held'}", "s: held", "s: open"),
        ("s: {not-contains: legal}", "s: For Legal only", "s: open"),
        (
            "s: {not-starts: intrnal}",
            "s: internal memo",
            "s: not internal",
        ),
        ("state: {notEqual: closed}", "State: closed", "state: open"),
        (
            "state: {notEqual: closed}",
            "meta: {state: closed}",
            "meta: {state: open}",
        ),
        ("s: {notEqual: yes}", "s: true", "s: false"),
        ("private: false", "privat: true", "private: false"),
    ] {
        let objects = [
            format!("{{{hidden}, t: SECRET}}"),
            format!("{{{shown}, t: FINE}}"),
        ];
        let site = view(&format!("where: {{{test}}}"), &[&objects[0], &objects[1]]);
        assert_outcome(&site, &objects.concat(), true);
    }
    let objects = ["{s: closed, t: SECRET}", "{s: closd, t: SECRET}"];
    assert_outcome(&view("where: {s: {notEqual: closed}}", &objects), "", true);
}

#[test]
fn a_correct_test_keeps_rows_with_similar_values() {
    for (test, hidden, shown) in [
        ("s: {notEqual: team-a}", "s: team-a", "s: team-b"),
        ("s: {notEqual: [x, rev-1]}", "s: x", "s: rev-2"),
        ("s: {notEqual: 2025}", "s: 2025", "s: 2026"),
        ("s: news", "s: News", "s: news"),
        (
            "by.role: {notEqual: spy}",
            "by: [{role: spy}]",
            "by: [{role: cook}]",
        ),
        ("shared: true", "shared: flase", "shared: yes"),
    ] {
        let objects = [
            format!("{{{hidden}, t: SECRET}}"),
            format!("{{{shown}, t: FINE}}"),
        ];
        let site = view(&format!("where: {{{test}}}"), &[&objects[0], &objects[1]]);
        assert_outcome(&site, &objects.concat(), false);
    }
}

#[test]
fn a_field_outside_the_allow_list_cannot_be_observed() {
    let objects = [
        "{t: a, n: 2, by: {name: N, pin: SECRET}}",
        "{t: b, n: 1, x: SECRET}",
    ];
    let site = collection("fields: [t, by.name]", &objects);
    site.write("_views/v.yaml", "access: public\ncollection: c\nsort: n");
    let rows = json!([{"t": "a", "by": {"name": "N"}}, {"t": "b"}]).to_string();
    assert_eq!(
        site.eval(&admin(), EVERYTHING).replace(' ', ""),
        rows.repeat(2)
    );
    let probes = "{{ cms.collection.search('c', 'secret') }}{{ cms.collection.property('c', 'n') }}\
        {{ cms.collection.search('c', 'n:1', 'n') }}{{ cms.view.get('v') }}";
    site.write(
        "_views/v.yaml",
        "access: public\ncollection: c\nwhere: {n: {notEqual: 1}}",
    );
    assert_eq!(site.eval(&admin(), probes), "[]".repeat(4));
    assert!(site.problems().concat().contains("`n` is a hidden field"));
}

#[test]
fn a_blank_restriction_in_the_settings_is_an_error() {
    for (settings, field) in [
        ("server:\n  require_auth:\n", "server.require_auth"),
        ("rules: [{path: '', access: admin}]", "rules[0].path"),
    ] {
        let problems = Site::new(&[("cuedeck.yaml", settings)]).problems().concat();
        assert!(
            problems.contains(&format!("`{field}` is blank")),
            "{problems}"
        );
    }
}

/// Every way to drop, double, replace or swap one letter or separator of `text`.
fn typos(text: &str) -> impl Iterator<Item = String> {
    let positions = text.match_indices(|c: char| c.is_alphabetic() || "._*".contains(c));
    positions.flat_map(move |(at, letter)| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let (next, rest) = after.split_at(after.len().min(1));
        [
            [before, after].concat(),
            [before, letter, letter, after].concat(),
            [before, "x", after].concat(),
            [before, next, letter, rest].concat(),
        ]
    })
}

#[test]
fn no_single_typo_in_a_restriction_publishes_the_data() {
    let object = "{pin: SECRET, own: {pay: SECRET}, tmp_a: SECRET, kind: held}";
    let (public_objects, rows) = (collection("", &[object]), view("", &[object]));
    let unmarked = collection("", &[]);
    let markers = [
        "draft: true",
        "published: false",
        "status: draft",
        "access: admin",
    ];
    let cases = [
        (
            &public_objects,
            "_content/c/_collection.yaml",
            "access: public",
            "hidden_fields: [pin, own.pay, 'tmp_*']",
        ),
        (
            &rows,
            "_views/v.yaml",
            "access: public\ncollection: c",
            "where: {kind: {notEqual: held}}",
        ),
    ];
    let marked = markers.map(|marker| (&unmarked, "_content/c/a.yaml", "t: SECRET", marker));
    for (site, file, start, restriction) in cases.into_iter().chain(marked) {
        for (n, typo) in typos(restriction).enumerate() {
            // The growing comment changes the file's size, so that each version is read again.
            site.write(file, format!("{start}\n{typo}\n#{}", "---".repeat(n)));
            assert!(
                !site.eval(&public(), EVERYTHING).contains("SECRET"),
                "{typo}"
            );
        }
    }
}
