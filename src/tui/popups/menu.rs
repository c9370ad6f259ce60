//! A popup that narrows a list of choices as one types. A `Menu` says what the choices mean.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use crate::tui::command::Command;
use crate::tui::component::{Backdrop, Component, Keys, Message, Response};
use crate::tui::keymap::Key;
use crate::tui::paint::{Canvas, Cut, Span, dialog, padded};
use crate::tui::theme::StyleRole::{Accent, Muted};
use crate::tui::widget::{Choice, Editor, Page, Picker, Step};
use crate::tui::workspace::Workspace;

pub trait Menu: Sized + 'static {
    type Value;
    const BACKDROP: Backdrop = Backdrop::Dimmed;
    /// Drawn on the lower border.
    const CAPTION: &[Span<'static>] = &[];

    /// If true, all input waits until the choices have loaded. Otherwise only Enter does.
    const LOADS_QUICKLY: bool = false;

    fn title(&self) -> String;

    /// Acts on the selected choice.
    fn pick(&mut self, value: &Self::Value, workspace: &mut Workspace) -> Response;

    /// Sees each message before the popup does.
    fn handle(&mut self, _: Message, _: &mut Picker<Self::Value>, _: &mut Workspace) -> Response {
        Response::Ignored
    }

    /// Whether the choices have yet to arrive. Enter waits for them.
    fn is_loading(&self) -> bool {
        false
    }

    fn text_when_empty(&self) -> &'static str {
        "Nothing matches"
    }

    /// Drawn before a choice's label.
    fn prefix(&self, _: &Self::Value) -> &'static str {
        ""
    }

    /// Drawn under the list while a choice is selected.
    fn explain(&self, _: &Self::Value) -> Page {
        Page::default()
    }

    /// Opens the popup, with the cursor on the first choice that `is_current`.
    fn open_at(
        self,
        choices: Vec<Choice<Self::Value>>,
        is_current: impl Fn(&Self::Value) -> bool,
    ) -> Response {
        let index = choices.iter().position(|choice| is_current(&choice.value));
        let picker = Picker::new(choices).starting_at(index.unwrap_or(0));
        Response::open(MenuPopup { menu: self, picker })
    }

    fn open(self, choices: Vec<Choice<Self::Value>>) -> Response {
        self.open_at(choices, |_| true)
    }
}

struct MenuPopup<M: Menu> {
    menu: M,
    picker: Picker<M::Value>,
}

impl<M: Menu> Component for MenuPopup<M> {
    fn keys(&self, _: &Workspace) -> Keys {
        Keys::typing(&[Command::Confirm, Command::Next])
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        let picker = &mut self.picker;
        picker.narrow();
        match self.menu.handle(message, picker, workspace) {
            Response::Ignored => {}
            response => return response,
        }
        match message {
            Message::Command(Command::Confirm) => match picker.selected() {
                Some(choice) => return self.menu.pick(&choice.value, workspace),
                None => {
                    self.menu.handle(Message::Dismissed, picker, workspace);
                    return Response::Close;
                }
            },
            // The first click on a row selects it, and the second picks it.
            Message::Click(point) => {
                let before = picker.cursor.index;
                if picker.cursor.click(point, picker.shown.len()) && picker.cursor.index == before {
                    return self.handle(Message::Command(Command::Confirm), workspace);
                }
            }
            Message::Key(key) if key.code == KeyCode::PageDown => picker.step(Step::Pages(1)),
            Message::Key(key) if key.code == KeyCode::PageUp => picker.step(Step::Pages(-1)),
            _ => return Response::moving(message.list_step(), |step| picker.step(step)),
        }
        Response::Handled
    }

    fn editor<'a>(&'a mut self, _: &'a mut Workspace) -> Option<&'a mut Editor> {
        Some(&mut self.picker.query)
    }

    fn is_ready_for(&self, key: Option<Key>, _: &Workspace) -> bool {
        let waits = M::LOADS_QUICKLY || key.is_some_and(|key| key.code == KeyCode::Enter);
        !(waits && self.menu.is_loading())
    }

    fn backdrop(&self) -> Backdrop {
        M::BACKDROP
    }

    fn draw(&self, canvas: &mut Canvas, _: &Workspace, room: Rect) -> Rect {
        let Self { menu, picker } = self;
        let width = (dialog::choices_width(picker) + 12).clamp(56, 120);
        let explanation = picker
            .selected()
            .map(|it| menu.explain(&it.value))
            .unwrap_or_default();
        let explanation_rows = if explanation.text.is_empty() { 0 } else { 4 };
        let height = picker.choices.len().clamp(2, 20) as u16 + 4 + explanation_rows;
        let area = dialog::centered(room, width.min(room.width.saturating_sub(4)), height);
        let mut inside = dialog::frame(canvas, area, &menu.title());
        canvas.caption(area, M::CAPTION);
        let rest = canvas.write(padded(inside.cut_top(1)), &[("› ", Accent)]);
        canvas.input(rest, &picker.query, "type to narrow", true);
        canvas.rule(padded(inside.cut_top(1)));
        let mut below = padded(inside.cut_bottom(explanation_rows));
        canvas.rule(below.cut_top(1));
        canvas.page(below, &explanation);
        if picker.shown.is_empty() {
            canvas.page(padded(inside), &Page::of(menu.text_when_empty(), Muted));
        }
        dialog::choices(canvas, inside, picker, |value| menu.prefix(value));
        area
    }
}
