//! Shows a prompt's other messages above and below the one that is in the editor.

use ratatui::layout::Rect;

use crate::prompt::{Part, Role, Slot};
use crate::tui::paint::{Canvas, Cut, height, padded};
use crate::tui::theme::StyleRole::{Chosen, Heading, Muted, Reply, Text};
use crate::tui::widget::Page;
use crate::tui::workspace::{Document, highlights};

/// The rows that the editor needs for the other messages to be worth showing.
const MIN_EDITOR_ROWS: u16 = 2;
/// No pane shows more of another message than this.
const MAX_SHOWN_BYTES: usize = 16 << 10;

/// One item of a message, and its part of the pane.
pub struct Turn {
    pub slot: Slot,
    /// Its heading, and then its lines.
    pub area: Rect,
    /// The part of `area` for its text.
    pub text: Rect,
}

/// Shares `area` among the messages. Gives none if there is only one, or no room for them all.
pub fn arrange(document: &Document, mut area: Rect, gutter: u16) -> Vec<Turn> {
    let (current, texts) = (document.slot(), document.prompt().map(|it| it.texts()));
    let texts = texts.into_iter().flatten();
    let item = |slot: &Slot| (slot.message, slot.item);
    let mut texts: Vec<(Slot, &str)> = texts
        .filter(|(slot, _)| *slot == current || item(slot) != item(&current))
        .collect();
    texts.dedup_by_key(|(slot, _)| item(slot));
    if texts.len() < 2 || texts.len() > area.height.into() {
        return Vec::new();
    }
    let width = area.width.saturating_sub(gutter);
    let wanted = texts.iter().map(|&(slot, text)| match slot.part {
        _ if slot == current => {
            // Blank lines at the end get a row only while the cursor is on them.
            let end = text.trim_end().len().max(document.editor.cursor());
            height(text.get(..end).unwrap_or(text), width, area.height).max(MIN_EDITOR_ROWS)
        }
        Part::Text => height(text.trim_end(), width, area.height),
        _ => 0,
    });
    let wanted: Vec<u16> = wanted.collect();
    let minimum = |(&(slot, _), &wanted): (&(Slot, &str), &u16)| match slot == current {
        true => MIN_EDITOR_ROWS.max(wanted.min(area.height / 2)),
        false => wanted.min(1),
    };
    let mut rows: Vec<u16> = texts.iter().zip(&wanted).map(minimum).collect();
    let used = rows.iter().map(|rows| rows + 1).sum();
    let Some(spare) = area.height.checked_sub(used) else {
        return Vec::new();
    };
    for _ in 0..spare {
        let short = (0..rows.len()).filter(|&index| rows[index] < wanted[index]);
        if let Some(index) = short.min_by_key(|&index| rows[index]) {
            rows[index] += 1;
        }
    }
    let left = area.height - rows.iter().map(|rows| rows + 1).sum::<u16>();
    if usize::from(left) >= rows.len() {
        rows.iter_mut().for_each(|rows| *rows += 1);
    }
    let turn = |((slot, _), rows): ((Slot, &str), u16)| {
        let area = area.cut_top(rows + 1);
        let mut text = area;
        text.cut_top(1);
        text.cut_left(gutter);
        Turn { slot, area, text }
    };
    texts.into_iter().zip(rows).map(turn).collect()
}

/// Draws every heading, and the text of each message but the editor's. Returns the editor's area.
pub fn draw(canvas: &mut Canvas, document: &Document, turns: &[Turn]) -> Option<Rect> {
    let (prompt, mut editor) = (document.prompt()?, None);
    for &Turn {
        slot,
        mut area,
        text: text_area,
    } in turns
    {
        let message = &prompt.messages[slot.message];
        let is_current = slot == document.slot();
        let style = match message.role {
            _ if is_current => Chosen,
            Role::User => Heading,
            Role::Assistant => Reply,
        };
        let kind = match message.items[slot.item].content.kind() {
            "text" => String::new(),
            kind => format!(" {kind}"),
        };
        let role = format!(" {} ", message.role);
        let heading = [(role.as_str(), style), (&kind, Muted), (" ", Text)];
        let rest = canvas.write(padded(area.cut_top(1)), &heading);
        canvas.rule(rest);
        if is_current {
            editor = Some(area);
        } else if let Some(text) = prompt.text(slot).filter(|_| !area.is_empty()) {
            let text = &text[..text.floor_char_boundary(MAX_SHOWN_BYTES)];
            let (marks, text) = (highlights(prompt.syntax, text), text.to_owned());
            canvas.page(text_area, &Page { text, marks });
        }
    }
    editor
}
