//! Prompts as tools, for clients that have no prompt support.

use serde_json::{Value, json};

use crate::client::{Client, refusal};
use crate::site::{EDITOR, PUBLIC, Site};

fn call(client: &mut dyn Client, name: &str, arguments: Value) -> Value {
    client.call("tools/call", json!({"name": name, "arguments": arguments}))["result"].take()
}

#[test]
fn tools_are_off_unless_asked_for() {
    Site::with(&[]).each_client(PUBLIC, &[], |client| {
        assert!(refusal(&client.call("tools/list", json!({})), -32601).contains("--tools"));
        refusal(
            &client.call("tools/call", json!({"name": "list_prompts"})),
            -32601,
        );
    });
}

#[test]
fn tools_give_what_the_prompt_methods_give() {
    let site = Site::with(&[("cuedeck.yaml", "server: {tools: true}\n")]);
    site.each_client(EDITOR, &[], |client| {
        let tools = client.call("tools/list", json!({}))["result"]["tools"].take();
        assert_eq!(
            [&tools[0]["name"], &tools[1]["name"]],
            ["list_prompts", "get_prompt"]
        );

        let listed = call(client, "list_prompts", json!({}));
        let listed: Value =
            serde_json::from_str(listed["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(
            listed["prompts"],
            client.call("prompts/list", json!({}))["result"]["prompts"]
        );

        let got = call(
            client,
            "get_prompt",
            json!({"name": "greet", "arguments": {"who": "Ada"}}),
        );
        assert_eq!(
            got["content"],
            json!([{"type": "text", "text": "A friendly hello to Ada"}])
        );

        let refused = call(client, "get_prompt", json!({"name": "greet"}));
        assert_eq!(refused["isError"], true);
        assert_eq!(
            refused["content"][0]["text"],
            client.get("greet", json!({}))["error"]["message"]
        );
    });
}

#[test]
fn a_dialogue_keeps_its_turns() {
    let dialogue = "access: public\nmessages: [{role: user, content: Ask}, {role: assistant, content: Answer}]\n";
    Site::new(&[("dialogue.yaml", dialogue)]).each_client(PUBLIC, &["--tools"], |client| {
        let result = call(client, "get_prompt", json!({"name": "dialogue"}));
        let texts: Vec<_> = result["content"]
            .as_array()
            .unwrap()
            .iter()
            .map(|block| &block["text"])
            .collect();
        assert_eq!(texts, ["[user]", "Ask", "[assistant]", "Answer"]);
    });
}
