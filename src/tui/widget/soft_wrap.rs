//! Soft wrap. Rows are found on demand from a byte offset, so the cost depends on the size of the
//! screen and not of the text.

use std::cell::Cell;
use std::iter;
use std::ops::Range;

use ratatui::layout::{Position, Rect};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::Step;
use crate::tui::theme::StyleRole;

const TAB: &str = "    ";

/// A style for some bytes of a text. A list of marks is in order, and none overlaps the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub range: Range<usize>,
    pub role: StyleRole,
}

/// One row of the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub start: usize,
    pub end: usize,
    /// Where the row below starts.
    next: Option<usize>,
}

impl Row {
    /// A row whose line goes on in the row below.
    fn wrapped(start: usize, end: usize) -> Self {
        let next = Some(end);
        Self { start, end, next }
    }

    pub fn holds(&self, offset: usize) -> bool {
        self.start <= offset && self.next.is_none_or(|next| offset < next)
    }
}

/// One grapheme, as it is drawn.
pub struct Glyph<'a> {
    pub offset: usize,
    /// What to draw, which is never a control code.
    pub symbol: &'a str,
    pub width: usize,
}

/// A text wrapped at a width.
#[derive(Clone, Copy)]
pub struct SoftWrap<'a> {
    text: &'a str,
    width: usize,
}

impl<'a> SoftWrap<'a> {
    pub fn new(text: &'a str, width: u16) -> Self {
        Self {
            text,
            width: usize::from(width).max(1),
        }
    }

    pub fn glyphs(self, range: Range<usize>) -> impl Iterator<Item = Glyph<'a>> {
        let mut offset = range.start;
        iter::from_fn(move || {
            let rest = self.text.get(offset..range.end)?;
            let source = match rest.as_bytes() {
                [] => return None,
                [first, after @ ..]
                    if first.is_ascii() && after.first().is_none_or(u8::is_ascii) =>
                {
                    &rest[..1]
                }
                _ => rest.graphemes(true).next()?,
            };
            let (symbol, width) = match source {
                "\t" => (TAB, TAB.len()),
                "\n" => (source, 0),
                "\r" => ("␍", 1),
                "\x1b" => ("␛", 1),
                _ if source.starts_with(char::is_control) => ("�", 1),
                _ if source.len() == 1 => (source, 1),
                // On its own, a character with no width may reorder or hide its neighbours.
                _ => match source.width() {
                    0 => ("�", 1),
                    width => (source, width),
                },
            };
            let glyph = Glyph {
                offset,
                symbol,
                width,
            };
            offset += source.len();
            Some(glyph)
        })
    }

    /// The fast path: where a row of plain ASCII breaks, without measuring its characters.
    fn ascii_break(self, start: usize) -> Option<usize> {
        // The character after the overflowing one is looked at too, since it might join that one.
        let ahead = self.text.as_bytes().get(start..start + self.width + 2)?;
        let plain = (ahead.iter()).fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
        let space = memchr::memrchr(b' ', &ahead[..=self.width]);
        plain.then(|| start + space.map_or(self.width, |at| at + 1))
    }

    fn row_from(self, start: usize) -> Row {
        match self.ascii_break(start) {
            Some(end) => Row::wrapped(start, end),
            None => self.measured_row(start),
        }
    }

    fn measured_row(self, start: usize) -> Row {
        let mut used = 0;
        let mut after_space = None;
        for glyph in self.glyphs(start..self.text.len()) {
            if glyph.symbol == "\n" {
                return Row {
                    start,
                    end: glyph.offset,
                    next: Some(glyph.offset + 1),
                };
            }
            if glyph.symbol == " " {
                after_space = Some(glyph.offset + 1);
            }
            used += glyph.width;
            if used > self.width && glyph.offset > start {
                return Row::wrapped(start, after_space.unwrap_or(glyph.offset));
            }
        }
        Row {
            start,
            end: self.text.len(),
            next: None,
        }
    }

    /// The rows from the one that starts at `start`.
    pub fn rows(self, start: usize) -> impl Iterator<Item = Row> {
        iter::successors(Some(self.row_from(start)), move |row| {
            Some(self.row_from(row.next?))
        })
    }

    /// The row that holds `offset`, then those above it, nearest first.
    fn rows_upward(self, offset: usize) -> impl Iterator<Item = Row> {
        let mut pending: Vec<Row> = Vec::new();
        let mut next_offset = Some(offset.min(self.text.len()));
        iter::from_fn(move || {
            if pending.is_empty() {
                let offset = next_offset?;
                let newline = memchr::memrchr(b'\n', &self.text.as_bytes()[..offset]);
                let line = self.rows(newline.map_or(0, |at| at + 1));
                pending.extend(line.take_while(|row| row.start <= offset));
                next_offset = newline;
            }
            pending.pop()
        })
    }

    /// The row `by` rows below the one that holds `offset`, or the nearest that exists.
    pub fn row_near(self, offset: usize, by: isize) -> Row {
        let up = by.min(0).unsigned_abs();
        let above = self.rows_upward(offset).take(up.saturating_add(1)).last();
        let above = above.unwrap_or_else(|| self.row_from(0));
        let down = by.max(0).unsigned_abs();
        self.rows(above.start)
            .take(down.saturating_add(1))
            .last()
            .unwrap_or(above)
    }

    pub fn column(self, row: Row, offset: usize) -> usize {
        self.glyphs(row.start..offset)
            .map(|glyph| glyph.width)
            .sum()
    }

    /// The offset in `row` that is nearest to `column`.
    pub fn offset(self, row: Row, column: usize) -> usize {
        let mut used = 0;
        let mut last = row.start;
        for glyph in self.glyphs(row.start..row.end) {
            used += glyph.width;
            last = glyph.offset;
            if used > column {
                return last;
            }
        }
        if row.holds(row.end) { row.end } else { last }
    }

    /// How many rows the text takes, up to `max_rows`.
    pub fn height(self, max_rows: u16) -> u16 {
        self.rows(0).take(max_rows.into()).count() as u16
    }
}

