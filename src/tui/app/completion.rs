//! Completion in the editor: what kind of word the cursor is in, and which words fit there.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{App, Document, Overlay};
use crate::prompt::Syntax;
use crate::template::{WordKind, cms, vocabulary};
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Choice, Picker};

/// No tag that a person types is longer.
const LOOK_BACK: usize = 2000;

pub struct Completion {
    pub picker: Picker<String>,
    /// The part of the editor's text that a choice replaces.
    range: Range<usize>,
    /// Nothing was asked for, typed or chosen, and a line may well end here. Enter then ends it.
    pub is_guess: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wanted {
    Argument,
    Partial,
    /// The id of a collection or a view, by that word.
    Content(&'static str),
    Word(WordKind),
    /// The start of an expression, where a guess would mostly be in the way.
    Anything,
}

/// The ends that a tag can have so far, tried in order. The last group is the word being typed.
static ENDINGS: LazyLock<Vec<(Regex, Option<Wanted>)>> = LazyLock::new(|| {
    let endings = [
        (
            r#"\b(?:include|import|from)[\s(]*["']([^"']*)$"#,
            Some(Wanted::Partial),
        ),
        (
            r#"\bcms\.([\w.]+)\(\s*["']([^"']*)$"#,
            Some(Wanted::Content("")),
        ),
        (r#"^(?:[^"']|"[^"]*"|'[^']*')*(?:"[^"]*|'[^']*)()$"#, None),
        (r"(?:^|[^\w.])args\.(\w*)$", Some(Wanted::Argument)),
        (
            r"(?:^|[^\w.])cms\.([\w.]*)$",
            Some(Wanted::Word(WordKind::Cms)),
        ),
        (r"\|\s*(\w*)$", Some(Wanted::Word(WordKind::Filter))),
        (
            r"\bis\s+(?:not\s+)?(\w*)$",
            Some(Wanted::Word(WordKind::Test)),
        ),
        (r"^\{%[-+~]?\s+(\w*)$", Some(Wanted::Word(WordKind::Tag))),
        (r"[^\w.](\w*)$", Some(Wanted::Anything)),
    ];
    endings
        .into_iter()
        .filter_map(|(pattern, wanted)| Some((Regex::new(pattern).ok()?, wanted)))
        .collect()
});

/// What is being typed at the end of `before`, and where it starts.
fn context(syntax: Syntax, before: &str) -> Option<(Wanted, usize)> {
    let floor = before.floor_char_boundary(before.len().saturating_sub(LOOK_BACK));
    let last = |marks: [&str; 2]| {
        marks
            .iter()
            .filter_map(|mark| before[floor..].rfind(mark))
            .max()
    };
    let open = floor + last(["{{", "{%"]).filter(|open| Some(*open) > last(["}}", "%}"]))?;
    let tag = &before[open..];
    let (found, wanted) = ENDINGS
        .iter()
        .find_map(|(pattern, wanted)| Some((pattern.captures(tag)?, *wanted)))?;
    let wanted = match (syntax, wanted?) {
        (Syntax::Placeholders, Wanted::Anything) if tag.starts_with("{{") => Wanted::Argument,
        (Syntax::Jinja | Syntax::Twig, Wanted::Content(_)) => {
            Wanted::Content(cms::find(&found[1])?.parameters?.first()?)
        }
        (Syntax::Jinja | Syntax::Twig, wanted) => wanted,
        _ => return None,
    };
    Some((wanted, open + found.iter().last()??.start()))
}

/// How much of `after` belongs to the word being typed. In a tag that is still open none does:
/// what follows is the prompt's own text.
fn rest_of_word(after: &str) -> usize {
    let line = after[..after.floor_char_boundary(LOOK_BACK)]
        .lines()
        .next()
        .unwrap_or_default();
    let first = |marks: [&str; 2]| marks.iter().filter_map(|mark| line.find(mark)).min();
    let closed = first(["}}", "%}"])
        .is_some_and(|close| first(["{{", "{%"]).is_none_or(|open| close < open));
    let word = line
        .bytes()
        .take_while(|b| b.is_ascii_alphanumeric() || *b == b'_');
    if closed { word.count() } else { 0 }
}

impl App {
    fn candidates(&self, document: &Document, wanted: Wanted) -> Vec<Choice<String>> {
        let choice = |name: &str, detail: &str| Choice::new(name.to_owned(), name, detail);
        let words = |kinds: &[WordKind]| {
            let words = vocabulary(document.syntax())
                .iter()
                .filter(|word| kinds.contains(&word.kind));
            words
                .map(|word| Choice::new(word.name.to_owned(), &word.signature, word.help))
                .collect()
        };
        match wanted {
            Wanted::Argument => (document
                .prompt()
                .iter()
                .flat_map(|prompt| &prompt.arguments))
            .map(|argument| {
                choice(
                    &argument.name,
                    argument.description.as_deref().unwrap_or_default(),
                )
            })
            .collect(),
            Wanted::Partial => self
                .snapshot
                .partials()
                .names()
                .map(|name| choice(name, ""))
                .collect(),
            Wanted::Content(kind) => (self.snapshot.targets().into_iter())
                .filter(|target| target.kind.to_string() == kind)
                .map(|target| choice(&target.id, kind))
                .collect(),
            Wanted::Word(kind) => words(&[kind]),
            Wanted::Anything => words(&[WordKind::Variable, WordKind::Function]),
        }
    }

    /// The words that fit at the cursor.
    fn completions(&self, asked: bool) -> Option<Overlay> {
        let document = self.document()?;
        let (text, cursor) = (document.editor.text(), document.editor.cursor());
        let (wanted, start) = context(document.syntax(), &text[..cursor])?;
        let typed = text[start..cursor].to_lowercase();
        let rest = rest_of_word(&text[cursor..]);
        let mut choices = self.candidates(document, wanted);
        choices.retain(|choice| choice.value.to_lowercase().contains(&typed));
        choices.sort_by_key(|choice| !choice.value.to_lowercase().starts_with(&typed));
        // Once a word is whole, Enter and Esc should mean what they do in the editor.
        let whole = choices
            .iter()
            .any(|choice| choice.value == text[start..cursor + rest]);
        let welcome = asked || !(whole || wanted == Wanted::Anything);
        (welcome && !choices.is_empty()).then(|| {
            Overlay::Completion(Box::new(Completion {
                picker: Picker::new(choices),
                range: start..cursor + rest,
                is_guess: !asked && text[..cursor].ends_with([' ', '|', '{']),
            }))
        })
    }

    /// Offers completions after a key that `typed`, and takes them away after any other.
    pub(super) fn suggest(&mut self, typed: bool) {
        if self.editing && matches!(self.overlay, None | Some(Overlay::Completion(..))) {
            self.overlay = typed.then(|| self.completions(false)).flatten();
        }
    }

    pub(super) fn complete(&mut self) {
        self.edit();
        match self.completions(true) {
            Some(overlay) => self.overlay = Some(overlay),
            None => self.say(
                "Nothing to complete here; try it inside {{ }} or {% %}",
                StyleRole::Warning,
            ),
        }
    }

    pub(super) fn accept_completion(&mut self) {
        let Some(Overlay::Completion(completion)) = self.overlay.take() else {
            return;
        };
        let Completion { picker, range, .. } = *completion;
        if let (Some(choice), Some(editor)) = (picker.selected(), self.typed_text()) {
            editor.select(range);
            editor.insert(&choice.value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_an_open_tag_says_what_is_wanted() {
        for (text, expected) in [
            ("Hi {{ args.ti", Some((Wanted::Argument, "ti"))),
            (
                "{{ cms.collection.ob",
                Some((Wanted::Word(WordKind::Cms), "collection.ob")),
            ),
            (
                "{{ cms.object('bl",
                Some((Wanted::Content("collection"), "bl")),
            ),
            (
                "{% for r in cms.view.get(\"",
                Some((Wanted::Content("view"), "")),
            ),
            ("{{ x | up", Some((Wanted::Word(WordKind::Filter), "up"))),
            ("{% include \"ho", Some((Wanted::Partial, "ho"))),
            ("{%- end", Some((Wanted::Word(WordKind::Tag), "end"))),
            ("{{ \"see args.", None),
            ("{{ x }} then args.", None),
            ("{{ post.args.", None),
        ] {
            let found =
                context(Syntax::Jinja, text).map(|(wanted, start)| (wanted, &text[start..]));
            assert_eq!(found, expected, "{text}");
        }
        assert_eq!(
            context(Syntax::Placeholders, "{{ na"),
            Some((Wanted::Argument, 3))
        );
        assert_eq!(context(Syntax::Literal, "{{ args."), None);
    }
}
