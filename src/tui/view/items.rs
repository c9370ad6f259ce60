//! The lists inside a prompt: its arguments' pane, and the dialogs for its messages and examples.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, Span, padded, widest};
use super::dialog;
use crate::prompt::{Argument, Content, Example, Message};
use crate::tui::app::{App, Document, Items, Pane};
use crate::tui::command::Command;
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Cursor, Page};

/// Three cells: what an item is called, what kind it is, and what it holds.
type Line = [(String, StyleRole); 3];

pub fn arguments(canvas: &mut Canvas, app: &App, area: Rect) {
    let document = app.document();
    let example =
        document.and_then(|document| Some(&document.prompt()?.examples[document.example()?].name));
    let inside = super::pane(canvas, app, Pane::Arguments, area, "Arguments", &[]);
    if let Some(name) = example.filter(|name| !name.is_empty()) {
        canvas.caption(
            area,
            &[("example: ", StyleRole::Muted), (name, StyleRole::Muted)],
        );
    }
    let Some((document, prompt)) = app.open_prompt() else {
        let reason = document.and(app.obstacle(Command::Arguments));
        return canvas.page(
            padded(inside),
            &Page::of(reason.unwrap_or_default(), StyleRole::Muted),
        );
    };
    let lines: Vec<Line> = prompt
        .arguments
        .iter()
        .map(|argument| argument_line(app, document, argument))
        .collect();
    let focused = app.open_items() == Some(Items::Arguments);
    if lines.is_empty() && !focused {
        let words = match document.lacks(Items::Arguments.field()) {
            Some(reason) => format!("None: {reason}"),
            None if document.is_code() => "None".to_owned(),
            None => format!("None. Press {} to add one.", app.key(Command::Arguments)),
        };
        return canvas.page(padded(inside), &Page::of(words, StyleRole::Muted));
    }
    table(
        canvas,
        inside,
        &lines,
        &app.arguments,
        focused.then(|| last_row(document, Items::Arguments)),
    );
}

fn argument_line(app: &App, document: &Document, argument: &Argument) -> Line {
    let kind = if app.snapshot.unbound_provider(argument).is_some() {
        ("unchecked".to_owned(), StyleRole::Warning)
    } else if argument.choices.is_some() || !argument.sources.is_empty() {
        ("choice".to_owned(), StyleRole::Muted)
    } else {
        (argument.kind.to_string(), StyleRole::Muted)
    };
    let value = match (document.values.get(&argument.name), &argument.default) {
        (Some(value), _) => (excerpt(value), StyleRole::Text),
        (None, _) if argument.required => ("not given".to_owned(), StyleRole::Placeholder),
        (None, Some(default)) => (format!("({})", excerpt(default)), StyleRole::Muted),
        (None, None) => ("–".to_owned(), StyleRole::Muted),
    };
    [
        (
            format!(
                "{}{}",
                argument.name,
                if argument.required { "*" } else { "" }
            ),
            StyleRole::Variable,
        ),
        kind,
        value,
    ]
}

fn message_line((index, message): (usize, &Message)) -> Line {
    let summaries = message.items.iter().map(|item| match &item.content {
        Content::Text(text) => excerpt(text.trim()),
        other => format!(
            "[{} {}]",
            other.kind(),
            other
                .file()
                .or(other.part(crate::prompt::Part::Uri))
                .unwrap_or("data")
        ),
    });
    [
        ((index + 1).to_string(), StyleRole::Muted),
        (message.role.to_string(), StyleRole::Accent),
        (summaries.collect::<Vec<_>>().join(" "), StyleRole::Text),
    ]
}

fn example_line((index, example): (usize, &Example)) -> Line {
    let name = if example.name.is_empty() {
        format!("example {}", index + 1)
    } else {
        example.name.clone()
    };
    let values: Vec<String> = example
        .args
        .iter()
        .map(|(name, value)| format!("{name}={}", excerpt(value)))
        .collect();
    [
        (name, StyleRole::Text),
        (example.caller().to_string(), StyleRole::Accent),
        (values.join("  "), StyleRole::Muted),
    ]
}

/// As much of a text as any row can show.
fn excerpt(text: &str) -> String {
    text.chars().take(200).collect()
}

fn last_row(document: &Document, items: Items) -> Span<'static> {
    match (document.lacks(items.field()), items) {
        _ if document.is_code() => ("read-only", StyleRole::Muted),
        (Some(reason), _) => (reason, StyleRole::Muted),
        (None, Items::Arguments) => ("+ add an argument", StyleRole::Accent),
        (None, Items::Messages) => ("+ add a message", StyleRole::Accent),
        (None, Items::Examples) => ("+ add an example", StyleRole::Accent),
    }
}

pub fn dialog(canvas: &mut Canvas, app: &App, items: Items, cursor: &Cursor, room: Rect) -> Rect {
    let Some((document, prompt)) = app.open_prompt() else {
        return Rect::ZERO;
    };
    let (title, lines): (&str, Vec<Line>) = match items {
        Items::Messages => (
            "Messages",
            prompt
                .messages
                .iter()
                .enumerate()
                .map(message_line)
                .collect(),
        ),
        _ => (
            "Examples",
            prompt
                .examples
                .iter()
                .enumerate()
                .map(example_line)
                .collect(),
        ),
    };
    let area = dialog::place(room, 76, lines.len().min(50) as u16 + 3);
    let inside = dialog::open(canvas, area, &format!("{title} · {}", prompt.name));
    table(
        canvas,
        inside,
        &lines,
        cursor,
        Some(last_row(document, items)),
    );
    area
}

/// A list has a `last` row, and shows its cursor, while it has the keys.
fn table(canvas: &mut Canvas, inside: Rect, lines: &[Line], cursor: &Cursor, last: Option<Span>) {
    let column = |index: usize| widest(lines.iter().map(|line| line[index].0.as_str())) + 2;
    let first = column(0).min(inside.width / 2);
    // Where there is little room a value says more than its type, unless that is a warning.
    let cramped = inside.width < first + column(1) + 14;
    let count = lines.len() + usize::from(last.is_some());
    let shown = cursor.place(inside, count);
    for (index, row) in shown.clone().zip(inside.rows()) {
        let mut row = canvas.row(row, last.is_some() && index == cursor.index, true);
        let Some([name, kind, value]) = lines.get(index) else {
            canvas.write(row, last.as_slice());
            continue;
        };
        canvas.write(
            row.cut_left(first).cut_left(first.saturating_sub(1)),
            &[(&name.0, name.1)],
        );
        if !cramped || kind.1 == StyleRole::Warning {
            canvas.write(row.cut_left(column(1)), &[(&kind.0, kind.1)]);
        }
        canvas.write(row, &[(&value.0, value.1)]);
    }
    canvas.scrollbar(inside, shown, count);
}
