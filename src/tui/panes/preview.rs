//! The pane that shows what the chosen caller gets, and where each piece of it came from.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::path::PathBuf;

use ratatui::layout::{Position, Rect};

use super::border;
use crate::tui::command::Command::*;
use crate::tui::component::{Component, Keys, Message, Response};
use crate::tui::keymap::Key;
use crate::tui::paint::{Canvas, Cut, padded, total_width, width};
use crate::tui::theme::StyleRole::{self, Accent, Error, Heading, Muted, Text, Warning};
use crate::tui::widget::{Mark, Page};
use crate::tui::work::{Column, PreviewMode, Section, SourceKind, template_id};
use crate::tui::workspace::{Pane, Workspace};

#[derive(Default)]
pub struct PreviewPane {
    /// The file that the other fields refer to.
    path: Option<PathBuf>,
    /// An offset in the piece that the user has selected with the keyboard.
    pointer: Option<usize>,
    /// The byte range of the page that was last visible.
    shown: RefCell<Range<usize>>,
    /// The editor's cursor at the last drawing. The page follows it only when it moves.
    cursor: Cell<Option<usize>>,
}

impl Component for PreviewPane {
    fn keys(&self, workspace: &Workspace) -> Keys {
        if workspace.list.is_library_empty() {
            return border::main_keys(workspace);
        }
        let column = workspace.column();
        let mut hints = vec![Down];
        if column.is_some_and(|it| it.sources.sections.len() > 1) {
            hints.extend([NextPiece, Open]);
        }
        hints.extend([
            FoldValues, Wire, Yank, Persona, Groups, Compare, Client, Zoom,
        ]);
        hints.retain(|hint| *hint != FoldValues || workspace.has_long_values());
        Keys::browsing(&hints).labels(match column.and_then(|it| self.pointed(it)) {
            Some(Section { fold: Some(_), .. }) => &[(Open, "unfold")],
            _ => &[(Open, "go to source")],
        })
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        if self.path.as_deref() != workspace.open_path() {
            *self = Self::default();
            workspace.forget_old_jump();
            self.path = workspace.open_path().map(PathBuf::from);
        }
        let column = workspace.column();
        let Some(column) = column.filter(|it| !it.sources.sections.is_empty()) else {
            return Response::moving(message.scroll_step(), |step| workspace.preview.scroll(step));
        };
        let shown = self.shown.borrow().clone();
        match message {
            Message::Command(NextPiece) => self.step(column, true),
            Message::Command(PreviousPiece) => self.step(column, false),
            // Once the page can't scroll any further, these keys move from piece to piece.
            Message::Command(Down) if shown.end == column.pager.page.text.len() => {
                self.step(column, true)
            }
            Message::Command(Up) if shown.start == 0 => self.step(column, false),
            Message::Command(Open) => {
                let first = || self.in_sight(column).next();
                let section = self.pointed(column).or_else(first);
                let Some(offset) = section.map(|it| it.range.start.max(shown.start)) else {
                    return Response::Ignored;
                };
                follow(workspace, offset);
            }
            Message::Click(point) => {
                if let Some(offset) = offset_at(column, point) {
                    self.pointer = Some(offset);
                    follow(workspace, offset);
                }
            }
            _ => {
                let step = message.scroll_step();
                return Response::moving(step, |step| workspace.preview.scroll(step));
            }
        }
        Response::Handled
    }

