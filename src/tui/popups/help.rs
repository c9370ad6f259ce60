//! The list of every command and its keys.

use super::viewer::Viewer;
use crate::tui::command::Scope;
use crate::tui::component::Response;
use crate::tui::theme::StyleRole::{Accent, Heading, Text};
use crate::tui::widget::Page;
use crate::tui::workspace::Workspace;

pub fn open(workspace: &Workspace) -> Response {
    let mut page = Page::default();
    for scope in Scope::ALL {
        page.paragraph(scope.title(), Heading);
        for spec in scope.commands() {
            let mut keys = workspace.key(spec.command);
            if let Some(second) = workspace.config.keymap.keys(spec.command).nth(1) {
                keys = format!("{keys} {second}");
            }
            page.line(format!("{keys:<14} "), Accent)
                .push(spec.help, Text);
        }
    }
    Response::open(Viewer::new("Help".into(), page, None))
}
