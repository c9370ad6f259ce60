//! Editing the open document: the clipboard, find, the user's own editor, and one-key fixes.

use std::ops::Range;

use super::{App, Document, Effect, Overlay, Pane};
use crate::prompt::{Argument, Syntax};
use crate::template::Template;
use crate::tui::command::Command;
use crate::tui::theme::StyleRole;
use crate::tui::widget::Editor;
use crate::tui::work::finder;

/// Where `words` stand in `text`, in any letter case.
pub fn matches_in(text: &str, words: &str) -> Vec<Range<usize>> {
    finder(words)
        .iter()
        .flat_map(|pattern| pattern.find_iter(text))
        .map(|found| found.range())
        .collect()
}

impl App {
    pub(super) fn edit(&mut self) {
        if !self.editing {
            self.document_mut()
                .into_iter()
                .for_each(Document::checkpoint);
        }
        self.pane = Pane::Body;
        self.editing = true;
    }

    pub(super) fn with_text(&mut self, action: impl FnOnce(&mut Editor)) {
        if let Some(editor) = self.typed_text() {
            action(editor);
        }
        self.suggest(false);
    }

    pub(super) fn new_line(&mut self) {
        match &self.overlay {
            Some(Overlay::Form(form, _)) if form.takes_lines() => self.paste("\n"),
            None | Some(Overlay::Completion(..)) => self.paste("\n"),
            Some(_) => self.confirm(),
        }
    }

    pub(super) fn copy(&mut self, text: String) {
        self.say(
            format!("Copied {} characters", text.chars().count()),
            StyleRole::Good,
        );
        self.clipboard.clone_from(&text);
        self.effects.push(Effect::Copy(text));
    }

    pub(super) fn copy_selection(&mut self, cut: bool) {
        match self
            .typed_text()
            .and_then(|editor| editor.selected_text())
            .map(str::to_owned)
        {
            Some(text) => {
                self.copy(text);
                self.with_text(|editor| {
                    if cut {
                        editor.insert("")
                    } else {
                        editor.deselect()
                    }
                });
            }
            None if cut => self.say(
                "Nothing is selected; Shift and an arrow select",
                StyleRole::Warning,
            ),
            None if matches!(self.overlay, Some(Overlay::Form(..))) => self.cancel_form(),
            None => self.run(Command::Back),
        }
    }

    pub(super) fn turn_text(&mut self, by: isize) {
        let Some(document) = self.document_mut() else {
            return;
        };
        let slots: Vec<_> = document
            .prompt()
            .iter()
            .flat_map(|prompt| prompt.texts())
            .map(|(slot, _)| slot)
            .collect();
        if let Some(at) = slots.iter().position(|slot| *slot == document.slot()) {
            document.show(slots[(at as isize + by).rem_euclid(slots.len() as isize) as usize]);
        }
    }

    pub(super) fn open_find(&mut self) {
        self.edit();
        let Some(editor) = self.typed_text() else {
            return;
        };
        let start = editor
            .selection()
            .map_or(editor.cursor(), |selection| selection.start);
        let mut query = Editor::new(
            editor
                .selected_text()
                .and_then(|text| text.lines().next())
                .unwrap_or_default(),
        );
        query.select_all();
        self.overlay = Some(Overlay::Find(query.into(), start));
    }

    /// Goes to the match that is `by` matches from the one at hand, round the ends.
    pub(super) fn find(&mut self, by: isize) {
        let Some(Overlay::Find(query, from)) = &mut self.overlay else {
            return;
        };
        let Some(document) = self
            .open
            .as_ref()
            .and_then(|path| self.documents.get_mut(path))
        else {
            return;
        };
        let found = matches_in(document.editor.text(), query.text());
        if !found.is_empty() {
            let at = found.partition_point(|range| range.start < *from) as isize;
            let start = found[(at + by).rem_euclid(found.len() as isize) as usize].start;
            document.editor.select(start..start);
            if by != 0 {
                *from = start;
            }
        }
    }

    /// The words that are marked in the body.
    pub fn sought(&self) -> &str {
        match &self.overlay {
            Some(Overlay::Find(query, _)) => query.text(),
            _ if self.list.in_text => self.list.typed.text().trim(),
            _ => "",
        }
    }

