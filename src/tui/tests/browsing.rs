//! Navigation: the list, the palette, help, themes, keys, the mouse, problems and traffic.

use std::time::Duration;

use crossterm::event::MouseEventKind;
use ratatui::style::Color;

use super::*;
use crate::access::Persona;
use crate::state::activity::{Client, Outcome, Request, Traffic, Transport};

#[test]
fn it_opens_on_the_first_prompt_as_admin_with_its_first_example() {
    let mut bench = Bench::site();
    looks!(bench.sees("Say a warm hello to Ada."), "opening");
    looks!(bench.resize(80, 24), "opening_80x24");
    looks!(bench.resize(200, 50), "opening_200x50");
    looks!(bench.resize(40, 9), "opening_tiny");
}

#[test]
fn the_filter_reads_names_titles_and_descriptions_and_enter_keeps_the_match() {
    let mut bench = Bench::site();
    looks!(bench.keys("/broken li"), "filter");
    bench
        .keys("<enter>")
        .sees("Body · site_audit")
        .lacks("tutor");
    bench.keys("<esc>").sees("Body · site_audit").sees("tutor");
    bench.open("ttr").sees("· tutor");
    bench
        .keys("/zzz")
        .sees("Nothing matches")
        .keys("<esc>")
        .sees("greet");
}

#[test]
fn a_search_finds_words_in_bodies_partials_and_drafts() {
    let mut bench = Bench::site();
    bench
        .keys("<ctrl+f>GLADLY")
        .sees("1 found")
        .sees("Message 2/3 assistant");
    bench
        .keys("<esc><ctrl+f>be brief")
        .sees("Partial · voice.jinja");
    bench
        .keys("<esc><home>ezebra<esc>j<ctrl+f>zebra")
        .sees("1 found")
        .sees("Body · greet*");
}

#[test]
fn the_palette_runs_a_command_by_name_and_one_that_cannot_run_says_why() {
    let mut bench = Bench::site();
    looks!(bench.keys(":"), "palette");
    bench.keys("persona<enter>").sees("[public]");
    bench.keys(":discard<enter>").sees("There is no draft");
}

#[test]
fn help_scrolls_and_closes() {
    let mut bench = Bench::site();
    looks!(bench.keys("?"), "help");
    bench
        .keys("<end>")
        .sees("To the bottom")
        .keys("q")
        .lacks("To the bottom");
    assert!(!bench.quit);
}

#[test]
fn a_rebound_key_works_and_shows_in_the_footer() {
    let bench = Bench::site();
    write(&bench.home.path().join("keys.toml"), "edit = \"i\"");
    bench
        .restart()
        .sees("i edit")
        .keys("iX")
        .sees("XSay a warm");
}

#[test]
fn a_theme_is_tried_on_in_the_picker_and_remembered_only_when_chosen() {
    let mut bench = Bench::site();
    let background = |bench: &Bench| bench.style_of("cuedeck").bg;
    looks!(bench.keys("T"), "themes");
    assert_eq!(
        background(bench.keys("paper")),
        Some(Color::Rgb(0xfa, 0xf7, 0xf0))
    );
    assert_eq!(background(bench.keys("<esc>")), Some(Color::Reset));
    bench.keys("Tpaper<enter>");
    assert_eq!(bench.restart().app.workspace.config.theme.name, "paper");
}

#[test]
fn the_mouse_picks_a_prompt_a_persona_and_a_place_in_the_text_and_scrolls() {
    let mut bench = Bench::site();
    bench.click("site_audit").sees("Body · site_audit");
    bench.click("public").sees("hidden from public");
    bench
        .click("the site.")
        .keys("all of ")
        .sees("Audit all of the site.")
        .keys("<esc>");
    bench
        .mouse(MouseEventKind::ScrollUp, (5, 5))
        .sees("Body · plan");
}

#[test]
fn a_missing_library_offers_the_starter_and_writes_nothing_until_asked() {
    let mut bench = Bench::with(&[]);
    looks!(bench.resize(80, 24), "welcome");
    assert!(!bench.library.root().exists());
    bench
        .keys("<enter>")
        .sees("Wrote the starter library")
        .sees("Preview · admin");
    assert!(bench.library.snapshot().entries().len() >= 8);
}

#[test]
fn the_problems_list_jumps_to_each_finding() {
    let mut bench = Bench::site();
    bench.outside(
        "typo.yaml",
        "description: x\nbody: |\n  One.\n  Two {{ args.whom }}.\n",
    );
    bench.outside("wrong.yaml", "description: x\nbody: Hi\nacess: public\n");
    looks!(bench.keys("!"), "problems");
    bench.keys("whom<enter>").sees("Body · typo");
    assert_eq!(
        bench
            .app
            .workspace
            .document()
            .map(|open| open.editor.position().0),
        Some(2)
    );
    bench
        .keys("<esc>!wrong<enter><right>c")
        .sees("File · wrong")
        .sees("access: public");
    bench
        .outside("cuedeck.yaml", "site: {}\ngrups: {}\n")
        .keys("<esc>")
        .sees("1 error")
        .sees("! problems")
        .keys("!grups<enter>X")
        .sees("Xgrups");
}

#[test]
fn enter_on_a_request_opens_that_prompt_as_that_caller() {
    let caller = Caller::new(Persona::Authenticated, ["editors".to_owned()]);
    let client = Arc::new(Client {
        name: "Zed\x1b[2J".into(),
        transport: Transport::Stdio,
        caller,
        credential: None,
        pid: 7,
    });
    let request = |prompt: &str, outcome| Request {
        at: jiff::Timestamp::UNIX_EPOCH,
        client: client.clone(),
        method: "prompts/get".into(),
        prompt: Some(prompt.into()),
        outcome,
        took: Duration::from_micros(420),
    };
    let requests = vec![
        request("plan", Outcome::Ok),
        request("site_audit", Outcome::Hidden),
    ];
    let mut bench = Bench::site();
    bench.send(Event::Traffic(Traffic {
        clients: vec![client],
        requests,
    }));
    bench.send(serving(false)).sees("public sees 2 of 5");
    looks!(bench.resize(100, 16).keys("t"), "traffic");
    bench
        .resize(120, 30)
        .keys("j<enter>")
        .sees("[authenticated (editors)]")
        .sees("Plan Spring issue.");
}

#[test]
fn connect_shows_a_clients_configuration_for_the_persona_and_copies_it() {
    let mut bench = Bench::site();
    bench
        .keys("pCcursor stdio<enter>")
        .sees("As public, Cursor gets 2 prompts")
        .keys("y");
    let config: serde_json::Value =
        serde_json::from_str(&bench.copied.expect("a copy")).expect("JSON");
    assert!(
        config["mcpServers"]["cuedeck"]["args"]
            .to_string()
            .contains(r#""--as","public""#)
    );
}

fn serving(require_auth: bool) -> Event {
    let url = "http://127.0.0.1:7411/mcp".into();
    Event::Serving { url, require_auth }
}

#[test]
fn a_server_that_requires_credentials_is_not_said_to_show_the_public_anything() {
    let refused = "anonymous callers get 401, and see 0 of 5";
    let mut bench = Bench::site();
    bench
        .send(serving(true))
        .sees(refused)
        .keys("t")
        .lacks("public sees");
    bench.send(Event::NotServing).sees("public sees 2 of 5");
    bench
        .outside("cuedeck.yaml", "server: {require_auth: true}\n")
        .sees(refused);
    bench.send(serving(false)).lacks(refused);
}
