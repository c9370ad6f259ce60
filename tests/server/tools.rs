//! Prompts as tools, for clients that have no prompt support.

use serde_json::{Value, json};

use crate::client::{Client, NEW, refusal};
use crate::site::{EDITOR, PUBLIC, Site};

fn call(client: &mut dyn Client, name: &str, arguments: Value) -> Value {
    client.call("tools/call", json!({"name": name, "arguments": arguments}))["result"].take()
}

fn list_prompts(client: &mut dyn Client) -> Value {
    let result = call(client, "list_prompts", json!({}));
    serde_json::from_str::<Value>(result["content"][0]["text"].as_str().unwrap()).unwrap()["prompts"].take()
}

#[test]
fn the_list_shows_types_defaults_and_only_the_choices_that_the_caller_may_see() {
    let prompt = "access: public\ndescription: Plans a trip\nbody: Go\narguments:\n  \
        - {name: days, type: integer, default: 3}\n  \
        - {name: pace, required: true, choices: [slow, fast]}\n  \
        - {name: city, choices_from: {collection: cities, field: name}}\n";
    let site = Site::new(&[
        ("trip.yaml", prompt),
        ("_content/cities/_collection.yaml", "access: admin\n"),
    ]);
    for number in 0..60 {
        site.write(
            &format!("_content/cities/c{number}.yaml"),
            &format!("name: City {number}\n"),
        );
    }
    site.each_client(PUBLIC, &["--tools"], |client| {
        let arguments = json!([
            {"name": "days", "required": false, "type": "integer", "default": "3"},
            {"name": "pace", "required": true, "type": "string", "choices": ["slow", "fast"]},
            {"name": "city", "required": false, "type": "string", "choices": []},
        ]);
        assert_eq!(
            list_prompts(client),
            json!([{"name": "trip", "description": "Plans a trip", "arguments": arguments}])
        );
    });
    let city = &list_prompts(&mut site.serve_stdio(NEW, &["--tools"]))[0]["arguments"][2];
    assert_eq!(city["choices"].as_array().unwrap().len(), 50);
    assert_eq!(city["moreChoices"], 10);
}

#[test]
fn discovery_declares_tools_because_their_list_is_always_answered() {
    let site = Site::with(&[]);
    let reply = site
        .serve_stdio(NEW, PUBLIC)
        .call("server/discover", json!({}));
    assert_eq!(reply["result"]["capabilities"]["tools"], json!({}));
}

#[test]
fn tools_are_off_unless_asked_for() {
    Site::with(&[]).each_client(PUBLIC, &[], |client| {
        assert_eq!(
            client.call("tools/list", json!({}))["result"]["tools"],
            json!([])
        );
        let reply = client.call("tools/call", json!({"name": "list_prompts"}));
        assert!(refusal(&reply, -32601).contains("--tools"));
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

        let listed = list_prompts(client);
        let names: Vec<_> = listed
            .as_array()
            .unwrap()
            .iter()
            .map(|prompt| &prompt["name"])
            .collect();
        assert_eq!(json!(names), json!(client.names()));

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
