//! The top row: the library, who is being previewed, what is being served, and what is wrong.

use ratatui::layout::Rect;

use crate::access::Persona;
use crate::state::activity::Transport;
use crate::text::counted;
use crate::tui::paint::{Canvas, Cut, padded, shorten_path, total_width, width};
use crate::tui::theme::StyleRole::{self, Chosen, Error, Good, Heading, Muted, Text, Warning};
use crate::tui::workspace::Workspace;

/// Returns the area of each persona's name.
pub fn draw(canvas: &mut Canvas, workspace: &Workspace, row: Rect) -> [Rect; 3] {
    let mut row = canvas.write(padded(row), &[("cuedeck  ", Heading)]);
    let names = Persona::ALL.map(|persona| match persona == workspace.preview.persona {
        true => (format!("[{}]", workspace.caller()), Chosen),
        false => (format!(" {persona} "), Muted),
    });
    let names_width = 3 + names.iter().map(|(name, _)| width(name)).sum::<u16>();
    let (problems, role) = problems(workspace, row.width >= names_width + 50);
    if !problems.is_empty() {
        canvas.write_right(&mut row, &[("  ", Text), (&problems, role)]);
    }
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

/// What the last check found. Warnings are counted beside errors only where there is room.
fn problems(workspace: &Workspace, has_room: bool) -> (String, StyleRole) {
    let total = workspace.checks.report.total;
    let (errors, warnings) = (
        counted(total.errors, "error"),
        counted(total.warnings, "warning"),
    );
    match (total.errors, total.warnings) {
        (0, 0) => (String::new(), Text),
        (0, _) => (warnings, Warning),
        (_, 1..) if has_room => (format!("{errors} · {warnings}"), Error),
        _ => (errors, Error),
    }
}
