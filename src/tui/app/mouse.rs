//! Clicks, drags and the wheel.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{App, Items, Overlay, Pane};
use crate::access::Persona;
use crate::tui::command::Command;
use crate::tui::widget::Step;

const WHEEL_ROWS: isize = 3;

impl App {
    pub(super) fn mouse(&mut self, mouse: MouseEvent) {
        let point = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollDown => self.wheel(point, 1),
            MouseEventKind::ScrollUp => self.wheel(point, -1),
            MouseEventKind::Down(MouseButton::Left) => {
                self.notice = None;
                self.click(point);
            }
            MouseEventKind::Drag(MouseButton::Left) if self.overlay.is_none() => {
                self.typed_text()
                    .into_iter()
                    .for_each(|editor| editor.click(point, true));
            }
            _ => {}
        }
    }

    fn pane_at(&self, point: Position) -> Option<Pane> {
        Pane::ALL
            .into_iter()
            .find(|pane| self.regions.get().panes[*pane as usize].contains(point))
    }

    fn wheel(&mut self, point: Position, by: isize) {
        match (&self.overlay, self.pane_at(point)) {
            (Some(Overlay::Reading(_) | Overlay::Question(_) | Overlay::Compare), _) => {
                self.step(Step::Rows(by * WHEEL_ROWS))
            }
            (
                Some(Overlay::Form(..) | Overlay::Find(..)) | None,
                Some(pane @ (Pane::Body | Pane::Preview)),
            ) => {
                self.step_pane(pane, Step::Rows(by * WHEEL_ROWS));
            }
            (Some(_), _) => self.step(Step::Rows(by)),
            (None, Some(pane)) => self.step_pane(pane, Step::Rows(by)),
            (None, None) => {}
        }
    }

    fn click(&mut self, point: Position) {
        let regions = self.regions.get();
        if let Some(index) = regions
            .personas
            .iter()
            .position(|area| area.contains(point))
        {
            self.persona = Persona::ALL[index];
        } else if regions.dialog.contains(point) {
            self.click_dialog(point);
        } else if !regions.dialog.is_empty() {
            self.close_overlay();
        } else if let Some(pane) = self.pane_at(point) {
            self.close_overlay();
            self.click_pane(pane, point);
        }
    }

    /// The first click on a row selects it, and the second opens it.
    fn click_dialog(&mut self, point: Position) {
        let rows = self
            .open_items()
            .map_or(self.traffic.requests.len(), |items| self.row_count(items));
        let (cursor, rows, command) = match &mut self.overlay {
            Some(Overlay::Form(form, _)) => return form.click(point),
            Some(Overlay::Menu(menu)) => (
                &mut menu.picker.cursor,
                menu.picker.shown.len(),
                Command::Confirm,
            ),
            Some(Overlay::Completion(completion)) => {
                completion.is_guess = false;
                let picker = &mut completion.picker;
                (&mut picker.cursor, picker.shown.len(), Command::Confirm)
            }
            Some(Overlay::Items(_, cursor) | Overlay::Traffic(cursor)) => {
                (cursor, rows, Command::Open)
            }
            _ => return,
        };
        let before = cursor.index;
        if cursor.click(point, rows) && cursor.index == before {
            self.run(command);
        }
    }

    fn click_pane(&mut self, pane: Pane, point: Position) {
        let again = self.pane == pane;
        if !(again && self.editing) {
            self.focus(pane);
        }
        match pane {
            Pane::List => {
                self.list.cursor.click(point, self.list.len());
                self.open_selected();
            }
            Pane::Body if self.obstacle(Command::Edit).is_none() => {
                self.edit();
                self.typed_text()
                    .into_iter()
                    .for_each(|editor| editor.click(point, false));
            }
            Pane::Arguments => {
                let before = self.arguments.index;
                if self
                    .arguments
                    .click(point, self.row_count(Items::Arguments))
                    && again
                    && self.arguments.index == before
                {
                    self.run(Command::Open);
                }
            }
            Pane::Body | Pane::Preview => {}
        }
    }
}
