//! The shapes that a request can have: what changes its answer, and what must not.

use rmcp::model::{CallToolResult, GetPromptResult, ListPromptsResult};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::client::{Client, Http, INVALID_PARAMS, NEW, OLD, Piped, refusal, request};
use crate::site::{PUBLIC, Site};

const HEADER_MISMATCH: i64 = -32020;
const UNSUPPORTED_REVISION: i64 = -32022;
const REVISION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

const RICH: &str = "title: Rich\ndescription: \"A \\\"b\\\"\"\naccess: public\nmessages:\n  - role: assistant\n    content:\n      \
    - {type: audio, data: AAAA, mimeType: audio/wav}\n      - {type: resource_link, uri: 'a://b', name: b}\n      \
    - {type: text, text: Noted, annotations: {priority: 0.5}}\n      - {type: text, text: Plain}\n";

fn greeting() -> Value {
    json!({"name": "greet", "arguments": {"who": "\"é\n\u{1}😀\\", "tone": null}})
}

#[test]
fn members_that_the_server_does_not_use_change_no_answer() {
    Site::with(&[]).each_client(PUBLIC, &["--tools"], |client| {
        for (method, params) in [
            ("prompts/get", greeting()),
            ("prompts/get", json!({"name": "audit"})),
            ("prompts/list", json!({})),
            (
                "tools/call",
                json!({"name": "get_prompt", "arguments": greeting()}),
            ),
        ] {
            let mut message = request(client.revision(), method, params);
            let expected = client.exchange(&message.to_string());
            message["params"]["cursor"] = Value::Null;
            message["params"]["x-unused"] = json!([1, {}]);
            let meta = &mut message["params"]["_meta"];
            meta["progressToken"] = 1.into();
            meta["x-turn"] = json!({"thread": "a", "items": [null, 1.5]});
            assert_eq!(client.exchange(&message.to_string()), expected);
            let with_escapes = message
                .to_string()
                .replace('/', "\\/")
                .replace("greet", "gr\\u0065et");
            assert_eq!(client.exchange(&with_escapes), expected);
        }
    });
}

#[test]
fn results_survive_a_round_trip_through_the_protocols_types() {
    fn check<T: DeserializeOwned + Serialize>(reply: Value) {
        let typed: T = serde_json::from_value(reply["result"].clone()).unwrap();
        assert_eq!(serde_json::to_value(typed).unwrap(), reply["result"]);
    }
    Site::with(&[("rich.yaml", RICH)]).each_client(PUBLIC, &["--tools"], |client| {
        check::<GetPromptResult>(client.get("rich", json!({})));
        check::<GetPromptResult>(client.call("prompts/get", greeting()));
        check::<ListPromptsResult>(client.call("prompts/list", json!({})));
        let tool = json!({"name": "get_prompt", "arguments": {"name": "rich"}});
        check::<CallToolResult>(client.call("tools/call", tool));
    });
}

#[test]
fn a_request_without_a_handshake_needs_a_known_revision_and_capabilities() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&[]);
    let mut stdio = Piped::start(site.command(&["serve"]), NEW);
    let capabilities = "io.modelcontextprotocol/clientCapabilities";
    for (header, meta, code) in [
        (NEW, Value::Null, INVALID_PARAMS),
        (NEW, json!(5), INVALID_PARAMS),
        (NEW, json!([NEW, {}]), INVALID_PARAMS),
        (NEW, json!({REVISION_KEY: NEW}), INVALID_PARAMS),
        (
            NEW,
            json!({REVISION_KEY: NEW, capabilities: 5}),
            INVALID_PARAMS,
        ),
        (
            "soon",
            json!({REVISION_KEY: "soon", capabilities: {}}),
            UNSUPPORTED_REVISION,
        ),
    ] {
        let message = request(OLD, "prompts/list", json!({"_meta": meta})).to_string();
        refusal(&stdio.exchange(&message), code);
        let reply = Http::new(&url, NEW)
            .with("mcp-protocol-version", header)
            .post(&message);
        refusal(&reply.json(), code);
        assert_eq!((reply.status, &reply.json()["id"]), (400, &json!(7)));
    }
}

#[test]
fn headers_must_agree_with_the_body_whatever_else_is_wrong_with_it() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&[]);
    let client = Http::new(&url, NEW);
    let get = request(NEW, "prompts/get", greeting()).to_string();
    let list = request(NEW, "prompts/list", json!({"cursor": "2"})).to_string();
    for (name, value, message) in [
        ("mcp-method", "prompts/list", &get),
        ("mcp-method", "", &get),
        ("mcp-method", "prompts/get", &list),
        ("mcp-name", "audit", &get),
        ("mcp-name", "", &get),
        ("mcp-name", "=?base64?!?=", &get),
        ("mcp-protocol-version", OLD, &get),
        ("mcp-protocol-version", "", &get),
    ] {
        let reply = client.with(name, value).post(message);
        assert!(refusal(&reply.json(), HEADER_MISMATCH).contains(name));
        assert_eq!(reply.status, 400);
    }
    let twice = client.with("mcp-name", "greet").with("mcp-name", "audit");
    assert_eq!(twice.post(&get).status, 400);
    let encoded = client.with("mcp-name", "=?base64?Z3JlZXQ=?=");
    assert_eq!(encoded.post(&get).json(), client.post(&get).json());
}

#[test]
fn each_stateless_result_names_the_server() {
    Site::with(&[]).each_client(PUBLIC, &["--tools"], |client| {
        let info = json!({"name": "cuedeck", "version": env!("CARGO_PKG_VERSION")});
        let expected = (client.revision() == NEW).then_some(&info);
        for reply in [
            client.call("prompts/get", greeting()),
            client.call("prompts/list", json!({})),
            client.call("tools/call", json!({"name": "list_prompts"})),
            client.complete("greet", "tone", ""),
        ] {
            assert_eq!(
                reply["result"]["_meta"].get("io.modelcontextprotocol/serverInfo"),
                expected
            );
        }
    });
}

#[test]
fn an_unknown_method_is_a_404_only_in_the_stateless_revision() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&[]);
    for (revision, method, status) in [
        (OLD, "nothing", 200),
        (NEW, "nothing", 404),
        (NEW, "ping", 404),
    ] {
        let reply =
            Http::new(&url, revision).post(&request(revision, method, json!({})).to_string());
        refusal(&reply.json(), -32601);
        assert_eq!(reply.status, status);
    }
}
