//! Seeded runs of random keys, clicks, pastes, resizes and outside changes.

use super::*;
use crate::tui::command::{Command, TABLE};

const TEXTS: [&str; 9] = [
    "{{ args.",
    "{% include '",
    " | ",
    "}}",
    "é日👩‍🔬",
    "\n\n",
    "\t\r",
    "\x1b[2J",
    "e\u{301}",
];
const TYPED: [&str; 8] = [
    "x",
    "y",
    "é",
    "{",
    "backspace",
    "shift+left",
    "ctrl+right",
    "alt+q",
];

/// The screen at a size that shows any popup's title.
fn full_screen(app: &App) -> String {
    let mut terminal = Terminal::new(TestBackend::new(120, 30)).expect("a terminal");
    terminal
        .draw(|frame| view::draw(app, frame))
        .expect("a frame");
    terminal.backend().to_string()
}

/// Whether a key is a request to write in the library.
fn asks_to_write(app: &App, key: Key) -> bool {
    let command = app.command_for(key);
    let is_question = app.active().keys(&app.workspace).scopes.is_empty();
    match command {
        Some(Command::Save | Command::SaveAll) => true,
        Some(Command::Confirm | Command::NewLine) if app.popup.is_some() => {
            let screen = full_screen(app);
            screen.contains("╭ Rename") || screen.contains("╭ Commands")
        }
        _ => is_question || app.workspace.list.is_library_empty(),
    }
}

/// Takes one random step, and gives whether it may have changed a file.
fn step(bench: &mut Bench, random: &mut fastrand::Rng, keys: &[Key]) -> bool {
    let size = bench.terminal.backend().buffer().area;
    let point = (random.u16(..=size.width), random.u16(..=size.height));
    let in_palette = |app: &App| app.popup.is_some() && full_screen(app).contains("╭ Commands");
    match random.u8(..100) {
        0..3 => bench.resize(random.u16(..130), random.u16(..40)),
        3 => bench.resize(random.u16(..6), random.u16(..6)),
        4..8 => bench.paste(TEXTS[random.usize(..TEXTS.len())]),
        8..12 if !in_palette(&bench.app) => {
            bench.mouse(MouseEventKind::Down(MouseButton::Left), point)
        }
        12..15 => bench.mouse(
            [
                MouseEventKind::Drag(MouseButton::Left),
                MouseEventKind::ScrollDown,
                MouseEventKind::ScrollUp,
            ][random.usize(..3)],
            point,
        ),
        15 => {
            let (name, text) = SITE[random.usize(..7)];
            bench.outside(
                name,
                &text[..[text.len(), random.usize(..text.len())][random.usize(..2)]],
            );
            return true;
        }
        16..24 => bench.keys("<esc>"),
        _ => {
            let key = keys[random.usize(..keys.len())];
            let writes = asks_to_write(&bench.app, key);
            bench.send(Event::Input(Input::Key(key)));
            return writes;
        }
    };
    false
}

#[test]
fn random_input_never_panics_and_changes_no_file_unasked() {
    let names = TABLE.iter().flat_map(|spec| spec.keys).chain(&TYPED);
    let keys: Vec<Key> = names.map(|name| name.parse().expect("a key")).collect();
    let seeds = std::env::var("WORKBENCH_SEEDS")
        .ok()
        .and_then(|count| count.parse().ok())
        .unwrap_or(6);
    for seed in 0..seeds {
        let (mut bench, mut random) = (Bench::site(), fastrand::Rng::with_seed(seed));
        let mut files = bench.files();
        for count in 0..400 {
            let may_write = step(&mut bench, &mut random, &keys);
            if let Some(text) = bench.handed.take() {
                bench.send(Event::Edited(Some(text + TEXTS[count % TEXTS.len()])));
            }
            let now = bench.files();
            assert!(
                may_write || now == files,
                "seed {seed}, step {count}:\n{}",
                bench.screen()
            );
            files = now;
            if bench.quit {
                bench = bench.restart();
            }
        }
    }
}
