//! The editor's pane: numbered, highlighted text, with its problems marked and named.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, extent, height, padded};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::prompt::{Part, Syntax};
use crate::tui::app::{App, Document, Overlay, Pane, matches_in};
use crate::tui::command::Command;
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Mark, Page, Row};
use crate::tui::work::describe;

pub fn draw(canvas: &mut Canvas, app: &App, area: Rect) {
    let Some(document) = app.document() else {
        super::pane(canvas, app, Pane::Body, area, "Body", &[]);
        return;
    };
    let name = format!(" · {}", document.name());
    let more = [
        (name.as_str(), StyleRole::Text),
        (
            if document.is_dirty() { "*" } else { "" },
            StyleRole::Warning,
        ),
        (
            if document.is_stale() {
                " · changed on disk"
            } else {
                ""
            },
            StyleRole::Error,
        ),
    ];
    let mut inside = super::pane(canvas, app, Pane::Body, area, &heading(document), &more);
    canvas.caption(area, &[(&caption(app, document), StyleRole::Muted)]);

    let editor = &document.editor;
    let found = matches_in(editor.text(), app.sought());
    if let Some(Overlay::Find(query, _)) = &app.overlay {
        let mut row = canvas.write(
            padded(inside.cut_bottom(1)),
            &[("find ", StyleRole::Accent)],
        );
        let count = match found
            .iter()
            .position(|range| range.start == editor.cursor())
        {
            Some(index) => format!(" {} of {}", index + 1, found.len()),
            None => format!(" {} found", found.len()),
        };
        canvas.write_right(&mut row, &[(&count, StyleRole::Muted)]);
        canvas.input(row, query, "", true);
    }

    // A word that is being completed is not yet a mistake.
    let completing = matches!(app.overlay, Some(Overlay::Completion(..)));
    let findings = app
        .current_preview()
        .filter(|_| !completing)
        .map_or(&[][..], |preview| &preview.findings);
    if let Some(page) = problem(app, document, findings) {
        let mut strip = inside.cut_bottom(
            height(
                &page.text,
                inside.width.saturating_sub(1),
                inside.height / 3,
            ) + 1,
        );
        canvas.rule(padded(strip.cut_top(1)));
        strip.cut_left(1);
        canvas.page(strip, &page);
    }
    if !document.has_text() {
        let words = if document.is_code() {
            "The program that embeds cuedeck writes this prompt's text."
        } else {
            "This prompt has no text."
        };
        return canvas.page(padded(inside), &Page::of(words, StyleRole::Muted));
    }

    let mark = |range: std::ops::Range<usize>| {
        let ink = if app.editing && range.start != editor.cursor() {
            StyleRole::Selection
        } else {
            StyleRole::Found
        };
        Mark { range, ink }
    };
    let found: Vec<Mark> = found.into_iter().map(mark).collect();
    let mut text = inside;
    let gutter = text.cut_left(editor.line_count().ilog10().max(1) as u16 + 3);
    let focused = app.editing && matches!(app.overlay, None | Some(Overlay::Completion(..)));
    let rows = canvas.editor(
        text,
        editor,
        &[document.highlights(), &flaws(document, findings), &found],
        focused,
    );
    number_lines(
        canvas,
        gutter,
        editor.text(),
        &rows,
        app.editing.then(|| editor.position().0),
    );
    canvas.scrollbar(inside, extent(&rows), editor.text().len());
    if editor.text().is_empty() {
        let words = match argument_sample(document.syntax()) {
            _ if !app.editing => format!("Empty. Press {} to write it.", app.key(Command::Edit)),
            Some(sample) => format!("Write the prompt here.\n{sample} stands for an argument."),
            None => "Write the prompt here.".to_owned(),
        };
        canvas.page(text, &Page::of(words, StyleRole::Muted));
    }
}

fn argument_sample(syntax: Syntax) -> Option<&'static str> {
    Some(match syntax {
        Syntax::Jinja | Syntax::Twig => "{{ args.topic }}",
        Syntax::Placeholders => "{{ topic }}",
        Syntax::Claude => "$ARGUMENTS",
        Syntax::Copilot => "${input:topic}",
        Syntax::Gemini => "{{args}}",
        Syntax::Fabric => "{{topic}}",
        Syntax::Literal => return None,
    })
}

