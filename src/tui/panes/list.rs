//! The pane that lists the library's files as a tree, as the filter's matches, or as a table.

use std::cell::RefCell;

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::border;
use super::table::{Table, WIDE_TABLE};
use crate::text::counted;
use crate::tui::command::Command::{self, *};
use crate::tui::command::Scope;
use crate::tui::component::{Component, Keys, Message, Response};
use crate::tui::keymap::Key;
use crate::tui::paint::{Canvas, Cut, padded, shorten_path, width};
use crate::tui::theme::StyleRole::{Accent, Error, Muted, Strong, Text, Warning};
use crate::tui::widget::{Editor, Page};
use crate::tui::work::Row;
use crate::tui::workspace::{Column, Pane, Sort, Workspace, change_role, usage_chart};

/// The minimum pane height at which the open prompt's description is shown under the list.
const DESCRIPTION_MIN_HEIGHT: u16 = 12;

/// The minimum width needed to show a match's folder after its name.
const MIN_FOLDER_WIDTH: u16 = 9;

#[derive(Default)]
pub struct ListPane {
    is_typing_filter: bool,
    /// Where the table's headings were last drawn.
    headings: RefCell<Vec<(Column, Rect)>>,
}

/// How many rows the tree has in a pane of this height.
pub fn tree_rows(pane_height: u16) -> u16 {
    let inside = pane_height.saturating_sub(2);
    inside - description_rows(inside)
}

fn description_rows(height: u16) -> u16 {
    match height {
        ..DESCRIPTION_MIN_HEIGHT => 0,
        _ => (height / 5).clamp(3, 7),
    }
}

