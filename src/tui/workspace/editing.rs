//! Changes to the open document that no one pane owns: undo, one-key fixes, and the clipboard.

use std::ops::Range;

use indexmap::IndexMap;

use super::{Document, Pane, Workspace};
use crate::prompt::{Argument, Prompt, Syntax};
use crate::template::Template;
use crate::tui::command::Command;
use crate::tui::event::Effect;
use crate::tui::theme::StyleRole;
use crate::tui::work::search_pattern;

/// Where `words` occur in `text`, ignoring case.
pub fn find_all(text: &str, words: &str) -> Vec<Range<usize>> {
    let ranges = |pattern: regex::Regex| pattern.find_iter(text).map(|it| it.range()).collect();
    search_pattern(words).map(ranges).unwrap_or_default()
}

impl Workspace {
    pub fn with_document(&mut self, action: impl FnOnce(&mut Document)) {
        if let Some(document) = self.document_mut() {
            action(document);
        }
    }

    /// Changes the open prompt, as one step that can be undone.
    pub fn change_prompt(&mut self, edit: impl FnOnce(&mut Prompt)) {
        self.with_document(|document| document.change(edit));
    }

    pub fn start_editing(&mut self) {
        if !self.focus.editing {
            self.with_document(Document::checkpoint);
        }
        self.focus.pane = Pane::Body;
        self.focus.editing = true;
    }

    pub fn copy(&mut self, text: String) {
        let count = text.chars().count();
        self.notify(format!("Copied {count} characters"), StyleRole::Good);
        self.clipboard.clone_from(&text);
        self.effects.push(Effect::Copy(text));
    }

    /// During a text search, shows the open prompt at its first match.
    pub(super) fn show_search_match(&mut self) {
        let words = self.list.searched_text().to_owned();
        if !self.focus.editing && !words.is_empty() {
            self.with_document(|document| {
                let mut texts = document.prompt().into_iter().flat_map(Prompt::texts);
                let found = texts.find(|(_, text)| !find_all(text, &words).is_empty());
                let slot = found.map_or(document.slot(), |(slot, _)| slot);
                drop(texts);
                if slot != document.slot() {
                    document.show(slot);
                }
                if let Some(first) = find_all(document.editor.text(), &words).first() {
                    document.editor.select(first.start..first.start);
                }
            });
        }
    }

    pub fn declare_used_arguments(&mut self) {
        let Some(prompt) = self.prompt() else {
            return;
        };
        // An argument is required unless some text allows for its absence.
        let mut missing = IndexMap::<String, bool>::new();
        for (_, text) in prompt.texts() {
            let template = Template::new(prompt.syntax, text, &[]);
            let used = template.analysis().arguments.iter();
            for (name, used) in used.filter(|(name, _)| prompt.argument(name).is_none()) {
                *missing.entry(name.clone()).or_insert(true) &= !used.is_optional;
            }
        }
        if missing.is_empty() {
            return self.inform("Every argument that the text uses is declared");
        }
        let describe = |(name, required): (&String, &bool)| {
            format!(
                "{name} ({})",
                if *required { "required" } else { "optional" }
            )
        };
        let names: Vec<String> = missing.iter().map(describe).collect();
        self.notify(format!("Declared {}", names.join(", ")), StyleRole::Good);
        let arguments = missing.into_iter().map(|(name, required)| Argument {
            required,
            ..Argument::new(name)
        });
        self.change_prompt(|prompt| prompt.arguments.extend(arguments));
    }

    pub fn use_twig(&mut self) {
        self.change_prompt(|prompt| prompt.syntax = Syntax::Twig);
        self.notify("The syntax is now twig", StyleRole::Good);
    }

    pub fn toggle_enabled(&mut self) {
        self.change_prompt(|prompt| prompt.enabled = !prompt.enabled);
        let enabled = self.prompt().is_some_and(|prompt| prompt.enabled);
        let state = if enabled { "Enabled" } else { "Disabled" };
        let key = self.key(Command::Save);
        self.inform(format!("{state} in the draft; {key} saves it"));
    }

    pub fn revert(&mut self) {
        self.with_document(Document::revert);
        self.inform("Undid the last change");
    }
}
