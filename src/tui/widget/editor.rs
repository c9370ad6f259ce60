//! Editable text, for the body and for every field.
//!
//! The textarea keeps the lines, the cursor and the selection. It is never drawn, because it would
//! wrap the whole buffer at each key: rows come from [`SoftWrap`](super::SoftWrap). Its history is
//! not used either, because that records one replacement as two steps.

use std::ops::Range;

use crossterm::event::KeyCode;
use ratatui::layout::Position;
use tui_textarea::{CursorMove, TextArea};
use unicode_segmentation::UnicodeSegmentation;

use super::history::{Change, History};
use super::{Step, Viewport};
use crate::tui::keymap::Key;

#[derive(Clone, Debug)]
pub struct Editor {
    area: TextArea<'static>,
    /// The lines, joined.
    text: String,
    history: History,
    /// The column that Up and Down aim for across shorter rows.
    goal_column: Option<usize>,
    pub viewport: Viewport,
}

impl Default for Editor {
    fn default() -> Self {
        Self::new("")
    }
}

impl Editor {
    pub fn new(text: &str) -> Self {
        let mut area = TextArea::from(text.split('\n'));
        area.set_max_histories(0);
        area.set_tab_length(2);
        Self {
            area,
            text: text.to_owned(),
            history: History::default(),
            goal_column: None,
            viewport: Viewport::default(),
        }
    }

