//! Completion in the editor: what kind of word the cursor is in, and which words fit there.

use std::ops::Range;
use std::sync::LazyLock;

use ratatui::layout::Position;
use regex::Regex;

use crate::prompt::Syntax;
use crate::registry::Snapshot;
use crate::template::{WordKind, cms, vocabulary};
use crate::tui::command::Command;
use crate::tui::component::Message;
use crate::tui::widget::{Choice, Editor, Picker};
use crate::tui::workspace::{Document, Workspace};

/// How far from the cursor the start or the end of a tag is looked for.
const MAX_TAG_BYTES: usize = 2000;

pub struct Completion {
    pub picker: Picker<String>,
    /// The part of the editor's text that a choice replaces.
    range: Range<usize>,
    /// The user has not asked for, typed or selected anything, so Enter starts a new line.
    pub is_unprompted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wanted {
    Argument,
    Partial,
    /// The id of a "collection" or a "view".
    Content(&'static str),
    Word(WordKind),
    /// The start of an expression, where a guess would mostly be in the way.
    Anything,
}

/// What the text of an open tag can end with, tried in order. The last group is the word being typed.
static PATTERNS: LazyLock<Vec<(Regex, Option<Wanted>)>> = LazyLock::new(|| {
    let patterns = [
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
    patterns
        .into_iter()
        .filter_map(|(pattern, wanted)| Some((Regex::new(pattern).ok()?, wanted)))
        .collect()
});

/// What is being typed at the end of `before`, and where it starts.
fn context(syntax: Syntax, before: &str) -> Option<(Wanted, usize)> {
    let floor = before.floor_char_boundary(before.len().saturating_sub(MAX_TAG_BYTES));
    let last = |marks: [&str; 2]| {
        marks
            .iter()
            .filter_map(|mark| before[floor..].rfind(mark))
            .max()
    };
    let open = floor + last(["{{", "{%"]).filter(|open| Some(*open) > last(["}}", "%}"]))?;
    let tag = &before[open..];
    let (found, wanted) = PATTERNS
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
    let line = after[..after.floor_char_boundary(MAX_TAG_BYTES)]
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

fn candidates(snapshot: &Snapshot, document: &Document, wanted: Wanted) -> Vec<Choice<String>> {
    let folder = snapshot.folder_of(&document.source().path);
    let choice = |name: &str, detail: &str| Choice::new(name.to_owned(), name, detail);
    let words = |kinds: &[WordKind]| {
        (vocabulary(document.syntax()).iter())
            .filter(|word| kinds.contains(&word.kind))
            .map(|word| Choice::new(word.name.to_owned(), &word.signature, word.help))
            .collect()
    };
    match wanted {
        Wanted::Argument => (document.prompt().iter().flat_map(|it| &it.arguments))
            .map(|it| choice(&it.name, it.description.as_deref().unwrap_or_default()))
            .collect(),
        Wanted::Partial => (folder.partials().names())
            .map(|name| choice(name, ""))
            .collect(),
        Wanted::Content(kind) => (folder.targets().into_iter())
            .filter(|target| target.kind.to_string() == kind)
            .map(|target| choice(&target.id, kind))
            .collect(),
        Wanted::Word(kind) => words(&[kind]),
        Wanted::Anything => words(&[WordKind::Variable, WordKind::Function]),
    }
}

impl Completion {
    /// The words that fit at the cursor. Unless they were `requested`, only useful ones are offered.
    pub fn at_cursor(workspace: &Workspace, requested: bool) -> Option<Self> {
        let document = workspace.document()?;
        let (text, cursor) = (document.editor.text(), document.editor.cursor());
        let (wanted, start) = context(document.syntax(), &text[..cursor])?;
        let typed = text[start..cursor].to_lowercase();
        let range = start..cursor + rest_of_word(&text[cursor..]);
        let mut choices = candidates(&workspace.snapshot, document, wanted);
        choices.retain(|choice| choice.value.to_lowercase().contains(&typed));
        choices.sort_by_key(|choice| !choice.value.to_lowercase().starts_with(&typed));
        // Once a word is complete, Enter and Esc should mean what they do in the editor.
        let is_complete = choices.iter().any(|it| it.value == text[range.clone()]);
        let is_useful = requested || !(is_complete || wanted == Wanted::Anything);
        (is_useful && !choices.is_empty()).then(|| Self {
            picker: Picker::new(choices),
            range,
            is_unprompted: !requested && text[..cursor].ends_with([' ', '|', '{']),
        })
    }

    /// Moves the selection, and returns whether the message was one that does so.
    pub fn navigate(&mut self, message: Message) -> bool {
        let picker = &mut self.picker;
        match (message, message.list_step()) {
            (Message::Command(Command::NextField), _) => return false,
            (Message::Click(point), _) => {
                let before = picker.cursor.index;
                picker.cursor.click(point, picker.shown.len());
                if picker.cursor.index == before {
                    return false;
                }
            }
            (_, Some(step)) => picker.step(step),
            (_, None) => return false,
        }
        self.is_unprompted = false;
        true
    }

    /// Whether a point of the screen is on one of the choices.
    pub fn contains(&self, point: Position) -> bool {
        self.picker
            .cursor
            .clone()
            .click(point, self.picker.shown.len())
    }

    pub fn accept(&self, editor: &mut Editor) {
        if let Some(choice) = self.picker.selected() {
            editor.select(self.range.clone());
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
