//! An open file: its draft, the editor on one of its texts, and its trial values.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::diagnostic::Diagnostic;
use crate::format::Field;
use crate::prompt::{Argument, Example, Prompt, Slot, Syntax};
use crate::template::{self, Token};
use crate::tui::source::Source;
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Cursor, Editor, Mark};

const MAX_UNDO_STEPS: usize = 100;

pub struct Document {
    source: Source,
    /// The file as it is on disk now.
    saved: Option<Source>,
    /// The draft that was last queued for the state folder.
    pub autosaved: Option<Source>,
    /// Earlier versions of the draft, oldest first.
    history: Vec<Source>,
    slot: Slot,
    pub editor: Editor,
    highlights: Vec<Mark>,
    pub values: IndexMap<String, String>,
    /// The trial values that come from files in `_examples/`.
    pub files: IndexMap<String, String>,
    /// For a partial, which of the prompts that include it the preview shows.
    pub includer: Cursor,
    /// Whether it has an undo history or trial values, and so is kept while another is open.
    pub touched: bool,
}

impl Document {
    pub fn new(source: Source, saved: Option<Source>) -> Self {
        let example = source
            .prompt
            .as_ref()
            .and_then(|prompt| prompt.examples.first());
        let mut document = Self {
            values: example
                .map(|example| example.args.clone())
                .unwrap_or_default(),
            files: example.map(|it| it.files.clone()).unwrap_or_default(),
            source,
            saved,
            includer: Cursor::default(),
            autosaved: None,
            history: Vec::new(),
            slot: Slot::default(),
            editor: Editor::default(),
            highlights: Vec::new(),
            touched: false,
        };
        document.show(Slot::default());
        document
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn saved(&self) -> Option<&Source> {
        self.saved.as_ref()
    }

    pub fn prompt(&self) -> Option<&Prompt> {
        self.source.prompt.as_deref()
    }

    pub fn name(&self) -> String {
        let path = &self.source.path;
        let prompt = self
            .prompt()
            .or_else(|| self.saved.as_ref()?.prompt.as_deref());
        match prompt {
            Some(prompt) => prompt.name.to_string(),
            None => self
                .source
                .partial_name()
                .unwrap_or_else(|| path.display().to_string()),
        }
    }

    /// The example whose values the preview has.
    pub fn example(&self) -> Option<usize> {
        self.prompt()?
            .examples
            .iter()
            .position(|example| self.has_values_of(example))
    }

    pub fn has_values_of(&self, example: &Example) -> bool {
        example.args == self.values && example.files == self.files
    }

    pub fn take_values_of(&mut self, example: Example) {
        (self.values, self.files) = (example.args, example.files);
    }

    pub fn slot(&self) -> Slot {
        self.slot
    }

    pub fn highlights(&self) -> &[Mark] {
        &self.highlights
    }

    pub fn is_partial(&self) -> bool {
        self.source.partial_name().is_some()
    }

    pub fn is_code(&self) -> bool {
        self.source.format.is_none() && self.source.prompt.is_some()
    }

    pub fn is_dirty(&self) -> bool {
        !self
            .saved
            .as_ref()
            .is_some_and(|saved| self.source.matches(saved))
    }

    /// Whether the file has changed on disk since the draft began.
    pub fn is_stale(&self) -> bool {
        self.is_dirty() && self.source.base != self.saved.as_ref().and_then(|saved| saved.base)
    }

    /// Why this file can't hold a field.
    pub fn lacks(&self, field: Field) -> Option<&'static str> {
        self.source.format?.lacks(field)
    }

    /// The same reason, worded as the message for a command that can't run.
    pub fn why_unwritable(&self, field: Field) -> Option<String> {
        Some(format!("Not in this file: {}", self.lacks(field)?))
    }

    pub fn syntax(&self) -> Syntax {
        self.source.syntax()
    }

