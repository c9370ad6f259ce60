//! A form: labelled fields, one of which has the focus.

use std::cell::Cell;

use crossterm::event::KeyCode;
use ratatui::layout::{Position, Rect};

use super::{Choice, Editor, Picker, Step};
use crate::tui::keymap::Key;

#[derive(Clone, Debug)]
pub enum Control {
    Line(Box<Editor>),
    /// A line that is converted to snake_case as it is typed.
    Name(Box<Editor>),
    Lines(Box<Editor>),
    /// A few options, all shown in a row.
    Switch {
        options: Vec<String>,
        chosen: usize,
    },
    /// Any number of values, in a list that drops down.
    Menu {
        choices: Vec<Choice<String>>,
        chosen: usize,
    },
}

#[derive(Clone, Debug)]
pub struct Field {
    pub label: String,
    pub control: Control,
    /// Shown in an empty field.
    pub placeholder: String,
    /// Shown under the form while the field has the focus.
    pub help: String,
    /// Why the field can't be changed.
    pub locked: Option<String>,
    pub area: Cell<Rect>,
}

impl Field {
    fn new(label: &str, control: Control) -> Self {
        Self {
            label: label.to_owned(),
            control,
            placeholder: String::new(),
            help: String::new(),
            locked: None,
            area: Cell::default(),
        }
    }

    pub fn line(label: &str, text: &str) -> Self {
        Self::new(label, Control::Line(Editor::at_end(text).into()))
    }

    pub fn name(label: &str, text: &str) -> Self {
        Self::new(label, Control::Name(Editor::at_end(text).into()))
    }

    pub fn lines(label: &str, text: &str) -> Self {
        Self::new(label, Control::Lines(Editor::at_end(text).into()))
    }

    pub fn switch(label: &str, options: &[impl ToString], value: &str) -> Self {
        let options: Vec<String> = options.iter().map(ToString::to_string).collect();
        let chosen = options
            .iter()
            .position(|option| *option == value)
            .unwrap_or(0);
        Self::new(label, Control::Switch { options, chosen })
    }

    pub fn yes_no(label: &str, value: bool) -> Self {
        Self::switch(label, &["yes", "no"], if value { "yes" } else { "no" })
    }

