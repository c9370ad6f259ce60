//! The top row: the library, who is being previewed, and what is being served.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, padded, total_width, width};
use crate::access::Persona;
use crate::state::activity::Transport;
use crate::tui::app::App;
use crate::tui::theme::StyleRole;

/// Gives the place of each persona's name.
pub fn draw(canvas: &mut Canvas, app: &App, row: Rect) -> [Rect; 3] {
    let mut row = canvas.write(padded(row), &[("cuedeck  ", StyleRole::Heading)]);

    let names = Persona::ALL.map(|persona| match persona == app.persona {
        true => (format!("[{}]", app.caller()), StyleRole::Chosen),
        false => (format!(" {persona} "), StyleRole::Muted),
    });
    let needed = 3 + names.iter().map(|(name, _)| width(name)).sum::<u16>();

    let http = match &app.url {
        Some(url) if needed + width(&app.place.name) + width(url) + 24 <= row.width => {
            (format!("● {url}"), StyleRole::Good)
        }
        Some(url) => (
            format!(
                "● http :{}",
                url.rsplit(':')
                    .next()
                    .unwrap_or_default()
                    .trim_end_matches("/mcp")
            ),
            StyleRole::Good,
        ),
        None => ("○ http off".to_owned(), StyleRole::Muted),
    };
    let stdio = match app
        .traffic
        .clients
        .iter()
        .filter(|client| client.transport == Transport::Stdio)
        .count()
    {
        0 => String::new(),
        count => format!("  stdio {count}"),
    };
    let status = [
        ("  ", StyleRole::Text),
        (http.0.as_str(), http.1),
        (stdio.as_str(), StyleRole::Good),
    ];
    if needed + total_width(&status) <= row.width {
        canvas.write_right(&mut row, &status);
    }

    row.cut_right(
        row.width
            .saturating_sub(needed + width(&app.place.name) + 2)
            .min(4),
    );
    let mut rest = canvas.write(row.cut_right(needed), &[("as ", StyleRole::Muted)]);
    row.cut_right(2);
    canvas.write(row, &[(&tail(&app.place.name, row.width), StyleRole::Text)]);
    names.map(|(name, ink)| {
        let place = rest.cut_left(width(&name));
        canvas.write(place, &[(&name, ink)]);
        place
    })
}

/// The end of a path, which says more than its start.
fn tail(path: &str, room: u16) -> String {
    if width(path) <= room {
        return path.to_owned();
    }
    let mut ends = path.char_indices().map(|(at, _)| &path[at..]);
    ends.find(|end| width(end) < room)
        .map(|end| format!("…{end}"))
        .unwrap_or_default()
}
