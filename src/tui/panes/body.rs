//! The editor's pane: numbered, highlighted text with its problems marked, find, and completion.

use std::cell::RefCell;
use std::mem::take;
use std::ops::Range;

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::border;
use super::completion::Completion;
use super::turns::{self, Turn};
use crate::diagnostic::{Code, Diagnostic, Severity, slash_path};
use crate::prompt::{Part, Syntax};
use crate::tui::command::Command::*;
use crate::tui::command::Scope;
use crate::tui::component::{Component, Keys, Message, Response};
use crate::tui::file_kind::FileKind;
use crate::tui::paint::{Canvas, Cut, dialog, extent, padded, shorten_path, width};
use crate::tui::theme::StyleRole::{self, Accent, Error, Heading, Muted, Text, Warning};
use crate::tui::widget::{Editor, Mark, Page, Row};
use crate::tui::work::describe;
use crate::tui::workspace::{Document, Pane, Workspace, find_all};

#[derive(Default)]
pub struct BodyPane {
    find: Option<FindBar>,
    completion: Option<Completion>,
    /// Where each message was last drawn, if they all were.
    turns: RefCell<Vec<Turn>>,
}

struct FindBar {
    query: Editor,
    /// The offset from which matches are looked for.
    from: usize,
}

impl Component for BodyPane {
    fn keys(&self, workspace: &Workspace) -> Keys {
        if self.find.is_some() {
            Keys::typing(&[Confirm, Next]).labels(&[(Confirm, "next"), (Next, "previous, next")])
        } else if self.completion.is_some() {
            Keys::typing(&[NextField, Next])
                .scopes(&[Scope::Dialog, Scope::Editor, Scope::Typing, Scope::Anywhere])
                .labels(&[(NextField, "complete")])
        } else if workspace.focus.editing {
            Keys::browsing(&[Save, Undo, Find, Complete, HandOff, Redo, Palette]).scopes(&[
                Scope::Editor,
                Scope::Typing,
                Scope::Anywhere,
            ])
        } else {
            border::main_keys(workspace)
        }
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        if !workspace.focus.editing || matches!(message, Message::Dismissed) {
            (self.find, self.completion) = (None, None);
        }
        if let (Message::Click(point), None) = (message, &self.completion) {
            let turns = take(self.turns.get_mut());
            let clicked = turns.iter().find(|turn| turn.area.contains(point));
            if let (Some(turn), Some(document)) = (clicked, workspace.document_mut())
                && turn.slot != document.slot()
            {
                document.show(turn.slot);
                document
                    .editor
                    .viewport
                    .place(document.editor.text(), turn.text);
            }
        }
        let is_editing = workspace.focus.editing;
        let starts_editing = matches!(message, Message::Click(_)) && workspace.can_run(Edit);
        let Some(editor) = workspace.document_mut().map(|it| &mut it.editor) else {
            return Response::Ignored;
        };
        if self
            .completion
            .as_mut()
            .is_some_and(|it| it.navigate(message))
        {
            return Response::Handled;
        }
        match (message, &mut self.find, &mut self.completion) {
            (Message::Command(Back), Some(_), _) | (Message::Command(Back), _, Some(_)) => {
                (self.find, self.completion) = (None, None)
            }
            (Message::Click(point), _, None) if starts_editing => {
                self.find = None;
                editor.click(point, false);
                workspace.start_editing();
            }
            (Message::Wheel(_), ..) => return scroll(message, editor),
            (_, Some(find), _) => return find.handle(message, editor),
            _ if !is_editing => return scroll(message, editor),
            (Message::Click(point), _, Some(completion)) if !completion.contains(point) => {
                self.completion = None
            }
            (Message::Command(Confirm), _, Some(completion)) if completion.is_unprompted => {
                return self.handle(Message::Paste("\n"), workspace);
            }
            (Message::Command(Confirm | NextField) | Message::Click(_), _, Some(completion)) => {
                completion.accept(editor);
                self.completion = None;
            }
            (Message::Key(key), ..) => {
                if !editor.key(key) {
                    return Response::Ignored;
                }
                let shortened = key.code == KeyCode::Backspace && self.completion.is_some();
                let suggests = key.text().is_some() || shortened;
                self.completion = suggests
                    .then(|| Completion::at_cursor(workspace, false))
                    .flatten();
            }
            (Message::Command(NewLine), ..) => return self.handle(Message::Paste("\n"), workspace),
            (Message::Paste(text), ..) => {
                editor.insert(text);
                self.completion = None;
            }
            (Message::Drag(point), _, None) => editor.click(point, true),
            (Message::Command(Find), ..) => {
                self.find = Some(FindBar::new(editor));
                self.completion = None;
            }
            (Message::Command(Complete), ..) => {
                self.completion = Completion::at_cursor(workspace, true);
                if self.completion.is_none() {
                    workspace.warn("Nothing to complete here; try it inside {{ }} or {% %}");
                }
            }
            (Message::Command(_) | Message::FileChanged, ..) => {
                self.completion = None;
                return Response::Ignored;
            }
            _ => return Response::Ignored,
        }
        Response::Handled
    }

