//! The bottom row: the keys that work here and now, under any notice.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, height, padded, width};
use crate::tui::app::{App, Document, Items, Overlay, Pane, Reading};
use crate::tui::command::Command::{self, *};
use crate::tui::theme::StyleRole;

const GAP: u16 = 2;

/// A notice takes the lower border of the `panes`, and more rows if it needs them.
pub fn draw(canvas: &mut Canvas, app: &App, row: Rect, mut panes: Rect) {
    if let Some(notice) = &app.notice {
        let mut area = panes.cut_bottom(height(
            &notice.text,
            panes.width.saturating_sub(2),
            panes.height / 2 + 1,
        ));
        canvas.clear(area);
        let ink = notice
            .marks
            .first()
            .map_or(StyleRole::Accent, |mark| mark.ink);
        area.cut_left(2)
            .rows()
            .for_each(|edge| _ = canvas.write(edge, &[("▌", ink)]));
        canvas.page(area, notice);
    }

    let (wanted, last) = offered(app);
    let hints = |commands: &[Command]| {
        commands
            .iter()
            .filter_map(|command| hint(app, *command))
            .collect::<Vec<_>>()
    };
    let size = |(key, label): &(String, &str)| width(key) + 1 + width(label) + GAP;
    let mut row = padded(row);
    let last = hints(last);
    let mut room = (row.width + GAP).saturating_sub(last.iter().map(size).sum());
    let fitting = hints(&wanted).into_iter().take_while(|hint| {
        let fits = size(hint) <= room;
        room = room.saturating_sub(size(hint));
        fits
    });
    for (key, label) in fitting.chain(last) {
        row = canvas.write(
            row,
            &[
                (&key, StyleRole::Heading),
                (" ", StyleRole::Text),
                (label, StyleRole::Muted),
            ],
        );
        row.cut_left(GAP);
    }
}

/// A command's key and label, if it would run.
fn hint(app: &App, command: Command) -> Option<(String, &'static str)> {
    let key = app
        .config
        .keymap
        .keys(command)
        .find(|key| app.meaning(*key) == Some(command))?;
    let key = match key.code {
        KeyCode::Down if !key.shift => "↑↓".to_owned(),
        _ => key.to_string(),
    };
    let label = match (command, &app.overlay) {
        (Next, Some(Overlay::Find(..))) => "previous, next",
        (Next, _) => "choose",
        (Down, _) => "scroll",
        (Copy, Some(Overlay::Form(..))) => "cancel",
        (Confirm, Some(Overlay::Find(..))) => "next",
        (NextField, Some(Overlay::Completion(..))) => "complete",
        (Open, Some(Overlay::Traffic(_))) => "preview as that caller",
        (Open, Some(Overlay::Items(Items::Examples, _))) => "use",
        _ => command.spec().label,
    };
    app.obstacle(command).is_none().then_some((key, label))
}

/// The commands worth offering, most useful first, and those that are offered however narrow the screen.
fn offered(app: &App) -> (Vec<Command>, &'static [Command]) {
    let several = app
        .document()
        .and_then(Document::prompt)
        .is_some_and(|prompt| prompt.messages.len() > 1);
    let items = [Open, Add, Remove, Role, Raise, Lower, Revert, Save];
    let (commands, last): (&[Command], &[Command]) = match &app.overlay {
        Some(Overlay::Question(_)) => (&[], &[]),
        Some(Overlay::Completion(..)) => (&[NextField, Next], &[Back]),
        Some(Overlay::Filter | Overlay::Find(..) | Overlay::Menu(_)) => (&[Confirm, Next], &[Back]),
        Some(Overlay::Form(form, _)) if form.takes_lines() => {
            (&[Confirm, NextField, NewLine, HandOff, Save, Copy], &[Back])
        }
        Some(Overlay::Form(..)) => (&[Confirm, NextField, Save, Copy], &[Back]),
        Some(Overlay::Reading(Reading { copy: Some(_), .. })) => (&[Yank, Down], &[Back]),
        Some(Overlay::Reading(_)) => (&[Down], &[Back]),
        Some(Overlay::Items(..)) => (&items, &[Back]),
        Some(Overlay::Compare) => (&[Down, Wire, Groups, Values, Edit], &[Back, Help]),
        Some(Overlay::Traffic(_)) => (&[Open, Server, Connect], &[Back, Help]),
        None if app.editing => (
            &[Save, Undo, Find, Complete, HandOff, Redo, Palette],
            &[Back, Help],
        ),
        None if app.list.is_bare() => (&[New, Theme], &[Help, Quit]),
        None if app.pane == Pane::Arguments => (&items, &[Back, Help]),
        None if app.pane == Pane::Preview => (
            &[Down, Wire, Yank, Persona, Groups, Compare, Client, Zoom],
            &[Back, Help],
        ),
        None => (
            &[
                Save, Filter, Edit, Arguments, Values, Persona, Compare, Server, New, Settings,
                Diff, Traffic, Problems, Palette,
            ],
            &[Help, Quit],
        ),
    };
    let mut commands = commands.to_vec();
    if let Some(edit) = commands
        .iter()
        .position(|command| several && *command == Edit)
    {
        commands.insert(edit + 1, Messages);
    }
    if app.list.errors > 0 && commands.last() == Some(&Palette) && !app.editing {
        commands.retain(|command| *command != Problems);
        commands.insert(1, Problems);
    }
    (commands, last)
}
