//! A diagnostic as a compiler shows one: its place, the line with a marker, and what to do.

use std::path::Path;

use clap::builder::styling::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::check::mask_secrets;
use crate::diagnostic::{Diagnostic, Position, Severity, printable, slash_path};
use crate::registry::Snapshot;
use crate::text::shorten;

/// How much of a long line is shown on each side of the fault, in characters.
const CONTEXT_CHARS: usize = 70;

/// How much text on each side of the fault is searched for secrets, in bytes.
const SECRET_MARGIN: usize = 4096;

/// The first line is `file:line:column: severity[code]: message`, which editors and CI know.
pub fn full(snapshot: &Snapshot, dir: &Path, finding: &Diagnostic) -> String {
    let colour = match finding.severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Cyan,
    };
    let (colour, bold, dim) = (
        colour.on_default().bold(),
        Style::new().bold(),
        AnsiColor::Blue.on_default(),
    );
    let (line, column) = finding.line_and_column();
    let one_line = |text: &str| printable(text).replace('\n', "\\n");
    let (file, message) = (
        one_line(&slash_path(&dir.join(&finding.file))),
        one_line(&finding.message),
    );
    let Diagnostic { severity, code, .. } = finding;
    let mut shown = format!(
        "{bold}{file}:{line}:{column}:{bold:#} {colour}{severity}[{code}]{colour:#}: {message}\n"
    );
    let gutter = line.to_string().len() + 2;
    let source = finding
        .position
        .as_ref()
        .zip(snapshot.text_of(&finding.file));
    if let Some([before, marked, after]) =
        source.and_then(|(position, text)| excerpt(text, position))
    {
        shown += &format!("{dim}{line:gutter$} |{dim:#} {before}{marked}{after}\n");
        let marker = "^".repeat(marked.width().max(1));
        shown += &format!(
            "{dim}{:gutter$} |{dim:#} {:indent$}{colour}{marker}{colour:#}\n",
            "",
            "",
            indent = before.width()
        );
    }
    if let Some(hint) = &finding.hint {
        let hint = printable(hint).replace('\n', &format!("\n{:gutter$}   ", ""));
        shown += &format!("{dim}{:gutter$} ={dim:#} {hint}\n", "");
    }
    shown + "\n"
}

/// Splits the error's first line into the text before the error, the error itself, and the text
/// after it.
fn excerpt(text: &str, position: &Position) -> Option<[String; 3]> {
    // Findings end up in CI logs, so secrets are masked. The margin finds one that is partly shown.
    let start = text.floor_char_boundary(position.span.start.saturating_sub(SECRET_MARGIN));
    let end = text.ceil_char_boundary((position.span.start + SECRET_MARGIN).min(text.len()));
    let text = mask_secrets(text.get(start..end)?);
    let (before, rest) = text.split_at_checked(position.span.start - start)?;
    let (before, rest) = (before.rsplit('\n').next()?, rest.split('\n').next()?);
    let (marked, after) = rest.split_at_checked(position.span.len().min(rest.len()))?;
    let tail = before.char_indices().nth_back(CONTEXT_CHARS).map_or_else(
        || before.to_owned(),
        |(start, _)| format!("…{}", &before[start..]),
    );
    let parts = [
        tail,
        shorten(marked, CONTEXT_CHARS),
        shorten(after, CONTEXT_CHARS),
    ];
    Some(parts.map(|part| printable(&part).replace('\t', "    ")))
}
