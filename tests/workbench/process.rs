//! Starting and ending, however that comes about, and input that only a real terminal sends.

use rustix::process::Signal;

use crate::terminal::{GREET, Home, SAVE};

#[test]
fn an_empty_folder_gets_the_starter_library_and_quitting_restores_the_terminal() {
    let home = Home::empty();
    let mut terminal = home.shell("exec $CUEDECK");
    terminal
        .sees("Welcome to cuedeck")
        .keys("\r")
        .sees("Preview · admin");
    assert!(home.path("prompts/cuedeck.yaml").exists());
    assert_eq!(terminal.keys("q").is_restored().exit_code(), 0);
}

#[test]
fn without_a_terminal_or_with_an_unknown_theme_it_says_what_to_do() {
    for (arguments, advice) in [
        (&[][..], "cuedeck serve"),
        (&["--theme", "nope"], "midnight"),
        (&["--as", "public", "list"], "after"),
    ] {
        let output = Home::new().command(arguments).output().expect("a process");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(advice),
            "{output:?}"
        );
    }
}

#[test]
fn no_color_leaves_every_cell_in_the_terminals_own_colours() {
    let home = Home::new();
    for (line, coloured) in [("exec $CUEDECK", true), ("NO_COLOR=1 exec $CUEDECK", false)] {
        let mut terminal = home.shell(line);
        let screen = terminal.sees("q quit").screen();
        let cells =
            (0..30).flat_map(|row| (0..130).filter_map(move |column| screen.cell(row, column)));
        let mut colours = cells.flat_map(|cell| [cell.fgcolor(), cell.bgcolor()]);
        assert_eq!(
            colours.any(|colour| colour != vt100::Color::Default),
            coloured
        );
    }
}

#[test]
fn a_change_on_disk_shows_without_a_key() {
    let home = Home::new();
    let mut terminal = home.workbench();
    home.write("prompts/greet.yaml", &GREET.replace("Hello", "Howdy"));
    terminal.sees("Howdy there.");
}

#[test]
fn a_draft_survives_a_kill() {
    let home = Home::new();
    let mut terminal = home.workbench();
    terminal
        .keys("eKept. ")
        .until("the draft", |_| home.has_draft("Kept. "))
        .signal(Signal::KILL)
        .exit_code();
    home.workbench().sees("Recovered").sees("Kept. Hello");
    assert_eq!(home.read("prompts/greet.yaml"), GREET);
}

#[test]
fn a_signal_keeps_the_last_keystroke_and_restores_the_terminal() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT] {
        let home = Home::new();
        home.workbench()
            .keys("eKept.")
            .sees("Kept.")
            .signal(signal)
            .is_restored()
            .exit_code();
        assert!(home.has_draft("Kept."));
    }
}

#[test]
fn a_closed_terminal_ends_the_process_and_keeps_the_draft() {
    // In the second, the shell leads the session and passes no signal on.
    for line in ["exec $CUEDECK", "trap '' HUP; $CUEDECK; true"] {
        let home = Home::new();
        assert_eq!(
            home.shell(line)
                .sees("Preview")
                .keys("eKept.")
                .sees("Kept.")
                .hang_up()
                .exit_code(),
            0
        );
        assert!(home.has_draft("Kept."));
    }
}

#[test]
fn a_write_that_runs_out_of_room_leaves_the_file_whole_and_the_draft_on_screen() {
    let home = Home::new();
    let mut terminal = home.shell("trap '' XFSZ; ulimit -f 1; exec $CUEDECK");
    terminal
        .sees("Preview")
        .keys(&format!("e\x1b[200~{}ending\x1b[201~", "word ".repeat(400)));
    terminal
        .sees("can't be kept")
        .keys(SAVE)
        .sees("Not saved")
        .sees("ending");
    assert_eq!(home.read("prompts/greet.yaml"), GREET);
    assert_eq!(
        std::fs::read_dir(home.path("prompts"))
            .expect("a folder")
            .count(),
        2
    );
}

