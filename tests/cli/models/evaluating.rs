//! Grading, the judge, the cache, comparisons and reports.

use std::sync::{Arc, Barrier};

use super::mock::Mock;
use super::{User, assert_has, say};

#[test]
fn each_kind_of_expectation_passes_and_fails() {
    let mock = Mock::new("openai", |_, _, reply| {
        reply.answer("[\"two\", \"words\"]\n")
    });
    let cases = [
        (
            "a",
            r"{contains: [two], not_contains: [Two], matches: ['^\[.*\]$'], json: true, max_words: 2}",
        ),
        (
            "b",
            "{contains: [three], not_contains: [words], matches: ['^two'], max_words: 1}",
        ),
        ("c", "{matches: ['(']}"),
        ("ignored", "null"),
    ];
    let user = User::of(&mock, &say(&cases), "");
    assert_eq!(user.results("", "status"), ["pass", "fail", "error"]);
    insta::assert_snapshot!(user.run("eval --no-cache").out);
    assert_has(&user.run("check").out, "`(` is not a regular expression");
}

#[test]
fn answers_are_cached_by_settings_messages_and_repetition() {
    let mock = Mock::new("openai", |_, before, reply| {
        reply.answer(&before.to_string())
    });
    let user = User::of(&mock, &say(&[("a", "{}")]), "");
    assert_eq!(user.results("", "answer"), ["0"]);
    assert_eq!(user.results("--repeat 2", "answer"), ["0", "1"]);
    assert_eq!(user.results("--no-cache", "answer"), ["2"]);
    assert_eq!(user.results("", "answer"), ["0"]);
    user.0.write("prompts/say.yaml", &say(&[("b", "{}")]));
    assert_eq!(user.results("", "answer"), ["3"]);
    user.0.write(
        "config/cuedeck/models.toml",
        &mock.entry("mock", "temperature = 1"),
    );
    assert_eq!(user.results("", "answer"), ["4"]);
}

#[test]
fn repetitions_and_models_are_counted_side_by_side() {
    let mock = Mock::new("openai", |_, before, reply| {
        reply.answer(&before.to_string())
    });
    let models = mock.entry("one", "") + &Mock::echo("gemini").entry("two", "");
    let user = User::new(&say(&[("a", "{not_contains: ['3']}")]), &models);
    let run = user.run("eval -m one -m two --repeat 5");
    assert_has(&run.out, "say     a        4 of 5  5 of 5\n");
    assert_eq!(run.code, 1);
}

#[test]
fn today_s_examples_run_on_a_revision_and_only_the_current_version_decides() {
    let prompt = |body: &str| format!("body: {body}\nexamples: [{{answer: {{contains: [good]}}}}]");
    let mock = Mock::echo("openai");
    let user = User::of(&mock, "body: bad", "");
    user.0.write("prompts/same.yaml", &prompt("still good"));
    user.0.write("prompts/worse.yaml", &prompt("was good"));
    for words in [
        "init",
        "add prompts",
        "-c user.name=test -c user.email=test@localhost commit -m first",
    ] {
        let mut git = std::process::Command::new("git");
        git.args(words.split(' ')).current_dir(user.0.path(""));
        git.env("GIT_CONFIG_GLOBAL", user.0.path("none"));
        assert!(git.output().expect("git").status.success());
    }
    user.0.write("prompts/say.yaml", &prompt("good"));
    user.0.write("prompts/worse.yaml", &prompt("poor"));
    user.0.write("prompts/added.yaml", &prompt("new and good"));
    let run = user.run("eval --against HEAD --no-cache");
    assert_eq!(
        (run.code, mock.seen().len()),
        (1, 6),
        "equal versions share an answer"
    );
    let table = "
prompt  example  mock  HEAD  change
added   1        pass  -     new
same    1        pass  pass  same
say     1        pass  fail  better
worse   1        fail  pass  worse

3 passed, 1 failed, 0 errors
against HEAD: 1 better, 1 worse, 1 new, 1 same
";
    assert_has(&run.out, table);
    assert_eq!(
        user.results("say --against HEAD", "version"),
        ["current", "against"]
    );
    assert_eq!(
        user.results("say --against HEAD", "status"),
        ["pass", "fail"]
    );
    user.run("eval say --against HEAD").ok();
    assert_has(&user.run("eval --against nowhere").err, "nowhere");

    std::fs::remove_file(user.0.path("prompts/say.yaml")).expect("a file");
    let renamed = format!("aliases: [say]\n{}", prompt("good"));
    user.0.write("prompts/tell.yaml", &renamed);
    assert_eq!(
        user.results("tell --against HEAD", "status"),
        ["pass", "fail"],
        "a renamed prompt is compared with its old self"
    );
}

