//! An example's values from files in `_examples/`.

use super::mock::Mock;
use super::{User, assert_has};

fn prompt(file: &str) -> String {
    format!(
        "args: [{{name: text, required: true}}]\nbody: '{{{{ args.text }}}}'\nexamples:
  - {{name: a, files: {{text: {file}}}, expect: {{contains: [two]}}, answer: {{contains: [two]}}}}"
    )
}

#[test]
fn a_file_gives_its_value_to_every_command() {
    let user = User::of(&Mock::echo("openai"), &prompt("diffs/big.yaml"), "");
    user.0.write(
        "prompts/_examples/diffs/big.yaml",
        "\u{feff}body: one\r\ntwo\r\n",
    );
    user.run("check").ok();
    assert_eq!(user.run("render say --example a").ok(), "body: one\ntwo\n");
    assert_eq!(user.run("run say --example a").ok(), "body: one\ntwo\n");
    assert_eq!(user.results("", "status"), ["pass"]);
    assert_eq!(user.0.names(""), ["say"]);
}

#[test]
fn a_file_that_is_missing_or_outside_the_folder_is_an_error() {
    let mock = Mock::echo("openai");
    for file in [
        "bgi.diff",
        "../say.yaml",
        "../../config/cuedeck/models.toml",
    ] {
        let user = User::of(&mock, &prompt(file), "");
        user.0.write("prompts/_examples/big.diff", "two");
        let run = user.run("check");
        assert_has(
            &run.out,
            &format!("there is no file `{file}` in _examples/"),
        );
        assert_eq!(run.code, 1);
        assert_eq!(user.results("", "status"), ["error"]);
    }
    assert_eq!(mock.seen().len(), 0);
}

#[test]
fn a_markdown_prompt_of_another_tool_can_have_files_and_answers() {
    let user = User::of(&Mock::echo("openai"), "body: unused", "");
    let example = "{files: {topic: a.txt}, answer: {contains: [About tea]}}";
    let text = format!("---\nexamples: [{example}]\n---\nAbout ${{input:topic}}\n");
    user.0.write("prompts/write.prompt.md", &text);
    user.0.write("prompts/_examples/a.txt", "tea");
    assert_eq!(user.results("", "status"), ["pass"]);
}

#[test]
fn a_prompt_can_not_send_an_example_s_file() {
    let user = User::new(
        "messages: [{role: user, content: [{type: image, file: a.png}]}]",
        "",
    );
    user.0.write("prompts/_examples/a.png", "png");
    assert_has(&user.run("render say").err, "in _assets/");
    user.0.write("prompts/_assets/a.png", "png");
    user.run("render say").ok();
}
