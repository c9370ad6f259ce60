//! The bottom of the screen: any notice, and the keys that work now.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use crate::tui::app::App;
use crate::tui::command::Command;
use crate::tui::component::Keys;
use crate::tui::paint::{Canvas, Cut, height, padded, width};
use crate::tui::theme::StyleRole::{Accent, Heading, Muted, Text};
use crate::tui::workspace::Workspace;

const SEPARATOR: &str = " · ";

/// Draws any notice at the bottom of `room`, which loses those rows.
pub fn draw_notice(canvas: &mut Canvas, workspace: &Workspace, room: &mut Rect) {
    let Some(notice) = &workspace.notice else {
        return;
    };
    let text_width = room.width.saturating_sub(2);
    let mut area = room.cut_bottom(height(&notice.text, text_width, room.height / 2 + 1));
    let role = notice.marks.first().map_or(Accent, |mark| mark.role);
    for edge in area.cut_left(2).rows() {
        canvas.write(edge, &[("▌", role)]);
    }
    canvas.page(area, notice);
}

pub fn draw_hints(canvas: &mut Canvas, app: &App, row: Rect) {
    let keys = app.active().keys(&app.workspace);
    let hint = |command: &Command| hint(app, &keys, *command);
    let gap = width(SEPARATOR);
    let size = |(key, label): &(String, &str)| width(key) + 1 + width(label) + gap;
    let mut row = padded(row);
    let pinned: Vec<_> = keys.pinned.iter().filter_map(hint).collect();
    let mut room = (row.width + gap).saturating_sub(pinned.iter().map(size).sum());
    let fitting = keys.hints.iter().filter_map(hint).take_while(|hint| {
        let fits = size(hint) <= room;
        room = room.saturating_sub(size(hint));
        fits
    });
    for (index, (key, label)) in fitting.chain(pinned).enumerate() {
        let separator = (if index > 0 { SEPARATOR } else { "" }, Muted);
        row = canvas.write(
            row,
            &[separator, (&key, Heading), (" ", Text), (label, Text)],
        );
    }
}

/// A command's key and label, if it can run.
fn hint(app: &App, keys: &Keys, command: Command) -> Option<(String, &'static str)> {
    let mut bound = app.workspace.config.keymap.keys(command);
    let key = match bound.find(|key| app.command_for(*key) == Some(command))? {
        key if key.code == KeyCode::Down && !key.shift => "↑↓".to_owned(),
        key => key.to_string(),
    };
    let own_label = keys.labels.iter().find(|(it, _)| *it == command);
    let label = own_label.map_or(command.spec().label, |(_, label)| label);
    app.why_unavailable(command)
        .is_none()
        .then_some((key, label))
}
