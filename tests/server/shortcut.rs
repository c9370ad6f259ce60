//! The short cut and rmcp answer alike. A member of `params` that nobody reads sends a request the long way.

use serde_json::{Value, json};

use crate::client::{Client, ERAS, Http, NEW, OLD, Reply, request};
use crate::site::{ADMIN, PUBLIC, Site};

const RICH: &str = "title: Rich\naccess: public\nmessages:\n  - role: assistant\n    content:\n      \
    - {type: audio, data: AAAA, mimeType: audio/wav}\n      - {type: resource_link, uri: 'a://b', name: b}\n      \
    - {type: text, text: Noted, annotations: {priority: 0.5}}\n      - {type: text, text: Plain}\n";

fn pick<T: Clone>(random: &mut fastrand::Rng, items: &[T]) -> T {
    items[random.usize(..items.len())].clone()
}

/// A request, mostly a sound one, and its twin that only rmcp will answer.
fn twins(random: &mut fastrand::Rng, revision: &str) -> (String, String) {
    let mut message = if random.u8(..4) == 0 {
        request(revision, "prompts/list", json!({}))
    } else {
        let name = pick(
            random,
            &[
                "greet", "greet", "greet", "rich", "audit", "whoami", "nobody",
            ],
        );
        let who = pick(random, &["Ada", "Ada", "", "\"é\n\u{1}😀\\", "{{ 1 }}"]);
        let tone = pick(random, &["formal", "", "", "loud"]);
        request(
            revision,
            "prompts/get",
            json!({"name": name, "arguments": {"who": who, "tone": tone}}),
        )
    };
    message["id"] = pick(
        random,
        &[
            json!(0),
            json!(-3),
            json!(i64::MAX),
            json!("a\"b"),
            json!(""),
        ],
    );
    let meta = |key: &str| format!("io.modelcontextprotocol/{key}");
    let odd_values = [
        json!(OLD),
        json!(NEW),
        json!("soon"),
        json!({}),
        json!(5),
        json!([]),
        Value::Null,
    ];
    match random.u8(..16) {
        0 => message["params"]["_meta"][meta("protocolVersion")] = pick(random, &odd_values),
        1 => message["params"]["_meta"][meta("clientCapabilities")] = pick(random, &odd_values),
        2 => message["params"]["_meta"][meta("clientInfo")] = pick(random, &odd_values),
        3 => message["params"]["_meta"][meta("logLevel")] = pick(random, &odd_values),
        4 => message["params"]["_meta"]["progressToken"] = pick(random, &odd_values),
        5 => message["params"]["_meta"] = pick(random, &odd_values),
        6 => message["params"]["arguments"] = pick(random, &odd_values),
        7 => message["jsonrpc"] = pick(random, &odd_values),
        _ => {}
    }
    let plain = message.to_string();
    message["params"]["x-unused"] = 0.into();
    (plain, message.to_string())
}

#[test]
fn on_stdio() {
    let site = Site::with(&[("rich.yaml", RICH)]);
    let mut random = fastrand::Rng::with_seed(1);
    for revision in ["2024-11-05", "2025-03-26", OLD, NEW] {
        let (mut client, mut successes) = (
            site.serve_stdio(revision, pick(&mut random, &[PUBLIC, ADMIN])),
            0,
        );
        for _ in 0..400 {
            let spoken = pick(&mut random, &[revision, revision, OLD, NEW]);
            let (plain, unusual) = twins(&mut random, spoken);
            let reply = client.exchange(&plain);
            assert_eq!(
                reply,
                client.exchange(&unusual),
                "{plain} in a session at {revision}"
            );
            successes += usize::from(reply.get("result").is_some());
        }
        assert!(
            successes > 50,
            "only {successes} could have taken the short cut"
        );
    }
}

#[test]
fn over_http() {
    let site = Site::with(&[("rich.yaml", RICH)]);
    let (key, (_server, url)) = (site.key("owner", ADMIN), site.serve_http(&[]));
    let clients = ERAS.map(|revision| Http::new(&url, revision));
    let headers = [
        ("x-api-key", &[key.as_str()][..]),
        (
            "accept",
            &[
                "",
                "*/*",
                "text/html",
                "application/json",
                "text/event-stream,application/json",
            ],
        ),
        (
            "content-type",
            &["", "text/plain", "application/json; charset=utf-8"],
        ),
        (
            "mcp-protocol-version",
            &["", "2024-11-05", "2025-03-26", OLD, NEW, "soon"],
        ),
        ("mcp-method", &["", "prompts/get", "prompts/list"]),
        ("mcp-name", &["", "greet", "=?base64?Z3JlZXQ=?="]),
        ("mcp-session-id", &["anything", "0.2024-11-05.old"]),
        ("last-event-id", &["1"]),
        ("origin", &["http://elsewhere.example"]),
    ];
    let (mut random, mut successes) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..2_000 {
        let mut client = pick(&mut random, &clients);
        let changed: Vec<_> = (0..random.u8(..3))
            .map(|_| {
                let (name, values) = pick(&mut random, &headers);
                (name, pick(&mut random, values))
            })
            .collect();
        client = changed
            .iter()
            .fold(client, |client, (name, value)| client.with(name, value));
        let (plain, unusual) = twins(&mut random, client.revision());
        let essence = |mut reply: Reply| {
            reply.headers.remove("date");
            reply.headers.remove("content-length");
            let body = serde_json::from_str(&reply.text).unwrap_or(Value::String(reply.text));
            (reply.status, reply.headers, body)
        };
        let reply = essence(client.post(&plain));
        assert_eq!(
            reply,
            essence(client.post(&unusual)),
            "{plain} with {changed:?}"
        );
        successes += usize::from(reply.2.get("result").is_some());
    }
    assert!(
        successes > 300,
        "only {successes} could have taken the short cut"
    );
}
