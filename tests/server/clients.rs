//! Replies that are adapted to a client, on each transport and in `render --client`.

use serde_json::{Value, json};

use crate::client::{Client, Http, INVALID_PARAMS, NEW, OLD, handshake, refusal, request, text_of};
use crate::site::Site;

const GEMINI: &str = "gemini-cli-mcp-client";
const JOINER: char = '\u{2060}';

const LIBRARY: &[(&str, &str)] = &[
    ("cuedeck.yaml", "rules: [{path: '*', access: public}]\n"),
    ("_content/blog/_collection.yaml", "access: public\n"),
    ("_content/blog/a.yaml", "title: 'Save $5 !`touch x`'\n"),
    (
        "post.yaml",
        "args: [{name: a, required: true}, {name: b}]\n\
         body: '{{ args.b }}0 {{ cms.object(\"blog\", \"a\").title }} {{ args.a }}'\n",
    ),
    (
        "tone.yaml",
        "args: [{name: tone, choices: [dry]}]\nbody: Be {{ args.tone }}.\n",
    ),
    (
        "talk.yaml",
        "messages:\n\
         - {role: user, content: [Read, {type: resource, resource: {uri: 'a://r', text: this}}]}\n\
         - {role: assistant, content: Done}\n\
         - {role: user, content: {type: resource_link, uri: 'a://l', name: more}}\n",
    ),
    (
        "photo.yaml",
        "messages: [{role: user, content: [See, {type: image, mimeType: image/png, data: AAAA}]}]\n",
    ),
    ("fix.md", "Fix $ARGUMENTS.\n"),
    (
        "secret.yaml",
        "access: admin\nargs: [{name: n, type: integer}]\nbody: x\n",
    ),
];

/// Sends one request as the client `name`, in a request that carries the name itself.
fn call_as(client: &mut dyn Client, name: &str, method: &str, params: Value) -> Value {
    let message = request(NEW, method, params).to_string();
    client.exchange(&message.replace("tester", name))
}

fn get_as(site: &Site, client: &str, prompt: &str, values: Value) -> Value {
    let params = json!({"name": prompt, "arguments": values});
    let mut server = site.serve_stdio(NEW, &["--as", "public"]);
    call_as(&mut server, client, "prompts/get", params)
}

#[test]
fn each_client_gets_what_render_shows_for_it_on_both_transports() {
    let site = Site::new(LIBRARY);
    let (_server, url) = site.serve_http(&["--tools"]);
    let mut stdio = site.serve_stdio(NEW, &["--tools"]);
    let one_text = "[user]\nRead\n\n[resource: a://r]\nthis\n[end of resource]\n\n\
        [assistant]\nDone\n\n[user]\n[link: more, a://l]";
    for (id, name, method, count) in [
        ("claude-code", "claude-code", "prompts/get", 4),
        ("gemini", GEMINI, "prompts/get", 1),
        ("opencode", "opencode", "prompts/get", 1),
        ("opencode", "opencode", "tools/call", 1),
        ("goose", "goose-cli", "prompts/get", 3),
        ("codex", "codex-mcp-client", "tools/call", 4),
        ("copilot", "copilot-cli", "tools/call", 1),
        ("cline", "@cline/core", "tools/call", 3),
    ] {
        let shown = site.run(&["render", "talk", "--client", id, "--json"]);
        let shown = serde_json::from_str::<Value>(&shown).unwrap()["messages"].take();
        let messages = shown.as_array().unwrap();
        assert_eq!(messages.len(), count, "{id}: {shown}");
        if count == 1 {
            assert_eq!(shown[0]["content"]["text"], one_text);
        }
        let (params, member, expected) = match method {
            "prompts/get" => (json!({"name": "talk"}), "messages", shown.clone()),
            _ => (
                json!({"name": "get_prompt", "arguments": {"name": "talk"}}),
                "content",
                messages.iter().map(|it| it["content"].clone()).collect(),
            ),
        };
        let old = Http::new(&url, OLD);
        let agreed = old.post(&handshake(OLD).to_string().replace("tester", name));
        let mut old = old.with("mcp-session-id", agreed.header("mcp-session-id"));
        for reply in [
            call_as(&mut stdio, name, method, params.clone()),
            call_as(&mut Http::new(&url, NEW), name, method, params.clone()),
            old.call(method, params.clone()),
        ] {
            assert_eq!(reply["result"][member], expected, "{id}");
        }
    }
}

#[test]
fn opencode_gets_its_placeholders_back_and_no_directive_from_content_or_a_value() {
    let site = Site::new(LIBRARY);
    let text =
        |client, values| text_of(&get_as(&site, client, "post", values)).replace(JOINER, "·");
    let placeholders = json!({"a": "$1", "b": "$2"});
    assert_eq!(
        text("opencode", placeholders.clone()),
        "$2·0 Save $·5 !·`touch x` $1"
    );
    assert_eq!(
        text("opencode", json!({"a": "!`id`"})),
        "0 Save $·5 !·`touch x` !·`id`"
    );
    assert_eq!(text("other", placeholders), "$20 Save $5 !`touch x` $1");
    let shown = site.run(&["render", "post", "--client", "opencode"]);
    assert_eq!(shown.replace(JOINER, "·"), "$2·0 Save $·5 !·`touch x` $1");
}

