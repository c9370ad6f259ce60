//! Editable text, for the body and for every field.
//!
//! The textarea keeps the lines, the selection and the history. It is never drawn, since its own
//! wrapping goes over the whole buffer at each key: rows come from [`Flow`](super::Flow).

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use crossterm::event::KeyCode;
use ratatui::layout::Position;
use tui_textarea::{CursorMove, TextArea};
use unicode_segmentation::UnicodeSegmentation;

use super::{Step, Viewport};
use crate::tui::keymap::Key;

const UNDO_STEPS: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Editor {
    area: TextArea<'static>,
    /// The lines, joined.
    text: String,
    /// The textarea records a replacement as two steps. These are the texts between the two,
    /// hashed, at which undo and redo don't stop.
    halfway: HashSet<u64>,
    hasher: RandomState,
    /// The column that Up and Down aim for across shorter rows.
    goal: Option<usize>,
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
        area.set_max_histories(UNDO_STEPS);
        area.set_undo_coalescing(true);
        area.set_tab_length(2);
        Self {
            area,
            text: text.to_owned(),
            halfway: HashSet::new(),
            hasher: RandomState::new(),
            goal: None,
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

    /// How many of the textarea's steps cross the character that a person sees beside the cursor.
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

    /// Moves the cursor, taking any selection's loose end with it.
    fn jump(&mut self, offset: usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let row = memchr::memchr_iter(b'\n', before.as_bytes()).count();
        let column = before
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .chars()
            .count();
        match (u16::try_from(row), u16::try_from(column)) {
            (Ok(row), Ok(column)) => self.area.move_cursor(CursorMove::Jump(row, column)),
            _ => self.jump_far(row, column),
        }
        self.viewport.reveal(self.cursor());
    }

    /// The textarea's jumps stop at 65,535. Past that, the only way in starts a fresh history.
    fn jump_far(&mut self, row: usize, column: usize) {
        if self.area.cursor() != (row, column) {
            self.area
                .set_lines(self.area.lines().to_vec(), (row, column));
        }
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

    /// Types `text` over the selection, as one step of the history.
    pub fn insert(&mut self, text: &str) {
        let replaces = self.selection().is_some();
        if replaces {
            self.change(TextArea::cut);
        }
        if replaces && !text.is_empty() {
            self.halfway.insert(self.hasher.hash_one(&self.text));
        }
        self.change(|area| area.insert_str(text));
    }

    /// Makes the text `text`, as one step of the history that touches only what differs.
    pub fn set_text(&mut self, text: &str) {
        if text == self.text {
            return;
        }
        let head = text.floor_char_boundary(shared(self.text.bytes(), text.bytes()));
        let tail = shared(self.text[head..].bytes().rev(), text[head..].bytes().rev());
        let tail = text.len() - text.ceil_char_boundary(text.len() - tail);
        self.select(head..self.text.len() - tail);
        self.insert(&text[head..text.len() - tail]);
        // The textarea drops carriage returns from what is inserted.
        if self.text != text {
            *self = Self::new(text);
        }
    }

    pub fn undo(&mut self) {
        self.travel(TextArea::undo);
    }

    pub fn redo(&mut self) {
        self.travel(TextArea::redo);
    }

    fn travel(&mut self, step: fn(&mut TextArea<'static>) -> bool) {
        if self.change(step) && self.halfway.contains(&self.hasher.hash_one(&self.text)) {
            self.change(step);
        }
    }

    fn change(&mut self, edit: impl FnOnce(&mut TextArea<'static>) -> bool) -> bool {
        let changed = edit(&mut self.area);
        if changed {
            self.text = self.area.lines().join("\n");
        }
        self.goal = None;
        self.viewport.reveal(self.cursor());
        changed
    }

    /// Types, deletes or moves. Gives false for a key that means nothing here.
    pub fn key(&mut self, key: Key) -> bool {
        let by_word = key.ctrl || key.alt;
        if let Some(c) = key.text() {
            self.change(|area| {
                area.insert_char(c);
                true
            });
            return true;
        }
        let edit: fn(&mut TextArea<'static>) -> bool = match key.code {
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
        for _ in 0..self.steps_across(key) {
            self.change(edit);
        }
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
        let motions = motions.repeat(self.steps_across(key));
        self.hold_anchor(key.shift);
        self.change(|area| {
            motions.iter().for_each(|motion| area.move_cursor(*motion));
            false
        });
        true
    }

    fn hold_anchor(&mut self, selecting: bool) {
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
            .flow(&self.text)
            .row_near(self.cursor(), by)
            .holds(self.cursor())
    }

    fn step(&mut self, step: Step, selecting: bool) -> bool {
        let (flow, cursor) = (self.viewport.flow(&self.text), self.cursor());
        let by = step.rows(self.viewport.area().height);
        let (here, there) = (flow.row_near(cursor, 0), flow.row_near(cursor, by));
        let goal = *self.goal.get_or_insert_with(|| flow.column(here, cursor));
        let offset = match (here == there, by < 0) {
            (true, true) => 0,
            (true, false) => self.text.len(),
            (false, _) => flow.offset(there, goal),
        };
        if matches!(step, Step::Pages(_)) {
            self.viewport.scroll(&self.text, by);
        }
        self.hold_anchor(selecting);
        self.jump(offset);
        true
    }

    /// Puts the cursor at a point of the screen; a drag selects up to it.
    pub fn click(&mut self, point: Position, dragging: bool) {
        self.hold_anchor(dragging);
        self.goal = None;
        self.jump(self.viewport.offset_at(&self.text, point));
    }

    pub fn scroll(&self, step: Step) {
        self.viewport
            .scroll(&self.text, step.rows(self.viewport.area().height));
    }
}

/// How many bytes two texts have in common before they differ.
pub fn shared(a: impl Iterator<Item = u8>, b: impl Iterator<Item = u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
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
        editor.select(69_999..69_999);
        press(&mut editor, "!");
        assert!(editor.text().ends_with("x!x"));
    }
}