    /// An editor with the cursor after the text, as suits a field.
    pub fn at_end(text: &str) -> Self {
        let mut editor = Self::new(text);
        editor.jump(text.len());
        editor
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn cursor(&self) -> usize {
        self.offset_of(self.area.cursor())
    }

    /// The cursor's line and column, counted from 1.
    pub fn position(&self) -> (usize, usize) {
        let (line, column) = self.area.cursor();
        (line + 1, column + 1)
    }

    pub fn line_count(&self) -> usize {
        self.area.lines().len()
    }

    pub fn selection(&self) -> Option<Range<usize>> {
        let (start, end) = self.area.selection_range()?;
        (start != end).then(|| self.offset_of(start)..self.offset_of(end))
    }

    pub fn selected_text(&self) -> Option<&str> {
        self.text.get(self.selection()?)
    }

    fn offset_of(&self, (row, column): (usize, usize)) -> usize {
        let lines = self.area.lines();
        let start: usize = lines.iter().take(row).map(|line| line.len() + 1).sum();
        let line = lines.get(row).map_or("", String::as_str);
        let mut rest = line.chars();
        column.checked_sub(1).and_then(|last| rest.nth(last));
        start + line.len() - rest.as_str().len()
    }

    /// How many code points a key crosses: all those of the grapheme beside the cursor.
    fn steps_across(&self, key: Key) -> usize {
        let (before, after) = self.text.split_at(self.cursor());
        let beside = match key.code {
            _ if key.ctrl || key.alt => None,
            KeyCode::Backspace | KeyCode::Delete if self.selection().is_some() => None,
            KeyCode::Backspace | KeyCode::Left => before.graphemes(true).next_back(),
            KeyCode::Delete | KeyCode::Right => after.graphemes(true).next(),
            _ => None,
        };
        beside.map_or(1, |character| character.chars().count())
    }

    fn row_and_column(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let row = memchr::memchr_iter(b'\n', before.as_bytes()).count();
        let line = before.rsplit('\n').next().unwrap_or_default();
        (row, line.chars().count())
    }

    /// Moves the cursor, and extends the selection if there is one.
    fn jump(&mut self, offset: usize) {
        let (row, column) = self.row_and_column(offset);
        match (u16::try_from(row), u16::try_from(column)) {
            (Ok(row), Ok(column)) => self.area.move_cursor(CursorMove::Jump(row, column)),
            // The textarea's jumps stop at 65,535.
            _ if self.area.cursor() != (row, column) => self.reload(offset),
            _ => {}
        }
        self.history.end_run();
        self.viewport.reveal(self.cursor());
    }

    /// Fills the textarea from `self.text`, with the cursor at `offset` and no selection.
    fn reload(&mut self, offset: usize) {
        let lines = self.text.split('\n').map(str::to_owned).collect();
        self.area.set_lines(lines, self.row_and_column(offset));
        self.goal_column = None;
        self.viewport.reveal(self.cursor());
    }

    pub fn select(&mut self, range: Range<usize>) {
        self.area.cancel_selection();
        self.jump(range.start);
        if !range.is_empty() {
            self.area.start_selection();
            self.jump(range.end);
        }
    }

    pub fn select_all(&mut self) {
        self.area.select_all();
    }

    pub fn deselect(&mut self) {
        self.area.cancel_selection();
    }

    /// Replaces the selection with `text`, as one undo step.
    pub fn insert(&mut self, text: &str) {
        self.edit(false, |area| area.insert_str(text));
    }

    /// Replaces the whole text, as one undo step. The cursor goes to the end of the changed part.
    pub fn set_text(&mut self, text: &str) {
        if text != self.text {
            let change = Change::between(&self.text, text, usize::MAX, self.cursor());
            text.clone_into(&mut self.text);
            self.reload(change.end());
            self.history.record(change, false);
        }
    }

    pub fn undo(&mut self) {
        if let Some(cursor) = self.history.undo(&mut self.text) {
            self.reload(cursor);
        }
    }

    pub fn redo(&mut self) {
        if let Some(cursor) = self.history.redo(&mut self.text) {
            self.reload(cursor);
        }
    }

    /// Has the textarea make an edit, and records it. `apply` returns whether it changed anything.
    fn edit(&mut self, is_keystroke: bool, apply: impl FnOnce(&mut TextArea<'static>) -> bool) {
        let cursor = self.cursor();
        if self.selection().is_some() {
            self.history.end_run();
        }
        if apply(&mut self.area) {
            let old = std::mem::replace(&mut self.text, self.area.lines().join("\n"));
            if old != self.text {
                let change = Change::between(&old, &self.text, cursor.min(self.cursor()), cursor);
                self.history.record(change, is_keystroke);
            }
        }
        self.goal_column = None;
        self.viewport.reveal(self.cursor());
    }

    /// Types, deletes or moves. Returns false for a key that does none of these.
    pub fn key(&mut self, key: Key) -> bool {
        let by_word = key.ctrl || key.alt;
        if let Some(c) = key.text() {
            self.edit(true, |area| area.insert_str(c.to_string()));
            return true;
        }
        let apply: fn(&mut TextArea<'static>) -> bool = match key.code {
            KeyCode::Enter if !key.alt => |area| area.insert_str("\n"),
            KeyCode::Tab if !key.shift && !key.alt => TextArea::insert_tab,
            KeyCode::Backspace if by_word => TextArea::delete_word,
            KeyCode::Backspace => TextArea::delete_char,
            KeyCode::Delete if by_word => TextArea::delete_next_word,
            KeyCode::Delete => TextArea::delete_next_char,
            KeyCode::Char('w') if !key.alt => TextArea::delete_word,
            KeyCode::Char('k') if !key.alt => TextArea::delete_line_by_end,
            KeyCode::Char('u') if !key.alt => TextArea::delete_line_by_head,
            _ => return self.motion(key),
        };
        let steps = self.steps_across(key);
        let is_keystroke = !by_word && self.selection().is_none();
        self.edit(is_keystroke, |area| {
            (0..steps).filter(|_| apply(area)).count() > 0
        });
        true
    }

    fn motion(&mut self, key: Key) -> bool {
        let by_word = key.ctrl || key.alt;
        let motions: &[CursorMove] = match key.code {
            KeyCode::Up => return self.step(Step::Rows(-1), key.shift),
            KeyCode::Down => return self.step(Step::Rows(1), key.shift),
            KeyCode::PageUp => return self.step(Step::Pages(-1), key.shift),
            KeyCode::PageDown => return self.step(Step::Pages(1), key.shift),
            KeyCode::Left if by_word => &[CursorMove::WordBack],
            KeyCode::Right if by_word => &[CursorMove::WordForward],
            // What macOS terminals send for Option and an arrow.
            KeyCode::Char('b') if !key.ctrl => &[CursorMove::WordBack],
            KeyCode::Char('f') if !key.ctrl => &[CursorMove::WordForward],
            KeyCode::Left => &[CursorMove::Back],
            KeyCode::Right => &[CursorMove::Forward],
            KeyCode::Home if key.ctrl => &[CursorMove::Top, CursorMove::Head],
            KeyCode::End if key.ctrl => &[CursorMove::Bottom, CursorMove::End],
            KeyCode::Home => &[CursorMove::Head],
            KeyCode::End => &[CursorMove::End],
            KeyCode::Char('e') if !key.alt => &[CursorMove::End],
            _ => return false,
        };
        self.set_selecting(key.shift);
        for motion in motions.repeat(self.steps_across(key)) {
            self.area.move_cursor(motion);
        }
        self.history.end_run();
        self.goal_column = None;
        self.viewport.reveal(self.cursor());
        true
    }

    fn set_selecting(&mut self, selecting: bool) {
        if !selecting {
            self.area.cancel_selection();
        } else if !self.area.is_selecting() {
            self.area.start_selection();
        }
    }

    /// Whether there is a row this many rows from the cursor's.
    pub fn has_row(&self, by: isize) -> bool {
        !self
            .viewport
            .soft_wrap(&self.text)
            .row_near(self.cursor(), by)
            .holds(self.cursor())
    }

    fn step(&mut self, step: Step, selecting: bool) -> bool {
        let (wrap, cursor) = (self.viewport.soft_wrap(&self.text), self.cursor());
        let by = step.rows(self.viewport.area().height);
        let (here, there) = (wrap.row_near(cursor, 0), wrap.row_near(cursor, by));
        let goal_column = *self
            .goal_column
            .get_or_insert_with(|| wrap.column(here, cursor));
        let offset = match (here == there, by < 0) {
            (true, true) => 0,
            (true, false) => self.text.len(),
            (false, _) => wrap.offset(there, goal_column),
        };
        if matches!(step, Step::Pages(_)) {
            self.viewport.scroll(&self.text, step);
        }
        self.set_selecting(selecting);
        self.jump(offset);
        true
    }

    /// Puts the cursor at a point of the screen; a drag selects up to it.
    pub fn click(&mut self, point: Position, dragging: bool) {
        self.set_selecting(dragging);
        self.goal_column = None;
        self.jump(self.viewport.offset_at(&self.text, point));
    }

    pub fn scroll(&self, step: Step) {
        self.viewport.scroll(&self.text, step);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn press(editor: &mut Editor, keys: &str) {
        for key in keys.split(' ') {
            assert!(editor.key(key.parse().expect("a key")), "{key}");
        }
    }

    #[test]
    fn pasting_over_a_selection_is_one_step() {
        let mut editor = Editor::new("one two");
        press(&mut editor, "end shift+left shift+left shift+left");
        editor.insert("2\n3");
        assert_eq!(editor.text(), "one 2\n3");
        editor.undo();
        assert_eq!(editor.text(), "one two");
        editor.redo();
        assert_eq!(editor.text(), "one 2\n3");
    }

    #[test]
    fn undo_stops_at_a_text_that_an_earlier_paste_passed_through() {
        let mut editor = Editor::new("one two");
        editor.select(4..7);
        editor.insert("2");
        press(&mut editor, "backspace x");
        editor.undo();
        assert_eq!(editor.text(), "one ");
    }

    #[test]
    fn undo_takes_back_a_word_at_a_time() {
        let mut editor = Editor::default();
        press(&mut editor, "a a space b b . backspace backspace backspace");
        for earlier in ["aa bb", "aa bb.", "aa bb", "aa ", ""] {
            editor.undo();
            assert_eq!(editor.text(), earlier);
        }
    }

    #[test]
    fn undo_and_redo_walk_through_exactly_the_earlier_texts() {
        let keys: Vec<&str> = "a a é . space enter tab backspace backspace delete left right up \
            home end shift+left shift+right shift+up ctrl+w ctrl+k ctrl+u ctrl+delete"
            .split(' ')
            .collect();
        let pastes = ["", "a", "aa", "a\nb", "e\u{301}", "日\r\n", "one two"];
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut editor = Editor::new("one two");
            // Without merging, each edit is one undo step. With it, undo may skip states within a
            // word.
            let with_runs = seed % 2 == 0;
            let mut texts = vec![editor.text().to_owned()];
            for _ in 0..40 {
                match random.u8(..10) {
                    0 => editor.insert(pastes[random.usize(..pastes.len())]),
                    1 => editor.set_text(pastes[random.usize(..pastes.len())]),
                    2 if !with_runs && texts.len() > 1 => {
                        editor.undo();
                        texts.pop();
                        assert_eq!(texts.last().expect("a text"), editor.text(), "seed {seed}");
                    }
                    _ => press(&mut editor, keys[random.usize(..keys.len())]),
                }
                if !with_runs {
                    editor.history.end_run();
                }
                texts.push(editor.text().to_owned());
                texts.dedup();
            }
            let mut visited = vec![editor.text().to_owned()];
            while let Some(cursor) = editor.history.undo(&mut editor.text) {
                editor.reload(cursor);
                visited.push(editor.text().to_owned());
            }
            visited.reverse();
            let mut earlier = texts.iter();
            let in_order = visited.iter().all(|text| earlier.any(|it| it == text));
            assert!(in_order && visited[0] == texts[0], "seed {seed}");
            assert!(with_runs || visited == texts, "seed {seed}");
            for text in &visited[1..] {
                editor.redo();
                assert_eq!(editor.text(), text, "seed {seed}");
            }
        }
    }

    #[test]
    fn keys_cross_and_delete_a_character_of_many_code_points_whole() {
        let mut editor = Editor::new("👩‍🔬e\u{301}🇳🇿👍🏽!");
        press(&mut editor, "right right backspace delete end left left x");
        assert_eq!(editor.text(), "👩‍🔬x👍🏽!");
    }

    #[test]
    fn up_and_down_keep_their_column_across_a_short_line() {
        let mut editor = Editor::new("abcdef\nx\nabcdef");
        press(&mut editor, "end down down");
        assert_eq!(editor.position(), (3, 7));
    }

    #[test]
    fn any_text_can_replace_any_other_and_be_undone() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = ["a", "é", "è", "\n", "日", "旧", " "];
        let mut text = || -> String {
            (0..random.usize(1..6))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect()
        };
        for _ in 0..500 {
            let (before, after) = (text(), text());
            let mut editor = Editor::new(&before);
            editor.set_text(&after);
            assert_eq!(editor.text(), after);
            editor.undo();
            assert_eq!(editor.text(), before);
        }
    }

    #[test]
    fn the_cursor_reaches_the_far_end_of_a_very_long_line() {
        let mut editor = Editor::new(&"x".repeat(70_000));
        press(&mut editor, "?");
        editor.select(70_000..70_000);
        press(&mut editor, "!");
        assert!(editor.text().ends_with("x!x"));
        editor.undo();
        editor.undo();
        assert_eq!(editor.text(), "x".repeat(70_000));
    }
}