/// The part of a text that is on the screen.
#[derive(Clone, Debug)]
pub struct Viewport {
    area: Cell<Rect>,
    /// An offset in the first row shown.
    top: Cell<usize>,
    /// An offset to scroll into view at the next drawing, when the size is known.
    to_reveal: Cell<Option<usize>>,
}

impl Default for Viewport {
    fn default() -> Self {
        // Keys can arrive before the first drawing.
        Self {
            area: Cell::new(Rect::new(0, 0, 80, 20)),
            top: Cell::new(0),
            to_reveal: Cell::new(None),
        }
    }
}

impl Viewport {
    pub fn area(&self) -> Rect {
        self.area.get()
    }

    /// The last column is kept for the cursor and for the space at which a row breaks.
    pub fn soft_wrap<'a>(&self, text: &'a str) -> SoftWrap<'a> {
        SoftWrap::new(text, self.area().width.saturating_sub(1))
    }

    pub fn reveal(&self, offset: usize) {
        self.to_reveal.set(Some(offset));
    }

    pub fn scroll(&self, text: &str, step: Step) {
        let by = step.rows(self.area().height);
        self.to_reveal.set(None);
        self.top
            .set(self.soft_wrap(text).row_near(self.top.get(), by).start);
    }

    /// Fits the view to `area`, and returns the rows to draw there.
    pub fn place(&self, text: &str, area: Rect) -> Vec<Row> {
        self.area.set(area);
        let wrap = self.soft_wrap(text);
        let height = usize::from(area.height);
        let from = |offset, by| -> Vec<Row> {
            wrap.rows(wrap.row_near(offset, by).start)
                .take(height)
                .collect()
        };
        let last = 1 - height as isize;
        let mut rows = from(self.top.get(), 0);
        if let Some(offset) = self
            .to_reveal
            .take()
            .filter(|offset| !rows.iter().any(|row| row.holds(*offset)))
        {
            let above = rows.first().is_some_and(|row| offset < row.start);
            let just_below = wrap.row_near(self.top.get(), height as isize).holds(offset);
            let shift = match (above, just_below) {
                (true, _) => 0,
                (_, true) => last,
                _ => last / 2,
            };
            rows = from(offset, shift);
        }
        if rows.len() < height && rows.first().is_some_and(|row| row.start > 0) {
            rows = from(text.len(), last);
        }
        self.top.set(rows.first().map_or(0, |row| row.start));
        rows
    }

    /// The offset in the text that is nearest to a point of the screen.
    pub fn offset_at(&self, text: &str, point: Position) -> usize {
        let (wrap, area) = (self.soft_wrap(text), self.area());
        let row = wrap.row_near(self.top.get(), point.y as isize - area.y as isize);
        wrap.offset(row, point.x.saturating_sub(area.x).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(text: &str, width: u16) -> Vec<&str> {
        SoftWrap::new(text, width)
            .rows(0)
            .map(|row| &text[row.start..row.end])
            .collect()
    }

    #[test]
    fn rows_break_after_a_space_and_inside_a_word_only_when_they_must() {
        assert_eq!(
            wrapped("one two three\n\nabcdefghij", 7),
            ["one two ", "three", "", "abcdefg", "hij"]
        );
        assert_eq!(wrapped("日本語です", 5), ["日本", "語で", "す"]);
    }

    #[test]
    fn going_up_and_measuring_each_character_find_the_same_rows() {
        let mut random = fastrand::Rng::with_seed(7);
        let pieces = [
            "a",
            "word",
            " ",
            "\n",
            "\t",
            "é",
            "e\u{301}",
            "日",
            "👩‍🔬",
            "\r",
            "\u{202e}",
        ];
        for _ in 0..300 {
            let text: String = (0..40)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let wrap = SoftWrap::new(&text, random.u16(1..12));
            let mut upward: Vec<Row> = wrap.rows_upward(text.len()).collect();
            upward.reverse();
            assert!(
                upward
                    .iter()
                    .all(|row| *row == wrap.measured_row(row.start)),
                "{text:?}"
            );
            assert_eq!(upward, wrap.rows(0).collect::<Vec<_>>(), "{text:?}");
        }
    }

    #[test]
    fn control_codes_are_drawn_as_pictures() {
        let text = "\x1b[2J\u{9b}\u{202e}\x07";
        let drawn: String = SoftWrap::new(text, 80)
            .glyphs(0..text.len())
            .map(|glyph| glyph.symbol)
            .collect();
        assert_eq!(drawn, "␛[2J���");
    }
}