    /// Whether there is a text to edit. A prompt may have no messages, or only files.
    pub fn has_text(&self) -> bool {
        self.prompt()
            .is_none_or(|prompt| prompt.text(self.slot).is_some())
    }

    fn text(&self) -> &str {
        match self.prompt() {
            Some(prompt) => prompt.text(self.slot).unwrap_or_default(),
            None => &self.source.text,
        }
    }

    /// Puts a text in the editor: this one if the prompt has it, or else its first.
    pub fn show(&mut self, slot: Slot) {
        let first = self
            .prompt()
            .filter(|prompt| prompt.text(slot).is_none())
            .and_then(|prompt| prompt.texts().next());
        self.slot = first.map_or(slot, |(first, _)| first);
        self.editor = Editor::new(self.text());
        self.highlight();
    }

    /// Shows the text that is `by` texts from this one, wrapping around at the ends.
    pub fn show_next_text(&mut self, by: isize) {
        let texts = self.prompt().into_iter().flat_map(Prompt::texts);
        let slots: Vec<Slot> = texts.map(|(slot, _)| slot).collect();
        if let Some(at) = slots.iter().position(|slot| *slot == self.slot) {
            self.show(slots[(at as isize + by).rem_euclid(slots.len() as isize) as usize]);
        }
    }

    fn highlight(&mut self) {
        let (syntax, text, cursor) = (self.syntax(), self.editor.text(), self.editor.cursor());
        let mut tokens = template::highlight(syntax, text);
        // An unclosed tag would remove the highlighting from all the text after it.
        if tokens
            .iter()
            .any(|(range, token)| *token == Token::Error && range.start < cursor)
        {
            tokens = template::highlight(syntax, &text[..cursor]);
            let rest = template::highlight(syntax, &text[cursor..]).into_iter();
            tokens.extend(
                rest.map(|(range, token)| (range.start + cursor..range.end + cursor, token)),
            );
        }
        self.highlights = token_marks(tokens);
    }

    /// Copies what was typed in the editor into the draft.
    pub fn take_editor_text(&mut self) {
        let typed = self.editor.text();
        if typed == self.text() || !self.has_text() {
            return;
        }
        match &mut self.source.prompt {
            Some(prompt) => {
                if let Some(text) = Arc::make_mut(prompt).text_mut(self.slot) {
                    typed.clone_into(text);
                }
            }
            None => self.source.text = typed.into(),
        }
        self.touched = true;
        self.highlight();
    }

    /// Replaces the draft, with the editor's cursor and history kept where they can be.
    pub fn replace(&mut self, source: Source) {
        let same_view = self.source.prompt.is_some() == source.prompt.is_some();
        self.source = source;
        self.touched = true;
        if same_view && self.has_text() {
            let text = self.text().to_owned();
            self.editor.set_text(&text);
            self.highlight();
        } else {
            self.show(self.slot);
        }
    }

    pub fn set_prompt(&mut self, prompt: Prompt) {
        self.replace(Source {
            prompt: Some(Arc::new(prompt)),
            ..self.source.clone()
        });
    }

    /// Sets the arguments of a format in which the text's own placeholders declare them.
    pub fn set_implied_arguments(&mut self, arguments: &[Argument]) {
        let implied = self.lacks(Field::Arguments).is_some();
        if let Some(prompt) = self
            .source
            .prompt
            .as_mut()
            .filter(|prompt| implied && prompt.arguments != arguments)
        {
            Arc::make_mut(prompt).arguments = arguments.to_vec();
        }
    }

    /// Changes the model, as one step that can be reverted.
    pub fn change(&mut self, edit: impl FnOnce(&mut Prompt)) {
        if let Some(mut prompt) = self.prompt().cloned() {
            edit(&mut prompt);
            self.checkpoint();
            self.set_prompt(prompt);
        }
    }

