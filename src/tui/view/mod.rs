//! Lays out the screen: the header, the panes, any popup, and the footer.

mod footer;
mod header;
mod welcome;

use ratatui::Frame;
use ratatui::layout::Rect;

use super::app::{App, Regions};
use super::component::Backdrop;
use super::paint::{Canvas, Cut};
use super::panes;
use super::theme::StyleRole;
use super::workspace::{Pane, Workspace};

/// From this width on, the list, the body and the preview are side by side.
const WIDE: u16 = 116;
/// From this width on, a single answer is beside those three.
const VERY_WIDE: u16 = 160;
/// Below this width or height, there is room for only one pane.
const MIN_SPLIT_SIZE: (u16, u16) = (50, 10);

pub fn draw(app: &App, frame: &mut Frame) {
    let (workspace, screen) = (&app.workspace, frame.area());
    let mut room = screen;
    let (header, footer) = (room.cut_top(1), room.cut_bottom(1));
    let canvas = &mut Canvas {
        buffer: frame.buffer_mut(),
        theme: &workspace.config.theme,
        room,
        cursor: None,
    };
    canvas.clear(screen);
    footer::draw_notice(canvas, workspace, &mut room);
    canvas.room = room;
    let mut regions = Regions {
        personas: header::draw(canvas, workspace, header),
        ..Regions::default()
    };
    let backdrop = app.popup.as_ref().map(|popup| popup.backdrop());
    match backdrop {
        Some(Backdrop::Hidden) => {}
        _ if workspace.list.is_library_empty() => welcome::draw(canvas, workspace, room),
        _ => regions.panes = draw_panes(canvas, app, room),
    }
    if backdrop == Some(Backdrop::Dimmed) {
        canvas.fade(room, StyleRole::Border);
    }
    if let Some(popup) = &app.popup {
        regions.popup = popup.draw(canvas, workspace, room);
    }
    footer::draw_hints(canvas, app, footer);
    app.regions.set(regions);
    if let Some(cursor) = canvas.cursor.filter(|cursor| screen.contains(*cursor)) {
        frame.set_cursor_position(cursor);
    }
}

/// How many rows the list's tree has on a screen of this size.
pub fn tree_rows(workspace: &Workspace, (width, height): (u16, u16)) -> u16 {
    let room = Rect::new(0, 0, width, height.saturating_sub(2));
    panes::tree_rows(arrange(workspace, room)[Pane::List as usize].height)
}

fn draw_panes(canvas: &mut Canvas, app: &App, room: Rect) -> [Rect; Pane::ALL.len()] {
    let (workspace, mut order) = (&app.workspace, Pane::ALL);
    let mut areas = arrange(workspace, room);
    if let Some(folder) = workspace
        .list
        .selected_folder()
        .filter(|_| workspace.focus.pane == Pane::List)
    {
        let mut beside = room;
        beside.cut_left(areas[Pane::List as usize].width);
        panes::draw_folder(canvas, workspace, folder, beside);
        let list = Rect {
            height: room.height,
            ..areas[Pane::List as usize]
        };
        areas = Pane::ALL.map(|pane| if pane == Pane::List { list } else { Rect::ZERO });
    }
    workspace.preview.area.set(areas[Pane::Preview as usize]);
    // The focused pane is drawn last, since its dropdown may cover the others.
    order.sort_by_key(|pane| *pane == workspace.focus.pane);
    for index in order.map(|pane| pane as usize) {
        if !areas[index].is_empty() {
            areas[index] = app.panes[index].draw(canvas, workspace, areas[index]);
        }
    }
    areas
}

/// The area of each pane, in the order of [`Pane::ALL`].
fn arrange(workspace: &Workspace, mut area: Rect) -> [Rect; Pane::ALL.len()] {
    let focus = &workspace.focus;
    if focus.zoomed || area.width < MIN_SPLIT_SIZE.0 || area.height < MIN_SPLIT_SIZE.1 {
        return Pane::ALL.map(|pane| if pane == focus.pane { area } else { Rect::ZERO });
    }
    // The minimum holds most prompts' arguments, so the panes stay still as the list moves.
    let rows = workspace.prompt().map_or(0, |it| it.arguments.len() + 1);
    let rows = rows.clamp(usize::from(area.height / 6).min(5), 50) as u16;
    let arguments = (rows + 2).min(area.height / 2);
    let answers = workspace
        .run()
        .map_or(0, |run| run.row_count() * run.column_count());
    if area.width >= WIDE {
        let is_very_wide = area.width >= VERY_WIDE;
        let list = area.cut_left((area.width / 5).clamp(30, 42));
        let answer = match answers {
            0 => Rect::ZERO,
            1 if is_very_wide => area.cut_right(area.width * 3 / 8),
            _ => area.cut_bottom(area.height / 2),
        };
        let preview = area.cut_right(area.width / 2);
        let arguments = area.cut_bottom(arguments.min(area.height / 2));
        [list, area, arguments, preview, answer]
    } else if answers > 0 {
        // The arguments pane is shown only while it has the focus, and so is the preview if there
        // are several answers.
        let mut answer = area.cut_bottom(area.height * 3 / 5);
        let has_preview = answers == 1 || focus.pane == Pane::Preview;
        let side = (area.width * 3 / 8).min(34);
        let preview = answer.cut_left(if has_preview { side } else { 0 });
        let side = area.cut_left(side);
        match focus.pane {
            Pane::Arguments => [Rect::ZERO, area, side, preview, answer],
            _ => [side, area, Rect::ZERO, preview, answer],
        }
    } else {
        let mut list = area.cut_left((area.width * 3 / 8).min(34));
        let arguments = list.cut_bottom(arguments);
        let body = area.cut_top(area.height / 2);
        [list, body, arguments, area, Rect::ZERO]
    }
}
