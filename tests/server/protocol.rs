//! JSON-RPC and MCP themselves: revisions, junk and ill-typed params.

use serde_json::{Value, json};

use crate::client::{
    Client, ERAS, Http, INVALID_PARAMS, NEW, OLD, handshake, refusal, request, subscription,
    text_of,
};
use crate::site::{PUBLIC, Site};

const WITH_HANDSHAKE: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", OLD];

#[test]
fn junk_gets_the_proper_error_and_serving_goes_on() {
    let too_deep = "[".repeat(5_000);
    Site::with(&[]).each_client(PUBLIC, &[], |client| {
        for (junk, code, id) in [
            ("hello", -32700, Value::Null),
            (r#"{"jsonrpc":"2.0","id":1,"method":"#, -32700, Value::Null),
            (&too_deep, -32700, Value::Null),
            ("[]", -32600, Value::Null),
            ("42", -32600, Value::Null),
            (r#"{"jsonrpc":"2.0","id":1}"#, -32600, json!(1)),
            (
                r#"{"jsonrpc":"2.0","id":"a","method":5}"#,
                -32600,
                json!("a"),
            ),
            (
                r#"{"jsonrpc":"1.0","id":1,"method":"prompts/list"}"#,
                -32600,
                json!(1),
            ),
            (
                r#"{"jsonrpc":"2.0","id":{},"method":"prompts/list"}"#,
                -32600,
                Value::Null,
            ),
            (
                r#"{"jsonrpc":"2.0","id":null,"method":"prompts/list"}"#,
                -32600,
                Value::Null,
            ),
        ] {
            let reply = client.exchange(junk);
            refusal(&reply, code);
            assert_eq!(
                reply.get("id"),
                Some(&id).filter(|id| !id.is_null()),
                "{junk}"
            );
        }
        assert_eq!(client.names(), ["greet"]);
    });
}

#[test]
fn bytes_that_are_not_text_and_blank_lines_leave_stdio_serving() {
    use std::io::Write;
    let site = Site::with(&[]);
    let mut client = site.serve_stdio(OLD, PUBLIC);
    client
        .input
        .as_mut()
        .unwrap()
        .write_all(b"\r\n\n\xff\xfe\0\n")
        .unwrap();
    refusal(&client.output.next().unwrap(), -32700);
    client.send(r#"{"jsonrpc":"2.0","id":9,"result":{}}"#);
    client.send(r#"{"jsonrpc":"2.0","method":"notifications/unheard_of"}"#);
    assert_eq!(
        client.exchange("\u{feff}{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\r")["result"],
        json!({})
    );
}

#[test]
fn ill_typed_params_are_invalid_params_and_an_unknown_method_is_not() {
    Site::with(&[]).each_client(PUBLIC, &["--tools"], |client| {
        let resource = json!({"ref": {"type": "ref/resource", "uri": "a://b"}, "argument": {"name": "a", "value": ""}});
        for (method, params) in [
            ("prompts/get", json!({})),
            ("prompts/get", json!({"name": 5})),
            ("prompts/get", json!({"name": "greet", "arguments": ["Ada"]})),
            ("prompts/get", json!({"name": "greet", "arguments": "Ada"})),
            ("prompts/get", json!(["greet"])),
            ("prompts/list", json!({"cursor": 5})),
            ("prompts/list", json!({"cursor": "second"})),
            ("completion/complete", json!({"ref": "greet"})),
            ("completion/complete", resource),
            ("tools/call", json!({"name": 5})),
            ("tools/call", json!({"name": "get_prompt", "arguments": 5})),
        ] {
            println!("{method} {params}");
            refusal(&client.call(method, params), INVALID_PARAMS);
        }
        for method in ["prompts/delete", "resources/subscribe"] {
            assert_eq!(refusal(&client.call(method, json!({})), -32601), format!("unknown method {method:?}"));
        }
        let code = if client.revision() == NEW { -32601 } else { INVALID_PARAMS };
        refusal(&client.call("initialize", json!({})), code);
    });
}

#[test]
fn every_revision_with_a_handshake_is_agreed_to() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&[]);
    for revision in WITH_HANDSHAKE {
        assert_eq!(site.serve_stdio(revision, PUBLIC).names(), ["greet"]);
        let result =
            &Http::new(&url, revision).exchange(&handshake(revision).to_string())["result"];
        assert_eq!(result["protocolVersion"], revision);
        assert_eq!(
            result["capabilities"],
            json!({
                "completions": {},
                "prompts": {"listChanged": true},
                "resources": {"listChanged": true},
                "extensions": {"io.modelcontextprotocol/skills": {"directoryRead": true}},
            })
        );
    }
    let from_the_past = Http::new(&url, "").exchange(&handshake("2020-01-01").to_string());
    assert_eq!(from_the_past["result"]["protocolVersion"], OLD);
}

#[test]
fn content_that_a_revision_lacks_goes_as_text_or_gets_an_error_that_says_so() {
    let message = |item| format!("access: public\nmessages: [{{role: user, content: [{item}]}}]\n");
    let site = Site::new(&[
        (
            "sound.yaml",
            &message("{type: audio, data: AAAA, mimeType: audio/wav}"),
        ),
        (
            "link.yaml",
            &message("{type: resource_link, uri: 'a://b', name: b}"),
        ),
    ]);
    let (_server, url) = site.serve_http(&[]);
    for revision in WITH_HANDSHAKE {
        // As clients did before the revision had a header: only the session's id comes back.
        let http = Http::new(&url, revision).with("mcp-protocol-version", "");
        let agreed = http.post(&handshake(revision).to_string());
        let mut http = http.with("mcp-session-id", agreed.header("mcp-session-id"));
        for client in [
            &mut site.serve_stdio(revision, &[]) as &mut dyn Client,
            &mut http,
        ] {
            for (name, kind, since) in [
                ("sound", "audio", "2025-03-26"),
                ("link", "resource_link", "2025-06-18"),
            ] {
                let reply = client.get(name, json!({}));
                if revision >= since {
                    assert_eq!(reply["result"]["messages"][0]["content"]["type"], kind);
                } else if name == "link" {
                    assert_eq!(text_of(&reply), "[link: b, a://b]");
                } else {
                    let message = refusal(&reply, INVALID_PARAMS);
                    assert!(
                        [kind, since, revision]
                            .iter()
                            .all(|word| message.contains(word)),
                        "{message}"
                    );
                }
            }
        }
    }
}

#[test]
fn lists_are_marked_private_and_not_to_be_stored() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&[]);
    for revision in ERAS {
        assert_eq!(
            Http::new(&url, revision).list().header("cache-control"),
            "no-store"
        );
    }
    site.each_client(PUBLIC, &["--tools"], |client| {
        for method in ["prompts/list", "tools/list"] {
            assert_eq!(
                client.call(method, json!({}))["result"]["cacheScope"],
                "private"
            );
        }
    });
}