    /// A value that is not among the choices is added to them, so that opening a form changes
    /// nothing.
    pub fn menu(label: &str, mut choices: Vec<Choice<String>>, value: &str) -> Self {
        let chosen = choices
            .iter()
            .position(|choice| choice.value == value)
            .unwrap_or_else(|| {
                choices.push(Choice::new(value.to_owned(), value, "not found"));
                choices.len() - 1
            });
        Self::new(label, Control::Menu { choices, chosen })
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: help.into(),
            ..self
        }
    }

    pub fn placeholder(self, placeholder: impl Into<String>) -> Self {
        Self {
            placeholder: placeholder.into(),
            ..self
        }
    }

    pub fn locked(self, reason: Option<impl Into<String>>) -> Self {
        Self {
            locked: reason.map(Into::into),
            ..self
        }
    }

    /// Selects the text, so that typing replaces it.
    pub fn selected(mut self) -> Self {
        if let Some(editor) = self.editor_mut() {
            editor.select_all();
        }
        self
    }

    pub fn value(&self) -> &str {
        match &self.control {
            Control::Line(editor) | Control::Name(editor) | Control::Lines(editor) => editor.text(),
            Control::Switch { options, chosen } => &options[*chosen],
            Control::Menu { choices, chosen } => &choices[*chosen].value,
        }
    }

    pub fn editor(&self) -> Option<&Editor> {
        match &self.control {
            Control::Line(editor) | Control::Name(editor) | Control::Lines(editor) => Some(editor),
            Control::Switch { .. } | Control::Menu { .. } => None,
        }
    }

    fn editor_mut(&mut self) -> Option<&mut Editor> {
        match &mut self.control {
            Control::Line(editor) | Control::Name(editor) | Control::Lines(editor) => Some(editor),
            Control::Switch { .. } | Control::Menu { .. } => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Form {
    pub title: String,
    pub fields: Vec<Field>,
    pub focus: usize,
    /// The focused menu's list, while it is open.
    pub dropdown: Option<Picker<String>>,
    pub error: Option<String>,
}

impl Form {
    pub fn new(title: impl Into<String>, fields: Vec<Field>) -> Self {
        let focus = fields
            .iter()
            .position(|field| field.locked.is_none())
            .unwrap_or(0);
        Self {
            title: title.into(),
            fields,
            focus,
            dropdown: None,
            error: None,
        }
    }

    /// What the field with this label holds.
    pub fn value(&self, label: &str) -> &str {
        self.fields
            .iter()
            .find(|field| field.label == label)
            .map_or("", Field::value)
    }

    pub fn focused(&self) -> Option<&Field> {
        self.fields.get(self.focus)
    }

    fn editable_field(&mut self) -> Option<&mut Field> {
        self.fields
            .get_mut(self.focus)
            .filter(|field| field.locked.is_none())
    }

    /// The text that has the focus.
    pub fn editor_mut(&mut self) -> Option<&mut Editor> {
        match &mut self.dropdown {
            Some(picker) => Some(&mut picker.query),
            None => self
                .fields
                .get_mut(self.focus)
                .filter(|field| field.locked.is_none())?
                .editor_mut(),
        }
    }

    pub fn takes_lines(&self) -> bool {
        self.focused()
            .is_some_and(|field| matches!(field.control, Control::Lines(_)))
    }

    /// Goes to the next or the previous field. Arrows first cross the rows of this one, or the
    /// open dropdown. Tab accepts the dropdown's selected choice.
    pub fn advance(&mut self, by: isize, arrow: bool) {
        if let Some(picker) = self.dropdown.as_mut().filter(|_| arrow) {
            return picker.step(Step::Rows(by));
        }
        self.choose();
        match self
            .editor_mut()
            .filter(|editor| arrow && editor.has_row(by))
        {
            Some(editor) => {
                editor.key(Key::plain(if by < 0 { KeyCode::Up } else { KeyCode::Down }));
            }
            None => self.focus = cycle(self.focus, by, self.fields.len()),
        }
    }

    /// Accepts the dropdown's selected choice. Returns false if no dropdown is open.
    pub fn choose(&mut self) -> bool {
        let Some(picker) = self.dropdown.take() else {
            return false;
        };
        if let Some(Field {
            control: Control::Menu { chosen, .. },
            ..
        }) = self.editable_field()
        {
            *chosen = picker
                .shown
                .get(picker.cursor.index)
                .copied()
                .unwrap_or(*chosen);
        }
        true
    }

    pub fn paste(&mut self, text: &str) {
        let text = match self.focused().map(|field| &field.control) {
            Some(Control::Lines(_)) => text.to_owned(),
            Some(Control::Name(_)) => text.trim().chars().filter_map(snake_case_char).collect(),
            _ => text.trim_end_matches('\n').replace('\n', " "),
        };
        if let Some(editor) = self.editor_mut() {
            editor.insert(&text);
        }
    }

    /// Returns false for a key that the form does not use.
    pub fn key(&mut self, key: Key) -> bool {
        if let Some(picker) = &mut self.dropdown {
            return picker.query.key(key);
        }
        let by = match key.code {
            KeyCode::Left => -1,
            KeyCode::Right => 1,
            _ => 0,
        };
        let Some(field) = self.editable_field() else {
            return false;
        };
        match (&mut field.control, key.text()) {
            (Control::Name(editor), Some(c)) => {
                let doubled = |c: &char| {
                    *c == '_'
                        && editor.selection().is_none()
                        && editor.text()[..editor.cursor()].ends_with('_')
                };
                if let Some(c) =
                    snake_case_char(c).filter(|converted| c == '_' || !doubled(converted))
                {
                    editor.key(Key::plain(KeyCode::Char(c)));
                }
            }
            (Control::Line(editor) | Control::Name(editor) | Control::Lines(editor), _) => {
                return editor.key(key);
            }
            (Control::Switch { options, chosen }, Some(' ')) => {
                *chosen = cycle(*chosen, 1, options.len())
            }
            (Control::Switch { options, chosen }, Some(c)) => {
                let mut following = (1..=options.len()).map(|by| (*chosen + by) % options.len());
                *chosen = following
                    .find(|index| options[*index].starts_with(c))
                    .unwrap_or(*chosen);
            }
            (Control::Menu { choices, chosen }, Some(c)) => {
                let mut picker = Picker::new(choices.clone()).starting_at(*chosen);
                if c != ' ' {
                    picker.query.key(key);
                }
                self.dropdown = Some(picker);
            }
            (_, None) if by == 0 => return false,
            (Control::Switch { options, chosen }, None) => {
                *chosen = cycle(*chosen, by, options.len())
            }
            (Control::Menu { choices, chosen }, None) => {
                *chosen = cycle(*chosen, by, choices.len())
            }
        }
        true
    }

    pub fn click(&mut self, point: Position) {
        if let Some(picker) = &mut self.dropdown {
            if picker.cursor.click(point, picker.shown.len()) {
                self.choose();
            }
            self.dropdown = None;
            return;
        }
        let Some(index) = self
            .fields
            .iter()
            .position(|field| field.area.get().contains(point))
        else {
            return;
        };
        self.focus = index;
        let Some(field) = self.editable_field() else {
            return;
        };
        let column = usize::from(point.x - field.area.get().x);
        match &mut field.control {
            Control::Line(editor) | Control::Name(editor) | Control::Lines(editor) => {
                editor.click(point, false)
            }
            Control::Switch { options, chosen } => {
                let mut edge = 0;
                let under = options.iter().position(|option| {
                    edge += option.len() + 2;
                    column < edge
                });
                *chosen = under.unwrap_or(*chosen);
            }
            Control::Menu { .. } => {
                self.key(Key::plain(KeyCode::Char(' ')));
            }
        }
    }
}

fn cycle(index: usize, by: isize, len: usize) -> usize {
    (index as isize + by).rem_euclid(len.max(1) as isize) as usize
}

/// What a typed character becomes in a snake_case name.
fn snake_case_char(c: char) -> Option<char> {
    match nucleo_matcher::chars::normalize(c) {
        c if c.is_ascii_alphanumeric() => Some(c.to_ascii_lowercase()),
        ' ' | '-' | '_' | '.' | '/' => Some('_'),
        _ => None,
    }
}
