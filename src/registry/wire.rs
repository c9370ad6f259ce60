//! Converts prompts to MCP's types. The preview and the server both use the result.

use base64::prelude::{BASE64_STANDARD, Engine};
use mime_guess::mime::{self, Mime};
use rmcp::model::{self as mcp, ContentBlock, PromptArgument, PromptMessage, ResourceContents};

use super::entry::Entry;
use super::reply::Stop;
use super::resources::Resources;
use crate::diagnostic::{Code, Diagnostic};
use crate::format::encoding::{LastLine, decode};
use crate::prompt::{Annotations, Argument, Content, Message, Part, Payload, Prompt, Role, Slot};
use crate::template::Effort;
pub(super) use crate::template::MAX_TEXT as RESULT_BYTES;

/// A prompt as it appears in a list.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    entry: &'a Entry,
    prompt: &'a Prompt,
}

impl<'a> Listing<'a> {
    pub(super) fn of(entry: &'a Entry) -> Option<Self> {
        Some(Self {
            entry,
            prompt: entry.prompt.as_ref()?,
        })
    }

    pub fn name(self) -> &'a str {
        &self.entry.name
    }

    pub fn entry(self) -> &'a Entry {
        self.entry
    }

    pub fn prompt(self) -> &'a Prompt {
        self.prompt
    }

    pub fn wire(self) -> mcp::Prompt {
        let argument = |argument: &Argument| {
            let mut wire = PromptArgument::new(&argument.name).with_required(argument.required);
            (wire.title, wire.description) = (argument.label.clone(), argument.description.clone());
            wire
        };
        let arguments = self.prompt.arguments.iter().map(argument).collect();
        let mut wire = mcp::Prompt::new(
            &self.entry.name,
            self.prompt.description.as_ref(),
            Some(arguments),
        );
        wire.title.clone_from(&self.prompt.title);
        wire
    }

    /// [`Self::wire`] as JSON text, cached until the file changes.
    pub fn json(self) -> &'a str {
        self.entry.listing.get_or_init(|| {
            serde_json::to_string(&self.wire())
                .unwrap_or_default()
                .into()
        })
    }
}

pub(super) fn too_large() -> String {
    format!("the result exceeds the limit of {} MiB", RESULT_BYTES >> 20)
}

fn mime_type_from_extension(content: &Content) -> Option<Mime> {
    let has_right_kind = |found: &Mime| {
        matches!(content, Content::Resource { .. }) || found.type_() == content.kind()
    };
    mime_guess::from_path(content.file()?)
        .iter()
        .find(has_right_kind)
}

/// MCP requires a MIME type for an image or audio.
pub(super) fn lacks_mime_type(content: &Content) -> bool {
    matches!(
        content,
        Content::Image {
            mime_type: None,
            ..
        } | Content::Audio {
            mime_type: None,
            ..
        }
    ) && mime_type_from_extension(content).is_none()
}

/// Makes one MCP message for each item. `render` gives the final text of each string.
pub(super) fn messages(
    messages: &[Message],
    resources: &Resources,
    effort: Effort,
    mut render: impl FnMut(Slot, &str) -> Result<String, Stop>,
) -> Result<Vec<PromptMessage>, Stop> {
    let (mut wire, mut size) = (Vec::with_capacity(messages.len()), 0);
    for (message_index, message) in messages.iter().enumerate() {
        for (item_index, item) in message.items.iter().enumerate() {
            let render = &mut |part, text: &str| {
                render(
                    Slot {
                        message: message_index,
                        item: item_index,
                        part,
                    },
                    text,
                )
            };
            let mut builder = BlockBuilder {
                content: &item.content,
                resources,
                effort,
                render,
                size: &mut size,
            };
            wire.push(PromptMessage::new(
                role(message.role),
                builder.block(item.annotations.as_ref().map(annotations))?,
            ));
        }
    }
    Ok(wire)
}

fn role(role: Role) -> mcp::Role {
    match role {
        Role::User => mcp::Role::User,
        Role::Assistant => mcp::Role::Assistant,
    }
}

fn annotations(annotations: &Annotations) -> mcp::Annotations {
    let mut wire = mcp::Annotations::default();
    wire.audience = annotations
        .audience
        .as_ref()
        .map(|roles| roles.iter().copied().map(role).collect());
    wire.priority = annotations
        .priority
        .as_ref()
        .and_then(|number| number.to_string().parse().ok());
    wire.last_modified.clone_from(&annotations.last_modified);
    wire
}

struct BlockBuilder<'a> {
    content: &'a Content,
    resources: &'a Resources,
    effort: Effort,
    render: &'a mut dyn FnMut(Part, &str) -> Result<String, Stop>,
    /// The size in bytes of the whole result so far.
    size: &'a mut usize,
}

enum Body {
    Text(String),
    Base64(String),
}

