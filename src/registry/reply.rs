//! The result of a request: the part that goes to the caller, and the part that only the owner
//! sees.

use std::borrow::Cow;

use rmcp::model::{ContentBlock, PromptMessage, ResourceContents};

use crate::access::Decision;
use crate::content::Miss;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug)]
pub struct Reply {
    pub result: Result<Rendered, Refusal>,
    pub trace: Trace,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rendered {
    pub description: Option<String>,
    pub messages: Vec<PromptMessage>,
}

impl Rendered {
    /// The text of all messages, joined by newlines. See [`Self::text_of`].
    pub fn text(&self) -> String {
        self.messages
            .iter()
            .map(|message| Self::text_of(&message.content))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Text as it is, and a line of summary for any other content.
    pub fn text_of(content: &ContentBlock) -> Cow<'_, str> {
        let size = |base64: &str| format!("{} bytes", base64.trim_end_matches('=').len() * 3 / 4);
        Cow::Owned(match content {
            ContentBlock::Text(it) => return it.text.as_str().into(),
            ContentBlock::Image(it) => format!("[image: {}, {}]", it.mime_type, size(&it.data)),
            ContentBlock::Audio(it) => format!("[audio: {}, {}]", it.mime_type, size(&it.data)),
            ContentBlock::ResourceLink(it) => format!("[link: {}, {}]", it.name, it.uri),
            ContentBlock::Resource(it) => match &it.resource {
                ResourceContents::TextResourceContents { uri, text, .. } => {
                    format!("[resource: {uri}]\n{text}")
                }
                ResourceContents::BlobResourceContents { uri, blob, .. } => {
                    format!("[resource: {uri}, {}]", size(blob))
                }
                _ => "[resource]".to_owned(),
            },
            _ => "[other content]".to_owned(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    /// The prompt is missing or hidden. A caller can't tell which.
    Unknown,
    BadArgument,
    Failed,
    /// The reply holds content that the client can't take.
    Unsupported,
    /// The quick budget ran out. This is not an error: retry with the full budget, on a worker
    /// thread.
    NeedsFullEffort,
}

/// The message is safe to give to the caller who asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub kind: RefusalKind,
    pub message: String,
}

impl Refusal {
    pub(super) fn new(kind: RefusalKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }

    /// The same for a prompt that is missing and one that is hidden.
    pub fn unknown() -> Self {
        Self::new(
            RefusalKind::Unknown,
            "unknown prompt: not found, or not open to this caller",
        )
    }

    pub(super) fn needs_full_effort() -> Self {
        Self::new(
            RefusalKind::NeedsFullEffort,
            "the request needs full effort",
        )
    }
}

/// Why rendering stopped.
pub(super) enum Stop {
    NeedsFullEffort,
    Fault(Box<Diagnostic>),
}

impl From<Diagnostic> for Stop {
    fn from(fault: Diagnostic) -> Self {
        Self::Fault(fault.into())
    }
}

/// What a preview used for a required value that was not given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placeholder {
    pub name: String,
    pub text: String,
}

/// Details of how a reply was produced. None of this is sent to the caller.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// `None` where there is no such prompt.
    pub decision: Option<Decision>,
    pub misses: Vec<Miss>,
    pub placeholders: Vec<Placeholder>,
    /// Why rendering failed, in full. `Snapshot::locate` gives it a line and column.
    pub fault: Option<Box<Diagnostic>>,
}