/// `WORKBENCH_KILLS=300` makes a longer run.
#[test]
fn a_kill_during_saves_never_tears_the_file() {
    let rounds = std::env::var("WORKBENCH_KILLS")
        .ok()
        .and_then(|count| count.parse().ok())
        .unwrap_or(8);
    let mut random = fastrand::Rng::with_seed(11);
    let whole = format!("{GREET}{}", "  A line of the body.\n".repeat(300));
    for _ in 0..rounds {
        let home = Home::new();
        home.write("prompts/greet.yaml", &whole);
        let wanted = "X".repeat(random.usize(1..6));
        let mut terminal = home.workbench();
        terminal.keys("e").keys(&format!("X{SAVE}").repeat(40));
        terminal.until("some saves", |_| {
            let text = home.read("prompts/greet.yaml");
            assert_eq!(text.replace('X', ""), whole);
            text.contains(&wanted)
        });
        terminal.signal(Signal::KILL).exit_code();
        assert_eq!(home.read("prompts/greet.yaml").replace('X', ""), whole);
        home.workbench().sees(" 1 prompt ");
    }
}

#[test]
fn a_draft_that_could_not_be_kept_is_kept_once_it_can_be_without_another_key() {
    let home = Home::new();
    let mut terminal = home.workbench();
    home.write("state/drafts", "in the way");
    terminal.keys("eKept.").sees("can't be kept");
    std::fs::remove_file(home.path("state/drafts")).expect("a removal");
    terminal.until("the draft", |_| home.has_draft("Kept."));
}

/// This terminal gives each code point its own columns, as many do.
#[test]
fn emoji_that_the_terminal_draws_wider_leave_nothing_behind() {
    let home = Home::new();
    home.write("prompts/a.yaml", "body: Hi 👍🏽 👩‍🔬\n");
    home.write("prompts/b.yaml", "body: By\n");
    let mut terminal = home.workbench();
    terminal.sees("Hi 👍").keys("j").sees("1 By");
    terminal.until("a clean screen", |terminal| {
        !terminal.screen().contents().contains(['🏽', '🔬'])
    });
}

#[test]
fn a_long_paste_that_arrives_as_keys_is_inserted_as_a_paste() {
    let home = Home::new();
    let mut terminal = home.workbench();
    let line = "Some words,\tand a tab. ".repeat(4) + "End.";
    // The terminal may deliver the first few keys apart from the rest, so those are plain letters.
    let pasted = "x".repeat(2000) + "\r" + &format!("{line}\r").repeat(1000);
    terminal.keys("e").sees("Esc back");
    terminal.keys(&pasted).keys(SAVE).sees("Saved");
    assert_eq!(
        home.read("prompts/greet.yaml").matches("End.\n").count(),
        1000
    );
    assert!(home.read("prompts/greet.yaml").contains(&line));
}

#[test]
fn a_project_opens_at_once_and_each_folder_keeps_its_own_files_and_drafts() {
    let home = Home::empty();
    home.write("README.md", "About the project.\n");
    home.write(".claude/commands/fix.md", "Fix it.\n");
    home.write(".cursor/commands/tidy.md", "Tidy up.\n");
    home.write("more/far.md", "From afar.\n");

    let mut terminal = home.shell("exec $CUEDECK --dir . --dir more");
    terminal.sees("Preview").keys("/far\r").sees("From afar.");
    terminal.keys("eUnsaved ").sees("Unsaved From afar.").back();
    assert_eq!(
        terminal.keys("q").sees("Quit with").keys("y").exit_code(),
        0
    );

    let mut terminal = home.shell("exec $CUEDECK");
    terminal.sees("Opened .claude/commands, .cursor/commands");
    terminal
        .keys("/tidy\r")
        .sees("Tidy up.")
        .keys("eNow ")
        .keys(SAVE);
    terminal.until("the save", |_| {
        home.read(".cursor/commands/tidy.md") == "Now Tidy up.\n"
    });
    assert_eq!(terminal.back().keys("q").exit_code(), 0);

    let mut terminal = home.shell("exec $CUEDECK --dir . --dir more");
    terminal.sees("Unsaved From afar.");
}
