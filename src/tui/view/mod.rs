//! Draws the workbench: where each pane goes, and what lies over them.

mod body;
mod canvas;
mod dialog;
mod footer;
mod form;
mod header;
mod items;
mod list;
mod preview;
mod traffic;
mod welcome;

use ratatui::Frame;
use ratatui::layout::Rect;

use self::canvas::{Canvas, Cut, Span};
use super::app::{App, Items, Overlay, Pane, Regions};
use super::theme::StyleRole;

/// From this width on, the list, the body and the preview stand side by side.
const WIDE: u16 = 116;
/// Below this size there is room for one pane.
const SMALLEST: (u16, u16) = (50, 10);

pub fn draw(app: &App, frame: &mut Frame) {
    let screen = frame.area();
    let mut canvas = Canvas {
        buffer: frame.buffer_mut(),
        theme: &app.config.theme,
        cursor: None,
    };
    canvas.clear(screen);
    let mut area = screen;
    let mut regions = Regions {
        personas: header::draw(&mut canvas, app, area.cut_top(1)),
        ..Regions::default()
    };
    let footer = area.cut_bottom(1);

    match &app.overlay {
        Some(Overlay::Compare) => preview::compare(&mut canvas, app, area),
        Some(Overlay::Traffic(cursor)) => traffic::draw(&mut canvas, app, cursor, area),
        _ if app.list.is_bare() => welcome::draw(&mut canvas, app, area),
        _ => regions.panes = panes(&mut canvas, app, area),
    }
    match &app.overlay {
        // These show their effect on the panes.
        Some(Overlay::Form(_, purpose)) if purpose.is_live() => {}
        Some(Overlay::Menu(menu)) if menu.tries_themes() => {}
        Some(
            Overlay::Form(..)
            | Overlay::Menu(_)
            | Overlay::Question(_)
            | Overlay::Reading(_)
            | Overlay::Items(..),
        ) => canvas.fade(area, StyleRole::Border),
        _ => {}
    }
    regions.dialog = match &app.overlay {
        Some(Overlay::Compare | Overlay::Traffic(_)) => area,
        Some(Overlay::Completion(completion)) => {
            dialog::completion(&mut canvas, &completion.picker, area)
        }
        Some(Overlay::Form(form, purpose)) => {
            let preview = regions.panes[Pane::Preview as usize];
            form::draw(
                &mut canvas,
                form,
                area,
                purpose.is_live().then_some(preview),
            )
        }
        Some(Overlay::Menu(menu)) => dialog::menu(&mut canvas, menu, area),
        Some(Overlay::Question(question)) => dialog::question(&mut canvas, question, area),
        Some(Overlay::Reading(reading)) => dialog::reading(&mut canvas, reading, area),
        Some(Overlay::Items(kind, cursor)) => items::dialog(&mut canvas, app, *kind, cursor, area),
        Some(Overlay::Filter | Overlay::Find(..)) | None => Rect::ZERO,
    };
    footer::draw(&mut canvas, app, footer, area);
    app.regions.set(regions);
    if let Some(cursor) = canvas.cursor.filter(|cursor| screen.contains(*cursor)) {
        frame.set_cursor_position(cursor);
    }
}

fn panes(canvas: &mut Canvas, app: &App, area: Rect) -> [Rect; 4] {
    let areas = arrange(app, area);
    let painters = [list::draw, body::draw, items::arguments, preview::draw];
    for (paint, area) in painters
        .into_iter()
        .zip(areas)
        .filter(|(_, area)| !area.is_empty())
    {
        paint(canvas, app, area);
    }
    areas
}

/// The area of each pane, in the order of [`Pane::ALL`].
fn arrange(app: &App, mut area: Rect) -> [Rect; 4] {
    if app.zoomed || area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        return Pane::ALL.map(|pane| if pane == app.pane { area } else { Rect::ZERO });
    }
    // The least height holds most prompts' arguments, so the panes stay still as the list moves.
    let rows = app
        .row_count(Items::Arguments)
        .clamp(usize::from(area.height / 6).min(5), 50) as u16;
    let arguments = (rows + 2).min(area.height / 2);
    if area.width >= WIDE {
        let list = area.cut_left((area.width / 5).clamp(30, 42));
        let preview = area.cut_right(area.width / 2);
        let arguments = area.cut_bottom(arguments);
        [list, area, arguments, preview]
    } else {
        let mut list = area.cut_left((area.width * 3 / 8).min(34));
        let arguments = list.cut_bottom(arguments);
        let body = area.cut_top(area.height / 2);
        [list, body, arguments, area]
    }
}

/// Draws a pane's border, with its number and name before `more`, and gives the inside.
fn pane(canvas: &mut Canvas, app: &App, pane: Pane, area: Rect, name: &str, more: &[Span]) -> Rect {
    let in_pane = matches!(
        app.overlay,
        None | Some(Overlay::Filter | Overlay::Find(..) | Overlay::Completion(..))
    );
    let focused = in_pane && app.pane == pane;
    let number = format!("{} ", pane as usize + 1);
    let title = [
        (number.as_str(), StyleRole::Muted),
        (
            name,
            if focused {
                StyleRole::Heading
            } else {
                StyleRole::Strong
            },
        ),
    ];
    canvas.panel(area, &[&title, more].concat(), focused)
}
