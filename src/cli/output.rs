//! Results go to stdout and everything else to stderr. A terminal is never sent a user's control codes.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use clap::builder::styling::AnsiColor;
use unicode_width::UnicodeWidthStr;

use super::Failure;
use crate::diagnostic::printable;

/// Prints a result byte for byte. On a terminal, control codes are shown and the last line is ended.
pub fn result(text: &str) -> Result<(), Failure> {
    if !io::stdout().is_terminal() {
        return write(io::stdout().lock(), text);
    }
    let end = if text.is_empty() || text.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    write(io::stdout().lock(), &format!("{}{end}", printable(text)))
}

/// Prints part of a result at once. On a terminal, control codes are shown.
pub fn partial_result(text: &str) -> Result<(), Failure> {
    match io::stdout().is_terminal() {
        true => write(io::stdout().lock(), &printable(text)),
        false => write(io::stdout().lock(), text),
    }
}

pub fn json(value: &impl serde::Serialize) -> Result<(), Failure> {
    result(&(serde_json::to_string_pretty(value)? + "\n"))
}

/// Text with our own colour codes. They are dropped for a pipe, or under `NO_COLOR`.
pub fn styled(text: &str) -> Result<(), Failure> {
    write(anstream::stdout().lock(), text)
}

/// A reader such as `head` may stop early, which is not an error.
fn write(mut to: impl Write, text: &str) -> Result<(), Failure> {
    match to.write_all(text.as_bytes()).and_then(|()| to.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::problem(
            format_args!("the result can't be written: {error}"),
        )),
        _ => Ok(()),
    }
}

/// Prints a line to stderr.
pub fn remark(message: impl Display) {
    let _ = write(
        io::stderr(),
        &format!("{}\n", printable(&message.to_string())),
    );
}

pub fn error(message: &str) {
    let red = AnsiColor::Red.on_default().bold();
    let _ = writeln!(
        anstream::stderr(),
        "{red}error:{red:#} {}",
        printable(message)
    );
}

/// Replaces the terminal's current line.
pub fn progress(line: &str) {
    let _ = write(io::stderr(), &format!("\r{:50}\r{line}", ""));
}

/// Whether a line that is wider than the terminal is shortened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Long {
    Cut,
    Kept,
}

/// Prints rows in aligned columns.
pub fn table(rows: &[Vec<String>], long: Long) -> Result<(), Failure> {
    let one_line = |cell: &String| {
        printable(cell)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let rows: Vec<Vec<String>> = rows
        .iter()
        .map(|row| row.iter().map(one_line).collect())
        .collect();
    let columns = rows.first().map_or(0, Vec::len);
    let widths: Vec<usize> = (0..columns)
        .map(|n| {
            rows.iter()
                .map(|row| row[n].width().min(48))
                .max()
                .unwrap_or(0)
        })
        .collect();
    let max_width = (long == Long::Cut && io::stdout().is_terminal())
        .then(crossterm::terminal::size)
        .and_then(Result::ok)
        .map(|(width, _)| usize::from(width));
    let mut text = String::new();
    for row in &rows {
        let padded = row.iter().zip(&widths).map(|(cell, width)| {
            format!("{cell}{:1$}", "", width.saturating_sub(cell.width()) + 2)
        });
        let line: String = padded.collect();
        match max_width.filter(|&max_width| max_width > 40 && line.trim_end().width() > max_width) {
            Some(max_width) => text += &format!("{}…\n", textwrap::wrap(&line, max_width - 1)[0]),
            None => text += &format!("{}\n", line.trim_end()),
        }
    }
    result(&text)
}
