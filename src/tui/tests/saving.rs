//! Typed text survives moving away, quitting, a crash, another editor and a failed save.

use super::*;

#[test]
fn a_draft_survives_moving_away_and_a_crash_and_is_never_served() {
    let mut bench = Bench::site();
    bench
        .keys("eFirst. <esc>jeSecond. <esc>k")
        .sees("First. Say")
        .sees("2 unsaved")
        .keys("nfresh<enter>Third.");
    let mut bench = bench.restart();
    bench
        .sees("Recovered unsaved drafts")
        .open("fresh")
        .sees("Third.")
        .open("greet")
        .sees("First. Say")
        .open("news")
        .sees("Second. Sum");
    assert_eq!(bench.file("greet.yaml"), GREET);
    bench.keys("S");
    bench.restart().lacks("Recovered").sees("Third.");
}

#[test]
fn quitting_with_drafts_asks_whether_to_keep_save_or_discard() {
    assert!(Bench::site().keys("q").quit);
    for (answer, saved, kept) in [("y", false, true), ("s", true, false), ("d", false, false)] {
        let mut bench = Bench::site();
        looks!(bench.keys("eX<esc>q"), "quit");
        assert!(!bench.keys("<esc>").quit);
        assert!(bench.keys("q").keys(answer).quit);
        assert_eq!(bench.file("greet.yaml") != GREET, saved);
        assert_eq!(bench.restart().screen().contains("greet*"), kept);
    }
}

#[test]
fn quitting_stops_if_the_drafts_could_not_be_kept() {
    let mut bench = Bench::site();
    write(&bench.home.path().join("state/drafts"), "in the way");
    assert!(
        !bench
            .keys("eX<esc>qy")
            .sees("can't be kept for the next start")
            .quit
    );
    assert!(bench.keys("qs").quit);
}

#[test]
fn a_discarded_draft_can_be_had_back() {
    Bench::site()
        .keys("eKept. <esc>U")
        .lacks("Kept.")
        .keys("u")
        .sees("Kept. Say a warm");
}

#[test]
fn an_outside_change_reloads_a_clean_prompt() {
    Bench::site()
        .outside("greet.yaml", &GREET.replace("Say", "Shout"))
        .sees("Shout a warm hello")
        .lacks("greet*");
}

#[test]
fn an_outside_change_under_a_draft_offers_a_diff_and_a_choice() {
    let theirs = GREET.replace("Say", "Shout");
    for (answer, on_disk) in [
        ("<enter>", "Shout a"),
        ("<ctrl+r>", "Shout a"),
        ("<ctrl+o>", "Mine. Say a"),
    ] {
        let mut bench = Bench::site();
        looks!(
            bench.keys("eMine. <esc>").outside("greet.yaml", &theirs),
            "conflict"
        );
        assert!(bench.keys(answer).file("greet.yaml").contains(on_disk));
        assert_eq!(bench.body().starts_with("Mine."), answer != "<ctrl+r>");
    }
}

#[test]
fn an_outside_change_does_not_take_the_keys_from_someone_typing() {
    let mut bench = Bench::site();
    bench
        .keys("eMine")
        .outside("greet.yaml", "body: Theirs\n")
        .sees("changed on disk")
        .keys(" or ")
        .sees("Mine or Say");
    assert_eq!(
        bench.keys("<ctrl+s>").sees("overwrite").file("greet.yaml"),
        "body: Theirs\n"
    );
}

#[test]
fn consent_to_overwrite_covers_only_the_version_that_was_shown() {
    let mut bench = Bench::site();
    bench
        .keys("eMine<esc>")
        .outside("greet.yaml", "body: First\n");
    write(&bench.path("greet.yaml"), "body: Second, unseen\n");
    assert_eq!(
        bench
            .keys("<ctrl+o>")
            .sees("Second, unseen")
            .file("greet.yaml"),
        "body: Second, unseen\n"
    );
}

#[test]
fn a_draft_outlives_the_deletion_of_its_file() {
    let mut bench = Bench::site();
    fs::remove_file(bench.keys("eMine. <esc>").path("greet.yaml")).expect("a removal");
    assert!(
        bench
            .reload()
            .sees("the file is gone")
            .keys("<ctrl+o>")
            .file("greet.yaml")
            .contains("Mine. Say")
    );
}

