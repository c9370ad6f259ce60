//! Whom the preview is for, how it is shown, and its latest result.

use std::cell::Cell;
use std::path::PathBuf;

use ratatui::layout::Rect;

use crate::access::{Caller, Persona};
use crate::tui::widget::Step;
use crate::tui::work::{Preview, PreviewMode, Request, Unfolded};

pub struct PreviewState {
    pub persona: Persona,
    pub groups: Vec<String>,
    pub mode: PreviewMode,
    /// Whether every kind of caller is rendered, and not only the chosen one.
    pub is_comparing: bool,
    pub(super) unfolded: Unfolded,
    /// The file whose preview last led to another file, and that other file.
    pub(super) last_jump: Option<(PathBuf, PathBuf)>,
    /// Whether the preview on the screen is noticeably out of date.
    pub is_late: bool,
    /// Where the pane was last drawn, so that a form can leave it uncovered.
    pub area: Cell<Rect>,
    pub(super) latest: Option<Box<Preview>>,
    pub(super) requested: Option<Request>,
    /// How many previews have been requested.
    pub(super) serial: u64,
}

impl PreviewState {
    pub(super) fn new(caller: &Caller) -> Self {
        Self {
            persona: caller.persona(),
            groups: caller.groups().to_vec(),
            mode: PreviewMode::default(),
            is_comparing: false,
            unfolded: Unfolded::default(),
            last_jump: None,
            is_late: false,
            area: Cell::default(),
            latest: None,
            requested: None,
            serial: 0,
        }
    }

    /// Makes the next update request a preview, even with the same inputs.
    pub(super) fn invalidate(&mut self) {
        self.requested = None;
    }

    pub fn is_pending(&self) -> bool {
        let shown = self.latest.as_ref().map(|preview| preview.serial);
        self.requested.is_some() && shown < Some(self.serial)
    }

    pub fn next_persona(&mut self) {
        self.persona = match self.persona {
            Persona::Admin => Persona::Public,
            Persona::Public => Persona::Authenticated,
            Persona::Authenticated => Persona::Admin,
        };
    }

    pub fn toggle_wire(&mut self) {
        self.mode = match self.mode {
            PreviewMode::Wire => PreviewMode::Text,
            _ => PreviewMode::Wire,
        };
    }

    /// Shows one long value whole.
    pub fn unfold(&mut self, number: usize) {
        if let Unfolded::Only(numbers) = &mut self.unfolded {
            numbers.push(number);
        }
    }

    pub fn scroll(&self, step: Step) {
        let columns = self.latest.iter().flat_map(|preview| &preview.columns);
        columns.for_each(|column| column.pager.step(step));
    }
}
