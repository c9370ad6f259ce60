//! The pane with the models' answers, side by side, below a grid if there are several examples.

use ratatui::layout::Rect;

use super::border;
use crate::eval::{Change, Status};
use crate::tui::command::Command::{self, *};
use crate::tui::component::{Component, Keys, Message, Response};
use crate::tui::event::Effect;
use crate::tui::paint::{Canvas, Cut, padded, widest};
use crate::tui::popups::models;
use crate::tui::theme::StyleRole::{self, Error, Good, Heading, Muted, Strong, Text, Warning};
use crate::tui::workspace::{Cell, Pane, Run, Workspace, symbol};

/// Answers that would be narrower than this go below one another.
const MIN_COLUMN_WIDTH: u16 = 26;

pub struct AnswerPane;

impl Component for AnswerPane {
    fn keys(&self, workspace: &Workspace) -> Keys {
        let hints = [
            Down,
            PageDown,
            Command::Run,
            RunExamples,
            Models,
            Examples,
            Yank,
            Zoom,
        ];
        let keys = Keys::browsing(&hints);
        match workspace.run() {
            Some(run) if run.row_count() > 1 => {
                keys.labels(&[(Down, "example"), (PageDown, "scroll")])
            }
            _ => keys,
        }
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        if message == Message::Refresh {
            // A postponed run is kept only while the popup that asks for a model is open.
            if !workspace.focus.has_popup {
                workspace.answers.postponed = None;
            }
            return match workspace.collect_answers() {
                Some((coverage, obstacle)) => models::explain(workspace, coverage, obstacle),
                None => Response::Handled,
            };
        }
        let Some(run) = workspace.run_mut() else {
            return Response::Ignored;
        };
        let rows = run.row_count();
        match message {
            Message::Command(Down | Up) if rows > 1 => {
                Response::moving(message.list_step(), |step| run.cursor.step(step, rows))
            }
            Message::Click(point) if run.cursor.click(point, rows) => Response::Handled,
            Message::Command(Yank) => {
                let cells = run.row(run.cursor.index);
                let text = cells.last().map(|it| it.answer.pager.page.text.clone());
                let copied = cells
                    .last()
                    .map(|it| format!("Copied the answer of {}", it.title));
                workspace.effects.extend(text.map(Effect::Copy));
                workspace.inform(copied.unwrap_or_default());
                Response::Handled
            }
            _ => Response::moving(message.scroll_step(), |step| {
                let cells = run.row(run.cursor.index);
                cells.iter().for_each(|it| it.answer.pager.step(step));
            }),
        }
    }

    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        let Some(run) = workspace.run() else {
            return area;
        };
        let mut rest = area;
        let has_grid = run.row_count() > 1;
        if has_grid {
            let height = (run.row_count().min(100) as u16 + 3).min(area.height / 2);
            draw_grid(canvas, workspace, run, rest.cut_top(height));
        }
        let cells = run.row(run.cursor.index);
        let per_line = usize::from(area.width / MIN_COLUMN_WIDTH).max(1);
        // An even number keeps each saved answer beside its draft.
        let per_line = if per_line < cells.len() {
            (per_line & !1).max(1)
        } else {
            per_line
        };
        let lines = cells.chunks(per_line);
        for (line, left) in lines.clone().zip((1..=lines.len() as u16).rev()) {
            let mut strip = rest.cut_top(rest.height / left);
            for (cell, left) in line.iter().zip((1..=line.len() as u16).rev()) {
                let panel = strip.cut_left(strip.width / left);
                let is_first = !has_grid && panel.as_position() == area.as_position();
                draw_answer(canvas, workspace, (run, cell), panel, is_first);
            }
        }
        area
    }
}

fn stale_mark(run: &Run) -> (&'static str, StyleRole) {
    (if run.is_stale { " · stale" } else { "" }, Warning)
}

