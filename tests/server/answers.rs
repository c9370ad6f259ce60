//! What callers get: the same from every door, and exactly what they asked for.

use serde_json::{Value, json};

use crate::client::{Client, INVALID_PARAMS, OLD, Piped, refusal, request, text_of};
use crate::site::{ADMIN, EDITOR, PUBLIC, Site};

const DIALOGUE: &str = r#"
description: A dialogue that differs by caller.
access: public
arguments: [{name: topic, required: true}, {name: count, type: integer, default: 2}]
messages:
  - role: user
    content:
      - {type: text, text: "{{ persona }} asks of {{ args.topic }}, {{ args.count + 1 }} times:\n\t\"é\u2028😀\" "}
      - {type: image, data: AAAA, mimeType: image/png}
      - {type: resource, resource: {uri: "note://{{ args.count }}", mimeType: text/plain, text: Notes}}
  - role: assistant
    content: "{% for post in cms.collection.objects('blog') %}{{ post.title }};{% endfor %} done"
"#;

#[test]
fn render_stdio_and_http_give_the_same_messages_to_the_same_caller() {
    let site = Site::with(&[
        ("dialogue.yaml", DIALOGUE),
        ("cuedeck.yaml", "groups: {editors: [blog]}\n"),
        ("_content/blog/_collection.yaml", "access: authenticated\n"),
        ("_content/blog/a.yaml", "title: Published\n"),
        ("_content/blog/b.yaml", "title: Unfinished\ndraft: true\n"),
    ]);
    for (caller, posts) in [
        (PUBLIC, " done"),
        (EDITOR, "Published; done"),
        (ADMIN, "Published;Unfinished; done"),
    ] {
        let printed = |words: &[&str]| -> Value {
            serde_json::from_str(&site.run(&[words, &["--json"], caller].concat())).unwrap()
        };
        let (rendered, listed) = (
            printed(&["render", "dialogue", "topic=tides"]),
            printed(&["list"]),
        );
        assert_eq!(rendered["messages"][3]["content"]["text"], posts);
        site.each_client(caller, &[], |client| {
            let reply = client.get("dialogue", json!({"topic": "tides"}));
            assert_eq!(reply["result"]["messages"], rendered["messages"]);
            let reply = client.call("prompts/list", json!({}));
            assert_eq!(reply["result"]["prompts"], listed["prompts"]);
        });
    }
}

#[test]
fn each_caller_lists_what_it_may_get() {
    let site = Site::with(&[("off.yaml", "enabled: false\naccess: public\nbody: Off\n")]);
    for (caller, names) in [
        (PUBLIC, &["greet"][..]),
        (EDITOR, &["greet", "whoami"]),
        (ADMIN, &["audit", "greet", "whoami"]),
    ] {
        site.each_client(caller, &[], |client| assert_eq!(client.names(), names));
    }
}

#[test]
fn a_hidden_prompt_is_answered_like_a_missing_one_by_every_method() {
    let site = Site::with(&[]);
    let ask = |site: &Site| {
        let mut replies = Vec::new();
        site.each_client(EDITOR, &["--tools"], |client| {
            let tool = json!({"name": "get_prompt", "arguments": {"name": "audit"}});
            replies.push(client.get("audit", json!({"area": "wrong"})));
            replies.push(client.complete("audit", "area", ""));
            replies.push(client.call("tools/call", tool));
        });
        replies
    };
    let hidden = ask(&site);
    std::fs::remove_file(site.library().join("audit.yaml")).unwrap();
    assert_eq!(hidden, ask(&site));
    refusal(&hidden[0], INVALID_PARAMS);
    refusal(&hidden[1], INVALID_PARAMS);
    assert_eq!(hidden[2]["result"]["isError"], true);
}

#[test]
fn a_value_arrives_exactly_as_it_was_given() {
    let site = Site::with(&[]);
    site.each_client(PUBLIC, &[], |client| {
        for value in [
            "{{ a.b }}",
            "a < b & c",
            "{% raw %}",
            "1.10",
            "\"\\\r\n\u{0}\u{1b}[0m😀",
            "$HOME",
        ] {
            let reply = client.get("greet", json!({"who": value}));
            assert_eq!(text_of(&reply), format!("A friendly hello to {value}"));
        }
    });
}

#[test]
fn json_numbers_and_booleans_are_taken_as_they_were_written() {
    let site = Site::with(&[]);
    site.each_client(PUBLIC, &[], |client| {
        for written in [
            "1.10",
            "123456789012345678901234567890",
            "1e3",
            "-0",
            "true",
        ] {
            let params = json!({"name": "greet", "arguments": {"who": "VALUE"}});
            let message = request(client.revision(), "prompts/get", params).to_string();
            let reply = client.exchange(&message.replace("\"VALUE\"", written));
            assert_eq!(text_of(&reply), format!("A friendly hello to {written}"));
        }
    });
}

