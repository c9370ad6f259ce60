//! A full-screen popup with the clients and the requests of every server of this library.

use std::time::Duration;

use ratatui::layout::Rect;

use crate::state::activity::{Client, Request};
use crate::tui::command::Command::{Connect, Open, Server, Traffic};
use crate::tui::component::{Backdrop, Component, Keys, Message, Response};
use crate::tui::paint::{Canvas, Cut, height, padded, widest};
use crate::tui::theme::StyleRole::{self, Accent, Error, Good, Heading, Muted, Strong, Text};
use crate::tui::widget::{Cursor, Page};
use crate::tui::workspace::Workspace;

const HEADINGS: [&str; 7] = [
    "time", "client", "persona", "method", "prompt", "outcome", "took",
];
/// The columns that shrink on a narrow screen.
const SHRINKABLE: [usize; 4] = [1, 2, 3, PROMPT_COLUMN];
const PROMPT_COLUMN: usize = 4;

type Cells = [(String, StyleRole); 7];

#[derive(Default)]
struct TrafficLog {
    cursor: Cursor,
    /// The request that the cursor stays on as newer ones arrive. On the top row there is none.
    followed: Option<Request>,
}

pub fn open() -> Response {
    Response::open(TrafficLog::default())
}

fn newest_first(workspace: &Workspace) -> impl Iterator<Item = &Request> {
    workspace.server.traffic.requests.iter().rev()
}

impl Component for TrafficLog {
    fn keys(&self, _: &Workspace) -> Keys {
        Keys::browsing(&[Open, Server, Connect]).labels(&[(Open, "preview as that caller")])
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        let (index, len) = (self.cursor.index, workspace.server.traffic.requests.len());
        match message {
            Message::Command(Traffic) => return Response::Close,
            Message::Command(Server) => return Response::KeepOpen,
            Message::Command(Open) => return preview_request(workspace, index),
            Message::Click(point) => {
                if self.cursor.click(point, len) && self.cursor.index == index {
                    return preview_request(workspace, index);
                }
            }
            Message::AfterInput => {
                self.followed = newest_first(workspace)
                    .nth(index)
                    .filter(|_| index > 0)
                    .cloned();
            }
            Message::Refresh => {
                let position = |followed| newest_first(workspace).position(|it| it == followed);
                self.cursor.index = self.followed.as_ref().and_then(position).unwrap_or(0);
            }
            _ => return Response::moving(message.list_step(), |step| self.cursor.step(step, len)),
        }
        Response::Handled
    }

    fn backdrop(&self) -> Backdrop {
        Backdrop::Hidden
    }

    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        let (traffic, page, mut rest) =
            (&workspace.server.traffic, describe_clients(workspace), area);
        let rows = height(&page.text, area.width.saturating_sub(4), area.height / 3);
        let count = format!(" {}", traffic.clients.len());
        let title = [("Clients", Strong), (&count, Muted)];
        let inside = canvas.panel(rest.cut_top(rows + 2), &title, false);
        canvas.page(padded(inside), &page);

        let len = traffic.requests.len();
        let count = format!(" {len}");
        let mut inside = canvas.panel(rest, &[("Traffic", Heading), (&count, Muted)], true);
        if len == 0 {
            let text = "No requests yet. They appear here from this workbench's server, and from any `cuedeck serve` on this library.";
            canvas.page(padded(inside), &Page::of(text, Muted));
            return area;
        }
        let mut headings = padded(inside.cut_top(1));
        let shown = self.cursor.place(inside, len);
        let requests = newest_first(workspace).skip(shown.start).take(shown.len());
        let rows: Vec<Cells> = requests.map(|request| cells(workspace, request)).collect();
        let widths = column_widths(&rows, headings.width);
        for (heading, width) in HEADINGS.into_iter().zip(widths) {
            canvas.cell(&mut headings, width, (heading, Muted));
        }
        canvas.list(
            inside,
            &self.cursor,
            len,
            true,
            |canvas, index, mut line| {
                for ((text, role), width) in rows[index - shown.start].iter().zip(widths) {
                    canvas.cell(&mut line, width, (text, *role));
                }
            },
        );
        area
    }
}

/// Opens the prompt that a request asked for, as the caller who asked.
fn preview_request(workspace: &mut Workspace, index: usize) -> Response {
    let Some(request) = newest_first(workspace).nth(index).cloned() else {
        return Response::Handled;
    };
    if let Some(name) = &request.prompt {
        let snapshot = workspace.snapshot.clone();
        let Some(entry) = snapshot
            .entries()
            .iter()
            .find(|it| it.name.as_str() == name)
        else {
            workspace.warn(format!("There is no prompt called {name}"));
            return Response::Handled;
        };
        workspace.select(&entry.path);
    }
    workspace.preview_as(&request.client.caller);
    Response::Close
}

fn describe_clients(workspace: &Workspace) -> Page {
    let key = workspace.key(Server);
    let mut page = match &workspace.server.url {
        Some(url) => Page::of(format!("● {url}"), Good),
        None => Page::of(format!("○ HTTP is off; {key} turns it on"), Muted),
    };
    let summary = workspace.server.public_summary(&workspace.snapshot);
    page.push(format!(" · {summary}"), Muted);
    for client in &workspace.server.traffic.clients {
        page.line(client_name(client), Strong)
            .push(format!("  {}", client.caller), Accent)
            .push(format!("  over {}", client.transport), Muted);
        if let Some(credential) = &client.credential {
            page.push(format!(", as {credential}"), Muted);
        }
        page.push(format!(", process {}", client.pid), Muted);
    }
    page
}

fn client_name(client: &Client) -> String {
    match client.name.as_str() {
        "" => "unnamed".to_owned(),
        name => name.replace('\n', " "),
    }
}

fn cells(workspace: &Workspace, request: &Request) -> Cells {
    let time = workspace.time_zone.to_datetime(request.at);
    let method = match request.method.to_string().as_str() {
        "GET" => "stream".to_owned(),
        name => name.replace("prompts/", ""),
    };
    let outcome_role = if request.outcome.is_ok() { Good } else { Error };
    [
        (time.strftime("%H:%M:%S").to_string(), Muted),
        (client_name(&request.client), Text),
        (request.client.caller.to_string(), Accent),
        (method, Muted),
        (request.prompt.clone().unwrap_or_default(), Text),
        (request.outcome.to_string(), outcome_role),
        (format_duration(request.took), Muted),
    ]
}

fn format_duration(time: Duration) -> String {
    match time.as_secs_f64() * 1000.0 {
        ms if ms < 10.0 => format!("{ms:.2} ms"),
        ms if ms < 1000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.1} s", ms / 1000.0),
    }
}

/// Each column's width, with its gap.
fn column_widths(rows: &[Cells], available: u16) -> [u16; 7] {
    let mut widths: [u16; 7] = std::array::from_fn(|index| {
        let texts = rows.iter().map(|row| row[index].0.as_str());
        widest(texts.chain([HEADINGS[index]])).min(64) + 2
    });
    for _ in available + 1..widths.iter().sum() {
        // The prompt's name is the last to be cut.
        let excess = |index: &usize| widths[*index] / if *index == PROMPT_COLUMN { 2 } else { 1 };
        let widest = SHRINKABLE.into_iter().max_by_key(excess).unwrap_or(0);
        widths[widest] = widths[widest].saturating_sub(1);
    }
    widths
}
