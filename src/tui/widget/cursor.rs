//! The selected row of a list, and the visible rows around it.

use std::cell::Cell;
use std::ops::Range;

use ratatui::layout::{Position, Rect};

/// A move through a list or a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Rows(isize),
    Pages(isize),
    Top,
    Bottom,
}

impl Step {
    /// The distance in rows, in a pane of this height.
    pub fn rows(self, height: u16) -> isize {
        match self {
            Self::Rows(rows) => rows,
            Self::Pages(pages) => pages * (height as isize - 1).max(1),
            Self::Top => isize::MIN,
            Self::Bottom => isize::MAX,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Cursor {
    pub index: usize,
    top: Cell<usize>,
    area: Cell<Rect>,
}

impl Cursor {
    pub fn at(index: usize) -> Self {
        Self {
            index,
            ..Self::default()
        }
    }

    pub fn step(&mut self, step: Step, len: usize) {
        let index = self
            .index
            .saturating_add_signed(step.rows(self.area.get().height));
        self.index = index.min(len.saturating_sub(1));
    }

    /// Scrolls so that the selected row is inside `area`, and returns the rows to draw there.
    pub fn place(&self, area: Rect, len: usize) -> Range<usize> {
        let height = usize::from(area.height);
        let min_top = (self.index + 1).saturating_sub(height);
        let top = self
            .top
            .get()
            .max(min_top)
            .min(self.index)
            .min(len.saturating_sub(height));
        self.area.set(area);
        self.top.set(top);
        top..len.min(top + height)
    }

    /// Selects the row at a point of the screen, if there is one.
    pub fn click(&mut self, point: Position, len: usize) -> bool {
        let area = self.area.get();
        let row = self.top.get() + usize::from(point.y.saturating_sub(area.y));
        let hit = area.contains(point) && row < len;
        if hit {
            self.index = row;
        }
        hit
    }
}
