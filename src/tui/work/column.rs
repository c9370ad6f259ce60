//! One caller's reply, laid out for the preview or for a column of the comparison.

use super::source_map::SourceMap;
use crate::access::Caller;
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Mark, Page, Pager};

/// What one caller gets.
pub struct Column {
    pub caller: Caller,
    /// In a comparison, all callers who get the same reply, including `caller`.
    pub callers: Vec<Caller>,
    pub pager: Pager,
    pub sources: SourceMap,
    pub placeholders: Vec<Mark>,
    /// Why the caller has access, and which data or values were missing.
    pub notes: Page,
    /// Empty where nothing was rendered.
    pub size: String,
    /// How it compares with the other columns.
    pub verdict: (&'static str, StyleRole),
    pub differences: Vec<Mark>,
    /// What was last rendered, while the text being typed has an error.
    pub last_good: Option<Pager>,
}

impl Column {
    pub(super) fn new(caller: Caller, page: Page) -> Self {
        Self {
            callers: vec![caller.clone()],
            caller,
            sources: SourceMap::default(),
            placeholders: Vec::new(),
            pager: page.into(),
            notes: Page::default(),
            size: String::new(),
            verdict: ("refused", StyleRole::Error),
            differences: Vec::new(),
            last_good: None,
        }
    }

    pub fn is_rendered(&self) -> bool {
        !self.size.is_empty()
    }
}
