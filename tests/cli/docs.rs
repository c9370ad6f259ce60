//! The manual's examples work as printed.
//!
//! A code block whose first line is a comment such as `# prompts/a.yaml`, or that follows the words
//! "In `prompts/a.md`:", is written whole to that file. In a `console` block each `$` line is run,
//! and must print the lines after it. Each page has a scratch folder, which also stands for `~`. It
//! holds the starter library, unless the page runs `cuedeck init` itself.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

use crate::folder::Folder;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs"))
        .expect("docs")
        .flatten()
        .map(|entry| entry.path());
    let pages = docs
        .chain([root.join("README.md")])
        .filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages
        .map(|path| (path.clone(), fs::read_to_string(path).expect("a page")))
        .collect()
}

/// A `cuedeck` or `git` command that sees none of the developer's own settings.
fn command(folder: &Folder, line: &str) -> Command {
    let mut command = match line.split_once(' ') {
        Some(("cuedeck", words)) => folder.command(words),
        Some(("git", words)) => {
            let mut git = Command::new("git");
            git.current_dir(folder.path("")).env_clear();
            git.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
            git.env("GIT_CONFIG_NOSYSTEM", "1");
            git.args(["-c", "user.name=Test", "-c", "user.email=test@example.org"]);
            git.args(shlex::split(words).expect("closed quotes"));
            git
        }
        _ => panic!("`{line}` runs neither cuedeck nor git"),
    };
    command
        .env_remove("CUEDECK_MODEL")
        .env("XDG_CONFIG_HOME", folder.path(".config"))
        .env("APPDATA", folder.path(".config"));
    command
}

/// Both streams, in the order that they were written.
fn as_a_terminal_shows(folder: &Folder, line: &str) -> String {
    let screen = fs::File::create(folder.path("screen")).expect("a file");
    let mut command = command(folder, line);
    command
        .stdout(screen.try_clone().expect("a copy"))
        .stderr(screen);
    command.status().expect("a run");
    folder.read("screen")
}

#[test]
fn files_load_and_commands_print_what_is_shown() {
    let block = Regex::new(
        r"(?ms)^(?:In `(prompts/[^`]+)`:\n\n)?```(\w*)\n((?:# ((?:prompts|~)/[^\n]+))?.*?)^```",
    )
    .expect("a pattern");
    let shell_prompt = Regex::new(r"(?m)^\$ ").expect("a pattern");
    let duration = Regex::new(r"\b\d+\.\d s\b").expect("a pattern");
    let without_times = |text: &str| duration.replace_all(text.trim_end(), "TIME").into_owned();
    let mut commands = 0;
    for (page, text) in pages() {
        let folder = if text.contains("$ cuedeck init") {
            Folder::new(&[])
        } else {
            Folder::starter()
        };
        for found in block.captures_iter(&text) {
            let (language, body) = (&found[2], &found[3]);
            if let Some(path) = found.get(1).or(found.get(4)).map(|path| path.as_str()) {
                folder.write(path.trim_start_matches("~/"), body);
                assert_eq!(folder.run("list").err, "", "{path} in {}", page.display());
            }
            if language != "console" {
                continue;
            }
            for example in shell_prompt.split(body).skip(1) {
                let (line, shown) = example.split_once('\n').expect("a line");
                assert_eq!(
                    without_times(&as_a_terminal_shows(&folder, line)),
                    without_times(shown),
                    "`{line}` in {}",
                    page.display()
                );
                commands += 1;
            }
        }
    }
    assert!(commands >= 25);
}

#[test]
fn links_lead_somewhere() {
    let link = Regex::new(r"\]\(([^):#]+)[#)]").expect("a pattern");
    for (page, text) in pages() {
        for found in link.captures_iter(&text) {
            assert!(
                page.with_file_name(&found[1]).exists(),
                "{} in {}",
                &found[1],
                page.display()
            );
        }
    }
}

#[test]
fn every_code_is_explained() {
    let schema = Folder::new(&[]).run("schema prompt").json();
    let codes = schema["definitions"]["Code"]["enum"]
        .as_array()
        .expect("the codes");
    for code in codes.iter().filter_map(|code| code.as_str()) {
        assert!(
            include_str!("../../docs/checking.md").contains(&format!("| `{code}` |")),
            "{code}"
        );
    }
}