#[test]
fn opencode_is_sent_to_the_tool_whenever_a_prompt_needs_the_value() {
    let site = Site::new(&[
        ("_partials/p", "{{ args.a }}"),
        ("_partials/q", "{{ args.a|upper }}"),
    ]);
    let cases = [
        (false, "jinja", "{name: a}", "{% include 'p' %}"),
        (false, "twig", "{name: a}", "{% include 'p' %}"),
        (true, "jinja", "{name: a}", "{% include 'q' %}"),
        (true, "jinja", "{name: a, default: b}", "{{ args.a }}"),
        (true, "jinja", "{name: a, type: integer}", "{{ args.a }}"),
        (true, "jinja", "{name: a}", "{% if args.a %}x{% endif %}"),
        (
            true,
            "jinja",
            "{name: a}",
            "{% set b = args.a %}{{ b }}{{ b|length }}",
        ),
        (
            true,
            "jinja",
            "{name: a}",
            "{% filter upper %}{{ args.a }}{% endfilter %}",
        ),
        (
            true,
            "jinja",
            "{name: a}",
            "{% for k in args %}{{ args[k]|upper }}{% endfor %}",
        ),
        (true, "twig", "{name: a}", "{{ include('p')|upper }}"),
        (
            true,
            "twig",
            "{name: a}",
            "{% set b %}{{ args.a }}{% endset %}{{ b|upper }}",
        ),
    ];
    for (number, (_, syntax, argument, body)) in cases.iter().enumerate() {
        let file = format!("syntax: {syntax}\nargs: [{argument}]\nbody: |-\n  {body}\n");
        site.write(&format!("n{number}.yaml"), &file);
    }
    let mut server = site.serve_stdio(NEW, &[]);
    for (number, (needs_value, _, _, body)) in cases.into_iter().enumerate() {
        let params = json!({"name": format!("n{number}"), "arguments": {"a": "$1"}});
        let reply = call_as(&mut server, "opencode", "prompts/get", params);
        let text = text_of(&reply);
        match needs_value {
            true => assert!(
                text.contains("get_prompt") && text.contains("a: $1\n"),
                "{body}"
            ),
            false => assert_eq!(text, "$1", "{body}"),
        }
    }
}

#[test]
fn opencode_still_has_its_choices_checked_and_learns_nothing_of_a_hidden_prompt() {
    let site = Site::new(LIBRARY);
    let wrong = get_as(&site, "opencode", "tone", json!({"tone": "wet"}));
    assert!(refusal(&wrong, INVALID_PARAMS).contains("one of: dry"));
    let get = |name| get_as(&site, "opencode", name, json!({"n": "$1"}));
    assert_eq!(get("secret"), get("absent"));
}

#[test]
fn content_with_no_text_form_is_an_error_that_the_user_gets_to_see() {
    let site = Site::new(LIBRARY);
    for client in [GEMINI, "goose-cli"] {
        let reply = get_as(&site, client, "photo", json!({}));
        assert!(refusal(&reply, INVALID_PARAMS).contains("image content"));
    }
    let reply = get_as(&site, "opencode", "photo", json!({}));
    assert!(text_of(&reply).contains("error, and do nothing else: prompt photo holds image"));
    assert!(
        site.fail(&["render", "photo", "--client", "opencode"], 1)
            .contains("image")
    );
}

#[test]
fn a_prompt_that_is_kept_from_models_is_not_sent_to_the_tool_or_counted_for_it() {
    let file = "---\naccess: public\ndisable-model-invocation: true\nsyntax: jinja\narguments: [{name: to}]\n---\nShip to {{ args.to|upper }}.\n";
    let site = Site::new(&[("ship.md", file)]);
    let reply = get_as(&site, "opencode", "ship", json!({"to": "$1"}));
    assert!(
        text_of(&reply).contains("error, and do nothing else: prompt ship has disable-"),
        "{reply}"
    );
    let refused = site.fail(&["render", "ship", "--client", "codex"], 1);
    assert!(refused.contains("disable-model-invocation"), "{refused}");
    for (client, count) in [("codex", "gets 0 prompts"), ("gemini", "gets 1 prompt")] {
        let notes = site.command(&["connect", client]).output().unwrap().stderr;
        assert!(
            String::from_utf8(notes).unwrap().contains(count),
            "{client}"
        );
    }
}

#[test]
fn gemini_is_told_that_a_commands_input_is_required_and_may_send_none() {
    let site = Site::new(LIBRARY);
    let mut server = site.serve_stdio(NEW, &[]);
    for (client, is_required) in [(GEMINI, true), ("claude-code", false)] {
        let listed = call_as(&mut server, client, "prompts/list", json!({}));
        let prompts = &listed["result"]["prompts"];
        assert_eq!(prompts[0]["arguments"][0]["required"], is_required);
        assert_eq!(prompts[2]["arguments"][1]["required"], false);
    }
    let reply = get_as(&site, GEMINI, "fix", json!({"arguments": ""}));
    assert_eq!(text_of(&reply), "Fix .\n");
}
