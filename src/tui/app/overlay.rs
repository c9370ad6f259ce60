//! Whatever has the keys in place of a pane. There is one at a time.

use super::completion::Completion;
use super::forms::Purpose;
use super::items::Items;
use super::menus::Menu;
use super::saving::Decision;
use crate::tui::widget::{Cursor, Editor, Form, Pager};

pub enum Overlay {
    /// Typing in the list's filter.
    Filter,
    /// Typing what to look for in the editor, from this offset on.
    Find(Box<Editor>, usize),
    Completion(Box<Completion>),
    Form(Box<Form>, Purpose),
    Menu(Box<Menu>),
    Question(Question),
    Reading(Reading),
    Items(Items, Cursor),
    Compare,
    Traffic(Cursor),
}

pub struct Question {
    pub title: String,
    pub pager: Pager,
    /// Enter gives the first. Esc gives none, and nothing happens.
    pub answers: Vec<Answer>,
}

pub struct Answer {
    /// Any of these gives it; the first is shown.
    pub keys: &'static str,
    pub label: &'static str,
    pub decision: Decision,
}

pub struct Reading {
    pub title: String,
    pub pager: Pager,
    /// What the copy key copies.
    pub copy: Option<String>,
}
