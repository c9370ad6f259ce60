//! The manual's examples work as printed.
//!
//! A code block whose first line is a comment such as `# prompts/a.yaml`, or that follows the words
//! "In `prompts/a.md`:", is written whole to that file. In a `console` block each `$ cuedeck` line
//! is run, and must print the lines after it.

use std::fs;
use std::path::{Path, PathBuf};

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

/// Both streams, in the order that they were written.
fn as_a_terminal_shows(folder: &Folder, words: &str) -> String {
    let screen = fs::File::create(folder.path("screen")).expect("a file");
    let mut command = folder.command(words);
    command
        .stdout(screen.try_clone().expect("a copy"))
        .stderr(screen);
    command.status().expect("a run");
    folder.read("screen")
}

#[test]
fn files_load_and_commands_print_what_is_shown() {
    let block = Regex::new(
        r"(?ms)^(?:In `(prompts/[^`]+)`:\n\n)?```(\w*)\n((?:# (prompts/[^\n]+))?.*?)^```",
    )
    .expect("a pattern");
    let mut commands = 0;
    for (page, text) in pages() {
        let folder = Folder::starter();
        for found in block.captures_iter(&text) {
            let (language, body) = (&found[2], &found[3]);
            if let Some(path) = found.get(1).or(found.get(4)).map(|path| path.as_str()) {
                folder.write(path, body);
                assert_eq!(folder.run("list").err, "", "{path} in {}", page.display());
            }
            for example in body
                .split("$ cuedeck ")
                .skip(1)
                .filter(|_| language == "console")
            {
                let (words, shown) = example.split_once('\n').expect("a line");
                assert_eq!(
                    as_a_terminal_shows(&folder, words).trim_end(),
                    shown.trim_end(),
                    "`{words}` in {}",
                    page.display()
                );
                commands += 1;
            }
        }
    }
    assert!(commands >= 8);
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