#[test]
fn jobs_run_at_the_same_time() {
    let all_asked = Arc::new(Barrier::new(6));
    let mock = Mock::new("openai", move |_, _, reply| {
        all_asked.wait();
        reply.answer("")
    });
    let user = User::of(&mock, &say(&[("a", "{}")]), "timeout = 60");
    user.run("eval --repeat 6 --jobs 6").ok();
}

#[test]
fn the_judge_gets_the_answer_apart_and_an_unreadable_verdict_is_an_error() {
    let judge = Mock::new("openai", |seen, _, reply| {
        reply.answer(match seen.text().lines().nth(1) {
            Some("good") => r#"{"reason": "It does.", "pass": true}"#,
            Some("bad") => r#"{"reason": "It is vague.", "pass": false}"#,
            _ => "Hard to say.",
        })
    });
    let models = Mock::echo("ollama").entry("m", "") + &judge.entry("j", "");
    let cases = ["good", "bad", "odd"].map(|name| (name, "{judge: [Names the bug]}"));
    let user = User::new(
        &say(&cases),
        &format!("default = 'm'\njudge = 'j'\n{models}"),
    );
    assert_eq!(
        user.results("--jobs 1", "status"),
        ["pass", "fail", "error"]
    );
    let [(role, instructions), (_, answer)] = &judge.seen()[0].messages()[..] else {
        panic!("not two messages");
    };
    assert!(role == "system" && instructions.contains("Names the bug"));
    assert!(!instructions.contains("good") && !answer.contains("Names the bug"));

    assert_has(
        &user.run("eval").out,
        "judge, \"Names the bug\": It is vague.",
    );
    assert_eq!(
        judge.seen().len(),
        4,
        "only the unreadable verdict is asked for again"
    );
}

#[test]
fn an_example_runs_as_its_own_caller_and_a_broken_prompt_is_an_error() {
    let prompt = "access: authenticated\nbody: '{{ persona }}'\nexamples:
  - {as: authenticated, answer: {contains: [authenticated]}}
  - {as: public, answer: {}}";
    let mock = Mock::echo("openai");
    let user = User::of(&mock, prompt, "");
    user.0
        .write("prompts/off.yaml", &format!("enabled: false\n{prompt}"));
    user.0
        .write("prompts/typo.yaml", &prompt.replace("contains", "contians"));
    assert_eq!(user.results("", "status"), ["pass", "error", "error"]);
    assert_eq!(mock.seen().len(), 1);
    assert_has(&user.run("eval sya").err, "did you mean `say`?");
    assert_has(&user.run("eval off").err, "nothing to run");
}

#[test]
fn an_answer_can_neither_drive_the_terminal_nor_break_the_junit_file() {
    let answer = "]]></testcase>&\u{1b}[2J\0\u{9b}\u{ffff}";
    let mock = Mock::new("openai", move |_, _, reply| reply.answer(answer));
    let user = User::of(&mock, &say(&[("a", "{contains: ['<\"']}")]), "");
    let run = user.run("eval --junit out/report.xml");
    assert_has(&run.out, "␛[2J␀�");
    let xml = user.0.read("out/report.xml");
    assert_has(&xml, r#"tests="1" failures="1" errors="0""#);
    assert_has(
        &xml,
        r#"<failure message="does not contain &quot;&lt;&quot;&quot;">"#,
    );
    assert_has(
        &xml,
        "<system-out>]]&gt;&lt;/testcase&gt;&amp;␛[2J␀��</system-out>",
    );
    assert_eq!(user.results("", "answer"), [answer]);
}
