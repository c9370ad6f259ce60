//! The pane that shows what the chosen caller gets.

use ratatui::layout::Rect;

use super::border;
use crate::tui::command::Command::*;
use crate::tui::component::{Component, Keys, Message, Response};
use crate::tui::paint::Canvas;
use crate::tui::theme::StyleRole::{Accent, Error, Muted, Text, Warning};
use crate::tui::work::PreviewMode;
use crate::tui::workspace::{Pane, Workspace};

pub struct PreviewPane;

impl Component for PreviewPane {
    fn keys(&self, workspace: &Workspace) -> Keys {
        match workspace.list.is_library_empty() {
            true => border::main_keys(workspace),
            false => Keys::browsing(&[Down, Wire, Yank, Persona, Groups, Compare, Client, Zoom]),
        }
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        Response::moving(message.scroll_step(), |step| workspace.preview.scroll(step))
    }

    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        let state = &workspace.preview;
        let persona = format!(" · {}", state.persona);
        let mode = match state.mode {
            PreviewMode::Text => String::new(),
            PreviewMode::Wire => " · JSON".to_owned(),
            PreviewMode::Client(client) => format!(" · in {}", client.name),
        };
        let late = if state.is_late {
            " · rendering…"
        } else {
            ""
        };
        let more = [(persona.as_str(), Text), (&mode, Accent), (late, Warning)];
        let inside = border::draw(canvas, workspace, Pane::Preview, area, "Preview", &more);
        let Some(column) = workspace.column(state.persona) else {
            return area;
        };
        // Every tag is an error until it is closed, and the body's pane says what is wrong.
        if let Some(pager) = column
            .last_good
            .as_ref()
            .filter(|_| workspace.focus.editing)
        {
            canvas.pager(inside, pager, &[]);
            canvas.fade(inside, Muted);
            canvas.caption(area, &[("as it was before the error", Error)]);
        } else {
            canvas.caption(area, &[(&column.size, Muted)]);
            let mut notes = workspace.failed_examples();
            notes.append(&column.notes);
            let text = canvas.footnote(inside, &notes, inside.height * 2 / 5);
            canvas.pager(text, &column.pager, &column.differences);
        }
        area
    }
}
