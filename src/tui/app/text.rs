//! What every text field can do: paste, cut and copy, and open in the external editor.

use super::App;
use crate::prompt::Syntax;
use crate::tui::command::Command;
use crate::tui::component::Message;
use crate::tui::event::Effect;
use crate::tui::widget::Editor;
use crate::tui::workspace::Document;

impl App {
    /// The text being typed in the active component.
    pub(super) fn editor(&mut self) -> Option<&mut Editor> {
        let (component, workspace) = self.active_mut();
        component.editor(workspace)
    }

    pub(super) fn with_editor(&mut self, action: impl FnOnce(&mut Editor)) {
        if let Some(editor) = self.editor() {
            action(editor);
        }
    }

    /// A component that takes more than one line handles the paste itself.
    pub(super) fn paste(&mut self, text: &str) {
        if self.send(Message::Paste(text)) {
            return;
        }
        let key = self.workspace.key(Command::Edit);
        match self.editor() {
            Some(editor) => editor.insert(text.lines().next().unwrap_or_default()),
            None => self
                .workspace
                .warn(format!("Press {key} before pasting into the body")),
        }
    }

    pub(super) fn copy_selection(&mut self, cut: bool) {
        let selected = self.editor().and_then(|editor| editor.selected_text());
        match selected.map(str::to_owned) {
            Some(text) => {
                self.workspace.copy(text);
                self.with_editor(|it| if cut { it.insert("") } else { it.deselect() });
            }
            None if cut => self
                .workspace
                .warn("Nothing is selected; Shift and an arrow select"),
            None => self.run(Command::Back),
        }
    }

    /// The text for the external editor: a form's field, or else the body.
    fn external_text(&mut self) -> Option<&mut Editor> {
        match self.popup {
            Some(_) => self.editor(),
            None => Some(&mut self.workspace.document_mut()?.editor),
        }
    }

    pub(super) fn open_external_editor(&mut self) {
        let document = self.workspace.document().filter(|_| self.popup.is_none());
        let extension = document.map_or("txt".to_owned(), file_extension);
        if let Some(text) = self.external_text().map(|editor| editor.text().to_owned()) {
            self.workspace.external_editor_open = true;
            self.workspace
                .effects
                .push(Effect::EditText { text, extension });
        }
    }

    pub(super) fn finish_external_edit(&mut self, edited: Option<String>) {
        self.workspace.external_editor_open = false;
        let (Some(edited), Some(editor)) = (edited, self.external_text()) else {
            return;
        };
        let (old, text) = (editor.text(), edited.replace("\r\n", "\n"));
        // Most editors add a final newline, which alone is not an edit.
        let only_newline_added = !old.ends_with('\n') && text.strip_suffix('\n') == Some(old);
        if old == edited || only_newline_added {
            return;
        }
        self.workspace.with_document(Document::checkpoint);
        if self.popup.is_some() {
            self.with_editor(Editor::select_all);
            self.paste(text.strip_suffix('\n').unwrap_or(&text));
        } else {
            self.workspace.with_document(|it| it.editor.set_text(&text));
        }
        self.after_input();
    }
}

/// The extension that makes an external editor highlight the document's text.
fn file_extension(document: &Document) -> String {
    let own = document.source().path.extension().unwrap_or_default();
    match (document.prompt(), document.syntax()) {
        (None, _) => own.to_string_lossy().into_owned(),
        (Some(_), syntax @ (Syntax::Jinja | Syntax::Twig)) => syntax.to_string(),
        (Some(_), _) => "md".to_owned(),
    }
}
