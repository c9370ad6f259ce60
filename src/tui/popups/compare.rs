//! A full-screen popup with a column for each different reply that callers get.

use std::cell::{Cell, RefCell};

use ratatui::layout::Rect;

use crate::access::{Caller, Persona};
use crate::tui::command::Command::{self, *};
use crate::tui::component::{Backdrop, Component, Keys, Message, Response};
use crate::tui::paint::{Canvas, Cut, height, padded, total_width};
use crate::tui::theme::StyleRole::{Accent, Heading, Muted, Strong, Text};
use crate::tui::widget::Page;
use crate::tui::work::Column;
use crate::tui::workspace::Workspace;

/// The minimum width of a column. Columns that don't fit are reached by scrolling sideways.
const MIN_COLUMN_WIDTH: u16 = 26;
const MAX_CALLER_ROWS: u16 = 3;

#[derive(Default)]
struct Comparison {
    /// The index of the first visible column, and the area of each from there on.
    first: Cell<usize>,
    areas: RefCell<Vec<Rect>>,
}

pub fn open(workspace: &mut Workspace) -> Response {
    workspace.preview.is_comparing = true;
    Response::open(Comparison::default())
}

fn columns(workspace: &Workspace) -> &[Column] {
    let preview = workspace.current_preview();
    let preview = preview.filter(|preview| preview.request.is_comparison);
    preview.map_or(&[], |preview| &preview.columns)
}

/// The column of the caller who is being previewed.
fn focused(workspace: &Workspace) -> usize {
    let (caller, mut columns) = (workspace.caller(), columns(workspace).iter());
    let found = columns.position(|column| column.callers.contains(&caller));
    found.unwrap_or(0)
}

fn focus(workspace: &mut Workspace, index: usize) {
    if let Some(caller) = columns(workspace).get(index).map(|it| it.caller.clone()) {
        workspace.preview_as(&caller);
    }
}

impl Component for Comparison {
    fn keys(&self, _: &Workspace) -> Keys {
        Keys::browsing(&[Down, NextPane, Wire, Groups, Values, Edit])
            .labels(&[(NextPane, "next column")])
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        let (index, count) = (focused(workspace), columns(workspace).len().max(1));
        match message {
            Message::Command(Wire | Command::Persona) => return Response::KeepOpen,
            Message::Command(NextPane) => focus(workspace, (index + 1) % count),
            Message::Command(PreviousPane) => focus(workspace, (index + count - 1) % count),
            Message::Click(point) => {
                let clicked = self
                    .areas
                    .get_mut()
                    .iter()
                    .position(|it| it.contains(point));
                focus(workspace, clicked.map_or(index, |at| self.first.get() + at));
            }
            Message::Command(Compare) | Message::Dismissed => {
                workspace.preview.is_comparing = false;
                return Response::Close;
            }
            _ => {
                let step = message.scroll_step();
                return Response::moving(step, |step| workspace.preview.scroll(step));
            }
        }
        Response::Handled
    }

    fn backdrop(&self) -> Backdrop {
        Backdrop::Hidden
    }

    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        let (columns, focused) = (columns(workspace), focused(workspace));
        if columns.is_empty() {
            canvas.panel(area, &[("Comparing…", Heading)], true);
            return area;
        }
        let count = usize::from(area.width / MIN_COLUMN_WIDTH).clamp(1, columns.len());
        let first = self.first.get().min(columns.len() - count);
        let first = first.clamp((focused + 1).saturating_sub(count), focused);
        self.first.set(first);
        let mut rest = area;
        let summary = summary(workspace, columns, first..first + count);
        canvas.write(
            padded(rest.cut_top(1)),
            &[(&workspace.open_name(), Strong), (&summary, Muted)],
        );

        // The columns have equal sizes, so that equal texts wrap alike and line up.
        let width = area.width / count as u16;
        rest.cut_left(area.width % count as u16 / 2);
        let shown = &columns[first..first + count];
        let others: Vec<Page> = shown.iter().map(other_callers).collect();
        let rows = |page: &Page| height(&page.text, width.saturating_sub(3), MAX_CALLER_ROWS);
        let rows = others.iter().map(rows).max().unwrap_or(0);
        let mut areas = Vec::new();
        for (index, (column, others)) in (first..).zip(shown.iter().zip(&others)) {
            let panel = rest.cut_left(width);
            let mut inside = draw_border(canvas, column, panel, index == focused);
            if rows > 0 {
                let mut top = inside.cut_top(rows + 1);
                canvas.rule(padded(top.cut_bottom(1)));
                top.cut_left(1);
                canvas.page(top, others);
            }
            let text = canvas.footnote(inside, &column.notes, inside.height * 2 / 5);
            let layers = [&column.placeholders[..], &column.differences];
            canvas.layered_pager(text, &column.pager, &layers);
            areas.push(panel);
        }
        self.areas.replace(areas);
        area
    }
}

fn summary(workspace: &Workspace, columns: &[Column], shown: std::ops::Range<usize>) -> String {
    let callers: usize = columns.iter().map(|column| column.callers.len()).sum();
    let mut summary = match columns.len() {
        1 => format!(" · the same for all {callers} callers"),
        count => format!(" · {count} different replies for {callers} callers"),
    };
    if shown.len() < columns.len() {
        let key = workspace.key(NextPane);
        summary += &format!(
            " · {} to {} shown, {key} for more",
            shown.start + 1,
            shown.end
        );
    }
    summary
}

/// A short name, since "authenticated" would fill a narrow title before the group is reached.
fn name(caller: &Caller) -> String {
    match (caller.persona(), caller.groups()) {
        (Persona::Authenticated, [group]) => format!("group {group}"),
        (Persona::Authenticated, groups @ [_, ..]) => format!("groups {}", groups.join("+")),
        (persona, _) => persona.to_string(),
    }
}

fn other_callers(column: &Column) -> Page {
    let others = column.callers.iter().filter(|it| **it != column.caller);
    let names: Vec<String> = others.map(name).collect();
    let mut page = Page::default();
    if !names.is_empty() {
        page.push("same for ", Muted).push(names.join(", "), Accent);
    }
    page
}

fn draw_border(canvas: &mut Canvas, column: &Column, area: Rect, focused: bool) -> Rect {
    let name = name(&column.caller);
    let role = if focused { Heading } else { Strong };
    let title = [(name.as_str(), role), (" · ", Text), column.verdict];
    let (title, caption) = match total_width(&title) + 4 <= area.width {
        true => (&title[..], (column.size.as_str(), Muted)),
        false => (&title[..1], column.verdict),
    };
    let inside = canvas.panel(area, title, focused);
    canvas.caption(area, &[caption]);
    inside
}
