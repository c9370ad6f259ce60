//! A file as the workbench holds it: cheap to copy, to compare and to hand to another thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file_kind::{FileKind, skill_file};
use crate::diagnostic::Diagnostic;
use crate::format::encoding::{LastLine, decode};
use crate::format::{self, Format};
use crate::prompt::{Prompt, Syntax};
use crate::registry::{Draft, Entry, Fingerprint, Location, Snapshot};

const MAX_SKILL_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub path: PathBuf,
    pub location: Arc<Location>,
    pub kind: FileKind,
    /// The fingerprint of the saved file that this started from. `None` for a new file.
    pub base: Option<Fingerprint>,
    pub text: Arc<str>,
    /// `None` for any file but a prompt, and for a prompt that is defined in code.
    pub format: Option<Format>,
    /// The parsed prompt. If it is set, edits go to it, and `text` only supplies comments and
    /// layout.
    pub prompt: Option<Arc<Prompt>>,
}

impl Source {
    fn of(entry: &Entry) -> Self {
        Self {
            path: entry.path.clone(),
            location: entry.location.clone(),
            kind: FileKind::Prompt,
            base: entry.fingerprint(),
            text: entry.text.clone(),
            format: entry.format,
            prompt: entry.prompt.clone().map(Arc::new),
        }
    }

    /// The file that `snapshot` has at `path`.
    pub fn find(snapshot: &Snapshot, path: &Path) -> Option<Self> {
        match FileKind::at(snapshot, path) {
            FileKind::Prompt => snapshot.entry_at(path).map(|entry| Self::of(entry)),
            FileKind::SkillFile => Self::read_skill_file(snapshot, path),
            _ => (snapshot.text_of(path)).map(|text| Self::saved_text(snapshot, path, text)),
        }
    }

    /// A snapshot holds only the names of a skill's files, so this one is read from the disk.
    fn read_skill_file(snapshot: &Snapshot, path: &Path) -> Option<Self> {
        let (all, file) = skill_file(snapshot, path)?;
        let bytes = (file.size <= MAX_SKILL_FILE_BYTES).then(|| all.read(file).ok());
        Some(
            match bytes.flatten().map(|it| decode(&it, LastLine::AsWritten)) {
                Some((text, None)) => Self::saved_text(snapshot, path, &text),
                _ => Self {
                    kind: FileKind::Binary,
                    ..Self::saved_text(snapshot, path, "")
                },
            },
        )
    }

    fn saved_text(snapshot: &Snapshot, path: &Path, text: &str) -> Self {
        Self {
            base: Some(Fingerprint::of(text)),
            ..Self::text_file(snapshot, path.to_owned(), text)
        }
    }

    /// A file of the library that is edited as text.
    pub fn text_file(snapshot: &Snapshot, path: PathBuf, text: &str) -> Self {
        Self {
            location: snapshot.folder_of(&path).location().clone(),
            kind: FileKind::at(snapshot, &path),
            ..Self::plain(path, text)
        }
    }

    pub fn plain(path: PathBuf, text: &str) -> Self {
        Self {
            path,
            location: Arc::default(),
            kind: FileKind::default(),
            base: None,
            text: text.into(),
            format: None,
            prompt: None,
        }
    }

    /// Parses a draft's text as it would be parsed once saved.
    pub fn parse(snapshot: &Snapshot, draft: Draft) -> Self {
        let is_prompt = FileKind::at(snapshot, &draft.path) == FileKind::Prompt;
        let found = is_prompt
            .then(|| Self::find(&snapshot.with_draft(&draft), &draft.path))
            .flatten();
        Self {
            base: draft.base,
            ..found.unwrap_or_else(|| Self::text_file(snapshot, draft.path, &draft.text))
        }
    }

    /// The text that a save would write. This takes time in proportion to the file.
    pub fn draft(&self) -> Result<Draft, Diagnostic> {
        let text = match (self.format, &self.prompt) {
            (Some(format), Some(prompt)) => {
                format::write(format, self.location.local(&self.path), &self.text, prompt)
                    .map_err(|problem| problem.in_file(&self.path))?
            }
            _ => self.text.to_string(),
        };
        Ok(Draft {
            path: self.path.clone(),
            base: self.base,
            text,
        })
    }

    /// The name that `include` knows this by, if it is a partial.
    pub fn partial_name(&self) -> Option<String> {
        self.location.partial_name(&self.path)
    }

    /// The template syntax of the text that is edited.
    pub fn syntax(&self) -> Syntax {
        match &self.prompt {
            Some(prompt) => prompt.syntax,
            None if self.partial_name().is_none() => Syntax::Literal,
            None if self.path.extension().is_some_and(|it| it == "twig") => Syntax::Twig,
            None => Syntax::Jinja,
        }
    }

    /// Each text that can be edited.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let own = self
            .prompt
            .iter()
            .flat_map(|prompt| prompt.texts())
            .map(|(_, text)| text);
        own.chain(self.prompt.is_none().then_some(&*self.text))
    }

    /// Whether saving this over `saved` would change nothing.
    pub fn matches(&self, saved: &Self) -> bool {
        self.text == saved.text && (self.prompt.is_none() || self.prompt == saved.prompt)
    }
}