    fn editor<'a>(&'a mut self, workspace: &'a mut Workspace) -> Option<&'a mut Editor> {
        match &mut self.find {
            Some(find) => Some(&mut find.query),
            None if workspace.focus.editing => Some(&mut workspace.document_mut()?.editor),
            None => None,
        }
    }

    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        let Some(document) = workspace.document() else {
            border::draw(canvas, workspace, Pane::Body, area, "Body", &[]);
            return area;
        };
        let (editor, is_editing) = (&document.editor, workspace.focus.editing);
        let mut inside = draw_border(canvas, workspace, document, area);
        let searched = self.find.as_ref().map(|find| find.query.text());
        let found = find_all(
            editor.text(),
            searched.unwrap_or(workspace.list.searched_text()),
        );
        if let Some(find) = &self.find {
            find.draw(
                canvas,
                padded(inside.cut_bottom(1)),
                &found,
                editor.cursor(),
            );
        }
        // Don't mark a word as an error while it is being completed.
        let preview = workspace
            .current_preview()
            .filter(|_| self.completion.is_none());
        let findings = preview.map_or(&[][..], |preview| &preview.findings);
        let problem = describe_problem(workspace, document, findings).unwrap_or_default();
        let inside = canvas.footnote(inside, &problem, inside.height / 3);
        if !document.has_text() {
            let reason = match document.is_code() {
                true => "The program that embeds cuedeck writes this prompt's text.",
                false => "This prompt has no text.",
            };
            canvas.page(padded(inside), &Page::of(reason, Muted));
            return area;
        }

        let mark = |range: Range<usize>| {
            let role = match is_editing && range.start != editor.cursor() {
                true => StyleRole::Selection,
                false => StyleRole::Found,
            };
            Mark { range, role }
        };
        let found: Vec<Mark> = found.into_iter().map(mark).collect();
        let layers = [
            document.highlights(),
            &problem_marks(document, findings),
            &found,
        ];
        let gutter = editor.line_count().ilog10().max(1) as u16 + 3;
        let turns = turns::arrange(document, inside, gutter);
        let inside = turns::draw(canvas, document, &turns).unwrap_or(inside);
        self.turns.replace(turns);
        let mut text = inside;
        let gutter = text.cut_left(gutter);
        let focused = is_editing && self.find.is_none() && !workspace.focus.has_popup;
        let rows = canvas.editor(text, editor, &layers, focused);
        let current_line = is_editing.then(|| editor.position().0);
        draw_line_numbers(canvas, gutter, editor.text(), &rows, current_line);
        canvas.scrollbar(inside, extent(&rows), editor.text().len());
        if matches!(editor.text(), "" | "\n") {
            canvas.page(text, &Page::of(placeholder(workspace, document), Muted));
        }
        match (&self.completion, canvas.cursor) {
            (Some(completion), Some(cursor)) => {
                area.union(dialog::dropdown(canvas, &completion.picker, cursor))
            }
            _ => area,
        }
    }
}

