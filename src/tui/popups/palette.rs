//! The command palette, which runs any command by name.

use super::menu::Menu;
use crate::tui::command::{Command, Scope, Spec};
use crate::tui::component::Response;
use crate::tui::theme::StyleRole;
use crate::tui::widget::Choice;
use crate::tui::workspace::Workspace;

struct Palette;

pub fn open(workspace: &Workspace) -> Response {
    let choice = |Spec { command, help, .. }: &Spec| {
        let mut choice = Choice::new(*command, command.name().replace('_', " "), *help);
        let key = workspace.config.keymap.keys(*command).next();
        choice.tag = key.map(|key| key.to_string()).unwrap_or_default();
        if !workspace.can_run(*command) {
            choice.role = StyleRole::Muted;
        }
        choice
    };
    let specs = (Scope::GLOBAL.into_iter().flat_map(Scope::commands))
        .filter(|spec| !matches!(spec.command, Command::Palette | Command::Back));
    Palette.open(specs.map(choice).collect())
}

impl Menu for Palette {
    type Value = Command;

    fn title(&self) -> String {
        "Commands".to_owned()
    }

    fn pick(&mut self, command: &Command, _: &mut Workspace) -> Response {
        Response::Run(*command)
    }
}
