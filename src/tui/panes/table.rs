//! Draws rows of the tree as a table: the zoomed list, and the contents of a folder.

use ratatui::layout::Rect;

use crate::tui::paint::{Canvas, Cut, padded, shorten_path, widest};
use crate::tui::theme::StyleRole::{Accent, Heading, Muted, Strong, Text};
use crate::tui::work::Row;
use crate::tui::workspace::{Column, Sort, Workspace, usage_chart};

/// From this width on, cells have whole words.
pub const WIDE_TABLE: u16 = 130;
/// A description is left out of the table if it would have less room than this.
const MIN_DESCRIPTION_WIDTH: u16 = 12;
/// How many rows are measured to find a column's width.
const MAX_MEASURED: usize = 500;
/// The width of the request count that comes before the usage chart.
const COUNT_WIDTH: u16 = 5;

fn chart_days(is_short: bool) -> u16 {
    if is_short { 7 } else { 14 }
}

/// The columns that fit, with their widths.
pub struct Table {
    columns: Vec<(Column, u16)>,
    is_short: bool,
}

impl Table {
    pub fn new<'a>(
        workspace: &Workspace,
        columns: &[Column],
        rows: impl Iterator<Item = &'a Row>,
        width: u16,
    ) -> Self {
        let is_short = width < WIDE_TABLE;
        let rows: Vec<&Row> = rows.take(MAX_MEASURED).collect();
        let gap = if is_short { 1 } else { 2 };
        let names = widest(rows.iter().map(|row| row.label.as_str())).max(5) + 2;
        let tree = workspace.list.tree();
        let siblings = rows.chunk_by(|a, b| a.parent == b.parent);
        let folders: Vec<String> = siblings.map(|it| tree.folder_label(it[0])).collect();
        let folders = widest(folders.iter().map(String::as_str)).max(7);
        let wanted = |column: &Column| match column {
            Column::Name => names.min((width * if is_short { 3 } else { 4 } / 10).max(20)),
            Column::Folder => folders.min(width / 7),
            Column::Access if is_short => 7,
            Column::Access => 13,
            Column::Description => 0,
            Column::Size => 6,
            Column::Problems if is_short => 9,
            Column::Problems => 11,
            Column::Changed => 8,
            Column::Use if workspace.usage.is_empty() => 4,
            Column::Use => COUNT_WIDTH + 1 + chart_days(is_short),
        };
        let mut columns: Vec<_> = columns.iter().map(|it| (*it, wanted(it) + gap)).collect();
        let spare =
            |columns: &[(Column, u16)]| width.saturating_sub(columns.iter().map(|it| it.1).sum());
        let mut growing = Column::Description;
        if spare(&columns) < MIN_DESCRIPTION_WIDTH {
            let omitted = match workspace.list.sort.column {
                Column::Description => Column::Folder,
                _ => Column::Description,
            };
            columns.retain(|(column, _)| *column != omitted);
            if omitted == growing {
                growing = Column::Name;
            }
        }
        let spare = spare(&columns);
        for (column, width) in &mut columns {
            *width += spare * u16::from(*column == growing);
        }
        Self { columns, is_short }
    }

    /// Returns the area of each heading.
    pub fn draw_headings(
        &self,
        canvas: &mut Canvas,
        row: Rect,
        sort: Option<Sort>,
    ) -> Vec<(Column, Rect)> {
        let mut row = padded(row);
        let heading = |&(column, width): &(Column, u16)| {
            let area = row.cut_left(width);
            let (arrow, role) = match sort.filter(|sort| sort.column == column) {
                Some(sort) if sort.is_reversed == column.is_descending() => ("↑", Heading),
                Some(_) => ("↓", Heading),
                None => ("", Strong),
            };
            let indent = if column == Column::Size { " " } else { "" };
            canvas.cell(
                &mut { area },
                width,
                (&format!("{indent}{column:?}{arrow}"), role),
            );
            (column, area)
        };
        self.columns.iter().map(heading).collect()
    }

    pub fn draw_row(&self, canvas: &mut Canvas, workspace: &Workspace, row: &Row, mut line: Rect) {
        for &(column, width) in &self.columns {
            let (mut text, mut role) = workspace.cell(row, column, self.is_short);
            let room = width.saturating_sub(1);
            match column {
                Column::Name if row.is_folder() => (text, role) = (text + "/", Accent),
                Column::Name => {
                    text = workspace.list.abbreviate(row, &text, room);
                    role = if workspace.is_hidden(row) {
                        Muted
                    } else {
                        Text
                    };
                }
                Column::Folder => text = shorten_path(&text, room),
                Column::Size => text = format!("{text:>6}"),
                Column::Use if workspace.usage.is_empty() => text = format!("{text:>3}"),
                Column::Use => {
                    let usage = row.entry().and_then(|entry| workspace.usage_of(entry));
                    let chart = (usage.filter(|usage| usage.gets > 0))
                        .map(|usage| usage_chart(&usage, chart_days(self.is_short).into()));
                    text = format!(
                        "{text:>0$} {1}",
                        usize::from(COUNT_WIDTH),
                        chart.unwrap_or_default()
                    );
                }
                _ => {}
            }
            canvas.cell(&mut line, width, (&text, role));
        }
    }
}

/// Draws what is in the folder with this index, as far as it fits.
pub fn draw_folder(canvas: &mut Canvas, workspace: &Workspace, folder: usize, area: Rect) {
    if area.is_empty() {
        return;
    }
    let tree = workspace.list.tree();
    let row = &tree.rows[folder];
    let name = format!(" · {}", row.label);
    let mut inside = canvas.panel(area, &[("Folder", Strong), (&name, Text)], false);
    let (count, role) = workspace.cell(row, Column::Description, false);
    canvas.caption(area, &[(&count, role)]);
    let children = || tree.children(Some(folder)).map(|index| &tree.rows[index]);
    let columns = [
        Column::Name,
        Column::Access,
        Column::Description,
        Column::Problems,
    ];
    let columns = &columns[..if inside.width < 70 { 3 } else { 4 }];
    let table = Table::new(workspace, columns, children(), padded(inside).width);
    table.draw_headings(canvas, inside.cut_top(1), None);
    for (row, line) in children().zip(inside.rows()) {
        table.draw_row(canvas, workspace, row, padded(line));
    }
    canvas.scrollbar(inside, 0..inside.height.into(), children().count());
}
