//! What every pane has in common: its border, and the keys of the main screen.

use ratatui::layout::Rect;

use crate::tui::command::Command::*;
use crate::tui::component::Keys;
use crate::tui::paint::{Canvas, Span};
use crate::tui::theme::StyleRole::{Heading, Muted, Strong};
use crate::tui::workspace::{Pane, Workspace};

/// Draws a pane's border, titled with its number, its name and `more`, and returns the inside.
pub fn draw(
    canvas: &mut Canvas,
    workspace: &Workspace,
    pane: Pane,
    area: Rect,
    name: &str,
    more: &[Span],
) -> Rect {
    let focused = workspace.has_focus(pane);
    let number = format!("{} ", pane as usize + 1);
    let role = if focused { Heading } else { Strong };
    let title = [(number.as_str(), Muted), (name, role)];
    canvas.panel(area, &[&title, more].concat(), focused)
}

/// The keys of a pane that has none of its own.
pub fn main_keys(workspace: &Workspace) -> Keys {
    if workspace.list.is_library_empty() {
        return Keys::browsing(&[New, NewFile, Theme]).pinned(&[Help, Quit]);
    }
    let has_errors = workspace.checks.report.total.errors > 0;
    let has_turns = workspace.prompt().is_some_and(|it| it.messages.len() > 1);
    let mut hints = vec![Save];
    hints.extend(has_errors.then_some(Problems));
    hints.extend([Filter, Edit]);
    hints.extend(has_turns.then_some(Messages));
    hints.extend(
        workspace
            .document()
            .is_some_and(|it| it.is_partial())
            .then_some([NextText, Rename])
            .into_iter()
            .flatten(),
    );
    hints.extend([Arguments, Values, Run, Persona, Compare, Server]);
    hints.extend([New, NewFile, Settings]);
    let has_changed = workspace.document().is_some_and(|document| {
        document.is_dirty() || workspace.changes.kind(&document.source().path).is_some()
    });
    hints.extend(has_changed.then_some(Diff));
    hints.push(Traffic);
    hints.extend((!has_errors).then_some(Problems));
    hints.push(Palette);
    let keys = Keys::browsing(&hints).pinned(&[Help, Quit]);
    keys.labels(&[(NextText, "next prompt")])
}