    /// These keys act on the preview, so they wait until a pending one arrives.
    fn is_ready_for(&self, key: Option<Key>, workspace: &Workspace) -> bool {
        let keymap = &workspace.config.keymap;
        let needs_page = [Open, NextPiece, PreviousPiece]
            .into_iter()
            .flat_map(|it| keymap.keys(it))
            .any(|it| Some(it) == key);
        let is_awaited = workspace.preview.is_pending() && !workspace.preview.is_late;
        !(workspace.list.is_outdated() || needs_page && is_awaited)
    }

    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        let inside = draw_border(canvas, workspace, area);
        let Some(column) = workspace.column() else {
            return area;
        };
        // Keep showing the last good render while a tag is being typed. The editor's pane shows the
        // error.
        let last_good = column.last_good.as_ref();
        if let Some(pager) = last_good.filter(|_| workspace.focus.editing) {
            canvas.pager(inside, pager, &[]);
            canvas.fade(inside, Muted);
            canvas.caption(area, &[("as it was before the error", Error)]);
            return area;
        }
        draw_legend(canvas, column, area);
        let pointed = self.pointed(column);
        let pointed = pointed.filter(|_| workspace.has_focus(Pane::Preview));
        let notes = notes(workspace, column, pointed);
        let text = canvas.footnote(inside, &notes, inside.height * 2 / 5);
        let lit = match pointed {
            Some(section) => vec![pointer_mark(section, &column.pager.page.text)],
            None => self.produced_at_cursor(workspace, column),
        };
        let layers = [&column.sources.colours[..], &column.placeholders, &lit];
        (self.shown).replace(canvas.layered_pager(text, &column.pager, &layers));
        area
    }
}

impl PreviewPane {
    /// The selected piece, if it is visible or about to be scrolled into view.
    fn pointed<'a>(&self, column: &'a Column) -> Option<&'a Section> {
        let sources = &column.sources;
        let section = sources.sections.get(sources.index_from(self.pointer?))?;
        let shown = self.shown.borrow();
        (section.range.start < shown.end && shown.start < section.range.end).then_some(section)
    }

    fn in_sight<'a>(&self, column: &'a Column) -> impl Iterator<Item = &'a Section> + use<'a> {
        let first = column.sources.index_from(self.shown.borrow().start);
        let sections = column.sources.sections[first..].iter();
        sections.filter(|section| has_letters_or_digits(section, column))
    }

    fn step(&mut self, column: &Column, forward: bool) {
        let sections = &column.sources.sections;
        let has_letters_or_digits = |section: &&Section| has_letters_or_digits(section, column);
        let index = |it: &Section| column.sources.index_from(it.range.start);
        let next = match self.pointed(column).map(index) {
            None => self.in_sight(column).next(),
            Some(index) if forward => sections[index + 1..].iter().find(has_letters_or_digits),
            Some(index) => sections[..index].iter().rfind(has_letters_or_digits),
        };
        if let Some(Section { range, .. }) = next {
            self.pointer = Some(range.start);
            let shown = self.shown.get_mut();
            if range.end <= shown.start || shown.end <= range.start {
                column.pager.viewport.reveal(range.start);
                shown.clone_from(range);
            }
        }
    }

    /// Highlights the output of the template text at the editor's cursor, and scrolls to it.
    fn produced_at_cursor(&self, workspace: &Workspace, column: &Column) -> Vec<Mark> {
        let document = workspace.document().filter(|_| workspace.focus.editing);
        let cursor = document.map(|document| document.editor.cursor());
        let has_moved = self.cursor.replace(cursor) != cursor;
        let marks = document.and_then(|document| {
            let id = template_id(document.source(), document.slot())?;
            Some(
                column
                    .sources
                    .produced_at(&id, document.editor.text(), cursor?),
            )
        });
        let (marks, shown) = (marks.unwrap_or_default(), self.shown.borrow());
        let is_shown = |mark: &Mark| mark.range.start < shown.end && shown.start < mark.range.end;
        if let Some(first) = marks
            .first()
            .filter(|_| has_moved && !marks.iter().any(is_shown))
        {
            column.pager.viewport.reveal(first.range.start);
        }
        marks
    }
}

fn has_letters_or_digits(section: &Section, column: &Column) -> bool {
    let text = &column.pager.page.text[section.range.clone()];
    text.chars().any(char::is_alphanumeric)
}