#[test]
fn a_save_that_would_withdraw_a_served_prompt_asks_first() {
    let mut bench = Bench::site();
    looks!(bench.keys("e{% if %}<ctrl+s>"), "withdraw");
    assert_eq!(bench.keys("<esc>").file("greet.yaml"), GREET);
    assert!(
        bench
            .keys("<ctrl+s><ctrl+y>")
            .sees("err")
            .file("greet.yaml")
            .contains("{% if %}")
    );
    bench
        .keys("<esc>")
        .open("voice")
        .keys("e{% if %}<ctrl+s>")
        .sees("would withdraw")
        .sees("site_audit:");
}

#[test]
fn breaking_or_deleting_a_partial_names_and_marks_the_prompts_that_reach_it() {
    for (keys, answer) in [("e{% if %}<ctrl+s>", "<ctrl+y>"), ("d", "y")] {
        let mut bench = Bench::with(&[
            ("far.yaml", "body: \"{% include 'outer.jinja' %}\"\n"),
            ("plain.yaml", "body: Hi\n"),
            ("_partials/outer.jinja", "{% include 'inner.jinja' %}\n"),
            ("_partials/inner.jinja", "Be brief.\n"),
        ]);
        let is_marked = |bench: &Bench, name: &str| {
            let row = usize::from(bench.place_of(&format!("│ {name} ")).1);
            bench
                .screen()
                .lines()
                .nth(row)
                .is_some_and(|line| line.contains("! adm"))
        };
        bench.keys("jjj").sees("Partial · inner.jinja");
        assert!(!is_marked(&bench, "far"));
        let before = bench.files();
        let screen = bench.keys(keys).screen();
        assert!(
            screen.contains("far: ") || screen.contains("• far"),
            "{screen}"
        );
        assert_eq!(bench.files(), before);
        bench.keys(answer);
        assert!(is_marked(&bench, "far") && !is_marked(&bench, "plain"));
    }
}

#[test]
fn a_failed_save_says_so_and_keeps_the_draft() {
    let mut bench = Bench::site();
    let mut permissions = fs::metadata(bench.path("greet.yaml"))
        .expect("a file")
        .permissions();
    permissions.set_readonly(true);
    fs::set_permissions(bench.path("greet.yaml"), permissions).expect("new permissions");
    bench
        .keys("eMine. <ctrl+s>")
        .sees("Not saved: greet.yaml is read-only");
    bench.restart().sees("Mine. Say");
}

#[test]
fn two_workbenches_never_overwrite_each_other_or_lose_a_draft() {
    let mut one = Bench::site();
    let mut two = one.second();
    one.keys("eOne. ");
    two.keys("eTwo. ");
    one.second().lacks("Recovered");
    drop(two);
    let mut next = one.restart();
    let first = next.sees("1 more").body().to_owned();
    let second = next
        .keys("<ctrl+s>")
        .sees("changed on disk")
        .body()
        .to_owned();
    assert!(first != second && next.file("greet.yaml").contains(&first));
    let mut last = next.restart();
    assert_eq!(last.body(), second);
    assert!(
        last.keys("<ctrl+s>")
            .sees("overwrite")
            .file("greet.yaml")
            .contains(&first)
    );
}

#[test]
fn typing_on_after_a_save_that_asks_goes_to_the_text_and_answers_nothing() {
    let mut bench = Bench::site();
    bench
        .keys("e{% if %}<ctrl+s><enter>")
        .sees("Cancelled")
        .keys("yes");
    assert_eq!(bench.file("greet.yaml"), GREET);
    assert!(bench.body().starts_with("{% if %}\nyes"));

    let mut bench = Bench::site();
    bench.keys("eMine").outside("greet.yaml", "body: Theirs\n");
    assert!(
        bench
            .keys("<ctrl+s> or not ")
            .body()
            .starts_with("Mine or not Say")
    );
    assert_eq!(bench.file("greet.yaml"), "body: Theirs\n");
}