    /// Under a search of the prompts' text, shows the open prompt at its first match.
    pub(super) fn show_search_match(&mut self) {
        let words = self.sought().to_owned();
        let editing = self.editing;
        let Some(document) = self
            .document_mut()
            .filter(|_| !editing && !words.is_empty())
        else {
            return;
        };
        let slot = document.prompt().and_then(|prompt| {
            prompt
                .texts()
                .find(|(_, text)| !matches_in(text, &words).is_empty())
        });
        if let Some(slot) = slot
            .map(|(slot, _)| slot)
            .filter(|slot| *slot != document.slot())
        {
            document.show(slot);
        }
        if let Some(first) = matches_in(document.editor.text(), &words).first() {
            document.editor.select(first.start..first.start);
        }
    }

    pub(super) fn hand_off(&mut self) {
        let ending = match self.document().filter(|_| self.overlay.is_none()) {
            Some(document) => match (document.prompt(), document.syntax()) {
                (None, _) => document
                    .source()
                    .path
                    .extension()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned(),
                (Some(_), syntax @ (Syntax::Jinja | Syntax::Twig)) => syntax.to_string(),
                (Some(_), _) => "md".to_owned(),
            },
            None => "txt".to_owned(),
        };
        if let Some(text) = self.handed_text().map(|editor| editor.text().to_owned()) {
            self.lent = true;
            self.effects.push(Effect::EditText { text, ending });
        }
    }

    fn handed_text(&mut self) -> Option<&mut Editor> {
        match self.overlay {
            Some(_) => self.typed_text(),
            None => Some(&mut self.document_mut()?.editor),
        }
    }

    pub(super) fn take_edited(&mut self, text: &str) {
        if self
            .handed_text()
            .is_some_and(|editor| editor.text() == text)
        {
            return;
        }
        let text = text.replace("\r\n", "\n");
        let in_form = self.overlay.is_some();
        self.document_mut()
            .into_iter()
            .for_each(Document::checkpoint);
        let Some(editor) = self.handed_text() else {
            return;
        };
        // Most editors end the last line, whether or not it was ended before.
        let ended = editor.text().ends_with('\n');
        if !ended && text.strip_suffix('\n') == Some(editor.text()) {
            return;
        }
        if in_form {
            editor.select_all();
            self.paste(text.strip_suffix('\n').unwrap_or(&text));
        } else {
            editor.set_text(&text);
        }
        self.follow_typing();
    }

    pub(super) fn declare_used_arguments(&mut self) {
        let Some(prompt) = self.document().and_then(Document::prompt) else {
            return;
        };
        let mut missing: Vec<String> = Vec::new();
        for (_, text) in prompt.texts() {
            let template = Template::new(prompt.syntax, text, &[]);
            for name in template.analysis().arguments.keys() {
                if prompt.argument(name).is_none() && !missing.contains(name) {
                    missing.push(name.clone());
                }
            }
        }
        if missing.is_empty() {
            return self.say(
                "Every argument that the text uses is declared",
                StyleRole::Text,
            );
        }
        self.say(format!("Declared {}", missing.join(", ")), StyleRole::Good);
        self.change(|prompt| {
            prompt
                .arguments
                .extend(missing.into_iter().map(Argument::new))
        });
    }

    pub(super) fn use_twig(&mut self) {
        self.change(|prompt| prompt.syntax = Syntax::Twig);
        self.say("The syntax is now twig", StyleRole::Good);
    }

    pub(super) fn toggle_enabled(&mut self) {
        self.change(|prompt| prompt.enabled = !prompt.enabled);
        let enabled = self
            .document()
            .and_then(Document::prompt)
            .is_some_and(|prompt| prompt.enabled);
        let state = if enabled { "Enabled" } else { "Disabled" };
        self.say(
            format!("{state} in the draft; {} saves it", self.key(Command::Save)),
            StyleRole::Text,
        );
    }

    pub(super) fn change(&mut self, edit: impl FnOnce(&mut crate::prompt::Prompt)) {
        if let Some(document) = self.document_mut() {
            document.change(edit);
        }
    }

    pub(super) fn revert(&mut self) {
        self.document_mut().into_iter().for_each(Document::revert);
        self.clamp_items();
        self.say("Undid the last change", StyleRole::Text);
    }
}
