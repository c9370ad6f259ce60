//! A problem in a user's file: what is wrong, where, and what to do next.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::spelling;

/// The most findings that are listed for one file. A check may stop once it has found more.
pub const MAX_FINDINGS: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The stable name of a kind of problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[expect(clippy::enum_variant_names, reason = "users see these names")]
pub enum Code {
    Unreadable,
    Syntax,
    Limit,
    UnknownKey,
    BadValue,
    BadName,
    DuplicateName,
    Template,
    NeedsTwig,
    UnknownCall,
    MissingPartial,
    MissingAsset,
    FailedExample,
    Unwritable,
    OutsideLink,
    ArgumentName,
    UndeclaredArgument,
    UnusedArgument,
    UnknownVariable,
    EmptyCall,
    UnmatchedPlaceholder,
    DefaultNotAChoice,
    UnboundProvider,
    MissingDescription,
    MissingTarget,
    MissingContent,
    ClosedContent,
    UngrantedCollection,
    UnusedRule,
    UnusedAlias,
    SharedId,
    ShadowedCode,
    ShadowedPrompt,
    IgnoredSettings,
    PublicSecret,
    AccidentalPlaceholder,
    CutByComment,
    SkippedFile,
    SkillSpec,
    SkillSize,
    BrokenLink,
    HiddenText,
    Client,
    Adapted,
    Directive,
}

impl Code {
    pub fn severity(self) -> Severity {
        use Code::*;
        match self {
            Unreadable | Syntax | Limit | UnknownKey | BadValue | BadName | DuplicateName
            | Template | NeedsTwig | UnknownCall | MissingPartial | MissingAsset
            | FailedExample | Unwritable => Severity::Error,
            OutsideLink
            | ArgumentName
            | UndeclaredArgument
            | UnusedArgument
            | UnknownVariable
            | EmptyCall
            | UnmatchedPlaceholder
            | DefaultNotAChoice
            | UnboundProvider
            | MissingDescription
            | MissingTarget
            | MissingContent
            | ClosedContent
            | UngrantedCollection
            | UnusedRule
            | UnusedAlias
            | SharedId
            | ShadowedCode
            | ShadowedPrompt
            | IgnoredSettings
            | PublicSecret
            | AccidentalPlaceholder
            | CutByComment
            | SkippedFile
            | SkillSpec
            | SkillSize
            | BrokenLink
            | HiddenText
            | Client => Severity::Warning,
            Adapted | Directive => Severity::Note,
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Key(String),
    Index(usize),
}

/// The path to a value in a file, such as `arguments[0].name`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FieldPath(pub Vec<Step>);

impl FieldPath {
    pub fn key(mut self, key: &str) -> Self {
        self.0.push(Step::Key(key.to_owned()));
        self
    }

    pub fn index(mut self, index: usize) -> Self {
        self.0.push(Step::Index(index));
        self
    }
}

impl From<&str> for FieldPath {
    fn from(key: &str) -> Self {
        Self::default().key(key)
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (n, step) in self.0.iter().enumerate() {
            match step {
                Step::Key(key) if n == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

/// A place in a file. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    /// The bytes of the file's text that are at fault.
    pub span: Range<usize>,
}

impl Position {
    pub fn new(text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let before = &text[..start];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        Self {
            line: memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1,
            column: before[line_start..].chars().count() + 1,
            span: start..text.ceil_char_boundary(span.end.max(start)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// Relative to the library.
    pub file: PathBuf,
    pub field: FieldPath,
    /// Bytes within the field's own text, where the problem is narrower than the field.
    pub range: Option<Range<usize>>,
    pub position: Option<Position>,
    pub message: String,
    pub hint: Option<String>,
}

impl Diagnostic {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            severity: code.severity(),
            code,
            file: PathBuf::new(),
            field: FieldPath::default(),
            range: None,
            position: None,
            message: message.into(),
            hint: None,
        }
    }

    pub fn in_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.file = file.into();
        self
    }

    pub fn at(mut self, field: impl Into<FieldPath>) -> Self {
        self.field = field.into();
        self
    }

    pub fn within(mut self, range: impl Into<Option<Range<usize>>>) -> Self {
        self.range = range.into();
        self
    }

    pub fn spanning(mut self, text: &str, span: Range<usize>) -> Self {
        self.position = Some(Position::new(text, span));
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Hints at the candidate nearest to `word`, if one is near enough to be what was meant.
    pub fn suggest<'a>(
        mut self,
        word: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        if let Some(meant) = spelling::suggestion(word, candidates) {
            self.hint = Some(format!("did you mean `{meant}`?"));
        }
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn line_and_column(&self) -> (usize, usize) {
        self.position
            .as_ref()
            .map_or((1, 1), |at| (at.line, at.column))
    }
}

/// One line: `file:line:column: severity[code]: message (hint)`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.file.as_os_str().is_empty() {
            let (line, column) = self.line_and_column();
            write!(f, "{}:{line}:{column}: ", slash_path(&self.file))?;
        }
        write!(f, "{}[{}]: {}", self.severity, self.code, self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, " ({hint})"))
    }
}

impl std::error::Error for Diagnostic {}

/// A path with `/` between its parts, so that findings and JSON are the same on every system.
pub fn slash_path(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Text that is safe to send to a terminal: control codes other than newline and tab, and the
/// marks that reorder a line, each become one visible character.
pub fn printable(text: &str) -> Cow<'_, str> {
    fn replacement_for(c: char) -> Option<char> {
        match c {
            '\n' | '\t' => None,
            '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)),
            '\x7f' => Some('␡'),
            '\u{80}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some('�'),
            _ => None,
        }
    }
    if text.chars().all(|c| replacement_for(c).is_none()) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|c| replacement_for(c).unwrap_or(c))
        .collect()
}

/// Like [`printable`], but each newline and tab becomes a space.
pub fn printable_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        let position = Position::new("a\néé x", 7..8);
        assert_eq!((position.line, position.column), (2, 4));
    }

    #[test]
    fn control_codes_become_visible() {
        assert_eq!(printable("a\x1b[2J\r\u{9b}\tb\n"), "a␛[2J␍�\tb\n");
    }
}
