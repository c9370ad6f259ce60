//! What each API is sent, and what `run` prints.

use std::io::Read;
use std::process::Stdio;
use std::sync::{Arc, Barrier};

use super::mock::{APIS, Mock};
use super::{KEY, User, assert_has, say};

const TURNS: &str = r#"
access: public
messages:
  - {role: user, content: "  As {{ persona }}:\té \n\n"}
  - {role: assistant, content: Go on.}
  - {role: user, content: "<b>\"last\"</b>\n"}
"#;

#[test]
fn each_api_gets_the_rendered_messages_and_the_exact_model_name() {
    let expected = [
        ("/chat/completions", "authorization"),
        ("/v1/messages", "x-api-key"),
        (
            "/v1beta/models/qwen3-max:streamGenerateContent?alt=sse",
            "x-goog-api-key",
        ),
        ("/api/chat", "authorization"),
    ];
    for (api, (path, key_header)) in APIS.into_iter().zip(expected) {
        let mock = Mock::echo(api);
        let user = User::of(&mock, TURNS, "temperature = 0.25\nmax_tokens = 321");
        let run = user.run("run say --as public");
        assert_has(&run.err, "11 tokens in, 7 out");
        assert_eq!(run.ok(), "<b>\"last\"</b>\n", "{api}");

        let seen = &mock.seen()[0];
        let rendered = user.run("render say --as public --json").json();
        let rendered = rendered["messages"].as_array().expect("messages").iter();
        let text = |it: &serde_json::Value| it.as_str().expect("text").to_owned();
        let rendered = rendered.map(|it| (text(&it["role"]), text(&it["content"]["text"])));
        assert_eq!(seen.messages(), Vec::from_iter(rendered), "{api}");
        assert_eq!(seen.path, path);
        assert_has(&seen.headers[key_header], KEY);
        assert!(
            api == "gemini" || seen.body["model"] == "qwen3-max",
            "{api}"
        );
        let body = seen.body.to_string().to_lowercase();
        assert!(body.contains("0.25") && body.contains("321"), "{body}");
        assert!(
            !body.contains("effort") && !body.contains("think"),
            "{body}"
        );
    }
}

#[test]
fn the_first_words_are_printed_before_the_answer_ends() {
    let printed = Arc::new(Barrier::new(2));
    let waiting = printed.clone();
    let mock = Mock::new("openai", move |_, _, reply| {
        reply.start()?;
        reply.piece("first")?;
        waiting.wait();
        reply.end("stop")
    });
    let user = User::of(&mock, &say(&[]), "");
    let mut command = user.command("run say");
    let mut child = command.stdout(Stdio::piped()).spawn().expect("the program");
    let mut first = [0; 5];
    let stdout = child.stdout.as_mut().expect("stdout");
    stdout.read_exact(&mut first).expect("the first piece");
    printed.wait();
    assert!(child.wait().expect("an exit").success());
    assert_eq!(&first, b"first");
}

#[test]
fn content_that_an_api_would_drop_is_refused() {
    let mock = Mock::echo("anthropic");
    let user = User::of(&mock, "", "");
    user.0.write("prompts/_assets/a.png", "png");
    user.0.write("prompts/_assets/a.wav", "wav");
    let run = |role: &str, kind: &str, file: &str| {
        let content = format!("{{type: {kind}, file: {file}}}");
        let prompt = format!(
            "messages: [{{role: {role}, content: [{content}]}}, {{role: user, content: hi}}]"
        );
        user.0.write("prompts/say.yaml", &prompt);
        user.run("run say")
    };
    assert_has(
        &run("assistant", "image", "a.png").err,
        "holds image/png data",
    );
    assert_has(
        &run("user", "audio", "a.wav").err,
        "the anthropic API does not take",
    );
    assert_eq!(mock.seen().len(), 0);
    run("user", "image", "a.png").ok();
    assert_has(&mock.seen()[0].body.to_string(), "cG5n");
}

#[test]
fn nothing_is_sent_for_a_refused_prompt_or_by_another_command() {
    let mock = Mock::echo("openai");
    let user = User::of(&mock, &say(&[("a", "{judge: [Good]}")]), "");
    assert_eq!(user.run("run say --as public").code, 1);
    user.run("check").ok();
    user.run("render say --example a").ok();
    assert_eq!(mock.seen().len(), 0);
}