    /// Changes the path of an unsaved draft to that of `moved`.
    pub fn move_to(&mut self, moved: Source) {
        for version in &mut self.history {
            version.path.clone_from(&moved.path);
        }
        self.autosaved = None;
        self.replace(moved);
    }

    pub fn checkpoint(&mut self) {
        if self.history.last() != Some(&self.source) {
            self.history.push(self.source.clone());
            self.history
                .drain(..self.history.len().saturating_sub(MAX_UNDO_STEPS));
        }
    }

    pub fn can_revert(&self) -> bool {
        self.history.iter().any(|version| *version != self.source)
    }

    pub fn revert(&mut self) {
        let current = self.source.clone();
        if let Some(version) =
            std::iter::from_fn(|| self.history.pop()).find(|version| *version != current)
        {
            self.replace(version);
        }
    }

    /// Goes back to the saved file. Reverting brings the draft back.
    pub fn discard(&mut self) {
        if let Some(saved) = self.saved.clone() {
            self.checkpoint();
            self.replace(saved);
        }
    }

    /// The draft has been written, and this is the file as it was read back.
    pub fn mark_saved(&mut self, saved: Source) {
        self.history
            .iter_mut()
            .for_each(|version| version.base = saved.base);
        let cursor = self.editor.cursor();
        self.take_saved(saved);
        // Some formats add a final newline, which must not move the cursor off a half-typed line.
        if self.editor.cursor() != cursor {
            self.editor.select(cursor..cursor);
        }
    }

    /// Updates the document from the file on disk. A draft is left alone, unless the file now
    /// matches it.
    pub fn sync(&mut self, saved: Option<Source>) {
        match saved {
            Some(saved) if Some(&saved) == self.saved.as_ref() => {}
            Some(saved) if !self.is_dirty() || self.source.matches(&saved) => {
                let cursor = self.editor.cursor();
                let first_example =
                    |source: &Source| Some(source.prompt.as_ref()?.examples.first()?.clone());
                if self.has_values_of(&first_example(&self.source).unwrap_or_default()) {
                    self.take_values_of(first_example(&saved).unwrap_or_default());
                }
                self.take_saved(saved);
                self.show(self.slot);
                self.editor.select(cursor..cursor);
            }
            saved => self.saved = saved,
        }
    }

    fn take_saved(&mut self, saved: Source) {
        // A file that is being edited as text stays open as text.
        let as_text = self.source.prompt.is_none() && self.is_dirty();
        let prompt = saved.prompt.clone().filter(|_| !as_text);
        self.replace(Source {
            prompt,
            ..saved.clone()
        });
        self.saved = Some(saved);
    }

    /// Where in the editor's text a finding is, if it is there.
    pub fn range_of(&self, finding: &Diagnostic) -> Option<Range<usize>> {
        if finding.file != self.source.path {
            return None;
        }
        match self.prompt() {
            Some(_) => finding
                .range
                .clone()
                .filter(|_| Slot::of(&finding.field) == Some(self.slot)),
            None => finding
                .position
                .as_ref()
                .map(|position| position.span.clone()),
        }
    }
}

/// The syntax highlighting of a text that is not being typed.
pub fn highlights(syntax: Syntax, text: &str) -> Vec<Mark> {
    token_marks(template::highlight(syntax, text))
}

fn token_marks(tokens: Vec<(Range<usize>, Token)>) -> Vec<Mark> {
    let mark = |(range, token)| Mark {
        range,
        role: token_role(token),
    };
    tokens.into_iter().map(mark).collect()
}

fn token_role(token: Token) -> StyleRole {
    match token {
        Token::Delimiter | Token::Keyword => StyleRole::Keyword,
        Token::Argument => StyleRole::Variable,
        Token::Error => StyleRole::Error,
        Token::Function => StyleRole::Function,
        Token::String | Token::Number => StyleRole::Literal,
        Token::Comment => StyleRole::Comment,
        Token::Variable | Token::Operator => StyleRole::Text,
    }
}
