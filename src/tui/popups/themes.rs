//! The theme picker, which applies each theme as soon as it is selected.

use super::menu::Menu;
use crate::tui::component::{Backdrop, Message, Response};
use crate::tui::theme::Theme;
use crate::tui::widget::{Choice, Picker};
use crate::tui::workspace::Workspace;

struct Themes {
    /// The theme to go back to if none is picked.
    original: Theme,
}

pub fn open(workspace: &Workspace) -> Response {
    let choice = |theme: &Theme| Choice::new(theme.clone(), &theme.name, &theme.description);
    let choices = workspace.config.themes.iter().map(choice).collect();
    let original = workspace.config.theme.clone();
    Themes { original }.open_at(choices, |theme| theme.name == workspace.config.theme.name)
}

impl Menu for Themes {
    type Value = Theme;
    const BACKDROP: Backdrop = Backdrop::Visible;

    fn title(&self) -> String {
        "Theme".to_owned()
    }

    fn pick(&mut self, theme: &Theme, workspace: &mut Workspace) -> Response {
        workspace.config.preferences.theme = Some(theme.name.clone());
        workspace.store_preferences();
        Response::Close
    }

    fn handle(
        &mut self,
        message: Message,
        picker: &mut Picker<Theme>,
        workspace: &mut Workspace,
    ) -> Response {
        match (message, picker.selected()) {
            (Message::AfterInput, Some(choice)) => workspace.config.theme = choice.value.clone(),
            (Message::Dismissed, _) => workspace.config.theme = self.original.clone(),
            _ => {}
        }
        Response::Ignored
    }
}
