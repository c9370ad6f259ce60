//! Projects: which folders are opened, what their prompts are called, and what is left out.

use serde_json::{Value, json};

use super::*;
use crate::prompt::{Prompt, PromptName};

const SKILL: &str = "---\nname: tidy\ndescription: Tidies up\n---\nTidy up.\n";

/// What a repository has beside its prompts.
const CLUTTER: [(&str, &str); 9] = [
    ("README.md", "# Shop\n"),
    ("AGENTS.md", "Run the tests with these arguments.\n"),
    ("docs/guide.md", "---\ntitle: Guide\n---\nRead this.\n"),
    (
        "package.json",
        r#"{"name": "shop", "scripts": {"prompt": "x"}}"#,
    ),
    ("compose.yaml", "services: {web: {build: {args: [a]}}}\n"),
    ("messages.yaml", "messages: {hello: Hallo}\n"),
    ("tool.yaml", "args: [--fast]\n"),
    (".github/ISSUE_TEMPLATE/bug.yml", "name: Bug\nbody: []\n"),
    ("dist/notes.md", "Built.\n"),
];

fn project(files: &[(&str, &str)]) -> Site {
    Site::new(&[&CLUTTER, files].concat())
}

fn folders(site: &Site) -> Option<String> {
    site.snapshot().project_folders()
}

#[test]
fn every_tool_s_folder_is_opened_and_nothing_else() {
    let site = project(&[
        (".claude/commands/git/a.md", "A"),
        (".claude/commands/README.md", "About these"),
        (".claude/agents/helper.md", "Not a prompt"),
        (".claude/skills/b/SKILL.md", "B"),
        (".claude/skills/b/reference.md", "Part of b"),
        (".agents/skills/c/SKILL.md", "C"),
        (".github/prompts/d.prompt.md", "D"),
        (".github/skills/e/SKILL.md", "E"),
        (".cursor/commands/f.md", "F"),
        (".cursor/skills/g/SKILL.md", "G"),
        (".gemini/commands/h.toml", "prompt = 'H'"),
        (".gemini/skills/i/SKILL.md", "I"),
        (".opencode/commands/j.md", "J"),
        (".opencode/skills/k/SKILL.md", "K"),
        (".codex/skills/l/SKILL.md", "L"),
        (
            "tcms-data/mcp-prompt/m.json",
            r#"{"id": "m", "name": "m", "body": "M"}"#,
        ),
        ("prompts/n.yaml", "body: N"),
        ("prompts/node_modules/x/y.md", "A dependency"),
        ("skills/o/SKILL.md", "O"),
        ("skills/env/pyvenv.cfg", ""),
        ("skills/env/lib/z.md", "An environment"),
        ("config/sync/system.site.yml", "name: Shop"),
        ("commands/build.md", "Only a plugin has this folder"),
    ]);
    let names = site.names(&Caller::admin()).join(" ");
    assert_eq!(names, "b c d e f g git-a h i j k l m n o");
    assert_eq!(site.snapshot().folders().len(), 16);
    assert_eq!(site.problems(), [""; 0]);
}

