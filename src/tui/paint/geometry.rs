//! Measuring text, and cutting up areas of the screen.

use ratatui::layout::{Margin, Rect};

use crate::tui::theme::StyleRole;
use crate::tui::widget::{Row, SoftWrap};

/// Text in one style.
pub type Span<'a> = (&'a str, StyleRole);

/// The columns that `text` takes on one row.
pub fn width(text: &str) -> u16 {
    let glyphs = SoftWrap::new(text, 0).glyphs(0..text.len()).take(1000);
    glyphs.map(|glyph| glyph.width.max(1) as u16).sum()
}

pub fn total_width(spans: &[Span]) -> u16 {
    spans.iter().map(|(text, _)| width(text)).sum()
}

/// The columns that the longest of `texts` takes.
pub fn widest<'a>(texts: impl IntoIterator<Item = &'a str>) -> u16 {
    texts.into_iter().map(width).max().unwrap_or(0)
}

/// Cuts parts off the edges of an area, leaving the rest.
pub trait Cut {
    fn cut_left(&mut self, width: u16) -> Rect;
    fn cut_right(&mut self, width: u16) -> Rect;
    fn cut_top(&mut self, height: u16) -> Rect;
    fn cut_bottom(&mut self, height: u16) -> Rect;
}

impl Cut for Rect {
    fn cut_left(&mut self, width: u16) -> Rect {
        let part = Rect {
            width: width.min(self.width),
            ..*self
        };
        (self.x, self.width) = (part.right(), self.width - part.width);
        part
    }

    fn cut_right(&mut self, width: u16) -> Rect {
        let rest = self.cut_left(self.width.saturating_sub(width));
        std::mem::replace(self, rest)
    }

    fn cut_top(&mut self, height: u16) -> Rect {
        let part = Rect {
            height: height.min(self.height),
            ..*self
        };
        (self.y, self.height) = (part.bottom(), self.height - part.height);
        part
    }

    fn cut_bottom(&mut self, height: u16) -> Rect {
        let rest = self.cut_top(self.height.saturating_sub(height));
        std::mem::replace(self, rest)
    }
}

/// An area without its first and last columns.
pub fn padded(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

/// The bytes that some rows show.
pub fn extent(rows: &[Row]) -> std::ops::Range<usize> {
    rows.first().map_or(0, |row| row.start)..rows.last().map_or(0, |row| row.end)
}

/// How many rows a text takes in an area this wide, up to `max_rows`.
pub fn height(text: &str, width: u16, max_rows: u16) -> u16 {
    if text.is_empty() {
        0
    } else {
        SoftWrap::new(text, width.saturating_sub(1)).height(max_rows)
    }
}
