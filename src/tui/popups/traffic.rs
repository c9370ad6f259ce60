//! A full-screen popup with the clients and the requests of every server of this library.

use std::time::Duration;

use ratatui::layout::Rect;

use crate::state::activity::{Client, Request};
use crate::tui::command::Command::{Back, Confirm, Connect, Filter, Next, Open, Server, Traffic};
use crate::tui::component::{Backdrop, Component, Keys, Message, Response};
use crate::tui::paint::{Canvas, Cut, height, padded, widest};
use crate::tui::theme::StyleRole::{self, Accent, Error, Good, Heading, Muted, Strong, Text};
use crate::tui::widget::{Cursor, Editor, Page};
use crate::tui::workspace::Workspace;

const HEADINGS: [&str; COLUMNS] = [
    "time", "client", "key", "persona", "method", "prompt", "outcome", "took",
];
const COLUMNS: usize = 8;
/// The columns that shrink on a narrow screen.
const SHRINKABLE: [usize; 5] = [1, 2, 3, 4, PROMPT_COLUMN];
const PROMPT_COLUMN: usize = 5;

type Cells = [(String, StyleRole); COLUMNS];

#[derive(Default)]
struct TrafficLog {
    cursor: Cursor,
    /// The request that the cursor stays on as newer ones arrive. On the top row there is none.
    followed: Option<Request>,
    filter: Editor,
    is_typing_filter: bool,
}

pub fn open() -> Response {
    Response::open(TrafficLog::default())
}

impl TrafficLog {
    /// The requests whose rows have every word of the filter, newest first.
    fn shown<'a>(&self, workspace: &'a Workspace) -> Vec<&'a Request> {
        let filter = self.filter.text().to_lowercase();
        let matches = |request: &&Request| {
            let row = cells(workspace, request).map(|(text, _)| text.to_lowercase());
            (filter.split_whitespace()).all(|word| row.iter().any(|cell| cell.contains(word)))
        };
        let requests = workspace.server.traffic.requests.iter().rev();
        requests
            .filter(|it| filter.is_empty() || matches(it))
            .collect()
    }

    fn is_filtering(&self) -> bool {
        self.is_typing_filter || !self.filter.text().is_empty()
    }
}

impl Component for TrafficLog {
    fn keys(&self, _: &Workspace) -> Keys {
        match self.is_typing_filter {
            true => Keys::typing(&[Confirm, Next]),
            false => Keys::browsing(&[Open, Filter, Server, Connect])
                .labels(&[(Open, "preview as that caller"), (Filter, "filter")]),
        }
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        let (index, shown) = (self.cursor.index, self.shown(workspace));
        let (selected, len) = (shown.get(index).copied().cloned(), shown.len());
        match message {
            Message::Command(Traffic) => return Response::Close,
            Message::Command(Server) => return Response::KeepOpen,
            Message::Command(Open) => return preview_request(workspace, selected),
            Message::Command(Filter) => self.is_typing_filter = true,
            Message::Command(Confirm) => self.is_typing_filter = false,
            Message::Command(Back) if self.is_filtering() => {
                (self.filter, self.is_typing_filter) = Default::default();
            }
            Message::Click(point) => {
                if self.cursor.click(point, len) && self.cursor.index == index {
                    return preview_request(workspace, selected);
                }
            }
            Message::AfterInput => self.followed = selected.filter(|_| index > 0),
            Message::Refresh => {
                let position = |followed| shown.iter().position(|&it| it == followed);
                self.cursor.index = self.followed.as_ref().and_then(position).unwrap_or(0);
            }
            _ => return Response::moving(message.list_step(), |step| self.cursor.step(step, len)),
        }
        Response::Handled
    }

    fn editor<'a>(&'a mut self, _: &'a mut Workspace) -> Option<&'a mut Editor> {
        self.is_typing_filter.then_some(&mut self.filter)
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

        let requests = self.shown(workspace);
        let count = match self.is_filtering() {
            true => format!(" {} of {}", requests.len(), traffic.requests.len()),
            false => format!(" {}", requests.len()),
        };
        let mut inside = canvas.panel(rest, &[("Traffic", Heading), (&count, Muted)], true);
        if self.is_filtering() {
            let rest = canvas.write(padded(inside.cut_top(1)), &[("/ ", Accent)]);
            let placeholder = "words from any column";
            canvas.input(rest, &self.filter, placeholder, self.is_typing_filter);
        }
        if requests.is_empty() {
            let text = match traffic.requests.is_empty() {
                true => {
                    "No requests yet. They appear here from this workbench's server, and from any `cuedeck serve` on this library."
                }
                false => "Nothing matches",
            };
            canvas.page(padded(inside), &Page::of(text, Muted));
        } else {
            self.draw_table(canvas, workspace, &requests, inside);
        }
        area
    }
}

impl TrafficLog {
    fn draw_table(
        &self,
        canvas: &mut Canvas,
        workspace: &Workspace,
        requests: &[&Request],
        mut area: Rect,
    ) {
        let mut headings = padded(area.cut_top(1));
        let shown = self.cursor.place(area, requests.len());
        let visible = requests[shown.clone()].iter();
        let rows: Vec<Cells> = visible.map(|request| cells(workspace, request)).collect();
        let widths = column_widths(&rows, headings.width);
        for (heading, width) in HEADINGS.into_iter().zip(widths) {
            canvas.cell(&mut headings, width, (heading, Muted));
        }
        let len = requests.len();
        canvas.list(area, &self.cursor, len, true, |canvas, index, mut line| {
            for ((text, role), width) in rows[index - shown.start].iter().zip(widths) {
                canvas.cell(&mut line, width, (text, *role));
            }
        });
    }
}

/// Opens the prompt that a request asked for, as the caller who asked.
fn preview_request(workspace: &mut Workspace, request: Option<Request>) -> Response {
    let Some(request) = request else {
        return Response::Handled;
    };
    if let Some(name) = &request.prompt {
        let Some(entry) = workspace.snapshot.entry(name).cloned() else {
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
    let holder = request.client.holder().unwrap_or_default();
    let method = match request.method.to_string().as_str() {
        "GET" => "stream".to_owned(),
        name => name.replace("prompts/", ""),
    };
    let outcome_role = if request.outcome.is_ok() { Good } else { Error };
    [
        (time.strftime("%b %-d %H:%M:%S").to_string(), Muted),
        (client_name(&request.client), Text),
        (holder.replace('\n', " "), Text),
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
fn column_widths(rows: &[Cells], available: u16) -> [u16; COLUMNS] {
    let mut widths: [u16; COLUMNS] = std::array::from_fn(|index| {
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
