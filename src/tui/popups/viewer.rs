//! A popup that shows a page to read, such as the help or a diff.

use ratatui::layout::Rect;

use crate::tui::command::Command::{Back, Down, Help, Quit, Yank};
use crate::tui::component::{Component, Keys, Message, Response};
use crate::tui::paint::{Canvas, dialog};
use crate::tui::widget::{Page, Pager};
use crate::tui::workspace::Workspace;

pub struct Viewer {
    title: String,
    pager: Pager,
    /// What the copy key copies.
    copy: Option<String>,
}

impl Viewer {
    pub fn new(title: String, page: Page, copy: Option<String>) -> Self {
        let pager = page.into();
        Self { title, pager, copy }
    }
}

impl Component for Viewer {
    fn keys(&self, _: &Workspace) -> Keys {
        match self.copy {
            Some(_) => Keys::browsing(&[Yank, Down]).pinned(&[Back]),
            None => Keys::browsing(&[Down]).pinned(&[Back]),
        }
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        match (message, &self.copy) {
            (Message::Command(Help | Quit), _) => Response::Close,
            (Message::Command(Yank), Some(text)) => {
                workspace.copy(text.clone());
                Response::Handled
            }
            _ => Response::moving(message.scroll_step(), |step| self.pager.step(step)),
        }
    }

    fn draw(&self, canvas: &mut Canvas, _: &Workspace, room: Rect) -> Rect {
        let area = dialog::fitted(room, &self.title, &self.pager.page, 50, 0);
        let inside = dialog::frame(canvas, area, &self.title);
        canvas.pager(inside, &self.pager, &[]);
        area
    }
}
