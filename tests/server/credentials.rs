//! Keys, and the checks of Host and Origin.

use std::fs;

use crate::client::{Client, ERAS, Http, NEW, OLD};
use crate::site::{ADMIN, EDITOR, Site};

#[test]
fn a_key_works_at_once_in_either_header_until_it_is_revoked() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&[]);
    let (key, anonymous) = (
        site.key("desk", &["--group", "b", "--group", "a"]),
        Http::new(&url, NEW),
    );
    let mut clients = [
        anonymous.bearing(&key),
        anonymous.with("x-api-key", &key),
        anonymous.with("authorization", &format!("bearer  {key}")),
    ];
    for client in &mut clients {
        assert_eq!(client.text("whoami"), "authenticated a+b");
    }
    // The clients share a connection, and it remembers nobody.
    assert_eq!(anonymous.clone().names(), ["greet"]);
    site.run(&["key", "revoke", "desk"]);
    assert!(clients.iter().all(|client| client.list().status == 401));
}

#[test]
fn bad_credentials_are_refused_and_never_taken_for_none() {
    let site = Site::with(&[]);
    let (key, other) = (site.key("one", ADMIN), site.key("two", EDITOR));
    let (_server, url) = site.serve_http(&[]);
    let client = Http::new(&url, OLD);
    for client in [
        client.bearing("cdk_wrong"),
        client.bearing(&key[..key.len() - 1]),
        client.bearing("../keys.lock"),
        client.bearing(""),
        client.with("authorization", &key),
        client.with("authorization", "Basic YTpi"),
        client.with("x-api-key", " "),
        client.bearing(&key).with("x-api-key", &other),
    ] {
        let reply = client.list();
        assert_eq!(reply.status, 401, "{reply:?}");
        assert!(
            reply
                .header("www-authenticate")
                .contains(r#"error="invalid_token""#)
        );
        assert_eq!(client.listen().err().unwrap().status, 401);
    }
}

#[test]
fn revoking_a_key_ends_its_open_streams() {
    let site = Site::with(&[]);
    let (key, (_server, url)) = (site.key("owner", ADMIN), site.serve_http(&[]));
    let streams = ERAS.map(|revision| Http::new(&url, revision).bearing(&key).listen().unwrap());
    site.run(&["key", "revoke", "owner"]);
    for mut stream in streams {
        assert!(stream.all(|message| message.get("method").is_none()));
    }
}

#[test]
fn a_key_is_stored_only_as_a_hash_and_listed_without_its_secret() {
    let site = Site::with(&[]);
    let key = site.key("desk", EDITOR);
    let listed = site.run(&["key", "list"]);
    assert!(
        listed.starts_with("desk") && listed.contains("authenticated (editors)"),
        "{listed}"
    );
    let file = fs::read_dir(site.path("state/keys"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let seen = [
        listed,
        site.run(&["key", "list", "--json"]),
        file.display().to_string(),
        fs::read_to_string(file).unwrap(),
    ];
    assert!(seen.iter().all(|text| !text.contains(&key[8..])));
    assert!(site.fail(&["key", "add", "desk"], 1).contains("already"));
    assert!(
        site.fail(&["key", "revoke", "nobody"], 1)
            .contains("no key named")
    );
    assert!(
        site.fail(&["key", "add", "../up"], 1)
            .contains("can't name a key")
    );
}

#[test]
fn a_key_file_from_a_later_version_lets_nobody_in() {
    let site = Site::with(&[]);
    let (key, (_server, url)) = (site.key("owner", ADMIN), site.serve_http(&[]));
    let file = fs::read_dir(site.path("state/keys"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    fs::write(
        &file,
        fs::read_to_string(&file)
            .unwrap()
            .replace("\"version\": 1", "\"version\": 2"),
    )
    .unwrap();
    assert_eq!(Http::new(&url, NEW).bearing(&key).list().status, 401);
}

#[test]
fn a_foreign_host_or_origin_is_forbidden() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&["--public-url", "https://prompts.example.org/mcp"]);
    for revision in ERAS {
        let client = Http::new(&url, revision);
        let own = format!("http://{}", client.address());
        for (header, value, status) in [
            ("host", "prompts.example.org", 200),
            ("host", "localhost:7411", 200),
            ("origin", "https://prompts.example.org", 200),
            ("origin", &own, 200),
            ("host", "elsewhere.example", 403),
            ("host", "prompts.example.org.elsewhere.example", 403),
            ("host", "localhost.elsewhere.example", 403),
            ("origin", "https://elsewhere.example", 403),
            ("origin", "http://prompts.example.org", 403),
            ("origin", "http://localhost:1", 403),
            ("origin", "null", 403),
        ] {
            let client = client.with(header, value);
            assert_eq!(client.list().status, status, "{header}: {value}");
            assert_eq!(
                client.listen().map_or_else(|reply| reply.status, |_| 200),
                status
            );
        }
    }
}

#[test]
fn require_auth_turns_strangers_away_from_all_but_the_health_check() {
    let site = Site::with(&[("cuedeck.yaml", "server: {require_auth: true}\n")]);
    let (key, (_server, url)) = (site.key("desk", EDITOR), site.serve_http(&[]));
    let client = Http::new(&url, OLD);
    let reply = client.list();
    assert_eq!(
        (reply.status, reply.header("www-authenticate")),
        (401, r#"Bearer realm="cuedeck""#)
    );
    assert_eq!(client.bearing(&key).list().status, 200);
    assert_eq!(
        client
            .at("/healthz")
            .with("host", "balancer.internal")
            .fetch()
            .status,
        200
    );

    let (_server, url) = site.serve_http(&["--require-auth=false"]);
    assert_eq!(Http::new(&url, OLD).list().status, 200);
}
