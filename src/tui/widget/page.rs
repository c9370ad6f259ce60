//! Read-only styled text, and a scrolling view of it.

use super::{Mark, Step, Viewport};
use crate::tui::theme::StyleRole;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    pub text: String,
    pub marks: Vec<Mark>,
}

impl Page {
    pub fn of(text: impl AsRef<str>, role: StyleRole) -> Self {
        let mut page = Self::default();
        page.push(text, role);
        page
    }

    pub fn push(&mut self, text: impl AsRef<str>, role: StyleRole) -> &mut Self {
        let start = self.text.len();
        self.text.push_str(text.as_ref());
        if role != StyleRole::Text {
            self.marks.push(Mark {
                range: start..self.text.len(),
                role,
            });
        }
        self
    }

    /// Adds text at the start of a line.
    pub fn line(&mut self, text: impl AsRef<str>, role: StyleRole) -> &mut Self {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.push(text, role)
    }

    /// Adds another page, at the start of a line.
    pub fn append(&mut self, other: &Self) {
        let start = self.line("", StyleRole::Text).text.len();
        self.text.push_str(&other.text);
        self.marks.extend(other.marks.iter().map(|mark| Mark {
            range: mark.range.start + start..mark.range.end + start,
            role: mark.role,
        }));
    }

    /// Adds text after an empty line.
    pub fn paragraph(&mut self, text: impl AsRef<str>, role: StyleRole) -> &mut Self {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.line("\n", StyleRole::Text);
        }
        self.push(text, role)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Pager {
    pub page: Page,
    pub viewport: Viewport,
}

impl Pager {
    pub fn step(&self, step: Step) {
        self.viewport.scroll(&self.page.text, step);
    }
}

impl From<Page> for Pager {
    fn from(page: Page) -> Self {
        Self {
            page,
            viewport: Viewport::default(),
        }
    }
}
