//! The interface that every pane and popup implements.

use ratatui::layout::{Position, Rect};

use super::command::{Command, Scope};
use super::keymap::Key;
use super::paint::Canvas;
use super::widget::{Editor, Step};
use super::workspace::Workspace;

/// A pane or a popup. It owns its state, its keys and its drawing, and does no I/O.
pub trait Component {
    /// Which keys work while the component has the focus.
    fn keys(&self, workspace: &Workspace) -> Keys;

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response;

    /// Draws within `area`, and returns the part of the screen that takes its clicks.
    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect;

    /// The text being typed. It gets the keys, pastes and editing commands that `handle` ignores.
    fn editor<'a>(&'a mut self, _workspace: &'a mut Workspace) -> Option<&'a mut Editor> {
        None
    }

    /// Whether the next input can be handled yet. If not, it stays queued until the next event.
    fn is_ready_for(&self, _key: Option<Key>, workspace: &Workspace) -> bool {
        !workspace.list.is_outdated()
    }

    /// What a popup does to the panes behind it.
    fn backdrop(&self) -> Backdrop {
        Backdrop::Dimmed
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backdrop {
    Dimmed,
    /// For a popup whose effect shows in the panes.
    Visible,
    /// For a popup that fills the screen.
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message<'a> {
    Command(Command),
    /// A key that is bound to no command here.
    Key(Key),
    Paste(&'a str),
    Click(Position),
    Drag(Position),
    /// One notch of the mouse wheel: 1 for down, -1 for up.
    Wheel(isize),
    /// An input has been handled, and may have changed the component's text.
    AfterInput,
    /// Sent to every component after each event: the time to collect a background job's results.
    Refresh,
    /// The open file was reloaded from disk, so positions in its old text are no longer valid.
    FileChanged,
    /// The component is losing the focus to Esc, a click elsewhere or an unrelated command.
    Dismissed,
}

impl Message<'_> {
    /// The movement that this asks of a list.
    pub fn list_step(self) -> Option<Step> {
        use Command::*;
        Some(match self {
            Self::Command(Down | Next | NextField) => Step::Rows(1),
            Self::Command(Up | Previous | PreviousField) => Step::Rows(-1),
            Self::Command(PageDown) => Step::Pages(1),
            Self::Command(PageUp) => Step::Pages(-1),
            Self::Command(Top) => Step::Top,
            Self::Command(Bottom) => Step::Bottom,
            Self::Wheel(notches) => Step::Rows(notches),
            _ => return None,
        })
    }

    /// The movement that this asks of a text, which the wheel scrolls faster than a list.
    pub fn scroll_step(self) -> Option<Step> {
        match self {
            Self::Wheel(notches) => Some(Step::Rows(notches * 3)),
            _ => self.list_step(),
        }
    }
}

pub enum Response {
    /// The message gets its default handling. For most commands, that dismisses the popup first.
    Ignored,
    Handled,
    /// The command gets its default handling, and the popup stays open.
    KeepOpen,
    Close,
    /// Closes the popup, and gives the key to the pane behind it.
    CloseAndPass(Key),
    /// Closes the popup, and runs a command.
    Run(Command),
    /// Opens a popup, in place of any that is open.
    Open(Box<dyn Component>),
}

impl Response {
    pub fn open(popup: impl Component + 'static) -> Self {
        Self::Open(Box::new(popup))
    }

    /// Applies the movement, if the message asked for one.
    pub fn moving(step: Option<Step>, apply: impl FnOnce(Step)) -> Self {
        step.map(apply).map_or(Self::Ignored, |()| Self::Handled)
    }
}

/// The keys that work in a component, and the hints that the footer shows for them.
pub struct Keys {
    /// Narrowest first.
    pub scopes: &'static [Scope],
    /// Most useful first. The footer shows as many as fit.
    pub hints: Vec<Command>,
    /// Hints that are shown however narrow the screen is.
    pub pinned: &'static [Command],
    /// Labels that replace those of the command table.
    pub labels: &'static [(Command, &'static str)],
}

impl Keys {
    /// For a component in which letters are commands.
    pub fn browsing(hints: &[Command]) -> Self {
        Self {
            scopes: &[Scope::Move, Scope::Browse, Scope::Anywhere],
            hints: hints.to_vec(),
            pinned: &[Command::Back, Command::Help],
            labels: &[],
        }
    }

    /// For a form or a picker, in which letters are text.
    pub fn typing(hints: &[Command]) -> Self {
        Self {
            scopes: &[Scope::Dialog, Scope::Typing, Scope::Anywhere],
            pinned: &[Command::Back],
            ..Self::browsing(hints)
        }
    }

    pub fn scopes(self, scopes: &'static [Scope]) -> Self {
        Self { scopes, ..self }
    }

    pub fn pinned(self, pinned: &'static [Command]) -> Self {
        Self { pinned, ..self }
    }

    pub fn labels(self, labels: &'static [(Command, &'static str)]) -> Self {
        Self { labels, ..self }
    }

    pub fn is_typing(&self) -> bool {
        self.scopes.contains(&Scope::Typing)
    }
}