fn scroll(message: Message, editor: &Editor) -> Response {
    Response::moving(message.scroll_step(), |step| editor.scroll(step))
}

impl FindBar {
    /// Starts with the first line of the selection as the query.
    fn new(body: &Editor) -> Self {
        let selected = body.selected_text().and_then(|text| text.lines().next());
        let mut query = Editor::new(selected.unwrap_or_default());
        query.select_all();
        let from = body.selection().map_or(body.cursor(), |range| range.start);
        Self { query, from }
    }

    /// Moves the body's cursor between matches, wrapping around at the ends.
    fn handle(&mut self, message: Message, body: &mut Editor) -> Response {
        let by: isize = match message {
            Message::AfterInput => 0,
            Message::Command(Confirm | Next | NextField) => 1,
            Message::Command(Previous | PreviousField) => -1,
            _ => return Response::Ignored,
        };
        let found = find_all(body.text(), self.query.text());
        if !found.is_empty() {
            let current = found.partition_point(|range| range.start < self.from) as isize;
            let start = found[(current + by).rem_euclid(found.len() as isize) as usize].start;
            body.select(start..start);
            if by != 0 {
                self.from = start;
            }
        }
        Response::Handled
    }

    fn draw(&self, canvas: &mut Canvas, row: Rect, found: &[Range<usize>], cursor: usize) {
        let mut row = canvas.write(row, &[("find ", Accent)]);
        let count = match found.iter().position(|range| range.start == cursor) {
            Some(index) => format!(" {} of {}", index + 1, found.len()),
            None => format!(" {} found", found.len()),
        };
        canvas.write_right(&mut row, &[(&count, Muted)]);
        canvas.input(row, &self.query, "", true);
    }
}

fn draw_border(
    canvas: &mut Canvas,
    workspace: &Workspace,
    document: &Document,
    area: Rect,
) -> Rect {
    let title = title(document);
    let room = area.width.saturating_sub(width(&title) + 10);
    let shorten = |row| workspace.list.abbreviate(row, &document.name(), room);
    let name = format!(
        " · {}",
        workspace.list.selected().map(shorten).unwrap_or_default()
    );
    let mut more = vec![(name.as_str(), Text)];
    more.extend(document.is_dirty().then_some(("*", Warning)));
    more.extend(document.is_stale().then_some((" · changed on disk", Error)));
    let inside = border::draw(canvas, workspace, Pane::Body, area, &title, &more);
    let ((line, column), syntax) = (document.editor.position(), document.syntax());
    let caption = match document.prompt() {
        _ if document.is_code() => "defined in code · read-only".to_owned(),
        _ if !workspace.focus.editing => shorten_path(
            &slash_path(&document.source().path),
            area.width.saturating_sub(4),
        ),
        Some(_) => format!("{syntax} · {line}:{column}"),
        None => format!("{line}:{column}"),
    };
    canvas.caption(area, &[(&caption, Muted)]);
    inside
}

fn title(document: &Document) -> String {
    let Some(prompt) = document.prompt() else {
        return match document.source().kind {
            FileKind::Prompt => "File".to_owned(),
            kind => kind.title().to_owned(),
        };
    };
    let (slot, count) = (document.slot(), prompt.messages.len());
    match prompt.messages.get(slot.message) {
        Some(message) if prompt.body().is_none() => {
            let title = format!("Message {}/{count} {}", slot.message + 1, message.role);
            match slot.part {
                Part::Text => title,
                part => format!("{title} {}", part.key()),
            }
        }
        _ => "Body".to_owned(),
    }
}

