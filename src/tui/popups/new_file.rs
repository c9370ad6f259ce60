//! The menu of everything that can be added to a library.

use super::forms::{files, naming};
use super::keys;
use super::menu::Menu;
use crate::format::layout::{CONTENT, PARTIALS, VIEWS};
use crate::tui::component::Response;
use crate::tui::widget::Choice;
use crate::tui::workspace::Workspace;

/// Opens the form for one kind of thing.
type OpenForm = fn(&mut Workspace) -> Response;

/// Each kind's name, what it is, the folder where it is the likely choice, and its form.
const KINDS: &[(&str, &str, &str, OpenForm)] = &[
    ("prompt", "text that clients ask for", "", |it| {
        naming::new_prompt(it)
    }),
    (
        "partial",
        "text that several prompts include",
        PARTIALS,
        |it| files::new_partial(it),
    ),
    (
        "collection",
        "a set of objects that prompts can print",
        "",
        |it| files::new_collection(it),
    ),
    (
        "object",
        "one item of a collection",
        CONTENT,
        files::new_object,
    ),
    (
        "view",
        "a query that publishes part of a collection",
        VIEWS,
        files::new_view,
    ),
    (
        "settings",
        "cuedeck.yaml: groups, rules and site values",
        "",
        files::open_settings,
    ),
    ("key", "what an HTTP caller signs in with", "", |it| {
        keys::add(it)
    }),
];

struct NewFile;

pub fn open(workspace: &Workspace) -> Response {
    let choice = |&(name, about, folder, form): &(&str, &str, &'static str, OpenForm)| {
        Choice::new((folder, form), name, about)
    };
    let here = workspace.cursor_path();
    let is_likely = |(folder, _): &(&str, _)| !folder.is_empty() && here.starts_with(folder);
    NewFile.open_at(KINDS.iter().map(choice).collect(), is_likely)
}

impl Menu for NewFile {
    type Value = (&'static str, OpenForm);

    fn title(&self) -> String {
        "Add to the library".to_owned()
    }

    fn pick(&mut self, (_, open_form): &Self::Value, workspace: &mut Workspace) -> Response {
        open_form(workspace)
    }
}