impl Component for ListPane {
    fn keys(&self, workspace: &Workspace) -> Keys {
        let list = &workspace.list;
        let folder = list.selected().filter(|row| row.is_folder());
        let keys = match folder {
            _ if self.is_typing_filter => return Keys::typing(&[Confirm, Next]),
            _ if list.is_table() => {
                Keys::browsing(&[SortNext, SortReverse, Filter, Edit, Persona, Problems])
            }
            Some(row) => Keys::browsing(&[Open, Filter, New, NewFile, FoldAll, UnfoldAll, Zoom])
                .pinned(&[Help, Quit])
                .labels(match list.is_unfolded(row) {
                    true => &[(Open, "fold"), (Zoom, "table")],
                    false => &[(Open, "unfold"), (Zoom, "table")],
                }),
            None => border::main_keys(workspace),
        };
        keys.scopes(&[Scope::Tree, Scope::Move, Scope::Browse, Scope::Anywhere])
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        let list = &mut workspace.list;
        match message {
            Message::Command(command @ (Filter | Search)) => {
                list.clear_filter();
                list.searches_text = command == Search;
                self.is_typing_filter = true;
                workspace.focus_pane(Pane::List);
            }
            Message::Command(Back) if self.is_typing_filter => {
                list.clear_filter();
                self.is_typing_filter = false;
            }
            Message::Command(Confirm) | Message::Dismissed => self.is_typing_filter = false,
            Message::Command(Open) if list.selected_folder().is_some() => toggle(workspace),
            Message::Command(command @ (Unfold | Fold)) => return walk(command, workspace),
            Message::Click(point) => {
                self.is_typing_filter = false;
                let headings = self.headings.borrow();
                let before = list.cursor.index;
                if let Some(&(column, _)) = headings.iter().find(|(_, it)| it.contains(point)) {
                    let is_reversed = list.sort.column == column && !list.sort.is_reversed;
                    workspace.sort_by(Sort {
                        column,
                        is_reversed,
                    });
                } else if list.cursor.click(point, list.len())
                    && (list.selected_folder().is_some() || list.cursor.index == before)
                {
                    toggle(workspace);
                }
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
        let mut inside = border::draw(canvas, workspace, Pane::List, area, "Prompts", &[]);
        draw_totals(canvas, workspace, area);
        if !list.is_table() || inside.width < WIDE_TABLE {
            draw_description(
                canvas,
                workspace,
                padded(inside.cut_bottom(description_rows(inside.height))),
            );
        }
        if self.is_typing_filter || list.is_filtered() {
            let (label, placeholder) = match list.searches_text {
                true => ("text ", "words in a body"),
                false => ("/ ", "name, folder or access"),
            };
            let rest = canvas.write(padded(inside.cut_top(1)), &[(label, Accent)]);
            canvas.input(rest, &list.filter, placeholder, self.is_typing_filter);
        }
        let table = list.is_table().then(|| {
            let rows = (0..list.len()).filter_map(|index| list.row(index));
            Table::new(workspace, &Column::ALL, rows, padded(inside).width)
        });
        let headings = (table.as_ref())
            .map(|table| table.draw_headings(canvas, inside.cut_top(1), Some(list.sort)));
        self.headings.replace(headings.unwrap_or_default());
        if list.len() == 0 {
            canvas.write(padded(inside), &[("Nothing matches", Muted)]);
        }
        let draw = |canvas: &mut Canvas, index, line| match (list.row(index), &table) {
            (Some(row), Some(table)) => table.draw_row(canvas, workspace, row, line),
            (Some(row), None) => draw_row(canvas, workspace, row, line),
            (None, _) => {}
        };
        let focused = workspace.focus.pane == Pane::List;
        canvas.list(inside, &list.cursor, list.len(), focused, draw);
        area
    }
}

fn toggle(workspace: &mut Workspace) {
    if !workspace.list.set_unfolded(true) {
        workspace.list.set_unfolded(false);
    }
}

/// Goes into or out of a folder. Where there is no further to go, this goes to the pane on that side.
fn walk(command: Command, workspace: &mut Workspace) -> Response {
    let list = &mut workspace.list;
    let is_on_folder = list.selected_folder().is_some();
    match command {
        _ if list.set_unfolded(command == Unfold) => {}
        Unfold if is_on_folder => list.cursor.index += 1,
        Unfold => return Response::Run(NextPane),
        _ if list.move_to_parent() || is_on_folder => {}
        _ => return Response::Run(PreviousPane),
    }
    workspace.open_selected();
    Response::Handled
}

fn draw_totals(canvas: &mut Canvas, workspace: &Workspace, area: Rect) {
    let count = match workspace.list.is_filtered() {
        true => format!("{} found", workspace.list.len()),
        false => counted(workspace.snapshot.entries().len(), "prompt"),
    };
    let unsaved = match workspace.drafts().count() {
        0 => String::new(),
        count => format!("{count} unsaved"),
    };
    let gap = if unsaved.is_empty() { "" } else { " · " };
    canvas.caption(area, &[(&unsaved, Warning), (gap, Muted), (&count, Muted)]);
}

/// Draws what a client's own list shows of the open prompt, and how much it was used lately.
fn draw_description(canvas: &mut Canvas, workspace: &Workspace, mut area: Rect) {
    if let Some(prompt) = workspace.prompt() {
        let mut page = Page::of(prompt.title.as_deref().unwrap_or_default(), Strong);
        let description = prompt.description.as_deref();
        page.line(description.unwrap_or("No description"), Muted);
        canvas.rule(area.cut_top(1));
        if let Some(usage) = workspace.usage_of_open() {
            let count = format!(" {}", counted(usage.gets as usize, "get"));
            let chart = usage_chart(&usage, usize::from(area.width).saturating_sub(count.len()));
            canvas.write(area.cut_bottom(1), &[(&chart, Accent), (&count, Muted)]);
        }
        area.width += 1;
        canvas.page(area, &page);
    }
}

/// Draws one row of the list. Its access label describes the saved file, and ignores any draft.
fn draw_row(canvas: &mut Canvas, workspace: &Workspace, row: &Row, mut line: Rect) {
    let (list, tree) = (&workspace.list, workspace.list.tree());
    let document = workspace.documents.get(&row.path);
    if list.is_tree() {
        line.cut_left((row.depth * 2).min(line.width / 3));
        match (row.descendants, list.is_unfolded(row)) {
            (0, _) => {}
            (_, true) => line = canvas.write(line, &[("▾ ", Muted)]),
            (_, false) => line = canvas.write(line, &[("▸ ", Muted)]),
        }
    }
    let (tag, role) = match (row.is_folder(), row.prompts) {
        (true, 0) => (format!("{:>3}", row.files), Muted),
        (true, prompts) => (format!("{prompts:>3}"), Muted),
        _ if document.is_some_and(|it| it.saved().is_none()) => ("new".into(), Warning),
        _ => workspace.cell(row, Column::Access, true),
    };
    if !tag.is_empty() {
        canvas.write_right(&mut line, &[(&format!(" {tag:<4}"), role)]);
    }
    // An unfolded folder shows no status marks, since the rows inside it show their own.
    let has_marks = !(row.is_folder() && list.is_unfolded(row));
    let (problems, is_hidden) = (workspace.problems(row), workspace.is_hidden(row));
    let change = workspace.changes.kind(row.scope());
    let marks = [
        (change.is_some(), " ±", change.map_or(Muted, change_role)),
        (is_hidden, " ×", Muted),
        (problems.errors > 0, " !", Error),
        (problems.errors == 0 && problems.warnings > 0, " △", Warning),
    ];
    for (_, mark, role) in marks
        .into_iter()
        .filter(|(is_set, ..)| has_marks && *is_set)
    {
        canvas.write_right(&mut line, &[(mark, role)]);
    }
    let star = if has_marks && workspace.has_draft(row) {
        "*"
    } else {
        ""
    };
    let name = document
        .and_then(|it| it.prompt())
        .filter(|_| !star.is_empty());
    let name = name.map_or(row.label.as_str(), |prompt| prompt.name.as_str());
    let room = line.width.saturating_sub(width(star));
    let name = list.abbreviate(row, name, room);
    let role = match row.is_folder() {
        true => Accent,
        false if is_hidden => Muted,
        false => Text,
    };
    let mut rest = canvas.write(line, &[(&name, role), (star, Warning)]);
    rest.cut_left(1);
    if !list.is_tree() && row.parent.is_some() && rest.width >= MIN_FOLDER_WIDTH {
        let folder = shorten_path(&(tree.folder_label(row) + "/"), rest.width);
        canvas.write_right(&mut rest, &[(&folder, Muted)]);
    }
}
