//! The list of prompts and partials.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, padded};
use crate::access::{Gate, Persona};
use crate::tui::app::{App, Document, Overlay, Pane};
use crate::tui::theme::StyleRole;
use crate::tui::widget::Page;
use crate::tui::work::Row;

/// From this height on, the open prompt is described under the list.
const ROOMY: u16 = 12;

pub fn draw(canvas: &mut Canvas, app: &App, area: Rect) {
    let list = &app.list;
    let count = match list.is_filtered() {
        true => format!(" {} found", list.len()),
        false => format!(" {}", app.snapshot.entries().len()),
    };
    let mut inside = super::pane(
        canvas,
        app,
        Pane::List,
        area,
        "Prompts",
        &[(&count, StyleRole::Muted)],
    );
    let errors = match list.errors {
        0 => String::new(),
        1 => "1 error".to_owned(),
        count => format!("{count} errors"),
    };
    let unsaved = match app.drafts().count() {
        0 => String::new(),
        count => format!("{count} unsaved"),
    };
    let gap = if errors.is_empty() || unsaved.is_empty() {
        ""
    } else {
        " · "
    };
    canvas.caption(
        area,
        &[
            (&errors, StyleRole::Error),
            (gap, StyleRole::Muted),
            (&unsaved, StyleRole::Warning),
        ],
    );

    if inside.height >= ROOMY {
        draw_about(
            canvas,
            app,
            padded(inside.cut_bottom(inside.height / 5 + 1)),
        );
    }

    let typing = matches!(app.overlay, Some(Overlay::Filter));
    if typing || list.is_filtered() {
        let (sign, placeholder) = if list.in_text {
            ("text ", "words in a body")
        } else {
            ("/ ", "name or description")
        };
        let rest = canvas.write(padded(inside.cut_top(1)), &[(sign, StyleRole::Accent)]);
        canvas.input(rest, &list.typed, placeholder, typing);
    }
    if list.len() == 0 {
        canvas.write(padded(inside), &[("Nothing matches", StyleRole::Muted)]);
    }

    let shown = list.cursor.place(inside, list.len());
    for (index, line) in shown.clone().zip(inside.rows()) {
        let line = canvas.row(line, index == list.cursor.index, app.pane == Pane::List);
        list.row(index)
            .into_iter()
            .for_each(|row| draw_row(canvas, app, row, line));
    }
    canvas.scrollbar(inside, shown, list.len());
}

/// What a client's own list shows of the open prompt.
fn draw_about(canvas: &mut Canvas, app: &App, mut area: Rect) {
    let Some(prompt) = app.document().and_then(Document::prompt) else {
        return;
    };
    let mut page = Page::of(
        prompt.title.as_deref().unwrap_or_default(),
        StyleRole::Strong,
    );
    page.line(
        prompt.description.as_deref().unwrap_or("No description"),
        StyleRole::Muted,
    );
    canvas.rule(area.cut_top(1));
    area.width += 1;
    canvas.page(area, &page);
}

/// The tag says who is served the saved file, whatever a draft would make of it.
fn draw_row(canvas: &mut Canvas, app: &App, row: &Row, mut line: Rect) {
    let draft = app
        .documents
        .get(row.path())
        .filter(|document| document.is_dirty());
    let (tag, hidden) = match row {
        Row::Entry(entry) => (
            tag(app.snapshot.gate(entry)),
            !app.snapshot.decide(entry, &app.caller()).allowed,
        ),
        Row::Other { .. } if draft.is_some_and(|draft| draft.saved().is_none()) => {
            (("new", StyleRole::Warning), false)
        }
        Row::Other { .. } => (("part", StyleRole::Muted), false),
    };
    canvas.write(line.cut_right(4), &[tag]);
    canvas.write_right(
        &mut line,
        &[(if hidden { " × " } else { " " }, StyleRole::Muted)],
    );
    let name = draft.map_or_else(|| row.name().to_owned(), |draft| draft.name());
    let star = u16::from(draft.is_some());
    let name_area = line.cut_left(super::canvas::width(&name).min(line.width.saturating_sub(star)));
    canvas.write(
        name_area,
        &[(
            &name,
            if hidden {
                StyleRole::Muted
            } else {
                StyleRole::Text
            },
        )],
    );
    canvas.write(line.cut_left(star), &[("*", StyleRole::Warning)]);
}

fn tag(gate: &Gate) -> (&'static str, StyleRole) {
    match gate.level() {
        Some(Persona::Public) => ("pub", StyleRole::Good),
        Some(Persona::Authenticated) => ("auth", StyleRole::Function),
        Some(Persona::Admin) => ("adm", StyleRole::Keyword),
        None if *gate == Gate::Disabled => ("off", StyleRole::Muted),
        None => ("err", StyleRole::Error),
    }
}