/// What an empty editor shows.
fn placeholder(workspace: &Workspace, document: &Document) -> String {
    if let Some(reason) = workspace.why_unavailable(Edit) {
        return reason;
    } else if !workspace.focus.editing {
        return format!("Empty. Press {} to write it.", workspace.key(Edit));
    }
    let sample = match document.syntax() {
        Syntax::Jinja | Syntax::Twig => "{{ args.topic }}",
        Syntax::Placeholders => "{{ topic }}",
        Syntax::Claude | Syntax::Skill | Syntax::Opencode => "$ARGUMENTS",
        Syntax::Copilot => "${input:topic}",
        Syntax::Gemini => "{{args}}",
        Syntax::Fabric => "{{topic}}",
        Syntax::Literal if document.prompt().is_none() => return String::new(),
        Syntax::Literal => return "Write the prompt here.".to_owned(),
    };
    format!("Write the prompt here.\n{sample} stands for an argument.")
}

fn draw_line_numbers(
    canvas: &mut Canvas,
    gutter: Rect,
    text: &str,
    rows: &[Row],
    current: Option<usize>,
) {
    let bytes = text.as_bytes();
    let mut number = memchr::memchr_iter(b'\n', &bytes[..extent(rows).start]).count() + 1;
    for (row, mut line) in rows.iter().zip(gutter.rows()) {
        let is_current = current == Some(number);
        // The empty line after a final newline is numbered only while the cursor is on it.
        let is_line = row.start < bytes.len() || number == 1 || is_current;
        if is_line && (row.start == 0 || bytes[row.start - 1] == b'\n') {
            let role = if is_current { Accent } else { Muted };
            canvas.write_right(&mut line, &[(&format!("{number} "), role)]);
        }
        number += usize::from(bytes.get(row.end) == Some(&b'\n'));
    }
}

/// Underlines for the findings that are in the editor's text.
fn problem_marks(document: &Document, findings: &[Diagnostic]) -> Vec<Mark> {
    let text = document.editor.text();
    let mark = |finding: &Diagnostic| {
        // A problem at the very end, or of no width, is shown on the character nearest to it.
        let range = document.range_of(finding)?;
        let last = text.trim_end().len().saturating_sub(1);
        let start = text.floor_char_boundary(range.start.min(last));
        let role = match finding.is_error() {
            true => StyleRole::ErrorUnderline,
            false => StyleRole::WarningUnderline,
        };
        let range = start..range.end.max(start + 1);
        Some(Mark { range, role })
    };
    let mut marks: Vec<Mark> = findings.iter().filter_map(mark).collect();
    marks.sort_by_key(|mark| mark.range.start);
    marks.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    marks
}

/// Describes the finding at the cursor or else the most severe one, with the key that fixes it.
fn describe_problem(
    workspace: &Workspace,
    document: &Document,
    findings: &[Diagnostic],
) -> Option<Page> {
    let cursor = document.editor.cursor();
    let at_cursor = |finding| {
        let range = document
            .range_of(finding)
            .filter(|_| workspace.focus.editing);
        range.is_some_and(|range| (range.start..=range.end).contains(&cursor))
    };
    let finding = (findings.iter().rev())
        .filter(|it| it.severity > Severity::Note || at_cursor(it))
        .max_by_key(|it| (at_cursor(it), it.severity, document.range_of(it).is_some()))?;
    let fix = match finding.code {
        Code::UndeclaredArgument | Code::UnmatchedPlaceholder => Some((Declare, "declares it")),
        Code::NeedsTwig => Some((UseTwig, "switches to twig")),
        _ => None,
    };
    let mut page = Page::default();
    if let Some((command, effect)) = fix.filter(|(command, _)| workspace.can_run(*command)) {
        page.push(format!("{} {effect}", workspace.key(command)), Heading)
            .push(" · ", Muted);
    }
    describe(&mut page, finding);
    if findings.len() > 1 {
        page.push(format!(" · {} more", findings.len() - 1), Muted);
    }
    Some(page)
}
