//! A form's box.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, height, padded, widest};
use super::dialog;
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Control, Field, Form, Page};

const WIDTH: u16 = 78;
const HELP_ROWS: u16 = 2;

/// The form keeps clear of the `preview`, as far as it can, since that follows what is typed.
pub fn draw(canvas: &mut Canvas, form: &Form, room: Rect, preview: Option<Rect>) -> Rect {
    let beside = preview.filter(|preview| preview.y == room.y && preview.x >= WIDTH - 10);
    let free = beside.map_or(room, |preview| Rect {
        width: preview.x - room.x,
        ..room
    });
    let width = WIDTH.min(free.width);
    let labels = (widest(form.fields.iter().map(|field| field.label.as_str())) + 2).min(width / 3);
    let most = (room.height / 3).max(1);
    let rows = |(index, field): (usize, &Field)| {
        let most = if index == form.focus {
            most
        } else {
            most.min(2)
        };
        let text = field.editor().map_or("", |editor| editor.text());
        height(text, width.saturating_sub(labels + 4), most).max(1)
    };
    let rows: Vec<u16> = form.fields.iter().enumerate().map(rows).collect();
    let wanted = rows
        .iter()
        .fold(HELP_ROWS + 3, |sum, rows| sum.saturating_add(*rows));
    let mut area = dialog::place(free, width, wanted);
    if preview.is_some() && beside.is_none() {
        area.y = room.y;
    }

    let mut inside = dialog::open(canvas, area, &form.title);
    let mut help = padded(inside.cut_bottom(HELP_ROWS + 1));
    canvas.rule(help.cut_top(1));
    canvas.page(help, &guidance(form));

    let fits = |first: &usize| {
        rows[*first..]
            .iter()
            .take(form.focus + 1 - first)
            .map(|rows| usize::from(*rows))
            .sum::<usize>()
            <= inside.height.into()
    };
    let first = (0..form.focus).find(fits).unwrap_or(form.focus);
    let whole = inside;
    for (index, field) in form.fields.iter().enumerate() {
        let focused = index == form.focus;
        let mut row = inside.cut_top(if index < first { 0 } else { rows[index] });
        canvas.write(
            row.cut_left(1),
            &[(if focused { "▌" } else { "" }, StyleRole::Accent)],
        );
        row.cut_right(1);
        let ink = if focused {
            StyleRole::Heading
        } else {
            StyleRole::Muted
        };
        canvas.write(
            row.cut_left(labels).cut_left(labels.saturating_sub(1)),
            &[(&field.label, ink)],
        );
        field.area.set(row);
        match form.dropdown.as_ref().filter(|_| focused) {
            Some(picker) => canvas.input(row, &picker.query, "type to narrow", true),
            None => control(canvas, field, row, focused),
        }
    }
    let shown = form
        .fields
        .iter()
        .filter(|field| field.area.get().height > 0)
        .count();
    canvas.scrollbar(whole, first..first + shown, form.fields.len());
    if let (Some(picker), Some(field)) = (&form.dropdown, form.focused()) {
        return area.union(dialog::dropped(
            canvas,
            picker,
            "",
            field.area.get().as_position(),
            room,
        ));
    }
    area
}

fn guidance(form: &Form) -> Page {
    let Some(field) = form.focused() else {
        return Page::default();
    };
    match (&form.error, &field.locked, &field.control) {
        (Some(error), ..) => Page::of(format!("Not yet: {error}"), StyleRole::Error),
        (_, Some(reason), _) => Page::of(format!("Disabled: {reason}"), StyleRole::Warning),
        (_, _, Control::Switch { .. }) => Page::of(
            format!("{} ← → change it.", field.help).trim(),
            StyleRole::Muted,
        ),
        (_, _, Control::Menu { .. }) => Page::of(
            format!(
                "{} Space lists the choices; ← → step through them.",
                field.help
            )
            .trim(),
            StyleRole::Muted,
        ),
        _ => Page::of(&field.help, StyleRole::Muted),
    }
}

fn control(canvas: &mut Canvas, field: &Field, mut row: Rect, focused: bool) {
    if let Some(reason) = &field.locked {
        let gap = if field.value().is_empty() { "" } else { "  " };
        canvas.write(
            row,
            &[
                (field.value(), StyleRole::Muted),
                (gap, StyleRole::Text),
                ("⊘ ", StyleRole::Muted),
                (reason, StyleRole::Comment),
            ],
        );
        return;
    }
    match &field.control {
        Control::Line(editor) | Control::Name(editor) | Control::Lines(editor) => {
            canvas.input(row, editor, &field.placeholder, focused)
        }
        Control::Switch { options, chosen } => {
            for (index, option) in options.iter().enumerate() {
                let span = match (index == *chosen, focused) {
                    (true, true) => (format!("[{option}]"), StyleRole::Chosen),
                    (true, false) => (format!("[{option}]"), StyleRole::Strong),
                    (false, _) => (format!(" {option} "), StyleRole::Muted),
                };
                row = canvas.write(row, &[(&span.0, span.1)]);
            }
        }
        Control::Menu { choices, chosen } => {
            let choice = &choices[*chosen];
            let ink = if choice.value.is_empty() {
                StyleRole::Muted
            } else {
                StyleRole::Text
            };
            canvas.write(
                row,
                &[
                    (&choice.label, ink),
                    (
                        " ▾ ",
                        if focused {
                            StyleRole::Accent
                        } else {
                            StyleRole::Muted
                        },
                    ),
                    (&choice.detail, StyleRole::Muted),
                ],
            );
        }
    }
}