#[test]
fn absent_and_null_arguments_are_the_same_as_none() {
    Site::with(&[]).each_client(ADMIN, &[], |client| {
        for name in ["audit", "greet"] {
            let with_none = client.get(name, json!({}));
            assert_eq!(client.call("prompts/get", json!({"name": name})), with_none);
            assert_eq!(client.get(name, Value::Null), with_none);
        }
        assert_eq!(client.text("audit"), "SECRET");
    });
}

#[test]
fn a_bad_argument_is_refused_by_name() {
    Site::with(&[("dialogue.yaml", DIALOGUE)]).each_client(PUBLIC, &[], |client| {
        for (name, arguments, culprit) in [
            ("greet", json!({}), "who"),
            ("greet", json!({"who": ""}), "who"),
            ("greet", json!({"who": null}), "who"),
            ("greet", json!({"who": ["Ada"]}), "who"),
            ("greet", json!({"who": "Ada", "tone": "Formal"}), "tone"),
            (
                "dialogue",
                json!({"topic": "tides", "count": "1.5"}),
                "count",
            ),
            ("dialogue", json!({"topic": "tides", "count": 1.5}), "count"),
        ] {
            let reply = client.get(name, arguments);
            assert!(refusal(&reply, INVALID_PARAMS).contains(culprit), "{reply}");
        }
    });
}

#[test]
fn an_argument_is_never_filled_from_the_environment() {
    let prompt = "arguments: [{name: path}, {name: user}, {name: home}]\n\
                  body: '[{{ args.path }}{{ args.user }}{{ args.home }}]'\n";
    let site = Site::new(&[("where.yaml", prompt)]);
    let mut command = site.command(&["serve"]);
    command
        .envs(["PATH", "USER", "HOME", "path", "user", "home"].map(|name| (name, site.library())));
    assert_eq!(Piped::start(command, OLD).text("where"), "[]");
}

#[test]
fn a_broken_file_is_reported_on_stderr_and_the_rest_are_served() {
    let site = Site::with(&[("broken.yaml", "access: public\nbody: fine\nacess: admin\n")]);
    let mut client = site.serve_stdio(OLD, &[]);
    assert_eq!(client.names(), ["audit", "greet", "whoami"]);
    client.server.wait_for_log("broken.yaml:3");
}

#[test]
fn three_hundred_prompts_are_one_page_in_name_order() {
    let site = Site::new(&[]);
    let names: Vec<_> = (0..300).map(|number| format!("p{number:03}")).collect();
    for (folder, name) in ["z", "a"].iter().cycle().zip(&names) {
        site.write(
            &format!("{folder}/{name}.yaml"),
            "access: public\nbody: Text\n",
        );
    }
    site.each_client(PUBLIC, &[], |client| {
        assert_eq!(client.names(), names);
        assert_eq!(
            client.call("prompts/list", json!({}))["result"].get("nextCursor"),
            None
        );
    });
}

#[test]
fn completion_suggests_at_most_a_hundred_values() {
    let choices: Vec<_> = (0..150).map(|number| format!("v{number:03}")).collect();
    let many = json!({"access": "public", "arguments": [{"name": "pick", "choices": choices}], "body": "Text"});
    Site::with(&[("many.yaml", &many.to_string())]).each_client(PUBLIC, &[], |client| {
        let few = json!({"values": ["formal"], "total": 1, "hasMore": false});
        assert_eq!(
            client.complete("greet", "tone", "fo")["result"]["completion"],
            few
        );
        let first = json!({"values": choices[..100], "total": 150, "hasMore": true});
        assert_eq!(
            client.complete("many", "pick", "")["result"]["completion"],
            first
        );
        assert_eq!(
            client.complete("greet", "who", "A")["result"]["completion"]["values"],
            json!([])
        );
    });
}

#[test]
fn only_an_admin_is_shown_paths_and_source_in_an_error() {
    let failing = "access: public\nbody: '{{ 1 // 0 }} SOURCE'\n";
    let site = Site::new(&[("inner/failing.yaml", failing)]);
    for caller in [PUBLIC, EDITOR, ADMIN] {
        site.each_client(caller, &[], |client| {
            let reply = client.get("failing", json!({}));
            let message = refusal(&reply, -32603);
            assert_eq!(
                message.contains("failing.yaml"),
                caller == ADMIN,
                "{message}"
            );
            assert!(caller == ADMIN || !message.contains("SOURCE"), "{message}");
        });
    }
}
