//! What `cuedeck eval` prints for a person: the failures in full, a table, and a summary.

use clap::builder::styling::{AnsiColor, Style};
use indexmap::IndexMap;
use unicode_width::UnicodeWidthStr;

use crate::diagnostic::{printable, printable_line};
use crate::eval::{Change, Outcome, Report, Row, Status, Tally};
use crate::text::counted;

type Cell = (String, Style);

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// The table comes after the failures, so that it is what stays on the screen.
pub fn text(report: &Report, against: Option<&str>) -> String {
    let rows = report.rows();
    if rows.is_empty() {
        return String::new();
    }
    let table = table(&rows, report, against);
    format!(
        "{}{table}\n{}",
        failures(&rows),
        summary(report, &rows, against)
    )
}

fn status_style(status: Status) -> Style {
    match status {
        Status::Pass => AnsiColor::Green.on_default(),
        Status::Fail => AnsiColor::Red.on_default().bold(),
        Status::Error => AnsiColor::Yellow.on_default().bold(),
    }
}

fn change_style(change: Change) -> Style {
    match change {
        Change::Better => status_style(Status::Pass).bold(),
        Change::Worse => status_style(Status::Fail),
        Change::Same | Change::Unclear | Change::New => DIM,
    }
}

/// Each distinct failure once, below the cases that had it.
fn failures(rows: &[Row]) -> String {
    let mut groups = IndexMap::<_, (&Outcome, IndexMap<String, usize>)>::new();
    for row in rows {
        let Row { case, model, .. } = row;
        let title = format!("{}: {} on {}", case.prompt, case.example, model.name);
        let current = row.current.iter().filter(|it| it.status() != Status::Pass);
        let current = current.map(|it| (title.clone(), it));
        // Include the baseline's errors, since they explain why a change is reported as unclear.
        let against = row.against.into_iter().flatten();
        let against = against.filter(|it| it.status() == Status::Error);
        let against = against.map(|it| (format!("{title}, before the change"), it));
        for (title, outcome) in current.chain(against) {
            let group = groups.entry((outcome.failures(), outcome.text()));
            let (_, titles) = group.or_insert_with(|| (outcome, IndexMap::new()));
            *titles.entry(title).or_default() += 1;
        }
    }
    let mut text = String::new();
    for (outcome, titles) in groups.into_values() {
        let style = status_style(outcome.status());
        let word = Tally::from_iter([outcome.status()]);
        for (title, times) in titles {
            let times = Some(times).filter(|&it| it > 1);
            let times = times.map_or_else(String::new, |it| format!(" ({it} times)"));
            text += &format!(
                "{style}{word}{style:#} {BOLD}{}{BOLD:#}{times}\n",
                printable_line(&title)
            );
        }
        for failure in outcome.failures() {
            text += &format!("  - {}\n", printable(failure).replace('\n', "\n    "));
        }
        for line in outcome.text().trim_end().lines() {
            text += &format!("  {DIM}|{DIM:#} {}\n", printable(line));
        }
        text += "\n";
    }
    text
}

/// One line for each example, with a group of columns for each model.
fn table(rows: &[Row], report: &Report, against: Option<&str>) -> String {
    let models = &report.plan.models;
    let mut header = vec!["prompt", "example"];
    for model in models {
        header.push(&model.name);
        header.extend(
            against
                .into_iter()
                .flat_map(|revision| [revision, "change"]),
        );
    }
    let mut lines: Vec<Vec<Cell>> =
        vec![header.iter().map(|it| (printable_line(it), BOLD)).collect()];
    let counts = |tally: Tally| (tally.to_string(), status_style(tally.status()));
    for example in rows.chunks(models.len()) {
        let names = [&example[0].case.prompt, &example[0].case.example];
        let mut cells = Vec::from(names.map(|it| (printable_line(it), Style::new())));
        for row in example {
            cells.push(counts(row.tally()));
            if let Some(change) = row.change {
                let before = row.tally_against().map(|it| it.to_string());
                cells.push((before.unwrap_or_else(|| "-".to_owned()), DIM));
                cells.push((change.to_string(), change_style(change)));
            }
        }
        lines.push(cells);
    }
    let width = |column: usize| lines.iter().map(|it| it[column].0.width()).max();
    let widths: Vec<_> = (0..header.len()).filter_map(width).collect();
    let line = |cells: &Vec<Cell>| {
        let padded = cells.iter().zip(&widths).map(|((text, style), width)| {
            format!(
                "{style}{text}{style:#}{}",
                " ".repeat(width - text.width() + 2)
            )
        });
        format!("{}\n", padded.collect::<String>().trim_end())
    };
    lines.iter().map(line).collect()
}

fn summary(report: &Report, rows: &[Row], against: Option<&str>) -> String {
    let tally = report.summary();
    let style = status_style(tally.status());
    let mut text = format!(
        "{style}{} passed, {} failed, {}{style:#}",
        tally.passed,
        tally.failed,
        counted(tally.errors, "error")
    );
    let answers = || report.outcomes.iter().filter_map(|it| it.answer.as_ref());
    let notes = [
        (answers().filter(|it| it.is_cached).count(), "cached"),
        (
            answers().filter(|it| it.reached_max_tokens).count(),
            "cut at max_tokens",
        ),
    ];
    for (number, note) in notes.into_iter().filter(|(number, _)| *number > 0) {
        text += &format!("; {} {note}", counted(number, "answer"));
    }
    if let Some(revision) = against {
        use Change::*;
        let by_change = [Better, Worse, Unclear, New, Same]
            .into_iter()
            .filter_map(|change| {
                let number = rows.iter().filter(|it| it.change == Some(change)).count();
                let style = change_style(change);
                (number > 0).then(|| format!("{style}{number} {change}{style:#}"))
            });
        text += &format!(
            "\nagainst {}: {}",
            printable_line(revision),
            Vec::from_iter(by_change).join(", ")
        );
    }
    text + "\n"
}
