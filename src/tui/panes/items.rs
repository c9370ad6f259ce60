//! The lists inside a prompt, which share their keys: the arguments pane, and the popups for
//! messages and examples. Each list ends in a row that adds to it.

use ratatui::layout::Rect;

use super::border;
use crate::format::Field;
use crate::prompt::{self, Argument, Content, Example, Part, Prompt, Slot};
use crate::tui::command::Command::{self, *};
use crate::tui::command::Scope;
use crate::tui::component::{Component, Keys, Message, Response};
use crate::tui::paint::{Canvas, dialog, padded, widest};
use crate::tui::popups::forms;
use crate::tui::theme::StyleRole::{self, Accent, Muted, Text, Warning};
use crate::tui::widget::{Cursor, Page, Step};
use crate::tui::workspace::{Document, Pane, Workspace};

/// An item's name, its kind and its content.
type Cells = [(String, StyleRole); 3];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ItemKind {
    #[default]
    Arguments,
    Messages,
    Examples,
}

#[derive(Default)]
pub struct ItemList {
    kind: ItemKind,
    cursor: Cursor,
}

impl Component for ItemList {
    fn keys(&self, workspace: &Workspace) -> Keys {
        let mut keys = Keys::browsing(&[Open, Add, Remove, Role, Raise, Lower, Revert, Save])
            .scopes(&[Scope::Items, Scope::Move, Scope::Browse, Scope::Anywhere]);
        keys.hints
            .retain(|it| self.why_unavailable(*it, workspace).is_none());
        match self.kind {
            _ if workspace.list.is_library_empty() => border::main_keys(workspace),
            ItemKind::Arguments => keys,
            ItemKind::Messages => keys.pinned(&[Back]),
            ItemKind::Examples => {
                keys.hints.splice(1..1, [Edit, RunExamples]);
                keys.pinned(&[Back]).labels(&[(Open, "use")])
            }
        }
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        let is_pane = self.kind == ItemKind::Arguments;
        let rows = workspace.prompt().map_or(0, |it| self.len(it) + 1);
        match message {
            Message::Command(Revert) => return Response::KeepOpen,
            Message::Command(Open) if workspace.list.is_library_empty() => {
                return Response::Ignored;
            }
            Message::Command(command)
                if command == Open || command.spec().scope == Scope::Items =>
            {
                return self.run(command, workspace);
            }
            Message::Command(Edit) if self.kind == ItemKind::Examples => {
                return self.run(Edit, workspace);
            }
            Message::Click(point) => {
                let (before, had_focus) = (
                    self.cursor.index,
                    !is_pane || workspace.has_focus(Pane::Arguments),
                );
                if self.cursor.click(point, rows) && self.cursor.index == before && had_focus {
                    return self.run(Open, workspace);
                }
            }
            Message::FileChanged if !is_pane => return Response::Close,
            Message::Refresh => {
                let requested = workspace.focus.argument.take_if(|_| is_pane);
                self.cursor.index = requested.unwrap_or(self.cursor.index);
                self.cursor.step(Step::Rows(0), rows);
            }
            _ => return Response::moving(message.list_step(), |step| self.cursor.step(step, rows)),
        }
        Response::Handled
    }

    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        let (title, rows): (&str, Vec<Cells>) = match (self.kind, workspace.prompt()) {
            (ItemKind::Messages, Some(prompt)) => (
                "Messages",
                (1..).zip(&prompt.messages).map(message_cells).collect(),
            ),
            (ItemKind::Examples, Some(prompt)) => (
                "Examples",
                (1..).zip(&prompt.examples).map(example_cells).collect(),
            ),
            _ => return self.draw_arguments(canvas, workspace, area),
        };
        let area = dialog::centered(area, 76, rows.len().min(50) as u16 + 3);
        let inside = dialog::frame(
            canvas,
            area,
            &format!("{title} · {}", workspace.open_name()),
        );
        self.draw_table(canvas, inside, &rows, workspace.document());
        area
    }
}

impl ItemList {
    /// Opens the list as a popup, on the message or the example that is in use.
    pub fn open(kind: ItemKind, workspace: &Workspace) -> Response {
        let index = workspace.document().and_then(|document| match kind {
            ItemKind::Messages => Some(document.slot().message),
            _ => document.example(),
        });
        let cursor = Cursor::at(index.unwrap_or(0));
        Response::open(Self { kind, cursor })
    }

    fn field(&self) -> Field {
        match self.kind {
            ItemKind::Arguments => Field::Arguments,
            ItemKind::Messages => Field::Messages,
            ItemKind::Examples => Field::Examples,
        }
    }

    fn len(&self, prompt: &Prompt) -> usize {
        match self.kind {
            ItemKind::Arguments => prompt.arguments.len(),
            ItemKind::Messages => prompt.messages.len(),
            ItemKind::Examples => prompt.examples.len(),
        }
    }

    fn why_unavailable(&self, command: Command, workspace: &Workspace) -> Option<String> {
        workspace
            .why_unavailable(command)
            .or_else(|| match command {
                Role if self.kind != ItemKind::Messages => Some("Only a message has a role".into()),
                Add | Edit | Remove | Raise | Lower | Role => {
                    workspace.document()?.why_unwritable(self.field())
                }
                _ => None,
            })
    }

