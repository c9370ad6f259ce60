//! The user's own editor: whatever it saves reaches the draft, or the workbench says where it is.

use std::fs;

use rustix::process::Signal;

use crate::terminal::{GREET, Home, SAVE, Terminal};

/// Opens `greet` in an editor that is this shell script, which also notes the file that it got.
fn edit_with(home: &Home, script: &str) -> Terminal {
    home.write("editor", &format!("printf %s \"$1\" > edited\n{script}\n"));
    let mut terminal = home.shell("EDITOR='sh editor' exec $CUEDECK");
    terminal.sees("Preview").keys("E");
    terminal
}

#[test]
fn each_save_of_an_editor_that_did_not_wait_reaches_the_draft() {
    let home = Home::new();
    let mut terminal = edit_with(&home, "");
    terminal.sees("--wait");
    for text in ["First try.", "Second try."] {
        fs::write(home.read("edited"), format!("{text}\n")).expect("a write");
        terminal.sees(text).sees("greet*");
    }
    terminal.keys(SAVE).sees("Saved");
    assert!(home.read("prompts/greet.yaml").ends_with("  Second try.\n"));
}

#[test]
fn a_late_save_never_replaces_what_was_typed_meanwhile() {
    let home = Home::new();
    let mut terminal = edit_with(&home, "");
    terminal
        .sees("--wait")
        .keys("eTyped. ")
        .sees("Typed. Hello");
    fs::write(home.read("edited"), "Late.\n").expect("a write");
    terminal.sees("It is kept in").sees("Typed. Hello");
    assert_eq!(home.read(&home.read("edited")), "Late.\n");
}

#[test]
fn a_late_save_waits_for_its_own_prompt() {
    let home = Home::new();
    home.write(
        "prompts/other.yaml",
        &GREET.replace("Greet.", "The same text."),
    );
    let mut terminal = edit_with(&home, "");
    terminal.sees("--wait").keys("je").sees("Esc back");
    fs::write(home.read("edited"), "Late.\n").expect("a write");
    terminal.sees("It is kept in").back().keys("k");
    terminal.sees("Late.").sees("greet*");
    assert!(!terminal.screen().contents().contains("other*"));
}

#[test]
fn the_editors_text_survives_a_kill_of_the_workbench() {
    let home = Home::new();
    edit_with(&home, "echo Kept. >> \"$1\"; echo written; read -r line")
        .sees("written")
        .signal(Signal::KILL)
        .exit_code();
    home.workbench().sees("Kept.").sees("greet*");
}

#[test]
fn latin_1_is_refused_and_the_editor_gets_the_same_file_again() {
    let home = Home::new();
    let mut terminal = edit_with(&home, r#"printf 'caf\351\n' > "$1""#);
    terminal.sees("encoding is not UTF-8").sees("It is kept in");
    assert!(!terminal.screen().contents().contains("greet*"));
    let file = home.read("edited");
    assert_eq!(fs::read(&file).expect("the file"), b"caf\xe9\n");

    home.write(
        "editor",
        &format!("[ \"$1\" = '{file}' ] && echo café > \"$1\""),
    );
    terminal.keys("E").sees("café").sees("greet*");
    terminal.until("the file to go", |_| !fs::exists(&file).expect("an answer"));
}

#[test]
fn utf_16_with_windows_line_ends_reads_as_the_same_text() {
    let home = Home::new();
    let mut terminal = edit_with(&home, r#"printf '\377\376\351\0!\0\r\0\n\0' > "$1""#);
    terminal.sees("greet*").keys(SAVE).sees("Saved");
    assert_eq!(
        home.read("prompts/greet.yaml"),
        GREET.replace("Hello there.", "é!")
    );
}

#[test]
fn the_users_editor_gets_the_terminal_and_every_key_and_its_text_becomes_the_draft() {
    let home = Home::new();
    home.write(
        "editor",
        "echo \"editing $(cat \"$1\")\"; read -r line; echo \"$line\" >> \"$1\"\n",
    );
    let mut terminal = home.shell("EDITOR='sh editor' exec $CUEDECK");
    terminal
        .sees("Preview")
        .keys("E")
        .sees("editing Hello there.")
        .is_restored();
    terminal
        .keys("quite new\n")
        .sees("greet*")
        .keys(SAVE)
        .sees("Saved");
    assert_eq!(
        home.read("prompts/greet.yaml"),
        format!("{GREET}  quite new\n")
    );

    terminal
        .keys("E")
        // What the editor printed the first time is still on that screen.
        .until("the editor", |terminal| {
            terminal.screen().contents().matches("editing").count() == 2
        })
        .keys("\x03")
        .sees("`sh editor` ended with");
    terminal.keys("eStill here. ").sees("3 Still here.");
}

#[test]
fn what_the_users_editor_wrote_is_kept_when_the_terminal_closes_under_it() {
    let home = Home::new();
    home.write(
        "editor",
        "echo Kept. >> \"$1\"; echo written; read -r line\n",
    );
    let mut terminal = home.shell("EDITOR='sh editor' exec $CUEDECK");
    terminal.sees("Preview").keys("E").sees("written");
    terminal.hang_up().exit_code();
    assert!(home.has_draft("Kept."));
}

#[test]
fn a_change_on_disk_while_the_users_editor_is_open_is_asked_about() {
    let home = Home::new();
    // The pause is for the watcher, so that the change is known before the editor ends.
    home.write(
        "editor",
        "echo Mine. >> \"$1\"; echo 'body: Theirs.' > prompts/greet.yaml; sleep 1\n",
    );
    let mut terminal = home.shell("EDITOR='sh editor' exec $CUEDECK");
    terminal
        .sees("Preview")
        .keys("E")
        .sees("overwrite with mine")
        .sees("Theirs.")
        .sees("Mine.");
}