impl BlockBuilder<'_> {
    fn charge_size(&mut self, text: String) -> Result<String, Stop> {
        *self.size += text.len();
        if *self.size > RESULT_BYTES {
            Err(Diagnostic::new(Code::Limit, too_large()).into())
        } else {
            Ok(text)
        }
    }

    fn optional_string(&mut self, part: Part) -> Result<Option<String>, Stop> {
        let rendered = self
            .content
            .part(part)
            .map(|text| (self.render)(part, text))
            .transpose()?;
        rendered.map(|text| self.charge_size(text)).transpose()
    }

    fn string(&mut self, part: Part) -> Result<String, Stop> {
        self.optional_string(part).map(Option::unwrap_or_default)
    }

    fn mime_type(&mut self) -> Result<Option<String>, Stop> {
        Ok(self
            .optional_string(Part::MimeType)?
            .or_else(|| mime_type_from_extension(self.content).map(|found| found.to_string())))
    }

    fn body(&mut self, payload: &Payload, may_be_text: bool) -> Result<Body, Stop> {
        let file = match payload {
            Payload::Text(_) => return self.string(Part::Text).map(Body::Text),
            // Files wrap long base64 over several lines, which clients' decoders refuse.
            Payload::Base64(_) => {
                return Ok(Body::Base64(
                    self.string(Part::Data)?.split_ascii_whitespace().collect(),
                ));
            }
            Payload::File(file) => file,
        };
        let unreadable = |why: String| {
            Diagnostic::new(
                Code::MissingAsset,
                format!("`{file}` in _assets/ can't be read: {why}"),
            )
        };
        let asset = self
            .resources
            .asset(file)
            .ok_or_else(|| unreadable("there is no such file".to_owned()))?;
        if self.effort == Effort::Quick && !asset.is_small_and_loaded() {
            return Err(Stop::NeedsFullEffort);
        }
        let bytes = asset
            .bytes()
            .map_err(|error| unreadable(error.to_string()))?;
        match may_be_text.then(|| decode(bytes, LastLine::AsWritten)) {
            Some((text, None)) => self.charge_size(text).map(Body::Text),
            _ => self
                .charge_size(BASE64_STANDARD.encode(bytes))
                .map(Body::Base64),
        }
    }

    fn block(&mut self, annotations: Option<mcp::Annotations>) -> Result<ContentBlock, Stop> {
        let mut block = match self.content {
            Content::Text(_) => ContentBlock::text(self.string(Part::Text)?),
            Content::Image { payload, .. } | Content::Audio { payload, .. } => {
                let (Body::Text(data) | Body::Base64(data)) = self.body(payload, false)?;
                let make = if matches!(self.content, Content::Image { .. }) {
                    ContentBlock::image
                } else {
                    ContentBlock::audio
                };
                make(data, self.mime_type()?.unwrap_or_default())
            }
            Content::Resource { payload, .. } => {
                let (uri, mime_type) = (self.string(Part::Uri)?, self.mime_type()?);
                ContentBlock::resource(
                    match self.body(payload, mime_type.as_deref().is_none_or(may_be_text))? {
                        Body::Text(text) => ResourceContents::TextResourceContents {
                            uri,
                            mime_type,
                            text,
                            meta: None,
                        },
                        Body::Base64(blob) => ResourceContents::BlobResourceContents {
                            uri,
                            mime_type,
                            blob,
                            meta: None,
                        },
                    },
                )
            }
            Content::Link { size, .. } => {
                let mut link =
                    mcp::Resource::new(self.string(Part::Uri)?, self.string(Part::Name)?);
                (link.title, link.description) = (
                    self.optional_string(Part::Title)?,
                    self.optional_string(Part::Description)?,
                );
                (link.mime_type, link.size) = (self.mime_type()?, *size);
                ContentBlock::resource_link(link)
            }
        };
        match &mut block {
            ContentBlock::Text(it) => it.annotations = annotations,
            ContentBlock::Image(it) => it.annotations = annotations,
            ContentBlock::Audio(it) => it.annotations = annotations,
            ContentBlock::Resource(it) => it.annotations = annotations,
            ContentBlock::ResourceLink(it) => it.annotations = annotations,
            _ => {}
        }
        Ok(block)
    }
}

/// Whether a file of this type is sent as text, provided that it decodes as text.
fn may_be_text(mime_type: &str) -> bool {
    let is_binary = |found: Mime| {
        [mime::IMAGE, mime::AUDIO, mime::FONT].contains(&found.type_())
            || [mime::PDF, mime::OCTET_STREAM].contains(&found.subtype())
    };
    !mime_type.parse().is_ok_and(is_binary)
}

/// Whether the item's file may be sent as text.
pub(super) fn may_send_text(content: &Content) -> bool {
    let mime_type = mime_type_from_extension(content).map(|found| found.to_string());
    matches!(content, Content::Resource { .. }) && mime_type.as_deref().is_none_or(may_be_text)
}
