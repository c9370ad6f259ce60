//! Real git works in a library while it is served.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::client::{Client, NEW};
use crate::site::{PUBLIC, Process, Site, until_true};

/// A command for git to run. It reports that it has started, and waits until the test releases it.
const PAUSE: &str = "touch ../paused; while [ -e ../paused ]; do sleep 0.02; done";
const OPEN: &str = "access: public\nbody: open\n";
const CLOSED: &str = "access: admin\nbody: open\n";

fn git(site: &Site, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(site.library()).env_clear();
    command.env("PATH", std::env::var_os("PATH").unwrap());
    command.env("GIT_CONFIG_NOSYSTEM", "1");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.org"]);
    command.args(arguments);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    command
}

pub fn run(site: &Site, arguments: &[&str]) {
    let mut process = Process::start(&mut git(site, arguments));
    assert!(process.wait().success(), "{}", process.log());
}

fn commit(site: &Site, files: &[(&str, &str)]) {
    files.iter().for_each(|(path, text)| site.write(path, text));
    run(site, &["add", "--all"]);
    run(site, &["commit", "--message", "Change"]);
}

/// A repository whose branches `ours`, which is checked out, and `theirs` both follow `base`.
fn repository([base, ours, theirs]: [&[(&str, &str)]; 3]) -> Site {
    let site = Site::new(&[]);
    run(&site, &["init"]);
    commit(&site, base);
    run(&site, &["branch", "ours"]);
    run(&site, &["checkout", "-b", "theirs"]);
    commit(&site, theirs);
    run(&site, &["checkout", "ours"]);
    commit(&site, ours);
    site
}

/// Runs `meanwhile` while git is in [`PAUSE`], and then lets git finish.
fn while_paused(site: &Site, arguments: &[&str], meanwhile: impl FnOnce()) {
    let mut process = Process::start(&mut git(site, arguments));
    until_true(|| site.path("paused").exists());
    meanwhile();
    fs::remove_file(site.path("paused")).unwrap();
    assert!(process.wait().success(), "{}", process.log());
}

fn merge_with_conflicts(site: &Site) {
    let status = git(site, &["merge", "theirs"]).status().unwrap();
    assert_eq!(status.code(), Some(1));
}

#[test]
fn a_prompt_with_a_merge_conflict_is_withheld_until_it_is_resolved() {
    let [base, ours, theirs] =
        ["base", "ours", "theirs"].map(|text| format!("---\naccess: public\n---\n{text}\n"));
    let site = repository([
        &[("note.md", &base)],
        &[("note.md", &ours)],
        &[("note.md", &theirs)],
    ]);
    let mut client = site.serve_stdio(NEW, PUBLIC);
    assert_eq!(client.text("note").trim(), "ours");

    merge_with_conflicts(&site);
    client.server.wait_for_log("conflict");
    assert!(client.names().is_empty());

    run(&site, &["checkout", "--theirs", "note.md"]);
    until_true(|| client.names() == ["note"]);
    assert_eq!(client.text("note").trim(), "theirs");
}

#[test]
fn the_copies_that_mergetool_makes_are_not_served() {
    let site = repository([
        &[("plan.yaml", OPEN)],
        &[("plan.yaml", CLOSED)],
        &[("plan.yaml", "access: public\nbody: SECRET\n")],
    ]);
    let tool = format!("{PAUSE}; cp \"$LOCAL\" \"$MERGED\"");
    run(&site, &["config", "mergetool.test.cmd", &tool]);
    run(&site, &["config", "mergetool.test.trustExitCode", "true"]);
    let mut client = site.serve_stdio(NEW, PUBLIC);
    merge_with_conflicts(&site);
    while_paused(&site, &["mergetool", "--tool=test", "--no-prompt"], || {
        let names = fs::read_dir(site.library()).unwrap().flatten();
        let copies = names.filter(|it| it.file_name().to_string_lossy().starts_with("plan_"));
        assert_eq!(copies.count(), 4);
        site.write("later.yaml", OPEN);
        until_true(|| client.names().contains(&"later".to_owned()));
        assert_eq!(client.names(), ["later"]);
    });
}

#[test]
fn changes_go_live_while_a_commit_waits_in_its_editor() {
    let site = repository([
        &[("note.yaml", OPEN)],
        &[("busy.yaml", OPEN)],
        &[("x.txt", "")],
    ]);
    let mut client = site.serve_stdio(NEW, PUBLIC);
    site.write("busy.yaml", CLOSED);
    let editor = format!("core.editor={PAUSE}; echo Change >");
    while_paused(&site, &["-c", &editor, "commit", "--all"], || {
        assert!(site.library().join(".git/index.lock").exists());
        site.write("note.yaml", CLOSED);
        site.write("added.yaml", OPEN);
        let mut saves = 0;
        until_true(|| {
            saves += 1;
            site.write("busy.yaml", &format!("body: save {saves}\n"));
            client.names() == ["added"]
        });
    });
}

#[test]
fn a_stalled_checkout_serves_no_mixture_and_a_prompt_can_still_be_closed() {
    // Git writes in order of path, so it stalls between the secret and the rule that closes it.
    let site = repository([
        &[
            (".gitattributes", "b.txt filter=slow\n"),
            ("a.yaml", "body: plain\n"),
            ("cuedeck.yaml", "rules: [{path: '**', access: public}]\n"),
        ],
        &[("note.yaml", OPEN)],
        &[
            ("a.yaml", "body: SECRET\n"),
            ("b.txt", "slow\n"),
            ("cuedeck.yaml", "rules: [{path: '**', access: admin}]\n"),
        ],
    ]);
    site.write("untracked.yaml", OPEN);
    let mut client = site.serve_stdio(NEW, PUBLIC);
    let filter = format!("filter.slow.smudge={PAUSE}; cat");
    while_paused(&site, &["-c", &filter, "checkout", "theirs"], || {
        let on_disk = fs::read_to_string(site.library().join("a.yaml")).unwrap();
        assert!(on_disk.contains("SECRET"));
        site.write("untracked.yaml", CLOSED);
        until_true(|| {
            assert_eq!(client.text("a"), "plain");
            client.names() == ["a"]
        });
    });
    until_true(|| {
        assert!(!client.get("a", json!({})).to_string().contains("SECRET"));
        client.names().is_empty()
    });
}
