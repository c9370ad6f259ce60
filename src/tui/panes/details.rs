//! The third pane: a prompt's arguments, the prompts that include a partial, or a file's keys.

use ratatui::layout::Rect;

use super::border;
use super::items::ItemList;
use crate::text::counted;
use crate::tui::command::Command::*;
use crate::tui::component::{Component, Keys, Message, Response};
use crate::tui::file_kind::FileKind;
use crate::tui::paint::{Canvas, abbreviate, extent, padded};
use crate::tui::theme::StyleRole::{Error, Muted, Text, Variable};
use crate::tui::widget::{Page, Step, Viewport};
use crate::tui::workspace::{Document, Pane, Workspace};

/// How many includers' names are compared when one is abbreviated.
const MAX_COMPARED: usize = 1000;

#[derive(Default)]
pub struct DetailsPane {
    arguments: ItemList,
    /// The scroll position of the key reference, and the kind of file that it describes.
    reference: (Viewport, FileKind),
}

fn kind(workspace: &Workspace) -> FileKind {
    let document = workspace.document();
    document.map(|it| it.source().kind).unwrap_or_default()
}

impl Component for DetailsPane {
    fn keys(&self, workspace: &Workspace) -> Keys {
        match kind(workspace) {
            FileKind::Prompt => self.arguments.keys(workspace),
            FileKind::Partial => Keys::browsing(&[Down, Open, Edit, Rename, Persona])
                .labels(&[(Down, "preview each"), (Open, "open the prompt")]),
            _ => border::main_keys(workspace),
        }
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        let kind = kind(workspace);
        if kind != self.reference.1 {
            self.reference = (Viewport::default(), kind);
        }
        match kind {
            FileKind::Prompt => self.arguments.handle(message, workspace),
            FileKind::Partial => choose_includer(message, workspace),
            _ => Response::moving(message.list_step(), |step| {
                self.reference.0.scroll(&reference(kind).text, step)
            }),
        }
    }

    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        match (workspace.document(), kind(workspace)) {
            (None, _) | (_, FileKind::Prompt) => {
                return self.arguments.draw(canvas, workspace, area);
            }
            (Some(document), FileKind::Partial) => {
                draw_includers(canvas, workspace, document, area)
            }
            (_, kind) => {
                let inside =
                    border::draw(canvas, workspace, Pane::Arguments, area, "Reference", &[]);
                let (page, viewport) = (reference(kind), &self.reference.0);
                let rows = canvas.text(padded(inside), &page.text, viewport, &[&page.marks]);
                canvas.scrollbar(inside, extent(&rows), page.text.len());
            }
        }
        area
    }
}

fn choose_includer(message: Message, workspace: &mut Workspace) -> Response {
    let step = match (message, workspace.includer()) {
        (Message::Command(Open), Some(entry)) => {
            workspace.select(&entry.path.clone());
            workspace.focus_pane(Pane::List);
            return Response::Handled;
        }
        (Message::Click(_) | Message::Refresh, _) => Some(Step::Rows(0)),
        _ => message.list_step(),
    };
    let count = workspace.includers().len();
    Response::moving(step, |step| {
        workspace.with_document(|document| match message {
            Message::Click(point) => _ = document.includer.click(point, count),
            _ => document.includer.step(step, count),
        })
    })
}

fn draw_includers(canvas: &mut Canvas, workspace: &Workspace, partial: &Document, area: Rect) {
    let includers = workspace.includers();
    let inside = border::draw(canvas, workspace, Pane::Arguments, area, "Included by", &[]);
    if includers.is_empty() {
        let hint = format!("No prompt has {{% include \"{}\" %}} yet.", partial.name());
        return canvas.page(padded(inside), &Page::of(hint, Muted));
    }
    let fails = |index: usize| workspace.is_failing(&includers[index]);
    let failing = match (0..includers.len()).filter(|index| fails(*index)).count() {
        0 => String::new(),
        count => format!("{count} failing of "),
    };
    let count = counted(includers.len(), "prompt");
    canvas.caption(area, &[(&failing, Error), (&count, Muted)]);
    let similar = &includers[..includers.len().min(MAX_COMPARED)];
    let draw = |canvas: &mut Canvas, index: usize, mut line| {
        if fails(index) {
            canvas.write_right(&mut line, &[(" !", Error)]);
        }
        let count = |prefix: &str| {
            similar
                .iter()
                .filter(|it| it.name.starts_with(prefix))
                .count()
        };
        let name = abbreviate(&includers[index].name, line.width, count);
        canvas.write(line, &[(&name, Text)]);
    };
    let focused = workspace.has_focus(Pane::Arguments);
    canvas.list(inside, &partial.includer, includers.len(), focused, draw);
}

/// The keys that a kind of file takes, each with a sample value.
fn reference(kind: FileKind) -> Page {
    let keys: &[(&str, &str)] = match kind {
        FileKind::Settings => &[
            ("groups", "{editors: [blog], staff: all}"),
            ("rules", "[{path: \"team/**\", access: authenticated}]"),
            ("site", "{displayName: Acme, timezone: UTC}"),
            ("server", "{require_auth: true}"),
        ],
        FileKind::Collection => &[
            ("access", "public, authenticated or admin"),
            ("fields", "[id, title] keeps only these"),
            ("hidden_fields", "[phone] removes these"),
            ("label", "Post"),
        ],
        FileKind::View => &[
            ("access", "public, authenticated or admin"),
            ("collection", "blog"),
            ("where", "{tier: {le: 2}, tag: news}"),
            ("sort", "[-date, title]"),
            ("limit", "10"),
            ("fields", "[id, title]"),
        ],
        FileKind::SkillFile | FileKind::Binary => {
            return Page::of(
                "It is served as it is, to those who get its skill. Link to it from SKILL.md.",
                Muted,
            );
        }
        _ => &[
            ("title", "or any other field"),
            ("draft", "true shows it only to admin"),
            ("access", "authenticated or admin"),
        ],
    };
    let mut page = Page::default();
    for (key, sample) in keys {
        page.line(format!("{key}: "), Variable).push(sample, Muted);
    }
    page
}