#[test]
fn settings_or_a_native_prompt_at_the_top_make_a_plain_library() {
    let command = (".claude/commands/fix.md", "Fix it.");
    assert_eq!(
        folders(&project(&[command])).as_deref(),
        Some(".claude/commands")
    );
    for own in [
        ("cuedeck.yaml", ""),
        ("greet.yaml", "body: Hello"),
        ("greet.yaml", "acess: public\nbody: Hello"),
        ("greet.json", r#"{"body": "Hello"}"#),
        ("greet.md", "---\nsyntax: jinja\n---\nHello"),
    ] {
        assert_eq!(folders(&project(&[command, own])), None, "{own:?}");
    }
    let common = [("prompts/a.yaml", "body: x"), ("skills/b/SKILL.md", SKILL)];
    assert_eq!(folders(&project(&common)), None);
}

#[test]
fn what_sync_wrote_is_not_loaded_and_makes_no_project() {
    let site = Site::new(&[
        ("tidy.md", "Tidy up."),
        (".claude/skills/tidy/SKILL.md", SKILL),
        (".claude/skills/tidy/.cuedeck-sync", ""),
        (".claude/skills/.gitignore", "*"),
    ]);
    assert_eq!(folders(&site), None);
    site.write(".claude/skills/mine/SKILL.md", "Mine.");
    assert_eq!(site.names(&Caller::admin()), ["mine"]);
}

#[test]
fn a_plugin_s_name_goes_in_front() {
    let site = project(&[
        (
            ".claude-plugin/plugin.json",
            "\u{feff}{\"name\": \"Dev Kit\"}\r\n",
        ),
        ("commands/review.md", "Review."),
        ("skills/tidy/SKILL.md", SKILL),
        ("agents/helper.md", "Not a prompt"),
    ]);
    assert_eq!(
        site.names(&Caller::admin()),
        ["dev-kit-review", "dev-kit-tidy"]
    );
    assert_eq!(
        site.text(&Caller::admin(), "dev-kit-review", Value::Null),
        "Review.\n"
    );
    let renamed = site.library.rename("commands/review.md".as_ref(), "audit");
    assert_eq!(renamed.expect("a rename"), Path::new("commands/audit.md"));
    assert!(
        site.library
            .rename("commands/audit.md".as_ref(), "tidy")
            .is_err()
    );
}

#[test]
fn a_marketplace_opens_each_plugin_that_is_inside_it() {
    let marketplace = json!({"name": "market", "metadata": {"pluginRoot": "./packs"}, "plugins": [
        {"name": "listed", "source": "./tools/deep/one"},
        {"name": "rooted", "source": "two"},
        {"name": "remote", "source": {"source": "github", "repo": "a/b"}},
        {"name": "outside", "source": "../outside"},
    ]});
    let site = project(&[
        (".claude-plugin/marketplace.json", &marketplace.to_string()),
        ("tools/deep/one/commands/go.md", "1"),
        ("tools/deep/one/README.md", "About it"),
        ("packs/two/skills/go/SKILL.md", "2"),
        (
            "plugins/three/.claude-plugin/plugin.json",
            r#"{"name": "named"}"#,
        ),
        ("plugins/three/commands/go.md", "3"),
        ("plugins/four/.claude-plugin/plugin.json", "{"),
        ("plugins/four/commands/go.md", "4"),
        ("../outside/commands/go.md", "5"),
        ("skills/own/SKILL.md", "6"),
    ]);
    let names = site.names(&Caller::admin());
    assert_eq!(
        names,
        ["four-go", "listed-go", "named-go", "own", "rooted-go"]
    );
    let is_reported = |it: &String| it.starts_with("plugins/four/.claude-plugin/plugin.json:");
    assert!(matches!(&site.problems()[..], [it] if is_reported(it)));
}

#[test]
fn an_identical_copy_of_a_skill_is_one_prompt_and_a_different_one_is_a_clash() {
    let site = project(&[
        (".claude/skills/tidy/SKILL.md", SKILL),
        (".agents/skills/tidy/SKILL.md", &SKILL.replace('\n', "\r\n")),
    ]);
    assert_eq!(site.snapshot().entries().len(), 1);
    assert_eq!(site.problems(), [""; 0]);
    site.write(".agents/skills/tidy/notes.md", "Only this one has notes.");
    assert_eq!(site.snapshot().entries().len(), 2);
    site.write(".claude/skills/tidy/notes.md", "Only this one has votes.");
    assert_eq!(site.snapshot().entries().len(), 2, "only the size is equal");
    site.write(".claude/skills/tidy/notes.md", "Another size");
    assert_eq!(site.snapshot().entries().len(), 2);
    site.write(".claude/skills/tidy/notes.md", "Only this one has notes.");
    assert_eq!(site.snapshot().entries().len(), 1);
    site.write(".agents/skills/tidy/SKILL.md", "Another text.");
    let text = site.text(&Caller::admin(), "tidy", Value::Null);
    assert!(text.starts_with("Tidy up.\n"), "{text}");
    assert!(matches!(&site.problems()[..], [it] if it.contains("comes first")));
}

#[cfg(unix)]
#[test]
fn a_skill_that_links_also_reach_is_one_prompt() {
    let site = project(&[
        (".agents/skills/tidy/SKILL.md", SKILL),
        (".github/skills/tidy/notes.md", "Part of the skill"),
        ("private/plan/SKILL.md", "Not in an opened folder"),
    ]);
    for (link, target) in [
        (".claude/skills/tidy", "../../.agents/skills/tidy"),
        (".claude/skills/plan", "../../private/plan"),
        (".agents/skills/clean", "tidy"),
        (
            ".github/skills/tidy/SKILL.md",
            "../../../.agents/skills/tidy/SKILL.md",
        ),
        (".cursor/skills", "../.agents/skills"),
    ] {
        fs::create_dir_all(site.path(link).with_file_name("")).expect("a folder");
        std::os::unix::fs::symlink(target, site.path(link)).expect("a link");
    }
    assert_eq!(site.names(&Caller::admin()), ["tidy"]);
    assert!(matches!(&site.problems()[..], [it] if it.contains("skills/plan")));
}

#[test]
fn folders_come_and_go_and_a_project_never_turns_into_its_documents() {
    let site = project(&[(".cursor/commands/one.md", "1")]);
    site.write(".claude/commands/two.md", "2");
    assert_eq!(site.names(&Caller::admin()), ["one", "two"]);
    for folder in [".claude", ".cursor"] {
        fs::remove_dir_all(site.path(folder)).expect("a removal");
    }
    assert_eq!(site.names(&Caller::admin()), [""; 0]);
}

#[test]
fn server_settings_are_found_in_any_of_a_project_s_folders() {
    let site = project(&[
        (
            ".claude/commands/cuedeck.yaml",
            "rules: [{path: '**', access: public}]",
        ),
        ("prompts/cuedeck.yaml", "server: {require_auth: true}"),
    ]);
    assert!(site.snapshot().settings().server.require_auth);
}

#[test]
fn a_new_prompt_takes_the_format_of_the_first_folder() {
    for (folder, file) in [
        (".claude/commands", "plan.md"),
        (".agents/skills", "plan/SKILL.md"),
        (".github/prompts", "plan.prompt.md"),
        (".gemini/commands", "plan.toml"),
    ] {
        let site = project(&[
            (&format!("{folder}/.gitkeep"), ""),
            ("prompts/a.yaml", "body: x"),
        ]);
        let prompt = Prompt::new(PromptName::new("plan").expect("a name"), "Plan.\n");
        let draft = site.snapshot().new_draft(&prompt).expect("a draft");
        site.library.save(&draft, false).expect("a save");
        assert!(site.path(folder).join(file).is_file(), "{folder}");
        assert_eq!(site.names(&Caller::admin()), ["a", "plan"]);
    }
}
