//! The screen for a library with no prompts.

use ratatui::layout::{Margin, Rect};

use crate::tui::command::Command;
use crate::tui::paint::{Canvas, dialog, height};
use crate::tui::theme::StyleRole::{Heading, Muted, Strong, Text, Warning};
use crate::tui::widget::Page;
use crate::tui::workspace::{Place, Workspace};

const TEXT_WIDTH: u16 = 70;

pub fn draw(canvas: &mut Canvas, workspace: &Workspace, room: Rect) {
    let Place { name, nearby, .. } = &workspace.place;
    let mut page = Page::of(format!("There are no prompts in {name} yet."), Strong);
    page.paragraph("A library is a folder of prompt files. Here you write them, see what each caller would get, and serve them over MCP.\n", Muted);
    let starter = "Create the starter library, with prompts to use and learn from";
    for (command, effect) in [
        (Command::Open, starter),
        (Command::New, "Write a first prompt of your own"),
        (Command::Quit, "Quit, and leave the disk as it is"),
    ] {
        page.push(format!("\n{:<7}", workspace.key(command)), Heading)
            .push(effect, Text);
    }
    if !nearby.is_empty() {
        page.paragraph(nearby.trim().replace("there are", "There are"), Warning);
    }
    let width = (TEXT_WIDTH + 6).min(room.width);
    let rows = height(&page.text, width.saturating_sub(6), room.height);
    let area = dialog::centered(room, width, rows + 4);
    let title = [("Welcome to cuedeck", Heading)];
    let inside = canvas.panel(area, &title, !workspace.focus.has_popup);
    canvas.page(inside.inner(Margin::new(2, 1)), &page);
}
