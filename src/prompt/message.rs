//! Messages, their content items, and the strings in them that are templates.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{FieldPath, Step};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    User,
    Assistant,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One turn of a conversation. Each of its items becomes one message on the wire.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub role: Role,
    pub items: Vec<Item>,
}

impl Message {
    pub fn new(role: Role, content: Content) -> Self {
        Self {
            role,
            items: vec![content.into()],
        }
    }

    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, Content::Text(text.into()))
    }

    /// The text of a message that is nothing else.
    pub fn plain_text(&self) -> Option<&str> {
        match self.items.as_slice() {
            [
                Item {
                    content: Content::Text(text),
                    annotations: None,
                },
            ] => Some(text),
            _ => None,
        }
    }
}

/// MCP's hints to the client about an item, passed on as written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Annotations {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audience: Option<Vec<Role>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<serde_json::Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_modified: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub content: Content,
    pub annotations: Option<Annotations>,
}

impl From<Content> for Item {
    fn from(content: Content) -> Self {
        Self {
            content,
            annotations: None,
        }
    }
}

/// The bytes of an image, a sound or an embedded resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Payload {
    /// Only a resource has this.
    Text(String),
    Base64(String),
    /// A path from `_assets/`. It is never a template, so no argument can choose a file.
    File(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Text(String),
    Image {
        payload: Payload,
        mime_type: Option<String>,
    },
    Audio {
        payload: Payload,
        mime_type: Option<String>,
    },
    Resource {
        uri: String,
        payload: Payload,
        mime_type: Option<String>,
    },
    Link {
        uri: String,
        name: String,
        title: Option<String>,
        description: Option<String>,
        mime_type: Option<String>,
        size: Option<u64>,
    },
}

/// One of the template strings that an item can have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    #[default]
    Text,
    Data,
    Uri,
    MimeType,
    Name,
    Title,
    Description,
}

impl Part {
    pub const ALL: [Self; 7] = [
        Self::Text,
        Self::Data,
        Self::Uri,
        Self::MimeType,
        Self::Name,
        Self::Title,
        Self::Description,
    ];

    pub fn key(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Data => "data",
            Self::Uri => "uri",
            Self::MimeType => "mimeType",
            Self::Name => "name",
            Self::Title => "title",
            Self::Description => "description",
        }
    }
}

/// The one match behind both the shared and the mutable way to a part.
macro_rules! part_of {
    ($content:expr, $part:expr) => {
        match ($content, $part) {
            (Content::Text(text), Part::Text)
            | (
                Content::Resource {
                    payload: Payload::Text(text),
                    ..
                },
                Part::Text,
            )
            | (
                Content::Image {
                    payload: Payload::Base64(text),
                    ..
                }
                | Content::Audio {
                    payload: Payload::Base64(text),
                    ..
                }
                | Content::Resource {
                    payload: Payload::Base64(text),
                    ..
                },
                Part::Data,
            )
            | (Content::Resource { uri: text, .. } | Content::Link { uri: text, .. }, Part::Uri)
            | (
                Content::Image {
                    mime_type: Some(text),
                    ..
                }
                | Content::Audio {
                    mime_type: Some(text),
                    ..
                }
                | Content::Resource {
                    mime_type: Some(text),
                    ..
                }
                | Content::Link {
                    mime_type: Some(text),
                    ..
                },
                Part::MimeType,
            )
            | (Content::Link { name: text, .. }, Part::Name)
            | (
                Content::Link {
                    title: Some(text), ..
                },
                Part::Title,
            )
            | (
                Content::Link {
                    description: Some(text),
                    ..
                },
                Part::Description,
            ) => Some(text),
            _ => None,
        }
    };
}

impl Content {
    pub fn part(&self, part: Part) -> Option<&str> {
        part_of!(self, part).map(String::as_str)
    }

    pub fn part_mut(&mut self, part: Part) -> Option<&mut String> {
        part_of!(self, part)
    }

    /// The asset that it sends.
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::Image {
                payload: Payload::File(file),
                ..
            }
            | Self::Audio {
                payload: Payload::File(file),
                ..
            }
            | Self::Resource {
                payload: Payload::File(file),
                ..
            } => Some(file),
            _ => None,
        }
    }

    /// Its `type` in a file and on the wire.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Text(_) => "text",
            Self::Image { .. } => "image",
            Self::Audio { .. } => "audio",
            Self::Resource { .. } => "resource",
            Self::Link { .. } => "resource_link",
        }
    }
}

/// One template string of a prompt. The default is the body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub message: usize,
    pub item: usize,
    pub part: Part,
}

impl Slot {
    /// The field that a diagnostic about this string names, however the file spells it.
    pub fn field(self) -> FieldPath {
        let item = FieldPath::from("messages")
            .index(self.message)
            .key("content")
            .index(self.item);
        item.key(self.part.key())
    }

    /// The reverse of [`Slot::field`].
    pub fn of(field: &FieldPath) -> Option<Self> {
        let [_, Step::Index(message), _, Step::Index(item), _] = field.0[..] else {
            return None;
        };
        let slots = Part::ALL.map(|part| Self {
            message,
            item,
            part,
        });
        slots.into_iter().find(|slot| slot.field() == *field)
    }
}
