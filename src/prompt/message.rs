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

/// One turn of a conversation. Each of its items becomes one MCP message.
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

    /// The text of a message that has one text item and no annotations.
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
    /// Only a resource can have a text payload.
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

/// The body of both `part` and `part_mut`, which differ only in the kind of reference.
macro_rules! part_of {
    ($content:expr, $part:expr) => {{
        use Content::{Audio, Image, Link, Resource, Text};
        match ($content, $part) {
            (Text(text), Part::Text) => Some(text),
            (Resource { uri, .. } | Link { uri, .. }, Part::Uri) => Some(uri),
            (Link { name, .. }, Part::Name) => Some(name),
            (Link { title, .. }, Part::Title) => title.into(),
            (Link { description, .. }, Part::Description) => description.into(),
            (
                Image { mime_type, .. }
                | Audio { mime_type, .. }
                | Resource { mime_type, .. }
                | Link { mime_type, .. },
                Part::MimeType,
            ) => mime_type.into(),
            (Image { payload, .. } | Audio { payload, .. } | Resource { payload, .. }, part) => {
                match (payload, part) {
                    (Payload::Text(text), Part::Text) => Some(text),
                    (Payload::Base64(data), Part::Data) => Some(data),
                    _ => None,
                }
            }
            _ => None,
        }
    }};
}

impl Content {
    pub fn part(&self, part: Part) -> Option<&str> {
        part_of!(self, part).map(String::as_str)
    }

    pub fn part_mut(&mut self, part: Part) -> Option<&mut String> {
        part_of!(self, part)
    }

    /// The path of the asset that the item sends, if it sends one.
    pub fn file(&self) -> Option<&str> {
        let (Self::Image { payload, .. }
        | Self::Audio { payload, .. }
        | Self::Resource { payload, .. }) = self
        else {
            return None;
        };
        match payload {
            Payload::File(file) => Some(file),
            _ => None,
        }
    }

    /// The item's `type`, in a file and in MCP.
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
