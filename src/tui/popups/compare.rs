//! A full-screen popup with what each persona gets, side by side.

use ratatui::layout::Rect;

use crate::access::Persona;
use crate::tui::command::Command::{self, Compare, Down, Edit, Groups, Values, Wire};
use crate::tui::component::{Backdrop, Component, Keys, Message, Response};
use crate::tui::paint::{Canvas, Cut, total_width};
use crate::tui::theme::StyleRole::{Heading, Muted, Strong};
use crate::tui::workspace::Workspace;

struct Comparison;

pub fn open(workspace: &mut Workspace) -> Response {
    workspace.preview.all_personas = true;
    Response::open(Comparison)
}

impl Component for Comparison {
    fn keys(&self, _: &Workspace) -> Keys {
        Keys::browsing(&[Down, Wire, Groups, Values, Edit])
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        match message {
            Message::Command(Wire | Command::Persona) => Response::KeepOpen,
            Message::Command(Compare) | Message::Dismissed => {
                workspace.preview.all_personas = false;
                Response::Close
            }
            _ => Response::moving(message.scroll_step(), |step| workspace.preview.scroll(step)),
        }
    }

    fn backdrop(&self) -> Backdrop {
        Backdrop::Hidden
    }

    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        // The columns have equal widths, so that equal texts wrap alike.
        let mut rest = area;
        rest.cut_left(area.width % 3 / 2);
        for persona in Persona::ALL {
            draw_column(canvas, workspace, persona, rest.cut_left(area.width / 3));
        }
        area
    }
}

fn draw_column(canvas: &mut Canvas, workspace: &Workspace, persona: Persona, area: Rect) {
    let focused = persona == workspace.preview.persona;
    let role = if focused { Heading } else { Strong };
    let Some(column) = workspace.column(persona) else {
        canvas.panel(area, &[(persona.as_str(), role)], focused);
        return;
    };
    let (name, verdict) = (
        column.caller.to_string(),
        (&*column.verdict.0, column.verdict.1),
    );
    let separator = if verdict.0.is_empty() { "" } else { " · " };
    let title = [(name.as_str(), role), (separator, Muted), verdict];
    let (title, caption) = match total_width(&title) + 4 <= area.width {
        true => (&title[..], (column.size.as_str(), Muted)),
        false => (&title[..1], verdict),
    };
    let inside = canvas.panel(area, title, focused);
    canvas.caption(area, &[caption]);
    let text = canvas.footnote(inside, &column.notes, inside.height * 2 / 5);
    canvas.pager(text, &column.pager, &column.differences);
}
