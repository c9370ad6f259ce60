//! The top row: the library, who is being previewed, and what is being served.

use ratatui::layout::Rect;

use crate::access::Persona;
use crate::state::activity::Transport;
use crate::tui::paint::{Canvas, Cut, padded, total_width, width};
use crate::tui::theme::StyleRole::{Chosen, Good, Heading, Muted, Text};
use crate::tui::workspace::Workspace;

/// Returns the area of each persona's name.
pub fn draw(canvas: &mut Canvas, workspace: &Workspace, row: Rect) -> [Rect; 3] {
    let mut row = canvas.write(padded(row), &[("cuedeck  ", Heading)]);
    let names = Persona::ALL.map(|persona| match persona == workspace.preview.persona {
        true => (format!("[{}]", workspace.caller()), Chosen),
        false => (format!(" {persona} "), Muted),
    });
    let names_width = 3 + names.iter().map(|(name, _)| width(name)).sum::<u16>();
    let library = &workspace.place.name;
    let spare = |row: Rect| row.width.saturating_sub(names_width + width(library));

    let (http, http_role) = match &workspace.server.url {
        Some(url) if width(url) + 24 <= spare(row) => (format!("● {url}"), Good),
        Some(url) => {
            let port = url.rsplit(':').next().unwrap_or_default();
            (format!("● http :{}", port.trim_end_matches("/mcp")), Good)
        }
        None => ("○ http off".to_owned(), Muted),
    };
    let clients = workspace.server.traffic.clients.iter();
    let stdio = match clients
        .filter(|it| it.transport == Transport::Stdio)
        .count()
    {
        0 => String::new(),
        count => format!("  stdio {count}"),
    };
    let status = [("  ", Text), (&http, http_role), (&stdio, Good)];
    if names_width + total_width(&status) <= row.width {
        canvas.write_right(&mut row, &status);
    }

    row.cut_right(spare(row).saturating_sub(2).min(4));
    let mut rest = canvas.write(row.cut_right(names_width), &[("as ", Muted)]);
    row.cut_right(2);
    canvas.write(row, &[(&shorten_path(library, row.width), Text)]);
    names.map(|(name, role)| {
        let area = rest.cut_left(width(&name));
        canvas.write(area, &[(&name, role)]);
        area
    })
}

/// Keeps the end of a path, which says more than its start.
fn shorten_path(path: &str, max_width: u16) -> String {
    if width(path) <= max_width {
        return path.to_owned();
    }
    let mut ends = path.char_indices().map(|(at, _)| &path[at..]);
    let end = ends.find(|end| width(end) < max_width);
    end.map(|end| format!("…{end}")).unwrap_or_default()
}
