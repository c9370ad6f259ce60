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

/// Each kind's name, what it is, and its form.
const KINDS: &[(&str, &str, OpenForm)] = &[
    ("prompt", "text that clients ask for", |it| {
        naming::new_prompt(it)
    }),
    ("skill", "a folder of instructions for an agent", |it| {
        naming::new_skill(it)
    }),
    (
        "skill file",
        "a reference or script in a skill",
        files::new_skill_file,
    ),
    ("partial", "text that several prompts include", |it| {
        files::new_partial(it)
    }),
    ("collection", "objects that prompts can print", |it| {
        files::new_collection(it)
    }),
    ("object", "one item of a collection", files::new_object),
    ("view", "a query over a collection", files::new_view),
    (
        "settings",
        "cuedeck.yaml: groups, rules and site values",
        files::open_settings,
    ),
    ("key", "what an HTTP caller signs in with", |it| {
        keys::add(it)
    }),
];

struct NewFile;

/// Opens on the kind that belongs where the cursor is.
pub fn open(workspace: &Workspace) -> Response {
    let likely = match workspace.cursor_path() {
        path if path.starts_with(PARTIALS) => "partial",
        path if path.starts_with(CONTENT) => "object",
        path if path.starts_with(VIEWS) => "view",
        _ if files::skill_at_cursor(workspace).is_some() => "skill file",
        _ => "prompt",
    };
    let choice = |&(name, about, form): &(&'static str, &str, OpenForm)| {
        Choice::new((name, form), name, about)
    };
    NewFile.open_at(KINDS.iter().map(choice).collect(), |(name, _)| {
        *name == likely
    })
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
