//! The server's state, its clients, and each request that any server of this library has had.

use std::time::Duration;

use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, Span, height, padded, widest};
use crate::state::activity::{Client, Request};
use crate::tui::app::App;
use crate::tui::command::Command;
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Cursor, Page};

const HEADINGS: [&str; 7] = [
    "time", "client", "persona", "method", "prompt", "outcome", "took",
];
/// The columns that give way on a narrow screen.
const ELASTIC: [usize; 4] = [1, 2, 3, 4];

pub fn draw(canvas: &mut Canvas, app: &App, cursor: &Cursor, mut area: Rect) {
    let page = clients(app);
    let top = area.cut_top(height(&page.text, area.width.saturating_sub(4), area.height / 3) + 2);
    let count = format!(" {}", app.traffic.clients.len());
    let inside = canvas.panel(
        top,
        &[("Clients", StyleRole::Strong), (&count, StyleRole::Muted)],
        false,
    );
    canvas.page(padded(inside), &page);

    let requests = &app.traffic.requests;
    let count = format!(" {}", requests.len());
    let mut inside = canvas.panel(
        area,
        &[("Traffic", StyleRole::Heading), (&count, StyleRole::Muted)],
        true,
    );
    if requests.is_empty() {
        let words = "No requests yet. They appear here from this workbench's server, and from any `cuedeck serve` on this library.";
        return canvas.page(padded(inside), &Page::of(words, StyleRole::Muted));
    }
    let headings = padded(inside.cut_top(1));
    let shown = cursor.place(inside, requests.len());
    let requests_shown = requests.iter().rev().skip(shown.start).take(shown.len());
    let lines: Vec<_> = requests_shown.map(|request| cells(app, request)).collect();
    let widths = widths(&lines, headings.width);
    draw_cells(
        canvas,
        headings,
        HEADINGS.map(|heading| (heading, StyleRole::Muted)),
        widths,
    );
    for ((index, row), line) in shown.clone().zip(inside.rows()).zip(&lines) {
        let row = canvas.row(row, index == cursor.index, true);
        draw_cells(
            canvas,
            row,
            line.each_ref().map(|(text, ink)| (text.as_str(), *ink)),
            widths,
        );
    }
    canvas.scrollbar(inside, shown, requests.len());
}

fn clients(app: &App) -> Page {
    let mut page = Page::default();
    match &app.url {
        Some(url) => page.push(format!("● {url}"), StyleRole::Good),
        None => page.push(
            format!("○ HTTP is off; {} turns it on", app.key(Command::Server)),
            StyleRole::Muted,
        ),
    };
    page.push(format!(" · {}", app.reach()), StyleRole::Muted);
    for client in &app.traffic.clients {
        let Client {
            transport,
            caller,
            credential,
            pid,
            ..
        } = &**client;
        let credential = credential
            .as_ref()
            .map(|name| format!(", as {name}"))
            .unwrap_or_default();
        page.line(name(client), StyleRole::Strong)
            .push(format!("  {caller}"), StyleRole::Accent);
        page.push(
            format!("  over {transport}{credential}, process {pid}"),
            StyleRole::Muted,
        );
    }
    page
}

fn name(client: &Client) -> String {
    if client.name.is_empty() {
        "unnamed".to_owned()
    } else {
        client.name.replace('\n', " ")
    }
}

fn cells(app: &App, request: &Request) -> [(String, StyleRole); 7] {
    [
        (
            app.zone
                .to_datetime(request.at)
                .strftime("%H:%M:%S")
                .to_string(),
            StyleRole::Muted,
        ),
        (name(&request.client), StyleRole::Text),
        (request.client.caller.to_string(), StyleRole::Accent),
        (method(request), StyleRole::Muted),
        (request.prompt.clone().unwrap_or_default(), StyleRole::Text),
        (
            request.outcome.to_string(),
            if request.outcome.is_ok() {
                StyleRole::Good
            } else {
                StyleRole::Error
            },
        ),
        (took(request.took), StyleRole::Muted),
    ]
}

/// Short enough to be read on a narrow screen.
fn method(request: &Request) -> String {
    match request.method.to_string().as_str() {
        "GET" => "stream".to_owned(),
        name => name.replace("prompts/", ""),
    }
}

fn took(time: Duration) -> String {
    match time.as_secs_f64() * 1000.0 {
        ms if ms < 10.0 => format!("{ms:.2} ms"),
        ms if ms < 1000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.1} s", ms / 1000.0),
    }
}

/// Each column's width, with its gap.
fn widths(lines: &[[(String, StyleRole); 7]], room: u16) -> [u16; 7] {
    let column = |index: usize| {
        widest(
            lines
                .iter()
                .map(|line| line[index].0.as_str())
                .chain([HEADINGS[index]]),
        )
        .min(64)
            + 2
    };
    let mut widths: [u16; 7] = std::array::from_fn(column);
    for _ in room + 1..widths.iter().sum() {
        // The prompt's name is the last to be cut.
        let widest = ELASTIC
            .into_iter()
            .max_by_key(|index| widths[*index] / if *index == 4 { 2 } else { 1 })
            .unwrap_or_default();
        widths[widest] = widths[widest].saturating_sub(1);
    }
    widths
}

fn draw_cells(canvas: &mut Canvas, mut row: Rect, cells: [Span; 7], widths: [u16; 7]) {
    for (cell, width) in cells.into_iter().zip(widths) {
        canvas.write(
            row.cut_left(width).cut_left(width.saturating_sub(1)),
            &[cell],
        );
    }
}
