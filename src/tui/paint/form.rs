//! Draws a form in a box.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::dialog;
use super::geometry::{Cut, height, padded, widest};
use crate::tui::theme::StyleRole::{
    Accent, Chosen, Comment, Error, Heading, Muted, Strong, Text, Warning,
};
use crate::tui::widget::{Control, Field, Form, Page};

const WIDTH: u16 = 78;
const HELP_ROWS: u16 = 2;

/// Draws the form, covering as little of `preview` as it can, since the preview updates as the user
/// types.
pub fn draw(canvas: &mut Canvas, form: &Form, room: Rect, preview: Option<Rect>) -> Rect {
    let beside = preview.filter(|preview| preview.y == room.y && preview.x >= WIDTH - 10);
    let free = Rect {
        width: beside.map_or(room.width, |preview| preview.x - room.x),
        ..room
    };
    let width = WIDTH.min(free.width);
    let labels = (widest(form.fields.iter().map(|field| field.label.as_str())) + 2).min(width / 3);
    let rows = |(index, field): (usize, &Field)| {
        let max_rows = if index == form.focus { u16::MAX } else { 2 };
        let max_rows = (room.height / 3).clamp(1, max_rows);
        let text = field.editor().map_or("", |editor| editor.text());
        usize::from(height(text, width.saturating_sub(labels + 4), max_rows).max(1))
    };
    let rows: Vec<usize> = form.fields.iter().enumerate().map(rows).collect();
    let total = rows.iter().sum::<usize>().min(room.height.into()) as u16;
    let mut area = dialog::centered(free, width, total + HELP_ROWS + 3);
    if preview.is_some() && beside.is_none() {
        area.y = room.y;
    }

    let mut inside = dialog::frame(canvas, area, &form.title);
    let mut help = padded(inside.cut_bottom(HELP_ROWS + 1));
    canvas.rule(help.cut_top(1));
    canvas.page(help, &help_text(form));

    let shows_focus =
        |first: &usize| rows[*first..=form.focus].iter().sum::<usize>() <= inside.height.into();
    let first = (0..form.focus).find(shows_focus).unwrap_or(form.focus);
    let (mut rest, mut shown) = (inside, 0);
    for (index, field) in form.fields.iter().enumerate() {
        let focused = index == form.focus;
        let mut row = rest.cut_top(if index < first { 0 } else { rows[index] as u16 });
        shown += usize::from(row.height > 0);
        canvas.write(row.cut_left(1), &[(if focused { "▌" } else { "" }, Accent)]);
        row.cut_right(1);
        let role = if focused { Heading } else { Muted };
        canvas.cell(&mut row, labels, (&field.label, role));
        field.area.set(row);
        match form.dropdown.as_ref().filter(|_| focused) {
            Some(picker) => canvas.input(row, &picker.query, "type to narrow", true),
            None => draw_control(canvas, field, row, focused),
        }
    }
    canvas.scrollbar(inside, first..first + shown, form.fields.len());
    if let (Some(picker), Some(field)) = (&form.dropdown, form.focused()) {
        let anchor = field.area.get().as_position();
        return area.union(dialog::dropdown(canvas, picker, anchor));
    }
    area
}

fn help_text(form: &Form) -> Page {
    let Some(field) = form.focused() else {
        return Page::default();
    };
    let keys = match (&form.error, &field.locked, &field.control) {
        (Some(error), ..) => return Page::of(format!("Not yet: {error}"), Error),
        (_, Some(reason), _) => return Page::of(format!("Disabled: {reason}"), Warning),
        (_, _, Control::Switch { .. }) => "← → change it.",
        (_, _, Control::Menu { .. }) => "Space lists the choices; ← → step through them.",
        _ => "",
    };
    Page::of(format!("{} {keys}", field.help).trim(), Muted)
}

fn draw_control(canvas: &mut Canvas, field: &Field, mut row: Rect, focused: bool) {
    match (&field.locked, &field.control) {
        (Some(reason), _) => {
            let sign = if field.value().is_empty() {
                "⊘ "
            } else {
                "  ⊘ "
            };
            let spans = [(field.value(), Muted), (sign, Muted), (reason, Comment)];
            canvas.write(row, &spans);
        }
        (_, Control::Line(editor) | Control::Name(editor) | Control::Lines(editor)) => {
            canvas.input(row, editor, &field.placeholder, focused)
        }
        (_, Control::Switch { options, chosen }) => {
            for (index, option) in options.iter().enumerate() {
                let (text, role) = match (index == *chosen, focused) {
                    (true, true) => (format!("[{option}]"), Chosen),
                    (true, false) => (format!("[{option}]"), Strong),
                    (false, _) => (format!(" {option} "), Muted),
                };
                row = canvas.write(row, &[(&text, role)]);
            }
        }
        (_, Control::Menu { choices, chosen }) => {
            let choice = &choices[*chosen];
            let role = if choice.value.is_empty() { Muted } else { Text };
            let arrow = (" ▾ ", if focused { Accent } else { Muted });
            let spans = [(&*choice.label, role), arrow, (&choice.detail, Muted)];
            canvas.write(row, &spans);
        }
    }
}
