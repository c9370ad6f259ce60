//! What each command prints, where, and with which exit code.

use std::process::Stdio;

use serde_json::json;

use crate::folder::{Folder, Run};

#[test]
fn the_starter_library_passes_strictly_and_is_never_written_over() {
    let folder = Folder::starter();
    assert!(
        folder
            .run("check --strict")
            .ok()
            .contains("0 errors, 0 warnings")
    );
    let counts = ["--as public", "--as authenticated", "--group editors", ""]
        .map(|flags| folder.names(flags).len());
    assert_eq!(counts, [6, 8, 9, 10]);
    folder.write("prompts/cuedeck.yaml", "# mine");
    assert_eq!(folder.run("init").code, 1);
    assert_eq!(folder.read("prompts/cuedeck.yaml"), "# mine");
}

#[test]
fn render_gives_the_bytes_on_stdout_and_all_else_on_stderr() {
    let folder = Folder::new(&[
        (
            "p.yaml",
            "access: public\nargs: [{name: a}, {name: home}]\nbody: '{{ args.a }}{{ args.home }}{{ cms.object(\"c\", \"x\").y }}'",
        ),
        ("_content/c/x.yaml", "y: z"),
        ("broken.yaml", "body: ["),
    ]);
    let run = folder.run("render p 'a=x=\x1b y' b=1 --as public");
    assert_eq!((run.code, run.out.as_str()), (0, "x=\x1b y"));
    for remark in [
        "broken.yaml:",
        "`b` is not an argument",
        "withheld: collection c",
    ] {
        assert!(run.err.contains(remark), "{}", run.err);
    }
    folder.write("value.txt", "\u{feff}one\r\ntwo");
    let expected =
        json!({"messages": [{"role": "user", "content": {"type": "text", "text": "one\ntwoz"}}]});
    assert_eq!(
        folder.run("render p --file a=value.txt --json").json(),
        expected
    );
}

#[test]
fn exit_codes_tell_a_problem_from_wrong_usage() {
    let folder = Folder::starter();
    let cases = [
        ("render draft_post --example friendly", 0, ""),
        ("render draft_post", 1, "`title` is required"),
        ("render draft_pots", 1, "did you mean `draft_post`?"),
        ("render site_audit --as public", 1, "its access is admin"),
        ("render draft_post --file title=nowhere", 1, "nowhere"),
        ("list --dir nowhere", 1, "cuedeck init"),
        ("new draft_post", 1, "already holds"),
        ("new cuedeck", 1, "would not be a prompt"),
        ("render draft_post title", 2, "`=`"),
        ("render draft_post title=a title=b", 2, "twice"),
        ("list --as public --group editors", 2, "groups"),
        ("check --client nobody", 2, "claude-code"),
    ];
    for (words, code, said) in cases {
        let run = folder.run(words);
        assert!(
            run.code == code && run.err.contains(said),
            "{words}: {} {}",
            run.code,
            run.err
        );
    }
}

#[test]
fn new_makes_a_closed_prompt_that_passes() {
    let folder = Folder::new(&[]);
    let path = folder
        .run("new 'Triage Issue' --description 'Sort: fast #1'")
        .ok();
    assert_eq!(
        folder.read(path.trim()),
        "description: 'Sort: fast #1'\nbody: |\n  Write the prompt here.\n"
    );
    folder.run("check --strict").ok();
    assert_eq!(
        (
            folder.names("").len(),
            folder.names("--as authenticated").len()
        ),
        (1, 0)
    );
}

#[test]
fn access_gives_each_callers_reason() {
    let folder = Folder::starter();
    insta::assert_snapshot!(folder.run("access").ok());
    let table = folder.run("access --json").json();
    let brief = table["prompts"]
        .as_array()
        .and_then(|all| all.iter().find(|it| it["name"] == "outline_brief"))
        .expect("a row");
    let reason = "via collection briefs, which is authenticated; group editors grants it";
    assert_eq!(
        brief["callers"][2],
        json!({"persona": "authenticated", "groups": ["editors"], "allowed": true, "reason": reason})
    );
}

#[test]
fn an_empty_library_points_to_other_tools_folders() {
    let run = Folder::new(&[(".claude/commands/a.md", "x")]).run("list");
    assert!(
        run.code == 0 && run.err.contains(".claude/commands"),
        "{}",
        run.err
    );
}

#[test]
fn a_files_control_codes_never_reach_a_report() {
    let folder = Folder::new(&[
        (
            "p.yaml",
            r#"{description: "a\e[2Jb", target: "\e]0;x\a", body: x}"#,
        ),
        ("q.md", "---\nacess: \x1b[2J\n---"),
    ]);
    for words in ["list", "check", "access", "render nothing"] {
        let run = folder.run(words);
        assert!(!(run.out + &run.err).contains(['\x1b', '\x07']), "{words}");
    }
}

#[test]
fn colour_follows_the_environment() {
    let folder = Folder::new(&[("p.yaml", "body: x")]);
    let coloured = |variables: &[&str]| {
        let output = folder
            .command("check")
            .envs(variables.iter().map(|name| (name, "1")))
            .output()
            .expect("the program");
        output.stdout.contains(&0x1b)
    };
    assert_eq!(
        [
            coloured(&[]),
            coloured(&["CLICOLOR_FORCE"]),
            coloured(&["CLICOLOR_FORCE", "NO_COLOR"])
        ],
        [false, true, false]
    );
}

#[test]
fn a_reader_that_stops_early_ends_the_run_quietly() {
    let folder = Folder::new(&[("p.md", &"line\n".repeat(100_000))]);
    for words in ["render p", "render p --json", "completions zsh", "man"] {
        let mut child = folder
            .command(words)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("the program");
        drop(child.stdout.take());
        let run = Run::from(child.wait_with_output().expect("an end"));
        assert_eq!((run.code, run.err.as_str()), (0, ""), "{words}");
    }
}

#[test]
fn schemas_completions_and_the_man_page_come_from_the_program() {
    let folder = Folder::new(&[]);
    for (kind, key) in [
        ("prompt", "messages"),
        ("settings", "rules"),
        ("collection", "hidden_fields"),
        ("view", "where"),
    ] {
        let schema = folder.run(&format!("schema {kind}")).json();
        assert!(
            schema["properties"][key].is_object() && schema["additionalProperties"] == false,
            "{kind}"
        );
    }
    assert!(folder.run("completions bash").ok().contains("--strict"));
    assert!(folder.run("man").ok().contains(".TH cuedeck"));
    assert!(folder.run("man key add").ok().contains("group"));
}
