//! Seeded runs of random keys, clicks, pastes, resizes and outside changes.

use super::*;
use crate::tui::app::Overlay;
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

/// Whether a key is a person's word to write in the library.
fn asks_to_write(app: &App, key: Key) -> bool {
    let confirms = matches!(key.code, KeyCode::Enter) || app.meaning(key) == Some(Command::NewLine);
    match &app.overlay {
        Some(Overlay::Question(_)) => true,
        Some(Overlay::Form(form, _)) if confirms => form.title.starts_with("Rename"),
        Some(Overlay::Menu(menu)) if confirms => menu.title == "Commands",
        _ => {
            matches!(app.meaning(key), Some(Command::Save | Command::SaveAll)) || app.list.is_bare()
        }
    }
}

/// Takes one random step, and gives whether it may have changed a file.
fn step(bench: &mut Bench, random: &mut fastrand::Rng, keys: &[Key]) -> bool {
    let size = bench.terminal.backend().buffer().area;
    let point = (random.u16(..=size.width), random.u16(..=size.height));
    let in_palette = matches!(bench.app.overlay, Some(Overlay::Menu(_)));
    match random.u8(..100) {
        0..3 => bench.resize(random.u16(..130), random.u16(..40)),
        3 => bench.resize(random.u16(..6), random.u16(..6)),
        4..8 => bench.paste(TEXTS[random.usize(..TEXTS.len())]),
        8..12 if !in_palette => bench.mouse(MouseEventKind::Down(MouseButton::Left), point),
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
