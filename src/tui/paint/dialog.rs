//! Boxes that lie over the panes, and the lists of choices in them.

use ratatui::layout::{Position, Rect};

use super::canvas::Canvas;
use super::geometry::{Cut, height, padded, widest, width};
use crate::tui::theme::StyleRole::{Accent, Heading, Muted, Text};
use crate::tui::widget::{Choice, Page, Picker};

/// How many choices or lines are measured to find a box's width.
const MAX_MEASURED: usize = 200;
const MAX_DROPDOWN_ROWS: usize = 8;

/// An area of about this size, slightly above the center of `room`.
pub fn centered(room: Rect, width: u16, height: u16) -> Rect {
    // Don't leave a thin strip of the panes visible beside the box.
    let nearly_fills = width.saturating_add(4) >= room.width;
    let width = if nearly_fills { room.width } else { width };
    let height = height.min(room.height);
    let (left, top) = ((room.width - width) / 2, (room.height - height) / 3);
    Rect::new(room.x + left, room.y + top, width, height)
}

/// A centered area that fits a page, with `extra_rows` besides.
pub fn fitted(room: Rect, title: &str, page: &Page, min_width: u16, extra_rows: u16) -> Rect {
    let longest = widest(page.text.lines().take(MAX_MEASURED)).max(width(title));
    let width = (longest + 4).clamp(min_width.min(110), 110);
    let width = width.min(room.width.saturating_sub(2));
    let rows = height(&page.text, width.saturating_sub(3), room.height).max(1);
    centered(room, width, rows + 2 + extra_rows)
}

/// Draws an empty box, and returns its inside.
pub fn frame(canvas: &mut Canvas, area: Rect, title: &str) -> Rect {
    canvas.clear(area);
    canvas.panel(area, &[(title, Heading)], true)
}

fn column_width<T>(picker: &Picker<T>, cell: fn(&Choice<T>) -> &str) -> u16 {
    widest(picker.choices.iter().take(MAX_MEASURED).map(cell))
}

/// The width of a picker's labels, details and tags together.
pub fn choices_width<T>(picker: &Picker<T>) -> u16 {
    column_width(picker, |choice| &choice.label)
        + column_width(picker, |choice| &choice.detail)
        + column_width(picker, |choice| &choice.tag)
}

pub fn choices<T>(
    canvas: &mut Canvas,
    inside: Rect,
    picker: &Picker<T>,
    prefix: impl Fn(&T) -> &'static str,
) {
    let labels = match column_width(picker, |choice| &choice.detail) {
        0 => inside.width,
        _ => column_width(picker, |choice| &choice.label).min(inside.width / 2),
    };
    let len = picker.shown.len();
    canvas.list(inside, &picker.cursor, len, true, |canvas, index, row| {
        let choice = &picker.choices[picker.shown[index]];
        let mut row = canvas.write(row, &[(prefix(&choice.value), Accent)]);
        if !choice.tag.is_empty() {
            let role = if choice.role == Text {
                Accent
            } else {
                choice.role
            };
            canvas.write_right(&mut row, &[(" ", Text), (&choice.tag, role)]);
        }
        canvas.write(row.cut_left(labels), &[(&choice.label, choice.role)]);
        row.cut_left(2);
        canvas.write(row, &[(&choice.detail, Muted)]);
    });
}

/// Draws a list below `anchor`, or above it if there is more room there.
pub fn dropdown(canvas: &mut Canvas, picker: &Picker<String>, anchor: Position) -> Rect {
    let wanted = picker.shown.len().clamp(1, MAX_DROPDOWN_ROWS) as u16 + 2;
    let above = anchor.y.saturating_sub(canvas.room.y);
    let below = canvas.room.bottom().saturating_sub(anchor.y + 1);
    let (y, height) = if wanted <= below || below >= above {
        (anchor.y + 1, wanted.min(below))
    } else {
        (anchor.y - wanted.min(above), wanted.min(above))
    };
    let width = (choices_width(picker) + 6).clamp(24, 72);
    let area = Rect::new(anchor.x.saturating_sub(2), y, width, height).clamp(canvas.room);
    let inside = frame(canvas, area, "");
    if picker.shown.is_empty() {
        canvas.write(padded(inside), &[("Nothing matches", Muted)]);
    }
    choices(canvas, inside, picker, |_| "");
    area
}
