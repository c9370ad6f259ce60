//! The keys that HTTP callers present: the list, and adding and revoking one.

use super::forms::{FormPopup, split_list};
use super::menu::Menu;
use super::question::Question;
use crate::access::{Caller, Persona};
use crate::state::keys::Key;
use crate::tui::component::Response;
use crate::tui::theme::StyleRole::{Accent, Muted, Text};
use crate::tui::widget::{Choice, Field, Form, Page};
use crate::tui::work::Task;
use crate::tui::workspace::{AfterTask, Workspace};

const NAME: &str = "Name";
const PERSONA: &str = "Acts as";
const GROUPS: &str = "Groups";

struct KeyList;

pub fn open(mut keys: Vec<Key>) -> Response {
    keys.sort_by(|a, b| a.name.cmp(&b.name));
    let add = Choice {
        role: Accent,
        ..Choice::new(None, "+ add a key", "")
    };
    let choice = |key: Key| Choice {
        tag: key.created.strftime("%F").to_string(),
        ..Choice::new(Some(key.name.clone()), key.name, key.caller.to_string())
    };
    KeyList.open(
        [add]
            .into_iter()
            .chain(keys.into_iter().map(choice))
            .collect(),
    )
}

impl Menu for KeyList {
    /// A key's name, or `None` for the row that adds one.
    type Value = Option<String>;

    fn title(&self) -> String {
        "API keys".to_owned()
    }

    fn pick(&mut self, name: &Option<String>, workspace: &mut Workspace) -> Response {
        let Some(name) = name.clone() else {
            return add(workspace);
        };
        let page = Page::of(
            "Every server refuses it at once. This can't be undone.",
            Text,
        );
        let question = Question::new(format!("Revoke the key {name}?"), page);
        let revoke = |it: &mut Workspace| it.start(Task::RevokeKey(name), AfterTask::Stay);
        Response::open(question.answer("y", "revoke", revoke))
    }

    fn explain(&self, name: &Option<String>) -> Page {
        let text = match name {
            Some(_) => "Enter revokes this key, after asking.",
            None => "A key lets an HTTP caller sign in, as a persona with groups.",
        };
        Page::of(text, Muted)
    }
}

pub fn add(workspace: &Workspace) -> Response {
    let callers = workspace.snapshot.callers();
    let known: Vec<&str> = callers
        .iter()
        .flat_map(Caller::groups)
        .map(String::as_str)
        .collect();
    let groups = match known.is_empty() {
        true => "Comma-separated. No file names a group yet.".to_owned(),
        false => format!("Comma-separated. The library has: {}.", known.join(", ")),
    };
    let fields = vec![
        Field::line(NAME, "").help("What the key is called in lists and logs."),
        Field::switch(PERSONA, &[Persona::Authenticated, Persona::Admin], "")
            .help("An admin's key gets every prompt."),
        Field::line(GROUPS, "").placeholder("none").help(groups),
    ];
    FormPopup::submit(workspace, Form::new("New key", fields), None, |form, _| {
        let groups = split_list(form.value(GROUPS), ',');
        let caller = match form.value(PERSONA) == Persona::Admin.as_str() {
            true if !groups.is_empty() => return Err("an admin's key can't have groups".into()),
            true => Caller::admin(),
            false => Caller::new(Persona::Authenticated, groups),
        };
        let task = match form.value(NAME).trim() {
            "" => return Err("a key needs a name".into()),
            name => Task::AddKey(name.to_owned(), caller),
        };
        Ok(Box::new(|it, _| it.start(task, AfterTask::Stay)))
    })
}
