//! Draws on the screen. All text goes through here, so that control codes never reach the terminal.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::geometry::{Cut, Span, extent, height, padded, total_width, width};
use crate::tui::theme::StyleRole::{self, Accent, Border, Muted, Strong};
use crate::tui::theme::Theme;
use crate::tui::widget::{Cursor, Editor, Glyph, Mark, Page, Pager, Row, SoftWrap, Viewport};

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    /// The area between the header and the footer.
    pub room: Rect,
    /// Where the terminal's cursor goes, if it is shown.
    pub cursor: Option<Position>,
}

impl Canvas<'_> {
    pub fn clear(&mut self, area: Rect) {
        // Half of a wide character would otherwise be left to cover the first column.
        for y in area.top()..area.bottom() {
            let beside = area
                .x
                .checked_sub(1)
                .and_then(|x| self.buffer.cell_mut((x, y)));
            if let Some(cell) = beside.filter(|cell| width(cell.symbol()) > 1) {
                cell.set_char(' ');
            }
        }
        Clear.render(area, self.buffer);
        self.buffer.set_style(area, self.theme.base());
    }

    /// Restyles everything drawn so far in an area, to push it into the background.
    pub fn fade(&mut self, area: Rect, role: StyleRole) {
        self.buffer.set_style(area, self.theme.base());
        self.tint(area, role);
    }

    pub fn tint(&mut self, area: Rect, role: StyleRole) {
        self.buffer.set_style(area, self.theme.style(role));
    }

    fn put(&mut self, area: Rect, symbol: &str, style: Style) {
        if area.width > 1 && area.height > 0 {
            self.buffer
                .set_stringn(area.x, area.y, symbol, area.width.into(), style);
        } else if let Some(cell) = self
            .buffer
            .cell_mut(area.as_position())
            .filter(|_| !area.is_empty())
        {
            cell.set_symbol(symbol).set_style(style);
        }
    }

    /// Writes on the first row of `area`, and returns what is left of it. What doesn't fit ends in `…`.
    pub fn write(&mut self, mut area: Rect, spans: &[Span]) -> Rect {
        let reserve = u16::from(total_width(spans) > area.width);
        for (text, role) in spans {
            let style = self.theme.style(*role);
            for Glyph { symbol, width, .. } in SoftWrap::new(text, 0).glyphs(0..text.len()) {
                let (symbol, width) = if symbol == "\n" {
                    ("↵", 1)
                } else {
                    (symbol, width as u16)
                };
                if width + reserve > area.width {
                    self.put(area.cut_left(1), "…", style);
                    return area.cut_right(0);
                }
                self.put(area.cut_left(width), symbol, style);
            }
        }
        area
    }

    /// Writes at the right edge of `area`, which loses those columns.
    pub fn write_right(&mut self, area: &mut Rect, spans: &[Span]) {
        self.write(area.cut_right(total_width(spans)), spans);
    }

    /// Draws a border with a title, and returns the inside.
    pub fn panel(&mut self, area: Rect, title: &[Span], focused: bool) -> Rect {
        let mut style = self.theme.style(if focused { Accent } else { Border });
        style.sub_modifier = style.add_modifier.complement();
        let block = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(style);
        let inside = block.inner(area);
        block.render(area, self.buffer);
        self.label(padded(area).cut_top(1), title);
        inside
    }

    /// Writes over a border, with a space at each side.
    pub fn label(&mut self, mut row: Rect, spans: &[Span]) {
        if total_width(spans) > 0 {
            let place = row.cut_left(total_width(spans) + 2);
            self.clear(place);
            self.write(padded(place), spans);
        }
    }

    /// Writes at the right of a panel's lower border.
    pub fn caption(&mut self, panel: Rect, spans: &[Span]) {
        let mut row = padded(panel).cut_bottom(1);
        self.label(row.cut_right(total_width(spans) + 2), spans);
    }

    pub fn rule(&mut self, row: Rect) {
        let style = self.theme.style(Border);
        row.columns().for_each(|cell| self.put(cell, "─", style));
    }

    /// Draws a list's row through `draw`, and then marks it if the cursor is on it.
    pub fn row(
        &mut self,
        row: Rect,
        selected: bool,
        focused: bool,
        draw: impl FnOnce(&mut Self, Rect),
    ) {
        draw(self, padded(row));
        if selected {
            self.tint(row, if focused { StyleRole::Row } else { Strong });
            self.write(row, &[("▌", if focused { Accent } else { Muted })]);
        }
    }

    /// Draws the visible rows of a list, each through `draw_row`, with its cursor and scrollbar.
    pub fn list(
        &mut self,
        inside: Rect,
        cursor: &Cursor,
        len: usize,
        focused: bool,
        mut draw_row: impl FnMut(&mut Self, usize, Rect),
    ) {
        let shown = cursor.place(inside, len);
        for (index, line) in shown.clone().zip(inside.rows()) {
            self.row(line, index == cursor.index, focused, |canvas, line| {
                draw_row(canvas, index, line)
            });
        }
        self.scrollbar(inside, shown, len);
    }

    /// Cuts a table's cell off the left of `row`, and writes in all but its last column.
    pub fn cell(&mut self, row: &mut Rect, width: u16, span: Span) {
        let mut cell = row.cut_left(width);
        self.write(cell.cut_left(width.saturating_sub(1)), &[span]);
    }

    /// Draws a page under a rule at the bottom of a panel, and returns the area above it.
    pub fn footnote(&mut self, mut inside: Rect, page: &Page, max_rows: u16) -> Rect {
        let rows = height(&page.text, inside.width.saturating_sub(1), max_rows);
        if rows > 0 {
            let mut note = inside.cut_bottom(rows + 1);
            self.rule(padded(note.cut_top(1)));
            note.cut_left(1);
            self.page(note, page);
        }
        inside
    }

    /// Shows which part of a whole is visible, on the border to the right of `inside`.
    pub fn scrollbar(&mut self, inside: Rect, shown: Range<usize>, whole: usize) {
        let height = usize::from(inside.height);
        if shown.len() < whole && height > 1 {
            let length = (shown.len() * height / whole).clamp(1, height - 1);
            let top = (shown.start * (height - length)).div_ceil(whole - shown.len());
            for y in inside.rows().skip(top).take(length).map(|row| row.y) {
                self.put(
                    Rect::new(inside.right(), y, 1, 1),
                    "┃",
                    self.theme.style(Muted),
                );
            }
        }
    }

    /// Draws the visible wrapped rows. Each layer's styles are applied over those of earlier
    /// layers.
    pub fn text(
        &mut self,
        area: Rect,
        text: &str,
        viewport: &Viewport,
        layers: &[&[Mark]],
    ) -> Vec<Row> {
        let rows = viewport.place(text, area);
        for (row, mut line) in rows.iter().zip(area.rows()) {
            let passed = |marks: &[Mark]| marks.partition_point(|mark| mark.range.end <= row.start);
            let mut layers: Vec<&[Mark]> =
                layers.iter().map(|marks| &marks[passed(marks)..]).collect();
            for glyph in viewport.soft_wrap(text).glyphs(row.start..row.end) {
                let mut style = Style::new();
                for marks in &mut layers {
                    while marks.first().is_some_and(|it| it.range.end <= glyph.offset) {
                        *marks = &marks[1..];
                    }
                    if let Some(mark) = marks.first().filter(|it| it.range.start <= glyph.offset) {
                        style = style.patch(self.theme.style(mark.role));
                    }
                }
                if glyph.width <= line.width.into() {
                    self.put(line.cut_left(glyph.width as u16), glyph.symbol, style);
                }
            }
        }
        rows
    }

    /// Draws a page from its start. One that doesn't fit ends in `…`.
    pub fn page(&mut self, area: Rect, page: &Page) {
        let rows = self.text(area, &page.text, &Viewport::default(), &[&page.marks]);
        self.mark_more(area, &page.text, &rows);
    }

    /// Ends the last of `rows` in `…`, if the text goes on.
    fn mark_more(&mut self, mut area: Rect, text: &str, rows: &[Row]) {
        if let Some(last) = rows.last().filter(|last| last.end < text.trim_end().len()) {
            let mut row = area.cut_bottom(1);
            row.cut_left(width(text[last.start..last.end].trim_end()));
            self.write(row, &[("…", Muted)]);
        }
    }

    /// Draws a page that scrolls, inside a panel.
    pub fn pager(&mut self, inside: Rect, pager: &Pager, over: &[Mark]) {
        self.layered_pager(inside, pager, &[over]);
    }

    /// Like [`Self::pager`], with any number of layers. Returns the visible byte range.
    pub fn layered_pager(&mut self, inside: Rect, pager: &Pager, over: &[&[Mark]]) -> Range<usize> {
        let mut area = inside;
        area.cut_left(1);
        let layers = [&[&pager.page.marks[..]], over].concat();
        let shown = extent(&self.text(area, &pager.page.text, &pager.viewport, &layers));
        self.scrollbar(inside, shown.clone(), pager.page.text.len());
        shown
    }

    /// Draws an editor's text and, if it has the focus, its selection and cursor.
    pub fn editor(
        &mut self,
        area: Rect,
        editor: &Editor,
        layers: &[&[Mark]],
        focused: bool,
    ) -> Vec<Row> {
        let (text, cursor) = (editor.text(), editor.cursor());
        if focused && editor.viewport.area() != area {
            editor.viewport.reveal(cursor);
        }
        let selection = editor.selection().filter(|_| focused).map(|range| Mark {
            range,
            role: StyleRole::Selection,
        });
        let rows = self.text(
            area,
            text,
            &editor.viewport,
            &[layers, &[selection.as_slice()]].concat(),
        );
        let cursor_row = rows
            .iter()
            .zip(area.rows())
            .find(|(row, _)| focused && row.holds(cursor));
        if let Some((row, line)) = cursor_row {
            let column = editor.viewport.soft_wrap(text).column(*row, cursor) as u16;
            self.cursor = Some(Position::new(
                line.x + column.min(line.width.saturating_sub(1)),
                line.y,
            ));
        }
        rows
    }

    /// Draws a line that is being typed, with a placeholder while it is empty.
    /// Without the focus, it shows its start.
    pub fn input(&mut self, area: Rect, editor: &Editor, placeholder: &str, focused: bool) {
        editor
            .viewport
            .reveal(if focused { editor.cursor() } else { 0 });
        let rows = self.editor(area, editor, &[], focused);
        if !focused {
            self.mark_more(area, editor.text(), &rows);
        }
        if editor.text().is_empty() {
            self.write(area, &[(placeholder, Muted)]);
        }
    }
}
