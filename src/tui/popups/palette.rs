//! The command palette, which runs any command by name.

use super::menu::Menu;
use crate::tui::command::{Command, Scope, Spec};
use crate::tui::component::{Message, Response};
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Choice, Picker};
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

    fn handle(&mut self, _: Message, picker: &mut Picker<Command>, _: &mut Workspace) -> Response {
        let query = picker.query.text().to_lowercase();
        (picker.shown).retain(|&index| is_meant(&query, &picker.choices[index]));
        Response::Ignored
    }

    fn text_when_empty(&self) -> &'static str {
        "No command matches"
    }
}

/// Enter runs the first match, so letters that are merely scattered through a command don't count.
/// Each typed word must start a word of it, unless the query is its name with a few letters left out.
fn is_meant(query: &str, choice: &Choice<Command>) -> bool {
    let is_separator = |letter: char| !letter.is_alphanumeric();
    let text = format!("{} {}", choice.label, choice.detail).to_lowercase();
    let starts_a_word = |typed| text.split(is_separator).any(|word| word.starts_with(typed));
    let mut name = choice.label.chars();
    let is_shortened = query.len() * 2 > choice.label.len()
        && query.chars().next() == name.clone().next()
        && query
            .chars()
            .all(|typed| name.any(|letter| letter == typed));
    is_shortened || query.split(is_separator).all(starts_a_word)
}
