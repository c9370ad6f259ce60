//! The picker for the groups of the previewed caller.

use std::collections::BTreeSet;

use super::menu::Menu;
use crate::access::{Grant, Persona};
use crate::tui::command::Command;
use crate::tui::component::{Message, Response};
use crate::tui::paint::Span;
use crate::tui::theme::StyleRole::{Heading, Muted};
use crate::tui::widget::{Choice, Picker};
use crate::tui::workspace::Workspace;

struct Groups {
    ticked: Vec<String>,
    /// Whether any checkbox was changed. If so, Enter uses the checkboxes and not the selected row.
    has_changed: bool,
}

pub fn open(workspace: &Workspace) -> Response {
    let (grants, ticked) = (
        workspace.folder().groups(),
        workspace.preview.groups.clone(),
    );
    let choice = |name: &String, detail| Choice::new(Some(name.clone()), name, detail);
    let mut choices = Vec::new();
    for (name, grant) in grants.iter() {
        let reads = match grant {
            Grant::All => "reads every collection".to_owned(),
            Grant::Only(ids) if ids.is_empty() => "reads no collection".to_owned(),
            Grant::Only(ids) => format!("reads {}", ids.join(", ")),
        };
        choices.push(choice(name, reads));
    }
    // A group that a prompt names needs no entry in cuedeck.yaml.
    let prompts = workspace
        .snapshot
        .entries()
        .iter()
        .flat_map(|it| &it.prompt);
    let named = prompts.chain(workspace.prompt()).flat_map(|it| &it.groups);
    let named: BTreeSet<&String> = named.chain(&ticked).collect();
    let unlisted = named.into_iter().filter(|name| !grants.contains_key(*name));
    choices.extend(unlisted.map(|name| choice(name, String::new())));
    choices.push(Choice::new(
        None,
        "no groups",
        "signed in, and so in `default`",
    ));
    Groups {
        ticked,
        has_changed: false,
    }
    .open(choices)
}

fn preview_with(groups: Vec<String>, workspace: &mut Workspace) -> Response {
    workspace.preview.groups = groups;
    workspace.preview.persona = Persona::Authenticated;
    Response::Close
}

impl Menu for Groups {
    /// `None` is the row for no groups.
    type Value = Option<String>;
    const CAPTION: &[Span<'static>] = &[("Space", Heading), (" ticks several", Muted)];

    fn title(&self) -> String {
        "Groups".to_owned()
    }

    fn pick(&mut self, group: &Option<String>, workspace: &mut Workspace) -> Response {
        match self.has_changed {
            true => preview_with(self.ticked.clone(), workspace),
            false => preview_with(group.as_slice().to_vec(), workspace),
        }
    }

    fn handle(
        &mut self,
        message: Message,
        picker: &mut Picker<Self::Value>,
        workspace: &mut Workspace,
    ) -> Response {
        match (message, picker.selected()) {
            (Message::Key(key), Some(choice)) if key.text() == Some(' ') => {
                match &choice.value {
                    Some(name) if self.ticked.contains(name) => self.ticked.retain(|it| it != name),
                    Some(name) => self.ticked.push(name.clone()),
                    None => self.ticked.clear(),
                }
                self.has_changed = true;
                Response::Handled
            }
            (Message::Command(Command::Confirm), None) => {
                preview_with(vec![picker.query.text().trim().to_owned()], workspace)
            }
            (Message::Dismissed, _) if self.has_changed => self.pick(&None, workspace),
            _ => Response::Ignored,
        }
    }

    fn text_when_empty(&self) -> &'static str {
        "No such group in cuedeck.yaml; Enter uses it anyway"
    }

    fn prefix(&self, group: &Option<String>) -> &'static str {
        match group {
            Some(name) if self.ticked.contains(name) => "[x] ",
            Some(_) => "[ ] ",
            None => "    ",
        }
    }
}