/// The offset of the character at a point of the screen, unless the point is in empty space.
fn offset_at(column: &Column, point: Position) -> Option<usize> {
    let (text, viewport) = (&column.pager.page.text, &column.pager.viewport);
    let offset = viewport.offset_at(text, point);
    let is_text = !matches!(text.as_bytes().get(offset), None | Some(b'\n'));
    (is_text && viewport.area().contains(point)).then_some(offset)
}

/// Unfolds the value at an offset of the page, or goes to its source.
fn follow(workspace: &mut Workspace, offset: usize) {
    let Some(sources) = workspace.column().map(|column| &column.sources) else {
        return;
    };
    let section = sources.sections.get(sources.index_from(offset));
    let Some(section) = section.filter(|it| it.range.contains(&offset)).cloned() else {
        return;
    };
    match section.fold {
        Some(number) => workspace.preview.unfold(number),
        None => workspace.go_to_source(
            &sources.prompt.clone(),
            &section,
            offset - section.range.start,
        ),
    }
}

/// A template's text can fill the page, so only its first line is marked.
fn pointer_mark(section: &Section, page: &str) -> Mark {
    let mut range = section.range.clone();
    if matches!(section.kind(), SourceKind::Body | SourceKind::Partial) {
        let text = page[range.clone()].trim_start_matches('\n');
        range.start = range.end - text.len();
        range.end = range.start + text.find('\n').unwrap_or(text.len());
    }
    let role = StyleRole::Lit;
    Mark { range, role }
}

/// The most important come first, since a small pane cuts off the rest.
fn notes(workspace: &Workspace, column: &Column, pointed: Option<&Section>) -> Page {
    let mut notes = Page::default();
    if let Some(section) = pointed {
        let role = section.kind().name_and_role().1;
        notes.push("from ", Muted).push(section.describe(), role);
    }
    for more in [&workspace.failed_examples(), &column.notes] {
        if !more.text.is_empty() {
            notes.append(more);
        }
    }
    if column.sources.folds > 0 && !workspace.focus.editing && !workspace.focus.has_popup {
        notes.line(workspace.key(FoldValues), Heading);
        notes.push(" unfolds long values; they are sent whole", Muted);
    }
    notes
}

fn draw_border(canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
    let state = &workspace.preview;
    let persona = format!(" · {}", state.persona);
    let mode = match state.mode {
        PreviewMode::Text => String::new(),
        PreviewMode::Wire => " · JSON".to_owned(),
        PreviewMode::Client(client) => format!(" · in {}", client.name),
    };
    let late = if state.is_late {
        " · rendering…"
    } else {
        ""
    };
    let more = [(persona.as_str(), Text), (&mode, Accent), (late, Warning)];
    border::draw(canvas, workspace, Pane::Preview, area, "Preview", &more)
}

/// Writes the colours' names and the size on the lower border. Each is shortened to fit.
fn draw_legend(canvas: &mut Canvas, column: &Column, area: Rect) {
    let kinds = &column.sources.legend;
    let kinds = kinds.iter().filter(|_| *kinds != [SourceKind::Body]);
    let legend = |sign: &'static str| -> Vec<(&str, StyleRole)> {
        let entries = kinds.clone().map(|kind| kind.name_and_role());
        let spans = entries.flat_map(|(name, role)| [(" ", Text), (sign, role), (name, role)]);
        spans.skip(1).collect()
    };
    let row = padded(area).cut_bottom(1);
    let short_size = column.size.replace("about ", "~");
    let choices = [
        ("■ ", &*column.size),
        ("■ ", &short_size),
        ("", &short_size),
    ];
    let fits = |&(sign, size): &(&'static str, &str)| {
        total_width(&legend(sign)) + width(size) + 4 <= row.width
    };
    let (sign, size) = choices.into_iter().find(fits).unwrap_or_default();
    canvas.label(row, &legend(sign));
    canvas.caption(area, &[(size, Muted)]);
}
