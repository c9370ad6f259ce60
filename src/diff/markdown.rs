//! Writes a report as Markdown for a pull request. Nothing in a library can add markup to it.

use super::layout::{Spans, WordMarks, heading};
use super::report::{Item, Kind, Report, Subject};
use crate::diagnostic::printable_line;

pub fn markdown(report: &Report, since: &str, notes: &[String]) -> String {
    let summary = report.summary(&format!("`{since}`"));
    let mut text = format!("## Prompt changes\n\n{}\n", prose(&summary));
    for note in notes {
        text += &format!("\n> Note: {}\n", prose(note));
    }
    for (kind, items) in report.sections() {
        text += &format!("\n### {}\n", heading(kind));
        text.extend(items.iter().map(item));
    }
    text
}

fn item(Item { finding, subjects }: &Item) -> String {
    let name = |subject: &&Subject| match subject.parts() {
        ("prompt", name) => code(name),
        (word, id) => format!("{word} {}", code(id)),
    };
    let mut text = format!(
        "\n{}",
        subjects.iter().map(name).collect::<Vec<_>>().join(", ")
    );
    let kinds: Vec<String> = finding.kinds.iter().skip(1).map(Kind::to_string).collect();
    if !kinds.is_empty() {
        text += &format!(" ({})", kinds.join(", "));
    }
    text += &format!(": {}\n", prose(&finding.summary));
    if !finding.hunks.is_empty() {
        let mut spans = Spans::default();
        spans.hunks(&finding.hunks, "", WordMarks::Carets);
        let lines: String = spans.0.into_iter().map(|(_, text)| text).collect();
        let fence = backticks_longer_than_in(&lines, 3);
        text += &format!("\n{fence}diff\n{lines}{fence}\n");
    }
    text
}

fn backticks_longer_than_in(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

fn code(text: &str) -> String {
    let quote = backticks_longer_than_in(text, 1);
    let space = if quote.len() > 1 { " " } else { "" };
    format!("{quote}{space}{}{space}{quote}", printable_line(text))
}

/// Keeps what is in backticks as code, and escapes the rest.
fn prose(text: &str) -> String {
    let mut escaped = String::new();
    for (at, part) in printable_line(text).split('`').enumerate() {
        if at % 2 == 1 && !part.is_empty() {
            // Two spans side by side would run together.
            escaped += if escaped.ends_with('`') { " " } else { "" };
            escaped += &code(part);
            continue;
        }
        for c in part.chars() {
            match c {
                // GitHub would notify whoever is named, even after a backslash.
                '@' => escaped += "@\u{2060}",
                _ if "\\*_[]<>&~|#$!".contains(c) => escaped.extend(['\\', c]),
                _ => escaped.push(c),
            }
        }
    }
    escaped
}
