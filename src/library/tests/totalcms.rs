//! A Total CMS data folder, read in place.

use serde_json::json;

use super::{Site, admin, member, public};
use crate::library::{Library, Options};

const NOSY: &str = r#"{"id": "nosy", "access": "public", "args": {"c": {"id": "c", "required": true}},
    "body": "{{ cms.collection.objects(args.c)|json_encode }}{{ cms.view.get(args.c)|json_encode }}{{ cms.config(args.c)|json_encode }}"}"#;

fn site() -> Site {
    let open = |schema: &str| {
        json!({"schema": schema, "labelPlural": "Things", "mcp": {"access": "public"}}).to_string()
    };
    let groups = json!({"groups": [
        {"id": "readers", "permissions": {"collections": {"operations": ["read"], "all": false, "allowed": ["plans"]}}},
        {"id": "writers", "permissions": {"collections": {"operations": ["update"], "all": true, "allowed": []}}},
    ]});
    Site::new(&[
        ("mcp-prompt/nosy.json", NOSY),
        ("mcp-prompt/.meta.json", &open("mcp-prompt")),
        (
            "mcp-prompt/plan.json",
            r#"{"name": "plan", "access": "", "targetCollection": "plans", "args": [{"id": "a"}], "body": "MARK"}"#,
        ),
        (
            "mcp-prompt/odd.json",
            r#"{"id": "odd", "access": "everyone", "target": "news", "args": [], "body": "x"}"#,
        ),
        (
            ".system/settings.json",
            r#"{"siteName": "Almanac", "smtp": {"password": "MARK"}}"#,
        ),
        (".system/access-groups.json", &groups.to_string()),
        (
            ".system/dataviews/top/data.json",
            r#"[{"title": "Shown", "apiKey": "MARK"}, {"title": "MARK", "draft": true}]"#,
        ),
        (
            "dataviews/top.json",
            r#"{"id": "top", "definition": "MARK", "mcp": {"access": "public"}}"#,
        ),
        ("dataviews/.meta.json", &open("dataviews")),
        (
            ".schemas/base.json",
            r#"{"properties": {"cost": {"field": "text", "mcp": {"expose": false}}, "pin": {"field": "password"}}}"#,
        ),
        (
            ".schemas/item.json",
            r#"{"inheritFrom": ["base", "item"], "properties": {"secret_sauce": {"field": "text"}}}"#,
        ),
        (".schemas/staff.json", r#"{"inheritFrom": ["auth"]}"#),
        ("news/.meta.json", &open("item")),
        ("news/.index.json", r#"{"objects": ["MARK"]}"#),
        (
            "news/a.md",
            "---\ncost: MARK\npin: MARK\nsecret_sauce: Miso\nfile: {password: MARK}\n---\nHello\n",
        ),
        ("news/a/upload.json", r#"{"title": "MARK"}"#),
        (
            "plans/.meta.json",
            r#"{"schema": "text", "mcp": {"access": "authenticated"}}"#,
        ),
        ("people/.meta.json", &open("staff")),
        ("people/one.json", r#"{"name": "MARK"}"#),
        ("mailer/.meta.json", &open("text")),
        ("mailer/one.json", r#"{"name": "MARK"}"#),
        ("bare/one.json", r#"{"name": "MARK", "body": "MARK"}"#),
        (
            "diary/.meta.json",
            r#"{"schema": "text", "ownerProperty": "owner", "mcp": {"access": "public"}}"#,
        ),
        ("diary/one.json", r#"{"text": "Mine"}"#),
    ])
}

#[test]
fn access_follows_the_cms() {
    let site = site();
    assert_eq!(site.problems(), [""; 0]);
    assert_eq!(site.names(&member(&["readers"])), ["nosy", "plan"]);
    assert_eq!(site.names(&member(&["writers"])), ["nosy"]);
    assert_eq!(site.names(&admin()), ["nosy", "odd", "plan"]);
}

#[test]
fn templates_see_content_and_nothing_else() {
    let site = site();
    let asked = |caller, id: &str| site.text(&caller, "nosy", json!({"c": id}));
    for id in [
        "news",
        "top",
        "people",
        "mailer",
        "bare",
        "dataviews",
        "mcp-prompt",
        "smtp",
        ".system",
        "../.system",
    ] {
        assert!(
            !asked(admin(), id).contains("MARK"),
            "{id}: {}",
            asked(admin(), id)
        );
    }
    for (id, shown) in [
        ("news", r#""content":"Hello\n""#),
        ("news", "Miso"),
        ("top", "Shown"),
        ("displayName", "Almanac"),
    ] {
        assert!(
            asked(public(), id).contains(shown),
            "{id}: {}",
            asked(public(), id)
        );
    }
    assert_eq!(
        [public(), admin()].map(|caller| asked(caller, "diary").contains("Mine")),
        [false, true]
    );
}

#[test]
fn a_schema_that_cannot_be_read_closes_what_inherits_it() {
    let site = site();
    site.write(".schemas/base.json", "{");
    assert_eq!(
        site.text(&admin(), "nosy", json!({"c": "news"})),
        "[][]null"
    );
}

#[test]
fn secrets_stay_hidden_in_decks_cards_and_ready_made_rows() {
    let link = |id: &str| format!("https://example.org/schemas/custom/{id}.json");
    let schema = json!({"properties": {
        "deck": {"field": "deck", "settings": {"deckref": link("row")}},
        "card": {"field": "card", "schemaref": link("row")},
        "list": {"field": "list", "items": {"properties": {"code": {"field": "password"}}}},
        "lost": {"field": "card", "schemaref": link("broken")},
        "absent": {"field": "card", "schemaref": link("absent")},
        "linked": {"field": "deck", "patternProperties": {"^[a-z]+$": {"$ref": link("row")}}},
        "inline": {"additionalProperties": {"allOf": [{"properties": {"code": {"field": "password"}}}]}},
    }});
    let row = json!({"code": "SECRET", "name": "kept"});
    let object = json!({"deck": {"one": row}, "card": row, "list": [row], "lost": row,
        "absent": row, "linked": {"one": row}, "inline": {"one": row}});
    let named = [
        "apiKeys",
        "tokens",
        "password2",
        "privatekey",
        "smtppassword",
        "clientsecret",
    ];
    let mut rows: serde_json::Value = named.into_iter().map(|name| (name, "SECRET")).collect();
    rows["secretary"] = "kept".into();
    let site = Site::new(&[
        ("mcp-prompt/nosy.json", NOSY),
        (".schemas/c.json", &schema.to_string()),
        (".schemas/row.json", r#"{"inheritFrom": ["base"]}"#),
        (
            ".schemas/base.json",
            r#"{"properties": {"code": {"mcp": {"expose": false}}}}"#,
        ),
        (".schemas/broken.json", "{"),
        (
            "c/.meta.json",
            r#"{"schema": "c", "mcp": {"access": "public"}}"#,
        ),
        ("c/a.json", &object.to_string()),
        ("dataviews/c.json", r#"{"mcp": {"access": "public"}}"#),
        (".system/dataviews/c/data.json", &json!([rows]).to_string()),
    ]);
    let text = site.text(&public(), "nosy", json!({"c": "c"}));
    assert_eq!(
        (text.matches("SECRET").count(), text.matches("kept").count()),
        (0, 6),
        "{text}"
    );
}

#[test]
fn a_views_rows_lose_the_hidden_fields_of_the_collections_that_it_reads() {
    let site = site();
    let rows = json!([{"cost": 1, "by": {"pin": 2}}, {"access": "admin"}, {"published": false}]);
    site.write(".system/dataviews/top/data.json", rows.to_string());
    for (source, expected) in [
        ("news", r#"[{"by":[]}]"#),
        ("plans", r#"[{"cost":1,"by":{"pin":2}}]"#),
    ] {
        let definition = format!("{{% set data = cms.collection.objects('{source}') %}}");
        let view = json!({"definition": definition, "mcp": {"access": "public"}});
        site.write("dataviews/top.json", view.to_string());
        let text = site.text(&public(), "nosy", json!({"c": "top"}));
        assert_eq!(text.replace("{}", "[]"), format!("[]{expected}null"));
    }
}

/// What `expression` prints for a public caller on a small site whose `posts` have these settings.
fn print(mut meta: serde_json::Value, expression: &str) -> String {
    meta["mcp"] = json!({"access": "public"});
    let prompt = json!({"id": "p", "access": "public", "body": format!("{{{{ {expression} }}}}")});
    let site = Site::new(&[
        ("mcp-prompt/p.json", &prompt.to_string()),
        (".system/settings.json", r#"{"domain": "example.org"}"#),
        ("posts/.meta.json", &meta.to_string()),
        (
            "posts/a.json",
            r#"{"title": "Steam", "text": "green tea", "apiKey": "moss"}"#,
        ),
        (
            "posts/b.json",
            r#"{"title": "Tea & Toast", "text": "black"}"#,
        ),
        (
            "posts/c.json",
            r#"{"title": "Moss", "text": "green", "tags": ["teapot"]}"#,
        ),
        ("posts/d.json", r#"{"title": "Tea", "draft": true}"#),
        (
            "closed/.meta.json",
            r#"{"name": "Closed", "url": "/closed"}"#,
        ),
    ]);
    site.text(&public(), "p", json!({}))
}

#[test]
fn search_with_three_arguments_ranks_as_the_cms_does() {
    for (arguments, ids) in [
        ("'tea', ['title', 'tags']", "bca"),
        ("'TEA', 'tags, title'", "cba"),
        ("'tea', []", "abc"),
        ("'team', []", ""),
        ("'moss or black', 'title'", "cb"),
        ("'green and tea', []", "ac"),
        (r#"'"green tea"', []"#, "a"),
        ("'title:tea', []", "b"),
        ("'', []", ""),
    ] {
        let call = format!("cms.collection.search('posts', {arguments})|column('id')|join");
        assert_eq!(print(json!({}), &call), ids, "{arguments}");
    }
}

#[test]
fn a_template_can_read_a_collections_details_and_urls() {
    let plain = json!({"name": "Posts", "category": "Site", "url": "/post.php"});
    let pretty = json!({"url": "/posts/", "prettyUrl": true});
    let template = json!({"url": "/{{ title }}/{{ text | raw | upper }}", "prettyUrl": true});
    for (meta, call, expected) in [
        (&plain, "get('posts').name", "Posts"),
        (&plain, "get('posts').totalObjects", "3"),
        (&plain, "get('closed')|length", "0"),
        (&plain, "byCategory()|keys|join", "Site"),
        (&plain, "objectUrl('posts', 'a')", "/post.php?id=a"),
        (&plain, "objectUrl('closed', 'a')", ""),
        (
            &pretty,
            "canonicalObjectUrl('posts', {id: 'a'})",
            "https://example.org/posts/a",
        ),
        (&template, "objectUrl('posts', 'b')", "/tea-toast/BLACK/b"),
        (&template, "objectUrl('posts', 'd')", "///d"),
    ] {
        assert_eq!(
            print(meta.clone(), &format!("cms.collection.{call}")),
            expected,
            "{call}"
        );
    }
}

#[test]
fn opening_the_prompts_folder_names_the_data_folder() {
    let site = site();
    let library = Library::open_even_if_missing(&[site.path("mcp-prompt")], Options::default());
    let advice = format!("use `--dir {}`", site.library.root().display());
    assert_eq!(library.snapshot().diagnostics()[0].hint, Some(advice));
}
