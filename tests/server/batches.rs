//! JSON-RPC batches, in the revision that has them.

use serde_json::{Value, json};

use crate::client::{Client, Http, INVALID_PARAMS, OLD, handshake, refusal, request, text_of};
use crate::site::{PUBLIC, Site};

const WITH_BATCHES: &str = "2025-03-26";

fn numbered(id: usize, method: &str, params: Value) -> Value {
    let mut message = request(WITH_BATCHES, method, params);
    message["id"] = id.into();
    message
}

fn notification() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
}

fn completion(id: usize) -> Value {
    let params = json!({"ref": {"type": "ref/prompt", "name": "greet"}, "argument": {"name": "tone", "value": "te"}});
    numbered(id, "completion/complete", params)
}

#[test]
fn each_request_in_a_batch_gets_its_own_response_in_order() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&[]);
    let batch = json!([
        numbered(
            0,
            "prompts/get",
            json!({"name": "greet", "arguments": {"who": "Ada"}})
        ),
        notification(),
        completion(1),
        numbered(2, "prompts/get", json!({"name": "audit"})),
        numbered(3, "ping", json!({})),
        42,
        handshake(WITH_BATCHES),
    ]);
    let mut stdio = site.serve_stdio(WITH_BATCHES, PUBLIC);
    stdio.send(&json!([notification()]).to_string());
    for client in [
        &mut stdio as &mut dyn Client,
        &mut Http::new(&url, WITH_BATCHES),
    ] {
        let replies = client.exchange(&batch.to_string());
        let ids: Vec<_> = replies
            .as_array()
            .unwrap()
            .iter()
            .map(|reply| &reply["id"])
            .collect();
        assert_eq!(json!(ids), json!([0, 1, 2, 3, null, 7]));
        assert_eq!(text_of(&replies[0]), "A friendly hello to Ada");
        assert_eq!(
            replies[1]["result"]["completion"]["values"],
            json!(["terse"])
        );
        refusal(&replies[2], INVALID_PARAMS);
        assert_eq!(replies[3]["result"], json!({}));
        refusal(&replies[4], -32600);
        assert!(refusal(&replies[5], -32600).contains("initialize"));
        refusal(&client.exchange("[]"), -32600);
    }
    let only_notifications =
        Http::new(&url, WITH_BATCHES).post(&json!([notification()]).to_string());
    assert_eq!(
        (only_notifications.status, &*only_notifications.text),
        (202, "")
    );
}

#[test]
fn later_revisions_refuse_a_batch() {
    Site::with(&[]).each_client(PUBLIC, &[], |client| {
        let batch = json!([request(OLD, "prompts/list", json!({}))]);
        assert!(refusal(&client.exchange(&batch.to_string()), -32600).contains(WITH_BATCHES));
    });
}

#[test]
fn a_batch_is_held_to_the_limits_on_completions_and_on_response_size() {
    let site = Site::with(&[(
        "huge.yaml",
        "access: public\nbody: \"{{ 'a' * 12000000 }}\"\n",
    )]);
    let (_server, url) = site.serve_http(&[]);
    let mut client = Http::new(&url, WITH_BATCHES);
    let completions: Value = (0..600).map(completion).collect();
    assert!(
        client
            .exchange(&completions.to_string())
            .to_string()
            .contains("rate limit")
    );

    let gets: Value = (0..4)
        .map(|id| numbered(id, "prompts/get", json!({"name": "huge"})))
        .collect();
    let replies = client.exchange(&gets.to_string());
    assert_eq!(text_of(&replies[2]).len(), 12_000_000);
    assert!(refusal(&replies[3], -31000).contains("32 MiB"));
}