#[test]
fn no_text_answers_a_question_that_interrupts_typing() {
    let closed = GREET.replace("access: public", "access: admin");
    let letters = ('a'..='z').map(String::from);
    for text in letters.chain([" ", "<enter>", "<ctrl+j>", "<tab>"].map(String::from)) {
        // In the body and in a form, before a conflict, a withdrawal and quitting.
        for (typed, shortcut) in [
            ("eMine", "<ctrl+s>"),
            ("e{% if %}", "<ctrl+s>"),
            ("eMine", "<ctrl+q>"),
            ("m<tab>Mine", "<ctrl+s>"),
        ] {
            let mut bench = Bench::with(&[("greet.yaml", GREET)]);
            bench.keys(typed).outside("greet.yaml", &closed);
            bench.keys(shortcut).sees("Esc cancel").keys(&text);
            let has_draft = bench.app.workspace.drafts().next().is_some();
            assert!(has_draft && !bench.quit, "{typed}{shortcut}{text}");
            assert_eq!(bench.file("greet.yaml"), closed);
        }
    }
}

#[test]
fn a_question_that_interrupts_typing_is_answered_with_ctrl() {
    let mut bench = Bench::site();
    bench.keys("eMine").outside("greet.yaml", "body: Theirs\n");
    bench.keys("<ctrl+s>").sees("Ctrl+O overwrite");
    assert!(bench.keys("<ctrl+o>").file("greet.yaml").contains("Mine"));
}

#[test]
fn typing_on_after_a_save_answers_no_conflict_from_any_focus() {
    for focus in [
        "",
        "2",
        "3",
        "4",
        "4z",
        "e",
        "e<ctrl+f>",
        "/",
        "m",
        "v",
        "a<enter>",
        "c",
        "x",
        "M",
        ":",
        "?",
    ] {
        for typed in ["o", "r", "or<enter>"] {
            let mut bench = Bench::site();
            bench
                .keys("eMine")
                .outside("greet.yaml", "body: Theirs\n")
                .keys("<esc>");
            bench
                .keys(focus)
                .keys("<ctrl+s>")
                .sees("Ctrl+O overwrite")
                .keys(typed);
            assert_eq!(
                bench.file("greet.yaml"),
                "body: Theirs\n",
                "{focus} {typed}"
            );
            assert_eq!(bench.app.workspace.drafts().count(), 1, "{focus} {typed}");
        }
    }
}

#[test]
fn starting_to_type_under_a_question_that_came_unasked_answers_nothing() {
    for (keys, shown) in [("/for", "/ for"), ("eor ", "Mineor Say")] {
        let mut bench = Bench::site();
        bench
            .keys("eMine<esc>")
            .outside("greet.yaml", "body: Theirs\n");
        assert_eq!(
            bench.keys(keys).sees(shown).file("greet.yaml"),
            "body: Theirs\n"
        );
    }
}

#[test]
fn letters_stay_text_when_the_file_is_deleted_under_the_editor_or_a_form() {
    for opening in ["e", "m", "r"] {
        let mut bench = Bench::site();
        fs::remove_file(bench.keys(opening).path("greet.yaml")).expect("a removal");
        let before = bench.reload().sees("changed on disk").files();
        assert_eq!(bench.keys("dy").files(), before);
    }
}

#[test]
fn disabling_a_served_prompt_asks_first_and_narrowing_its_access_does_not() {
    let mut bench = Bench::site();
    bench
        .keys("o<ctrl+s>")
        .sees("would withdraw")
        .sees("greet: it is disabled");
    assert_eq!(bench.keys("<esc>").file("greet.yaml"), GREET);
    assert!(
        bench
            .keys("<ctrl+s>y")
            .file("greet.yaml")
            .contains("enabled: false")
    );
    assert!(
        bench
            .keys("eMore<ctrl+s>")
            .file("greet.yaml")
            .contains("More")
    );

    let mut bench = Bench::site();
    bench.keys("m<tab><tab><tab><tab><right><ctrl+s>");
    assert!(bench.file("greet.yaml").contains("access: authenticated"));
}