/// A short label for an answer's status.
fn verdict(run: &Run, cell: &Cell) -> (String, StyleRole) {
    let (text, role) = match (&cell.answer.outcome, cell.change) {
        (None, _) if run.is_running() => ("…", Muted),
        (None, _) => ("stopped", Warning),
        (Some(outcome), _) if outcome.checks.is_empty() => ("", Text),
        (_, Some(Change::Better)) => ("✓ pass, better", Good),
        (_, Some(Change::Worse)) => ("✗ fail, worse", Error),
        (Some(outcome), _) => {
            let (symbol, role) = symbol(outcome.status());
            let word = match outcome.status() {
                Status::Pass => "pass",
                Status::Fail => "fail",
                Status::Error => "error",
            };
            return (format!("{symbol} {word}"), role);
        }
    };
    (text.to_owned(), role)
}

fn draw_grid(canvas: &mut Canvas, workspace: &Workspace, run: &Run, area: Rect) {
    let name = format!(" · {}", workspace.open_name());
    let more = [(name.as_str(), Text), stale_mark(run)];
    let mut inside = border::draw(canvas, workspace, Pane::Answer, area, "Examples", &more);
    let names = widest(
        run.plan
            .cases
            .iter()
            .take(200)
            .map(|it| it.example.as_str()),
    );
    let names = (names + 2).min(inside.width / 3);
    let width = inside.width.saturating_sub(names + 2) / run.column_count() as u16;
    let mut header = padded(inside.cut_top(1));
    header.cut_left(names);
    for cell in run.row(0) {
        canvas.cell(&mut header, width, (&cell.title, Strong));
    }
    let focused = workspace.has_focus(Pane::Answer);
    canvas.list(
        inside,
        &run.cursor,
        run.row_count(),
        focused,
        |canvas, index, mut row| {
            let cells = run.row(index);
            canvas.cell(&mut row, names, (&cells[0].case.example, Text));
            for cell in cells {
                let (verdict, role) = verdict(run, &cell);
                let mut place = row.cut_left(width);
                place.cut_right(1);
                let gap = if verdict.is_empty() { "" } else { "  " };
                let start = cell.answer.pager.page.text.trim_start().lines().next();
                let spans = [
                    (verdict.as_str(), role),
                    (gap, Text),
                    (start.unwrap_or_default(), Muted),
                ];
                canvas.write(place, &spans);
            }
        },
    );
}

/// The first panel of a pane with no grid carries the pane's number and name.
fn draw_answer(
    canvas: &mut Canvas,
    workspace: &Workspace,
    (run, cell): (&Run, &Cell),
    area: Rect,
    is_first: bool,
) {
    let (answer, focused) = (cell.answer, workspace.has_focus(Pane::Answer));
    let (verdict, role) = verdict(run, cell);
    let gap = if verdict.is_empty() { "" } else { " " };
    let mut title = vec![(cell.title.as_str(), if focused { Heading } else { Strong })];
    title.extend([stale_mark(run), (gap, Text), (&verdict, role)]);
    let inside = match is_first {
        true if run.column_count() > 1 => {
            border::draw(canvas, workspace, Pane::Answer, area, "", &title)
        }
        true => {
            title[0].1 = Text;
            title.insert(0, (" · ", Text));
            border::draw(canvas, workspace, Pane::Answer, area, "Answer", &title)
        }
        false => canvas.panel(area, &title, focused && run.row_count() == 1),
    };
    let text = &answer.pager.page.text;
    let is_pending = answer.outcome.is_none() && run.is_running();
    let again = if run.row_count() > 1 {
        RunExamples
    } else {
        Command::Run
    };
    let caption = match answer.outcome.as_ref().and_then(|it| it.answer.as_ref()) {
        _ if run.is_stale => format!("the prompt has changed; {} runs it", workspace.key(again)),
        Some(complete) => complete.statistics(),
        None if is_pending => format!("{} stops", workspace.key(Back)),
        None => String::new(),
    };
    canvas.caption(
        area,
        &[(&caption, if run.is_stale { Warning } else { Muted })],
    );
    let max_rows = if text.is_empty() {
        inside.height
    } else {
        inside.height * 2 / 5
    };
    let body = canvas.footnote(inside, &answer.notes, max_rows);
    if text.is_empty() && is_pending {
        canvas.write(
            padded(body),
            &[("Waiting for ", Muted), (&cell.destination, Muted)],
        );
    }
    canvas.pager(body, &answer.pager, &answer.faults);
}