    fn run(&mut self, command: Command, workspace: &mut Workspace) -> Response {
        let (index, len) = (
            self.cursor.index,
            workspace.prompt().map_or(0, |it| self.len(it)),
        );
        let command = if command == Open && index >= len {
            Add
        } else {
            command
        };
        // Opening an argument edits it, so it has the same preconditions as adding one.
        let edits_argument = command == Open && self.kind == ItemKind::Arguments;
        if let Some(reason) =
            self.why_unavailable(if edits_argument { Add } else { command }, workspace)
        {
            workspace.warn(reason);
            return Response::Handled;
        }
        match (command, self.kind) {
            (Add, ItemKind::Arguments) => {
                self.cursor.index = len;
                return forms::argument::open(workspace, None);
            }
            (Add, ItemKind::Messages) => {
                workspace.change_prompt(add_message);
                return edit_message(workspace, len);
            }
            (Add, ItemKind::Examples) => return forms::values::open_example(workspace, None),
            (Edit, _) if index < len => {
                use_example(workspace, index);
                return forms::values::open_example(workspace, Some(index));
            }
            (Open, ItemKind::Arguments) => return forms::argument::open(workspace, Some(index)),
            (Open, ItemKind::Messages) => return edit_message(workspace, index),
            (Open, ItemKind::Examples) => return use_example(workspace, index),
            _ if index >= len => {}
            (Remove, ItemKind::Messages) if len == 1 => {
                workspace.warn("A prompt needs at least one message")
            }
            (Remove, _) => self.remove(workspace, len),
            (Raise, _) if index > 0 => self.swap_with(workspace, index - 1),
            (Lower, _) if index + 1 < len => self.swap_with(workspace, index + 1),
            (Role, _) => workspace.change_prompt(|prompt| {
                prompt.messages[index].role = other_role(prompt.messages[index].role);
            }),
            _ => {}
        }
        Response::Handled
    }

    fn remove(&mut self, workspace: &mut Workspace, len: usize) {
        let index = self.cursor.index;
        workspace.change_prompt(|prompt| match self.kind {
            ItemKind::Arguments => {
                let removed = prompt.arguments.remove(index);
                for example in &mut prompt.examples {
                    example.args.shift_remove(&removed.name);
                    example.files.shift_remove(&removed.name);
                }
            }
            ItemKind::Messages => drop(prompt.messages.remove(index)),
            ItemKind::Examples => drop(prompt.examples.remove(index)),
        });
        self.select(workspace, index.min(len.saturating_sub(2)));
        workspace.inform(format!("Removed; {} brings it back", workspace.key(Revert)));
    }

    fn swap_with(&mut self, workspace: &mut Workspace, to: usize) {
        let from = self.cursor.index;
        workspace.change_prompt(|prompt| match self.kind {
            ItemKind::Arguments => prompt.arguments.swap(from, to),
            ItemKind::Messages => prompt.messages.swap(from, to),
            ItemKind::Examples => prompt.examples.swap(from, to),
        });
        self.select(workspace, to);
    }

    /// After messages are reordered the editor is reloaded, since its undo history belongs to
    /// another text.
    fn select(&mut self, workspace: &mut Workspace, index: usize) {
        self.cursor.index = index;
        if self.kind == ItemKind::Messages {
            let slot = Slot {
                message: index,
                ..Slot::default()
            };
            workspace.with_document(|document| document.show(slot));
        }
    }

    fn draw_arguments(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        let inside = border::draw(canvas, workspace, Pane::Arguments, area, "Arguments", &[]);
        let Some(document) = workspace.document() else {
            return area;
        };
        let Some(prompt) = document.prompt() else {
            let reason = workspace.why_unavailable(Arguments).unwrap_or_default();
            canvas.page(padded(inside), &Page::of(reason, Muted));
            return area;
        };
        let example = document.example().map(|index| &prompt.examples[index].name);
        if let Some(name) = example.filter(|name| !name.is_empty()) {
            canvas.caption(area, &[("example: ", Muted), (name, Muted)]);
        }
        let cells = |argument| argument_cells(workspace, document, argument);
        let rows: Vec<Cells> = prompt.arguments.iter().map(cells).collect();
        let focused = workspace.has_focus(Pane::Arguments);
        if rows.is_empty() && !focused {
            let text = match document.lacks(Field::Arguments) {
                Some(reason) => format!("None: {reason}"),
                None if document.is_code() => "None".to_owned(),
                None => format!("None. Press {} to add one.", workspace.key(Arguments)),
            };
            canvas.page(padded(inside), &Page::of(text, Muted));
        }
        self.draw_table(canvas, inside, &rows, focused.then_some(document));
        area
    }

