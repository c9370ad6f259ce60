//! Which folders the command line opens: several `--dir`, a project, and the default.

use crate::folder::{Folder, Run};

fn folder(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new(&[]);
    files
        .iter()
        .for_each(|(path, text)| folder.write(path, text));
    folder
}

fn project() -> Folder {
    folder(&[
        ("README.md", "# Shop\n"),
        ("docs/guide.md", "Read this.\n"),
        (".claude/commands/fix.md", "Fix it.\n"),
        (".agents/skills/tidy/SKILL.md", "Tidy up.\n"),
    ])
}

fn names(run: Run) -> Vec<String> {
    let first_word = |line: &str| line.split(' ').next().map(str::to_owned);
    run.ok().lines().filter_map(first_word).collect()
}

#[test]
fn the_default_is_the_prompts_folder_and_then_the_project() {
    let folder = project();
    let run = folder.run("list");
    assert!(run.err.contains("opened .claude/commands, .agents/skills"));
    assert_eq!(names(run), ["fix", "tidy"]);

    folder.write("prompts/own.yaml", "body: x");
    assert_eq!(names(folder.run("list")), ["own"]);
    assert_eq!(names(folder.run("list --dir .")), ["fix", "own", "tidy"]);
}

#[test]
fn init_in_a_project_writes_a_prompts_folder() {
    let folder = project();
    folder.run("init").ok();
    assert!(folder.path("prompts/cuedeck.yaml").exists());
    assert!(!folder.path("cuedeck.yaml").exists());
}

#[test]
fn an_empty_settings_file_makes_a_project_a_plain_library_again() {
    let folder = project();
    folder.write("cuedeck.yaml", "");
    assert_eq!(names(folder.run("list --dir .")), ["docs-guide"]);
    assert!(folder.run("list").err.contains("commands"));
}

#[test]
fn keys_belong_to_the_project_or_to_the_first_folder() {
    let folder = project();
    let run = |words: &str| {
        let mut command = folder.command(words);
        command.env_remove("CUEDECK_STATE_DIR");
        for variable in ["XDG_STATE_HOME", "APPDATA"] {
            command.env(variable, folder.path("state"));
        }
        Run::from(command.output().expect("the program")).ok()
    };
    run("key add ci");
    folder.write(".cursor/commands/new.md", "New.\n");
    for (flags, has_key) in [
        ("--dir .", true),
        ("--dir . --dir docs", true),
        ("--dir docs --dir .", false),
        ("--dir .claude/commands", false),
    ] {
        let keys = run(&format!("key list {flags}"));
        assert_eq!(keys.contains("ci"), has_key, "{flags}");
    }
}

#[test]
fn folders_are_merged_in_order_wherever_their_flags_stand() {
    let folder = folder(&[
        ("a/same.md", "From a.\n"),
        ("b/same.md", "From b.\n"),
        ("b/other.md", "Other.\n"),
    ]);
    for line in [
        "list --dir a --dir b",
        "--dir a list --dir b",
        "--dir a --dir=b list",
    ] {
        assert_eq!(names(folder.run(line)), ["other", "same"], "{line}");
    }
    let run = folder.run("--dir b render same --dir a");
    assert!(run.err.contains("comes first"), "{}", run.err);
    assert_eq!(run.ok(), "From b.\n");

    let run = folder.run("new extra --dir a --dir missing");
    assert!(run.code == 1 && run.err.contains("missing"), "{}", run.err);
    let setup = folder.run("connect claude-code --dir a --dir b").ok();
    assert_eq!(setup.matches("\"--dir\"").count(), 2);
}

#[test]
fn check_reports_each_folder_s_findings_in_that_folder_s_files() {
    let folder = project();
    let prompt = "{description: d, body: \"{% include 'p.jinja' %}\"}";
    folder.write("prompts/own.yaml", prompt);
    folder.write("prompts/_partials/p.jinja", "ok\n{{ 1 | nope }}");
    folder.write(
        "prompts/cuedeck.yaml",
        "rules: [{path: 'gone/**', access: public}]",
    );
    folder.write("more/cuedeck.yaml", "server: {tools: true}");
    let report = folder.run("check --json --dir . --dir more").json();
    let findings = report["diagnostics"].as_array().expect("a list");
    let has = |code: &str, file: &str, line: u64| {
        findings.iter().any(|it| {
            let path = it["file"].as_str().unwrap_or_default();
            it["code"] == code && path.ends_with(file) && it["line"] == line
        })
    };
    assert!(
        has("unknown-call", "prompts/_partials/p.jinja", 2),
        "{report}"
    );
    assert!(has("unused-rule", "prompts/cuedeck.yaml", 1), "{report}");
    assert!(has("ignored-settings", "more/cuedeck.yaml", 1), "{report}");
}

#[test]
fn a_tilde_that_no_shell_expanded_is_the_home_folder() {
    let folder = folder(&[
        ("home/.claude/commands/mine.md", "Mine.\n"),
        ("home/notes.md", "Notes.\n"),
    ]);
    let mut command = folder.command("list --dir ~");
    command.envs(["HOME", "USERPROFILE"].map(|name| (name, folder.path("home"))));
    assert_eq!(
        names(command.output().expect("the program").into()),
        ["mine"]
    );
}

#[test]
fn a_home_folder_with_no_tool_s_folder_offers_no_documents() {
    let folder = folder(&[
        ("own/mine.md", "Mine.\n"),
        ("home/work/notes.md", "Notes.\n"),
    ]);
    let mut command = folder.command("list --dir own --dir ~");
    command.envs(["HOME", "USERPROFILE"].map(|name| (name, folder.path("home"))));
    assert_eq!(
        names(command.output().expect("the program").into()),
        ["mine"]
    );
}

#[test]
fn exported_prompts_keep_their_plugins_names() {
    let folder = folder(&[
        (".claude-plugin/marketplace.json", "{}"),
        ("plugins/a/commands/go.md", "A.\n"),
        ("plugins/b/commands/go.md", "B.\n"),
    ]);
    folder.run("export --to native --out out").ok();
    assert_eq!(names(folder.run("list --dir out")), ["a_go", "b_go"]);
    assert_eq!(folder.run("export --to native --out .").code, 1);
}
