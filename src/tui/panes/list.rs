//! The pane that lists prompts and partials, and its filter.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::border;
use crate::access::{Gate, Persona};
use crate::prompt::Prompt;
use crate::tui::command::Command;
use crate::tui::component::{Component, Keys, Message, Response};
use crate::tui::keymap::Key;
use crate::tui::paint::{Canvas, Cut, Span, padded, width};
use crate::tui::theme::StyleRole::{
    Accent, Error, Function, Good, Keyword, Muted, Strong, Text, Warning,
};
use crate::tui::widget::{Editor, Page};
use crate::tui::work::Row;
use crate::tui::workspace::{Pane, Workspace};

/// The least height at which the open prompt is described under the list.
const DESCRIPTION_MIN_HEIGHT: u16 = 12;

#[derive(Default)]
pub struct ListPane {
    is_typing_filter: bool,
}

impl Component for ListPane {
    fn keys(&self, workspace: &Workspace) -> Keys {
        match self.is_typing_filter {
            true => Keys::typing(&[Command::Confirm, Command::Next]),
            false => border::main_keys(workspace),
        }
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        let list = &mut workspace.list;
        match message {
            Message::Command(command @ (Command::Filter | Command::Search)) => {
                list.clear_filter();
                list.searches_text = command == Command::Search;
                self.is_typing_filter = true;
                workspace.focus_pane(Pane::List);
            }
            Message::Command(Command::Back) if self.is_typing_filter => {
                list.clear_filter();
                self.is_typing_filter = false;
            }
            Message::Command(Command::Confirm) | Message::Dismissed => {
                self.is_typing_filter = false
            }
            Message::Click(point) => {
                self.is_typing_filter = false;
                list.cursor.click(point, list.len());
                workspace.open_selected();
            }
            _ => {
                return Response::moving(message.list_step(), |step| {
                    workspace.list.cursor.step(step, workspace.list.len());
                    workspace.open_selected();
                });
            }
        }
        Response::Handled
    }

    fn editor<'a>(&'a mut self, workspace: &'a mut Workspace) -> Option<&'a mut Editor> {
        self.is_typing_filter.then_some(&mut workspace.list.filter)
    }

    /// Typing the filter never waits for its matches.
    fn is_ready_for(&self, key: Option<Key>, workspace: &Workspace) -> bool {
        let is_text = key.is_some_and(|key| key.text().is_some() || key.code == KeyCode::Backspace);
        (self.is_typing_filter && is_text) || !workspace.list.is_outdated()
    }

    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        let list = &workspace.list;
        let count = match list.is_filtered() {
            true => format!(" {} found", list.len()),
            false => format!(" {}", workspace.snapshot.entries().len()),
        };
        let count = [(count.as_str(), Muted)];
        let mut inside = border::draw(canvas, workspace, Pane::List, area, "Prompts", &count);
        draw_totals(canvas, workspace, area);
        if inside.height >= DESCRIPTION_MIN_HEIGHT {
            let below = padded(inside.cut_bottom(inside.height / 5 + 1));
            if let Some(prompt) = workspace.prompt() {
                draw_description(canvas, prompt, below);
            }
        }
        if self.is_typing_filter || list.is_filtered() {
            let (label, placeholder) = match list.searches_text {
                true => ("text ", "words in a body"),
                false => ("/ ", "name or description"),
            };
            let rest = canvas.write(padded(inside.cut_top(1)), &[(label, Accent)]);
            canvas.input(rest, &list.filter, placeholder, self.is_typing_filter);
        }
        if list.len() == 0 {
            canvas.write(padded(inside), &[("Nothing matches", Muted)]);
        }
        let focused = workspace.focus.pane == Pane::List;
        canvas.list(
            inside,
            &list.cursor,
            list.len(),
            focused,
            |canvas, index, line| {
                if let Some(row) = list.row(index) {
                    draw_row(canvas, workspace, row, line);
                }
            },
        );
        area
    }
}

fn draw_totals(canvas: &mut Canvas, workspace: &Workspace, area: Rect) {
    let errors = match workspace.list.errors {
        0 => String::new(),
        1 => "1 error".to_owned(),
        count => format!("{count} errors"),
    };
    let unsaved = match workspace.drafts().count() {
        0 => String::new(),
        count => format!("{count} unsaved"),
    };
    let has_both = !errors.is_empty() && !unsaved.is_empty();
    let gap = if has_both { " · " } else { "" };
    canvas.caption(area, &[(&errors, Error), (gap, Muted), (&unsaved, Warning)]);
}

/// Draws what a client's own list shows of a prompt.
fn draw_description(canvas: &mut Canvas, prompt: &Prompt, mut area: Rect) {
    let mut page = Page::of(prompt.title.as_deref().unwrap_or_default(), Strong);
    let description = prompt.description.as_deref();
    page.line(description.unwrap_or("No description"), Muted);
    canvas.rule(area.cut_top(1));
    area.width += 1;
    canvas.page(area, &page);
}

/// The tag says who is served the saved file, whatever a draft would change.
fn draw_row(canvas: &mut Canvas, workspace: &Workspace, row: &Row, mut line: Rect) {
    let snapshot = &workspace.snapshot;
    let draft = workspace
        .documents
        .get(row.path())
        .filter(|it| it.is_dirty());
    let is_new = draft.is_some_and(|draft| draft.saved().is_none());
    let (tag, hidden) = match row {
        Row::Entry(entry) => {
            let decision = snapshot.decide(entry, &workspace.caller());
            (access_tag(snapshot.gate(entry)), !decision.allowed)
        }
        Row::Other { .. } if is_new => (("new", Warning), false),
        Row::Other { .. } => (("part", Muted), false),
    };
    canvas.write(line.cut_right(4), &[tag]);
    canvas.write_right(&mut line, &[(if hidden { " × " } else { " " }, Muted)]);
    if let Row::Entry(entry) = row
        && snapshot.partial_error(entry).is_some()
    {
        canvas.write_right(&mut line, &[(" !", Error)]);
    }
    let name = draft.map_or_else(|| row.name().to_owned(), |draft| draft.name());
    let star = u16::from(draft.is_some());
    let name_area = line.cut_left(width(&name).min(line.width.saturating_sub(star)));
    canvas.write(name_area, &[(&name, if hidden { Muted } else { Text })]);
    canvas.write(line.cut_left(star), &[("*", Warning)]);
}

fn access_tag(gate: &Gate) -> Span<'static> {
    match gate.level() {
        Some(Persona::Public) => ("pub", Good),
        Some(Persona::Authenticated) => ("auth", Function),
        Some(Persona::Admin) => ("adm", Keyword),
        None if matches!(gate, Gate::Disabled | Gate::Shadowed(_)) => ("off", Muted),
        None => ("err", Error),
    }
}