#[test]
fn http_names_what_is_wrong_with_a_request_that_is_not_mcp() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&[]);
    let client = Http::new(&url, OLD);
    assert_eq!(client.at("/").fetch().status, 404);
    assert_eq!(client.with("accept", "text/html").fetch().status, 406);
    assert_eq!(client.with("content-type", "text/plain").list().status, 415);
    assert_eq!(
        client.with("mcp-protocol-version", "soon").list().status,
        400
    );
    assert_eq!(client.send("DELETE", "").status(), 405);
    assert_eq!(Http::new(&url, NEW).fetch().status, 405);
    assert_eq!(client.post("hello").status, 400);
    assert_eq!(
        client
            .post(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#)
            .status,
        202
    );
}

#[test]
fn a_post_is_served_whenever_its_accept_header_allows_the_answer() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&[]);
    for (accept, json, stream) in [
        ("", true, true),
        ("*/*", true, true),
        ("application/*", true, false),
        ("application/json", true, false),
        ("text/html, Application/JSON; q=0.5", true, false),
        ("*/*;q=0, application/json", true, false),
        ("application/json;q=0.0, */*", false, true),
        ("text/event-stream", false, true),
        ("text/html", false, false),
    ] {
        for revision in ERAS {
            let client = Http::new(&url, revision).with("accept", accept);
            let reply = client.list();
            assert_eq!(reply.status, if json { 200 } else { 406 }, "{accept}");
            assert_eq!(reply.json()["id"], 7);
        }
        let refused = Http::new(&url, NEW).with("accept", accept).listen().err();
        assert_eq!(
            refused.map(|reply| reply.status),
            (!stream).then_some(406),
            "{accept}"
        );
    }
}

#[test]
fn a_first_handshake_with_bad_params_is_told_so_and_can_be_tried_again() {
    use std::io::Write;
    use std::process::Stdio;
    let site = Site::with(&[]);
    let mut command = site.command(&["serve"]);
    let mut server = (command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null()))
    .spawn()
    .unwrap();
    let (empty, absent) = (
        request(OLD, "initialize", json!({})),
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize"}),
    );
    writeln!(
        server.stdin.take().unwrap(),
        "{empty}\n{absent}\n{}",
        handshake(OLD)
    )
    .unwrap();
    let output = server.wait_with_output().unwrap().stdout;
    let replies = serde_json::Deserializer::from_slice(&output).into_iter::<Value>();
    let (refused, agreed): (Vec<_>, Vec<_>) = replies
        .map(Result::unwrap)
        .partition(|reply| reply.get("error").is_some());
    assert_eq!(
        (refused.len(), &agreed[0]["result"]["protocolVersion"]),
        (2, &json!(OLD))
    );
    for reply in refused {
        assert_eq!(
            refusal(&reply, INVALID_PARAMS),
            "invalid params for initialize: missing field `protocolVersion`"
        );
    }
}

#[test]
fn on_stdio_an_id_that_is_still_in_flight_is_refused_and_its_request_goes_on() {
    let site = Site::with(&[]);
    let mut client = site.serve_stdio(NEW, PUBLIC);
    let mut list = request(NEW, "prompts/list", json!({}));
    list["id"] = subscription()["id"].clone();
    for second in [subscription(), list] {
        let reply = client.exchange(&second.to_string());
        assert!(refusal(&reply, -32600).contains("not been answered"));
        assert_eq!(reply["id"], second["id"]);
    }
    std::fs::write(
        site.library().join("new.yaml"),
        "access: public\nbody: Hi\n",
    )
    .unwrap();
    assert_eq!(
        client.output.next().unwrap()["method"],
        crate::client::CHANGED
    );
}
