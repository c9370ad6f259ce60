//! The list as a tree and as a table: folding, long names, the filter, folders and sorting.

use super::*;

/// 60 prompts in 6 folders, with names that differ only near their ends.
fn large() -> Bench {
    let mut files = Vec::new();
    for team in ["billing", "sales", "support"] {
        for stage in ["inbound", "outbound"] {
            for number in 0..10 {
                let access = ["public", "admin"][number % 2];
                let text = format!(
                    "description: Reply {number}.\naccess: {access}\nbody: Hi{}\n",
                    "!".repeat(number)
                );
                files.push((
                    format!(
                        "{team}/{stage}/customer_escalation_{team}_{stage}_reply_v{number}.yaml"
                    ),
                    text,
                ));
            }
        }
    }
    let files: Vec<_> = files
        .iter()
        .map(|(path, text)| (&**path, &**text))
        .collect();
    Bench::with(&files)
}

fn nested() -> Bench {
    let text = "description: x\nbody: Hi\n";
    Bench::with(&[
        (
            "cuedeck.yaml",
            "rules: [{path: \"open/**\", access: public}]\n",
        ),
        ("open/hello.yaml", text),
        ("team/deep/inner.yaml", text),
        ("top.yaml", text),
    ])
}

#[test]
fn folders_start_open_as_far_as_they_fit() {
    nested().sees("▾ team").sees("▾ deep").sees("Body · hello");
    let mut bench = large();
    bench.sees("▾ support").sees("▾ inbound").sees("▸ outbound");
    looks!(bench.resize(80, 24), "tree_80x24");
}

#[test]
fn the_arrows_walk_in_and_out_of_folders_and_then_change_pane() {
    let mut bench = nested();
    bench
        .keys("h")
        .sees("Folder · open")
        .keys("h")
        .sees("▸ open");
    bench
        .keys("l")
        .sees("▾ open")
        .keys("l")
        .sees("Body · hello");
    bench.keys("l");
    assert_eq!(
        bench.app.workspace.focus.pane,
        crate::tui::workspace::Pane::Body
    );
    bench
        .keys("<esc>-")
        .sees("▸ open")
        .sees("▸ team")
        .lacks("inner");
    bench.keys("+").sees("inner").click("team").lacks("inner");
    bench.keys("<enter>").sees("inner");
}

#[test]
fn a_match_in_a_folded_folder_is_unfolded_when_the_filter_ends() {
    let mut bench = large();
    bench.keys("-/sales/outbound v7<enter>").sees("1 found");
    bench
        .keys("<esc>")
        .sees("▾ sales")
        .sees("▸ billing")
        .sees("Hi!!!!!!!");
}

#[test]
fn the_filter_matches_access_levels_and_paths_together() {
    let mut bench = large();
    bench.keys("/public").sees("30 found");
    bench.keys(" support/in").sees("5 found");
    bench.keys("<esc>/sales").sees("20 found");
}

#[test]
fn the_zoomed_list_is_a_table_that_sorts_by_key_and_by_click() {
    let mut bench = large();
    looks!(bench.keys("z"), "table");
    bench
        .click("Size")
        .sees("Size↓")
        .keys("z")
        .sees("Hi!!!!!!!!");
    bench.keys(".").sees("Size↑").keys("z").lacks("Hi!!");
    bench.keys(",").sees("Problems↓");
}

#[test]
fn a_new_prompt_goes_in_the_folder_under_the_cursor_or_in_a_typed_one() {
    let mut bench = nested();
    bench.keys("hnnote<enter>Text<ctrl+s>").sees("Saved open");
    assert!(bench.file("open/note.yaml").contains("Text"));
    bench.keys("<esc>nmemo<up>a/b<enter>Text<ctrl+s>");
    assert!(bench.file("a/b/memo.yaml").contains("Text"));
    bench
        .keys("<esc>nout<up>../x<enter>")
        .sees("start with a dot");
}

#[test]
fn a_prompt_that_moves_to_a_more_open_folder_keeps_its_name_and_its_access() {
    let mut bench = nested();
    bench
        .open("top")
        .keys("r<tab>open/new<enter>")
        .sees("Body · top");
    assert!(bench.file("open/new/top.yaml").contains("access: admin"));
    assert!(!bench.path("top.yaml").exists());
}

#[test]
fn a_prompt_that_is_named_by_its_path_takes_the_name_of_its_new_folder() {
    let mut bench = Bench::with(&[
        ("git/commit.md", "Commit.\n"),
        ("pdf/SKILL.md", "---\nname: pdf\ndescription: x\n---\nHi\n"),
    ]);
    bench
        .open("commit")
        .keys("r<tab>pdf<enter>")
        .sees("belongs to `pdf`");
    bench.keys("r<tab>vcs<enter>").sees("Body · vcs-commit");
    assert_eq!(
        bench.file("vcs/commit.md"),
        "---\naliases: [git-commit]\n---\nCommit.\n"
    );
}

#[test]
fn an_unsaved_prompt_that_is_renamed_in_its_settings_gets_a_file_of_that_name() {
    let mut bench = nested();
    bench
        .keys("nfirst<enter>Text<esc>m<ctrl+u>second<enter>")
        .sees("second.yaml");
    bench
        .keys("m<ctrl+u>third<ctrl+s>")
        .sees("Saved third.yaml");
    assert!(bench.file("third.yaml").contains("name: third"));
    bench.restart().lacks("first").lacks("second");
}
