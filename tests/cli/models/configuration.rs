//! Choosing a model, and mistakes in `models.toml`.

use super::mock::Mock;
use super::{KEY, User, assert_has, say};
use crate::folder::Run;

#[test]
fn a_provider_is_reached_through_its_usual_variables() {
    for (api, url, key) in [
        ("openai", "OPENAI_BASE_URL", "OPENAI_API_KEY"),
        ("anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
        ("gemini", "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"),
        ("ollama", "OLLAMA_HOST", ""),
    ] {
        let (mock, user) = (Mock::echo(api), User::new(&say(&[]), ""));
        let mut command = user.command("run say");
        command
            .env(url, &mock.url)
            .env("CUEDECK_MODEL", format!("{api}:llama:1b"));
        if !key.is_empty() {
            let run = Run::from(command.output().expect("a run"));
            assert_has(&run.err, &format!("{key} is not set"));
            command.env(key, KEY);
        }
        assert_eq!(Run::from(command.output().expect("a run")).ok(), "hi");
        let seen = &mock.seen()[0];
        assert_has(&format!("{} {}", seen.path, seen.body), "llama:1b");
    }
}

#[test]
fn a_provider_s_key_is_not_sent_to_another_address() {
    let mock = Mock::echo("openai");
    let user = User::new(&say(&[]), &mock.entry("m", "").replace("key_env", "# "));
    let output = user.command("run say").env("OPENAI_API_KEY", KEY).output();
    Run::from(output.expect("a run")).ok();
    assert!(!mock.seen()[0].headers.contains_key("authorization"));
}

#[test]
fn with_no_model_the_message_shows_how_and_offers_what_is_there() {
    let user = User::new(&say(&[]), "");
    user.0
        .write(&format!("bin/claude{}", std::env::consts::EXE_SUFFIX), "");
    let mut command = user.command("run say");
    command
        .env("PATH", user.0.path("bin"))
        .env("GROQ_API_KEY", KEY);
    let run = Run::from(command.output().expect("a run"));
    for wanted in [
        "models.toml",
        r#"command = ["claude", "-p"]"#,
        "--model groq:MODEL",
    ] {
        assert_has(&run.err, wanted);
    }
    assert!(run.code == 1 && !run.err.contains("codex") && !run.err.contains(KEY));
}

#[test]
fn a_mistake_is_named_and_a_pasted_key_is_not_repeated() {
    let entry = "[models.local]\napi = 'openai'\nmodel = 'm'\nurl = 'http://127.0.0.1:1'";
    for (models, wanted) in [
        (
            format!("default = 'locl'\n{entry}"),
            "did you mean `local`?",
        ),
        (
            format!("{entry}\nkey = '{KEY}'"),
            "models.toml:5: unknown field `key`",
        ),
        (
            format!("{entry}\nkey_env = '{KEY}'"),
            "that `key_env` names is not set",
        ),
        (
            format!("{entry}\ntimeout = '{KEY}'"),
            "models.toml:5: invalid type",
        ),
        (format!("{entry}\ntimeout = -1"), "`timeout` must be"),
        (entry.replace("http://", ""), "`url` must start with http"),
        (
            entry.replace("'openai'", "'opnai'"),
            "expected one of `openai`",
        ),
        ("[models.a]\ncommand = []".to_owned(), "needs a program"),
        (
            format!("{entry}\n[models.b]\ncommand = ['b']"),
            "one of: local, b",
        ),
    ] {
        let run = User::new(&say(&[]), &models).run("run say");
        assert_has(&run.err, wanted);
        assert!(run.code == 1 && !run.err.contains(KEY), "{}", run.err);
    }
}

#[test]
fn the_file_may_have_a_byte_order_mark_and_windows_line_ends() {
    let mock = Mock::echo("ollama");
    let models = format!(
        "\u{feff}{}",
        mock.entry("m", "").trim().replace('\n', "\r\n")
    );
    assert_eq!(User::new(&say(&[]), &models).run("run say").ok(), "hi");
}
