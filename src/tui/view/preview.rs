//! What a caller gets: one in the preview's pane, or all of them side by side.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, height, padded, total_width};
use crate::access::Persona;
use crate::tui::app::{App, Pane};
use crate::tui::theme::StyleRole;
use crate::tui::work::{Column, PreviewMode};

pub fn draw(canvas: &mut Canvas, app: &App, area: Rect) {
    let lens = match app.lens {
        PreviewMode::Text => String::new(),
        PreviewMode::Wire => " · JSON".to_owned(),
        PreviewMode::Client(client) => format!(" · in {}", client.name),
    };
    let column = app.column(app.persona);
    let caller = format!(" · {}", app.persona);
    let more = [
        (caller.as_str(), StyleRole::Text),
        (&lens, StyleRole::Accent),
        (
            if app.slow { " · rendering…" } else { "" },
            StyleRole::Warning,
        ),
    ];
    let inside = super::pane(canvas, app, Pane::Preview, area, "Preview", &more);
    match column.map(|column| (column, &column.last_good)) {
        // Every tag is an error until it is closed, and the body's pane says what is wrong.
        Some((_, Some(pager))) if app.editing => {
            canvas.pager(inside, pager, &[]);
            canvas.fade(inside, StyleRole::Muted);
            canvas.caption(area, &[("as it was before the error", StyleRole::Error)]);
        }
        Some((column, _)) => {
            canvas.caption(area, &[(&column.size, StyleRole::Muted)]);
            draw_column(canvas, column, inside);
        }
        None => {}
    }
}

pub fn compare(canvas: &mut Canvas, app: &App, mut room: Rect) {
    // Equal widths, so that equal texts wrap alike.
    let width = room.width / 3;
    room.cut_left(room.width % 3 / 2);
    for persona in Persona::ALL {
        let area = room.cut_left(width);
        let column = app.column(persona);
        let name = column.map_or(persona.to_string(), |column| column.caller.to_string());
        let focused = persona == app.persona;
        let (verdict, ink) = column.map_or(("", StyleRole::Text), |column| {
            (&column.verdict.0, column.verdict.1)
        });
        let title = [
            (
                name.as_str(),
                if focused {
                    StyleRole::Heading
                } else {
                    StyleRole::Strong
                },
            ),
            (
                if verdict.is_empty() { "" } else { " · " },
                StyleRole::Muted,
            ),
            (verdict, ink),
        ];
        let fits = total_width(&title) + 4 <= area.width;
        let inside = canvas.panel(area, if fits { &title } else { &title[..1] }, focused);
        if let Some(column) = column {
            canvas.caption(
                area,
                &[if fits {
                    (&column.size, StyleRole::Muted)
                } else {
                    (verdict, ink)
                }],
            );
            draw_column(canvas, column, inside);
        }
    }
}

fn draw_column(canvas: &mut Canvas, column: &Column, mut inside: Rect) {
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
