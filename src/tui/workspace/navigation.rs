//! Goes from a piece of the preview to where it is written, and back again.

use std::path::{Path, PathBuf};

use super::{Pane, Workspace};
use crate::template::{ContentOrigin, Origin, TemplateId};
use crate::tui::command::Command;
use crate::tui::work::Section;

impl Workspace {
    /// `prompt` is the file that was rendered, and `offset` counts from the start of the section.
    pub fn go_to_source(&mut self, prompt: &Path, section: &Section, offset: usize) {
        let (piece, from) = (&section.piece, self.open_path().map(Path::to_owned));
        let folder = self.snapshot.folder_of(prompt);
        let place = piece.places.first();
        let path = match (&piece.origin, place.map(|place| &place.template)) {
            (Origin::Content(content), _) => folder.file_of(content).map(Path::to_owned),
            (Origin::Template, Some(TemplateId::Partial(name))) => {
                Some(folder.location().partial_path(name))
            }
            _ => Some(prompt.to_owned()),
        };
        let Some(path) = path.filter(|path| self.list.contains(path)) else {
            return self.warn(format!(
                "There is no file to open for {}",
                section.describe()
            ));
        };
        if Some(&path) != from.as_ref() {
            self.select(&path);
            let (name, key) = (path.display(), self.key(Command::Back));
            self.inform(format!("Opened {name}; {key} in the list goes back"));
            self.preview.last_jump = from.map(|from| (from, path));
        }
        self.focus.zoomed = false;
        let Some(document) = self.document_mut() else {
            return;
        };
        let at = match (&piece.origin, place) {
            (Origin::Argument(name), _) => {
                let mut declared = document.prompt().into_iter().flat_map(|it| &it.arguments);
                self.focus.argument = declared.position(|argument| argument.name == **name);
                return self.focus_pane(Pane::Arguments);
            }
            (Origin::Content(content), _) => field_offset(document.editor.text(), content),
            (Origin::Template, Some(place)) => {
                match place.template {
                    TemplateId::Prompt(slot) if slot != document.slot() => document.show(slot),
                    _ => {}
                }
                place.range.start + if piece.is_verbatim() { offset } else { 0 }
            }
            (Origin::Template, None) => 0,
        };
        let at = document.editor.text().floor_char_boundary(at);
        document.editor.select(at..at);
        match self.can_run(Command::Edit) {
            true => self.start_editing(),
            false => self.focus_pane(Pane::Body),
        }
    }

    /// Forgets the way back from a jump, once another file has been opened.
    pub fn forget_old_jump(&mut self) {
        if self.jump_origin().is_none() {
            self.preview.last_jump = None;
        }
    }

    /// The file that the open one was reached from, by way of its preview.
    pub fn jump_origin(&self) -> Option<PathBuf> {
        let (from, to) = self.preview.last_jump.as_ref()?;
        (self.open_path() == Some(to) && self.list.contains(from)).then(|| from.clone())
    }
}

/// Where a field's key is, in a YAML, JSON or Markdown file. One without a key is the body.
fn field_offset(text: &str, content: &ContentOrigin) -> usize {
    let Some(field) = &content.field else {
        return 0;
    };
    let is_key = |&(at, _): &(usize, &str)| {
        let after = text[at + field.len()..].trim_start_matches(['"', '\'', ' ']);
        after.starts_with(':')
            && !text[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_')
    };
    let key = text.match_indices(field.as_str()).find(is_key);
    let body = || text.find("\n---\n").map(|at| at + "\n---\n".len());
    key.map(|(at, _)| at).or_else(body).unwrap_or(0)
}
