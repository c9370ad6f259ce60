//! What a caller gets: one in the preview's pane, or all of them side by side.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Cut, height, padded};
use crate::access::Persona;
use crate::tui::app::{App, Pane};
use crate::tui::theme::Ink;
use crate::tui::work::{Column, Lens};

pub fn draw(canvas: &mut Canvas, app: &App, area: Rect) {
    let lens = match app.lens {
        Lens::Text => String::new(),
        Lens::Wire => " · JSON".to_owned(),
        Lens::Client(client) => format!(" · in {}", client.name),
    };
    let column = app.column(app.persona);
    let caller = format!(" · {}", app.persona);
    let more = [
        (caller.as_str(), Ink::Text),
        (&lens, Ink::Accent),
        (if app.slow { " · rendering…" } else { "" }, Ink::Warning),
    ];
    let inside = super::pane(canvas, app, Pane::Preview, area, "Preview", &more);
    if let Some(column) = column {
        draw_column(canvas, column, area, inside);
    }
}

pub fn compare(canvas: &mut Canvas, app: &App, area: Rect) {
    let areas: [Rect; 3] = Layout::horizontal([Constraint::Fill(1); 3]).areas(area);
    for (persona, area) in Persona::ALL.into_iter().zip(areas) {
        let column = app.column(persona);
        let name = column.map_or(persona.to_string(), |column| column.caller.to_string());
        let focused = persona == app.persona;
        let (verdict, ink) = column.map_or(("", Ink::Text), |column| {
            (&column.verdict.0, column.verdict.1)
        });
        let title = [
            (
                name.as_str(),
                if focused { Ink::Heading } else { Ink::Strong },
            ),
            (if verdict.is_empty() { "" } else { " · " }, Ink::Muted),
            (verdict, ink),
        ];
        let inside = canvas.panel(area, &title, focused);
        if let Some(column) = column {
            draw_column(canvas, column, area, inside);
        }
    }
}

fn draw_column(canvas: &mut Canvas, column: &Column, area: Rect, mut inside: Rect) {
    canvas.caption(area, &[(&column.size, Ink::Muted)]);
    let rows = height(
        &column.notes.text,
        inside.width.saturating_sub(1),
        inside.height * 2 / 5,
    );
    if rows > 0 {
        let mut notes = inside.cut_bottom(rows + 1);
        canvas.rule(padded(notes.cut_top(1)));
        notes.cut_left(1);
        canvas.page(notes, &column.notes);
    }
    canvas.pager(inside, &column.pager, &column.differences);
}
