//! Boxes that lie over the panes: pickers, questions, pages to read, and completions.

use ratatui::layout::{Position, Rect};

use super::canvas::{Canvas, Cut, height, padded, widest, width};
use crate::tui::app::{Menu, Pick, Question, Reading};
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Choice, Page, Picker};

/// How many of a picker's choices are measured for its columns.
const MEASURED: usize = 200;
const DROPPED_ROWS: usize = 8;

/// An area of about this size, in the middle of `room` and a little high.
pub fn place(room: Rect, width: u16, height: u16) -> Rect {
    // A sliver of what lies beneath would only be clutter.
    let width = if width.saturating_add(4) >= room.width {
        room.width
    } else {
        width
    };
    let height = height.min(room.height);
    Rect::new(
        room.x + (room.width - width) / 2,
        room.y + (room.height - height) / 3,
        width,
        height,
    )
}

/// Draws an empty box, and gives its inside.
pub fn open(canvas: &mut Canvas, area: Rect, title: &str) -> Rect {
    canvas.clear(area);
    canvas.panel(area, &[(title, StyleRole::Heading)], true)
}

/// The widths of a picker's labels, details and tags.
fn columns<T>(picker: &Picker<T>) -> [u16; 3] {
    let column = |cell: fn(&Choice<T>) -> &String| {
        widest(
            picker
                .choices
                .iter()
                .take(MEASURED)
                .map(|choice| cell(choice).as_str()),
        )
    };
    [
        column(|choice| &choice.label),
        column(|choice| &choice.detail),
        column(|choice| &choice.tag),
    ]
}

fn choices<T>(
    canvas: &mut Canvas,
    inside: Rect,
    picker: &Picker<T>,
    prefix: impl Fn(&T) -> &'static str,
) {
    let [labels, details, _] = columns(picker);
    let labels = if details == 0 {
        inside.width
    } else {
        labels.min(inside.width / 2)
    };
    let shown = picker.cursor.place(inside, picker.shown.len());
    for (index, row) in shown.clone().zip(inside.rows()) {
        let choice = &picker.choices[picker.shown[index]];
        let row = canvas.row(row, index == picker.cursor.index, true);
        let mut row = canvas.write(row, &[(prefix(&choice.value), StyleRole::Accent)]);
        if !choice.tag.is_empty() {
            let ink = if choice.ink == StyleRole::Text {
                StyleRole::Accent
            } else {
                choice.ink
            };
            canvas.write_right(&mut row, &[(" ", StyleRole::Text), (&choice.tag, ink)]);
        }
        canvas.write(row.cut_left(labels), &[(&choice.label, choice.ink)]);
        row.cut_left(2);
        canvas.write(row, &[(&choice.detail, StyleRole::Muted)]);
    }
    canvas.scrollbar(inside, shown, picker.shown.len());
}

pub fn menu(canvas: &mut Canvas, menu: &Menu, room: Rect) -> Rect {
    let picker = &menu.picker;
    let wanted = (columns(picker).iter().sum::<u16>() + 12)
        .clamp(56, 120)
        .min(room.width.saturating_sub(4));
    let mut about = Page::default();
    if let Some(Choice {
        value: Pick::Problem(finding),
        ..
    }) = picker.selected()
    {
        crate::tui::work::describe(&mut about, finding);
    }
    let about_rows = if about.text.is_empty() { 0 } else { 4 };
    let area = place(
        room,
        wanted,
        picker.choices.len().clamp(2, 20) as u16 + 4 + about_rows,
    );
    let mut inside = open(canvas, area, &menu.title);
    if menu.has_boxes() {
        canvas.caption(
            area,
            &[
                ("Space", StyleRole::Heading),
                (" ticks several", StyleRole::Muted),
            ],
        );
    }
    let rest = canvas.write(padded(inside.cut_top(1)), &[("› ", StyleRole::Accent)]);
    canvas.input(rest, &picker.query, "type to narrow", true);
    canvas.rule(padded(inside.cut_top(1)));
    let mut below = padded(inside.cut_bottom(about_rows));
    canvas.rule(below.cut_top(1));
    canvas.page(below, &about);
    if picker.shown.is_empty() {
        canvas.page(padded(inside), &Page::of(menu.empty, StyleRole::Muted));
    }
    choices(canvas, inside, picker, |pick| match pick {
        Pick::Group { name, .. } if name.is_empty() => "    ",
        Pick::Group { ticked: true, .. } => "[x] ",
        Pick::Group { .. } => "[ ] ",
        _ => "",
    });
    area
}

/// Draws a list below `anchor`, or above it where there is more room there.
pub fn dropped(
    canvas: &mut Canvas,
    picker: &Picker<String>,
    title: &str,
    anchor: Position,
    room: Rect,
) -> Rect {
    let wanted = picker.shown.len().clamp(1, DROPPED_ROWS) as u16 + 2;
    let (above, below) = (
        anchor.y.saturating_sub(room.y),
        room.bottom().saturating_sub(anchor.y + 1),
    );
    let (y, height) = if wanted <= below || below >= above {
        (anchor.y + 1, wanted.min(below))
    } else {
        (anchor.y - wanted.min(above), wanted.min(above))
    };
    let width = (columns(picker).iter().sum::<u16>() + 6).clamp(24, 72);
    let area = Rect::new(anchor.x.saturating_sub(2), y, width, height).clamp(room);
    let inside = open(canvas, area, title);
    if picker.shown.is_empty() {
        canvas.write(padded(inside), &[("Nothing matches", StyleRole::Muted)]);
    }
    choices(canvas, inside, picker, |_| "");
    area
}

pub fn completion(canvas: &mut Canvas, picker: &Picker<String>, room: Rect) -> Rect {
    canvas.cursor.map_or(Rect::ZERO, |cursor| {
        dropped(canvas, picker, "", cursor, room)
    })
}

/// A box that fits a page, with `more` rows besides.
fn fitted(room: Rect, title: &str, page: &Page, least: u16, more: u16) -> Rect {
    let longest = widest(page.text.lines().take(MEASURED)).max(width(title));
    let width = (longest + 4)
        .clamp(least.min(110), 110)
        .min(room.width.saturating_sub(2));
    place(
        room,
        width,
        height(&page.text, width.saturating_sub(3), room.height).max(1) + 2 + more,
    )
}

pub fn question(canvas: &mut Canvas, question: &Question, room: Rect) -> Rect {
    let mut answers = Page::default();
    for answer in &question.answers {
        answers
            .push(&answer.keys[..1], StyleRole::Heading)
            .push(format!(" {}   ", answer.label), StyleRole::Text);
    }
    answers
        .push("Esc", StyleRole::Heading)
        .push(" cancel", StyleRole::Text);
    let rows = height(&answers.text, room.width.saturating_sub(5), 3);
    let area = fitted(
        room,
        &question.title,
        &question.pager.page,
        width(&answers.text) + 4,
        rows + 1,
    );
    let mut inside = open(canvas, area, &question.title);
    let mut below = inside.cut_bottom(rows + 1);
    canvas.rule(padded(below.cut_top(1)));
    below.cut_left(1);
    canvas.page(below, &answers);
    canvas.pager(inside, &question.pager, &[]);
    area
}

pub fn reading(canvas: &mut Canvas, reading: &Reading, room: Rect) -> Rect {
    let area = fitted(room, &reading.title, &reading.pager.page, 50, 0);
    let inside = open(canvas, area, &reading.title);
    canvas.pager(inside, &reading.pager, &[]);
    area
}