fn heading(document: &Document) -> String {
    let slot = document.slot();
    match document.prompt() {
        None if document.is_partial() => "Partial".to_owned(),
        None => "File".to_owned(),
        Some(prompt) => match prompt
            .messages
            .get(slot.message)
            .filter(|_| prompt.body().is_none())
        {
            Some(message) => {
                let part = if slot.part == Part::Text {
                    String::new()
                } else {
                    format!(" {}", slot.part.key())
                };
                format!(
                    "Message {}/{} {}{part}",
                    slot.message + 1,
                    prompt.messages.len(),
                    message.role
                )
            }
            None => "Body".to_owned(),
        },
    }
}

fn caption(app: &App, document: &Document) -> String {
    let (line, column) = document.editor.position();
    let syntax = document.syntax();
    match document.prompt() {
        _ if document.is_code() => "defined in code · read-only".to_owned(),
        Some(_) if app.editing => format!("{syntax} · {line}:{column}"),
        None if app.editing => format!("{line}:{column}"),
        _ => document.source().path.display().to_string(),
    }
}

fn number_lines(
    canvas: &mut Canvas,
    gutter: Rect,
    text: &str,
    rows: &[Row],
    current: Option<usize>,
) {
    let bytes = text.as_bytes();
    let mut number = memchr::memchr_iter(b'\n', &bytes[..extent(rows).start]).count() + 1;
    for (row, line) in rows.iter().zip(gutter.rows()) {
        // The place after a final newline is a line only to the cursor.
        let is_line = row.start < bytes.len() || number == 1 || current == Some(number);
        if is_line && (row.start == 0 || bytes[row.start - 1] == b'\n') {
            let ink = if current == Some(number) {
                StyleRole::Accent
            } else {
                StyleRole::Muted
            };
            canvas.write_right(&mut { line }, &[(&format!("{number} "), ink)]);
        }
        number += usize::from(bytes.get(row.end) == Some(&b'\n'));
    }
}

fn flaws(document: &Document, findings: &[Diagnostic]) -> Vec<Mark> {
    let text = document.editor.text();
    let mut marks: Vec<Mark> = (findings.iter())
        .filter_map(|finding| {
            // A problem at the very end, or of no width, is shown on the character nearest to it.
            let range = document.place_of(finding)?;
            let start =
                text.floor_char_boundary(range.start.min(text.trim_end().len().saturating_sub(1)));
            let ink = if finding.is_error() {
                StyleRole::Flaw
            } else {
                StyleRole::Doubt
            };
            Some(Mark {
                range: start..range.end.max(start + 1),
                ink,
            })
        })
        .collect();
    marks.sort_by_key(|mark| mark.range.start);
    marks.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    marks
}

/// The finding at the cursor or else the gravest, with the key that mends it.
fn problem(app: &App, document: &Document, findings: &[Diagnostic]) -> Option<Page> {
    let cursor = document.editor.cursor();
    let at_cursor = |finding| {
        app.editing
            && document
                .place_of(finding)
                .is_some_and(|range| (range.start..=range.end).contains(&cursor))
    };
    let worth_room = findings
        .iter()
        .rev()
        .filter(|finding| finding.severity > Severity::Note || at_cursor(finding));
    let finding = worth_room.max_by_key(|finding| {
        (
            at_cursor(finding),
            finding.severity,
            document.place_of(finding).is_some(),
        )
    })?;
    let remedy = match finding.code {
        Code::UndeclaredArgument | Code::UnmatchedPlaceholder => {
            Some((Command::Declare, "declares it"))
        }
        Code::NeedsTwig => Some((Command::UseTwig, "switches to twig")),
        _ => None,
    };
    let mut page = Page::default();
    if let Some((command, effect)) = remedy.filter(|(command, _)| app.obstacle(*command).is_none())
    {
        page.push(format!("{} {effect}", app.key(command)), StyleRole::Heading)
            .push(" · ", StyleRole::Muted);
    }
    describe(&mut page, finding);
    if findings.len() > 1 {
        page.push(format!(" · {} more", findings.len() - 1), StyleRole::Muted);
    }
    Some(page)
}