    /// The cursor and the row that adds an item are drawn only for a `focused` document.
    fn draw_table(
        &self,
        canvas: &mut Canvas,
        inside: Rect,
        rows: &[Cells],
        focused: Option<&Document>,
    ) {
        let last = focused.map(|document| match (document.lacks(self.field()), self.kind) {
            _ if document.is_code() => ("read-only", Muted),
            (Some(reason), _) => (reason, Muted),
            (None, ItemKind::Arguments) => ("+ add an argument", Accent),
            (None, ItemKind::Messages) => ("+ add a message", Accent),
            (None, ItemKind::Examples) => ("+ add an example", Accent),
        });
        let column = |index: usize| widest(rows.iter().map(|row| row[index].0.as_str())) + 2;
        let (names, kinds) = (column(0).min(inside.width / 2), column(1));
        // In a narrow pane, show the value instead of the type, unless the type column has a
        // warning.
        let is_narrow = inside.width < names + kinds + 14;
        let count = rows.len() + usize::from(last.is_some());
        let shown = self.cursor.place(inside, count);
        for (index, line) in shown.clone().zip(inside.rows()) {
            let is_selected = last.is_some() && index == self.cursor.index;
            canvas.row(line, is_selected, true, |canvas, mut line| {
                let Some([name, kind, value]) = rows.get(index) else {
                    canvas.write(line, last.as_slice());
                    return;
                };
                canvas.cell(&mut line, names, (&name.0, name.1));
                if !is_narrow || kind.1 == Warning {
                    canvas.cell(&mut line, kinds, (&kind.0, kind.1));
                }
                canvas.write(line, &[(&value.0, value.1)]);
            });
        }
        canvas.scrollbar(inside, shown, count);
    }
}

fn other_role(role: prompt::Role) -> prompt::Role {
    match role {
        prompt::Role::User => prompt::Role::Assistant,
        prompt::Role::Assistant => prompt::Role::User,
    }
}

fn add_message(prompt: &mut Prompt) {
    let last = prompt.messages.last();
    let role = last.map_or(prompt::Role::User, |last| other_role(last.role));
    let message = prompt::Message::new(role, Content::Text(String::new()));
    prompt.messages.push(message);
}

fn edit_message(workspace: &mut Workspace, index: usize) -> Response {
    let first_text = |prompt: &Prompt| {
        prompt
            .texts()
            .map(|(slot, _)| slot)
            .find(|slot| slot.message == index)
    };
    let Some(slot) = workspace.prompt().and_then(first_text) else {
        let key = workspace.key(Source);
        workspace.warn(format!(
            "This message has no text; {key} edits the whole file"
        ));
        return Response::Handled;
    };
    workspace.with_document(|document| document.show(slot));
    workspace.start_editing();
    Response::Close
}

fn use_example(workspace: &mut Workspace, index: usize) -> Response {
    if let Some(example) = workspace
        .prompt()
        .and_then(|it| it.examples.get(index).cloned())
    {
        workspace.preview_as(&example.caller());
        workspace.with_document(|document| {
            document.take_values_of(example);
            document.touched = true;
        });
    }
    Response::Close
}

fn argument_cells(workspace: &Workspace, document: &Document, argument: &Argument) -> Cells {
    let star = if argument.required { "*" } else { "" };
    let name = (format!("{}{star}", argument.name), StyleRole::Variable);
    let kind = if workspace.folder().unbound_provider(argument).is_some() {
        ("unchecked".to_owned(), Warning)
    } else if argument.choices.is_some() || !argument.sources.is_empty() {
        ("choice".to_owned(), Muted)
    } else {
        (argument.kind.to_string(), Muted)
    };
    let value = match (document.values.get(&argument.name), &argument.default) {
        _ if let Some(file) = document.files.get(&argument.name) => (format!("from {file}"), Text),
        (Some(value), _) => (excerpt(value), Text),
        (None, _) if argument.required => ("not given".to_owned(), StyleRole::Placeholder),
        (None, Some(default)) => (format!("({})", excerpt(default)), Muted),
        (None, None) => ("–".to_owned(), Muted),
    };
    [name, kind, value]
}

fn message_cells((number, message): (usize, &prompt::Message)) -> Cells {
    let summaries = message.items.iter().map(|item| match &item.content {
        Content::Text(text) => excerpt(text.trim()),
        other => {
            let origin = other.file().or(other.part(Part::Uri)).unwrap_or("data");
            format!("[{} {origin}]", other.kind())
        }
    });
    [
        (number.to_string(), Muted),
        (message.role.to_string(), Accent),
        (summaries.collect::<Vec<_>>().join(" "), Text),
    ]
}

fn example_cells((number, example): (usize, &Example)) -> Cells {
    let name = match example.name.as_str() {
        "" => format!("example {number}"),
        name => name.to_owned(),
    };
    let pair = |(name, value): (&String, &String)| format!("{name}={}", excerpt(value));
    let values: Vec<String> = example
        .args
        .iter()
        .chain(&example.files)
        .map(pair)
        .collect();
    let caller = example.caller().to_string();
    [(name, Text), (caller, Accent), (values.join("  "), Muted)]
}

/// The start of a text, cut to the most that a row can show.
fn excerpt(text: &str) -> String {
    text.chars().take(200).collect()
}
