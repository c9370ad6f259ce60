//! The screen for a library with no prompts.

use ratatui::layout::{Margin, Rect};

use super::canvas::{Canvas, height};
use super::dialog;
use crate::tui::app::App;
use crate::tui::command::Command;
use crate::tui::theme::StyleRole;
use crate::tui::widget::Page;

const WIDTH: u16 = 70;

pub fn draw(canvas: &mut Canvas, app: &App, room: Rect) {
    let mut page = Page::of(
        format!("There are no prompts in {} yet.", app.place.name),
        StyleRole::Strong,
    );
    page.paragraph("A library is a folder of prompt files. Here you write them, see what each caller would get, and serve them over MCP.", StyleRole::Muted);
    page.push("\n", StyleRole::Text);
    for (command, effect) in [
        (
            Command::Open,
            "Create the starter library, with prompts to use and learn from",
        ),
        (Command::New, "Write a first prompt of your own"),
        (Command::Quit, "Quit, and leave the disk as it is"),
    ] {
        page.push(format!("\n{:<7}", app.key(command)), StyleRole::Heading)
            .push(effect, StyleRole::Text);
    }
    if !app.place.nearby.is_empty() {
        page.paragraph(
            app.place.nearby.trim().replace("there are", "There are"),
            StyleRole::Warning,
        );
    }
    let width = (WIDTH + 6).min(room.width);
    let area = dialog::place(
        room,
        width,
        height(&page.text, width.saturating_sub(6), room.height) + 4,
    );
    let inside = canvas.panel(
        area,
        &[("Welcome to cuedeck", StyleRole::Heading)],
        app.overlay.is_none(),
    );
    canvas.page(inside.inner(Margin::new(2, 1)), &page);
}
