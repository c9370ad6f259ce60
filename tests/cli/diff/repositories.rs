//! Every state of a repository gives a true answer or a clear error.

use std::fs;

use super::Repository;
use crate::folder::{Folder, Run};

const FILES: &[(&str, &str)] = &[("a.yaml", "body: |\n  one\n"), ("b.yaml", "body: b\n")];

#[track_caller]
fn assert_fails(run: Run, message: &str) {
    assert_eq!((run.code, run.out.as_str()), (1, ""), "{}", run.err);
    assert!(run.err.contains(message), "{}", run.err);
}

#[test]
fn without_git_a_repository_or_a_commit_it_says_so() {
    let repository = Repository(Folder::new(FILES));
    let mut outside = repository.command("diff");
    outside.env("GIT_CEILING_DIRECTORIES", repository.path(".."));
    assert_fails(
        outside.output().expect("a run").into(),
        "is not in a git repository",
    );
    repository.git("init");
    assert_fails(repository.run("diff"), "has no commits yet");
    let without_git = repository.command("diff").env("PATH", "").output();
    assert_fails(without_git.expect("a run").into(), "git is not installed");
}

#[test]
fn a_revision_must_be_one_commit_and_is_never_an_option() {
    let repository = Repository::new(FILES);
    for name in [
        "nowhere",
        "--output=written",
        "--all",
        "^HEAD",
        "HEAD:prompts",
        "''",
    ] {
        assert_fails(
            repository.run(&format!("diff -- {name}")),
            "git knows no commit called",
        );
    }
    assert!(!repository.path("written").exists());
    assert_fails(repository.run("diff main...HEAD"), "is a range");
    repository.git("tag --annotate v1 --message One");
    repository.edit("a.yaml", "one", "two");
    repository.commit();
    assert_eq!(repository.changes(), "");
    assert_eq!(repository.changes_with("v1"), "a: text");
}

#[test]
fn a_shallow_clone_says_how_to_fetch_more() {
    let repository = Repository::new(FILES);
    repository.commit();
    repository.git("clone --no-local --depth 1 . shallow");
    assert_fails(
        repository.run("diff HEAD~1 --dir shallow/prompts"),
        "--unshallow",
    );
    assert_eq!(repository.changes_with("--dir shallow/prompts"), "");
}

#[test]
fn a_library_that_was_missing_or_broken_then_is_compared_with_what_it_served() {
    let repository = Repository::new(&[]);
    repository.write("prompts/a.yaml", "body: [\n");
    repository.write("prompts/b.yaml", "body: b\n");
    assert_eq!(repository.changes(), "b: added");
    assert!(repository.run("diff").err.contains("did not exist at HEAD"));
    repository.commit();
    repository.write("prompts/a.yaml", "body: a\n");
    assert_eq!(repository.changes(), "a: added");
    assert!(
        repository
            .run("diff")
            .err
            .contains("at HEAD the library had an error")
    );
}

#[test]
fn a_missing_object_is_an_error() {
    let repository = Repository::new(&[("a.yaml", "body: a\n")]);
    repository.edit("a.yaml", "a", "b");
    repository.git("repack -d");
    repository.commit();
    // Only the second commit's objects are loose. The smallest is its file.
    let loose = walkdir::WalkDir::new(repository.path(".git/objects")).into_iter();
    let loose = loose.flatten().filter(|it| it.file_name().len() == 38);
    let file = loose.min_by_key(|it| it.metadata().expect("a size").len());
    fs::remove_file(file.expect("an object").path()).expect("a removal");
    repository.edit("a.yaml", "body: b", "body: c");
    assert_fails(repository.run("diff"), "lacks the object");
}

#[test]
fn work_trees_submodules_crlf_and_sha256_work() {
    let repository = Repository::new(FILES);
    repository.git("-c core.autocrlf=true worktree add other");
    assert!(repository.read("other/prompts/a.yaml").contains("\r\n"));
    assert_eq!(repository.changes_with("--dir other/prompts"), "");
    repository.write("other/prompts/a.yaml", "body: |\r\n  two\r\n");
    assert_eq!(repository.changes_with("--dir other/prompts"), "a: text");
    repository.git("worktree remove --force other");

    repository.write("prompts/inner/c.yaml", "body: c\n");
    repository.git("-C prompts/inner init");
    repository.git("-C prompts/inner add .");
    repository.git("-C prompts/inner commit --message Inner");
    repository.commit();
    repository.edit("inner/c.yaml", "body: c", "body: d");
    assert_eq!(repository.changes(), "c: text");

    let repository = Repository(Folder::new(FILES));
    repository.git("init --object-format sha256");
    repository.commit();
    repository.edit("a.yaml", "one", "two");
    assert_eq!(repository.changes(), "a: text");
}

#[cfg(unix)]
#[test]
fn links_lead_where_they_did_at_the_revision() {
    let repository = Repository::new(FILES);
    let link = |target: &str, path: &str| {
        let _ = fs::remove_file(repository.path(path));
        std::os::unix::fs::symlink(target, repository.path(path)).expect("a link");
    };
    repository.write("shared/one.yaml", "body: one\n");
    repository.write("shared/two.yaml", "body: two\n");
    link("../shared/one.yaml", "prompts/c.yaml");
    link("loop.yaml", "prompts/loop.yaml");
    repository.commit();
    link("prompts", "untracked");
    assert_eq!(
        repository.changes_with("--follow-links --dir untracked"),
        ""
    );
    link("../shared/two.yaml", "prompts/c.yaml");
    assert_eq!(repository.changes_with("--follow-links"), "c: text");
    assert_eq!(repository.changes(), "");
}

#[test]
fn a_project_and_several_folders_are_compared_whole() {
    let repository = Repository::new(FILES);
    repository.write(".claude/commands/ship.md", "Ship it\n");
    repository.commit();
    repository.write(".claude/commands/ship.md", "Ship it\nnow\n");
    repository.edit("a.yaml", "one", "two");
    for folders in ["--dir .", "--dir prompts --dir .claude/commands"] {
        assert_eq!(repository.changes_with(folders), "a: text; ship: text");
    }
}

#[test]
fn the_index_is_left_alone_and_does_not_hide_an_edit() {
    let repository = Repository::new(FILES);
    repository.git("update-index --assume-unchanged prompts/a.yaml");
    repository.edit("a.yaml", "one", "two");
    let index = || fs::read(repository.path(".git/index")).expect("an index");
    let before = index();
    assert_eq!(repository.changes(), "a: text");
    assert_eq!(index(), before);
}
