//! Rewrites a reply's messages into an equivalent form that a client accepts.

use rmcp::model::{ContentBlock, PromptMessage, ProtocolVersion, ResourceContents, Role};

use super::client::Kind;

const USER_HEADING: &str = "[user]";
const ASSISTANT_HEADING: &str = "[assistant]";

impl Kind {
    /// `None` for text.
    pub(super) fn of(content: &ContentBlock) -> Option<Self> {
        Some(match content {
            ContentBlock::Image(_) => Self::Image,
            ContentBlock::Audio(_) => Self::Audio,
            ContentBlock::ResourceLink(_) => Self::Link,
            ContentBlock::Resource(it) => match it.resource {
                ResourceContents::TextResourceContents { .. } => Self::TextResource,
                _ => Self::BinaryResource,
            },
            _ => return None,
        })
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Image => "image",
            Self::Audio => "audio",
            Self::TextResource => "resource",
            Self::BinaryResource => "binary resource",
            Self::Link => "resource_link",
        }
    }

    /// The first MCP revision that supports this kind of content.
    pub(super) fn since(self) -> ProtocolVersion {
        match self {
            Self::Audio => ProtocolVersion::V_2025_03_26,
            Self::Link => ProtocolVersion::V_2025_06_18,
            _ => ProtocolVersion::V_2024_11_05,
        }
    }
}

/// A link or an embedded text, as text. Other content has no such form.
pub(super) fn as_text(content: &ContentBlock) -> Option<String> {
    match content {
        ContentBlock::ResourceLink(link) => {
            let parts = [Some(&link.name), link.title.as_ref(), Some(&link.uri)];
            let parts: Vec<&str> = parts.into_iter().flatten().map(String::as_str).collect();
            let description = (link.description.as_ref()).map(|text| format!("\n{text}"));
            let description = description.unwrap_or_default();
            Some(format!("[link: {}]{description}", parts.join(", ")))
        }
        ContentBlock::Resource(it) => match &it.resource {
            ResourceContents::TextResourceContents { uri, text, .. } => {
                let text = text.strip_suffix('\n').unwrap_or(text);
                Some(format!("[resource: {uri}]\n{text}\n[end of resource]"))
            }
            _ => None,
        },
        _ => None,
    }
}

/// Makes every message the user's. In a dialogue, each turn then starts with a heading.
pub(super) fn without_roles(messages: Vec<PromptMessage>) -> Vec<PromptMessage> {
    if messages.iter().all(|message| message.role == Role::User) {
        return messages;
    }
    let (mut blocks, mut speaker) = (Vec::new(), None);
    for message in messages {
        let heading = match message.role {
            Role::User => USER_HEADING,
            Role::Assistant => ASSISTANT_HEADING,
        };
        if speaker.replace(heading) != Some(heading) {
            blocks.push(ContentBlock::text(heading));
        }
        blocks.push(message.content);
    }
    let from_user = |content| PromptMessage::new(Role::User, content);
    blocks.into_iter().map(from_user).collect()
}

/// Joins each run of one role's texts, with a blank line between them.
pub(super) fn join_texts(mut messages: Vec<PromptMessage>) -> Vec<PromptMessage> {
    messages.dedup_by(|next, first| {
        let (ContentBlock::Text(joined), ContentBlock::Text(more), true) =
            (&mut first.content, &next.content, first.role == next.role)
        else {
            return false;
        };
        let text = &mut joined.text;
        let is_heading = text.ends_with(USER_HEADING) || text.ends_with(ASSISTANT_HEADING);
        text.push_str(match text.as_bytes() {
            _ if is_heading => "\n",
            [] | [.., b'\n', b'\n'] => "",
            [.., b'\n'] => "\n",
            _ => "\n\n",
        });
        text.push_str(&more.text);
        joined.annotations = None;
        true
    });
    messages
}

pub(super) fn roles_alternate(messages: &[PromptMessage]) -> bool {
    let turns = [Role::User, Role::Assistant].into_iter().cycle();
    (messages.iter().zip(turns)).all(|(message, role)| message.role == role)
}
