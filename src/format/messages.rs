//! Reads and writes `messages` in cuedeck's and Drupal's files, which use MCP's content items.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::values::{Problems, map};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::prompt::{Annotations, Content, Item, Message, Payload, Role};

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Message")]
pub struct MessageFile {
    role: Role,
    #[schemars(with = "ContentForms")]
    content: Vec<ItemFile>,
}

/// Text, one content item, or a list of either. Each item becomes one message on the wire.
#[derive(JsonSchema)]
#[schemars(untagged, rename = "Content")]
#[expect(
    dead_code,
    reason = "it describes the forms that `expand_shorthand` accepts, for the schema"
)]
enum ContentForms {
    Text(String),
    One(Box<ItemFile>),
    Many(Vec<ContentForms>),
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ItemKind {
    Text,
    Image,
    Audio,
    Resource,
    ResourceLink,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Item")]
struct ItemFile {
    #[serde(rename = "type")]
    kind: ItemKind,
    text: Option<String>,
    /// An image or a sound, in base64.
    data: Option<String>,
    /// An image or a sound, as a path from `_assets/`.
    file: Option<String>,
    mime_type: Option<String>,
    resource: Option<ResourceFile>,
    uri: Option<String>,
    name: Option<String>,
    title: Option<String>,
    description: Option<String>,
    size: Option<u64>,
    annotations: Option<Annotations>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Resource")]
struct ResourceFile {
    uri: String,
    mime_type: Option<String>,
    text: Option<String>,
    /// The bytes, in base64.
    blob: Option<String>,
    /// A path from `_assets/`.
    file: Option<String>,
}

/// Rewrites each `content` that is plain text or a single item as a list of items.
pub fn expand_shorthand(tree: &mut Value) {
    let item = |item: Value| match item {
        Value::Object(_) | Value::Array(_) => item,
        text => json!({"type": "text", "text": text}),
    };
    let messages = tree.get_mut("messages").and_then(Value::as_array_mut);
    for content in messages
        .into_iter()
        .flatten()
        .filter_map(|message| message.get_mut("content"))
    {
        *content = match content.take() {
            Value::Array(items) => items.into_iter().map(item).collect(),
            Value::Null => Value::Null,
            one => Value::Array(vec![item(one)]),
        };
    }
}

pub fn read(files: Vec<MessageFile>, problems: &mut Problems) -> Vec<Message> {
    let problem = |message: String, field| Diagnostic::new(Code::BadValue, message).at(field);
    if files.is_empty() {
        problems.push(problem("`messages` is empty".into(), "messages".into()));
    }
    let message = |(m, file): (usize, MessageFile)| {
        let field = FieldPath::from("messages").index(m).key("content");
        if file.content.is_empty() {
            problems.push(problem("`content` is empty".into(), field.clone()));
        }
        let items = file
            .content
            .into_iter()
            .enumerate()
            .filter_map(|(i, item)| {
                item.into_model()
                    .map_err(|why| problems.push(problem(why, field.clone().index(i))))
                    .ok()
            });
        Message {
            role: file.role,
            items: items.collect(),
        }
    };
    files.into_iter().enumerate().map(message).collect()
}

fn one_payload<const N: usize>(
    choices: [Option<Payload>; N],
    keys: &str,
) -> Result<Payload, String> {
    let mut given = choices.into_iter().flatten();
    match (given.next(), given.next()) {
        (Some(payload), None) => Ok(payload),
        _ => Err(format!("this item needs exactly one of {keys}")),
    }
}

impl ItemFile {
    fn into_model(mut self) -> Result<Item, String> {
        let needs = |key: &str| format!("this item needs `{key}`");
        let content = match self.kind {
            ItemKind::Text => Content::Text(self.text.take().ok_or_else(|| needs("text"))?),
            ItemKind::Image | ItemKind::Audio => {
                let choices = [
                    self.data.take().map(Payload::Base64),
                    self.file.take().map(Payload::File),
                ];
                let payload = one_payload(choices, "`data` and `file`")?;
                let mime_type = self.mime_type.take();
                match (self.kind, &payload, &mime_type) {
                    (_, Payload::Base64(_), None) => return Err(needs("mimeType")),
                    (ItemKind::Image, ..) => Content::Image { payload, mime_type },
                    _ => Content::Audio { payload, mime_type },
                }
            }
            ItemKind::Resource => {
                let resource = self.resource.take().ok_or_else(|| needs("resource"))?;
                let choices = [
                    resource.text.map(Payload::Text),
                    resource.blob.map(Payload::Base64),
                    resource.file.map(Payload::File),
                ];
                Content::Resource {
                    uri: resource.uri,
                    mime_type: resource.mime_type,
                    payload: one_payload(choices, "`text`, `blob` and `file`")?,
                }
            }
            ItemKind::ResourceLink => Content::Link {
                uri: self.uri.take().ok_or_else(|| needs("uri"))?,
                name: self.name.take().ok_or_else(|| needs("name"))?,
                title: self.title.take(),
                description: self.description.take(),
                mime_type: self.mime_type.take(),
                size: self.size.take(),
            },
        };
        match self.unused_key() {
            Some(key) => Err(format!(
                "`{key}` does not belong in an item of type {}",
                content.kind()
            )),
            None => Ok(Item {
                content,
                annotations: self.annotations,
            }),
        }
    }

    fn unused_key(&self) -> Option<&'static str> {
        let keys = [
            ("text", self.text.is_some()),
            ("data", self.data.is_some()),
            ("file", self.file.is_some()),
            ("mimeType", self.mime_type.is_some()),
            ("resource", self.resource.is_some()),
            ("uri", self.uri.is_some()),
            ("name", self.name.is_some()),
            ("title", self.title.is_some()),
            ("description", self.description.is_some()),
            ("size", self.size.is_some()),
        ];
        keys.into_iter()
            .find_map(|(key, is_set)| is_set.then_some(key))
    }
}

/// A message with `content` as a list of items or, if `short` and it can be, as plain text.
pub fn to_tree(message: &Message, short: bool) -> Value {
    let content = match message.plain_text() {
        Some(text) if short => text.into(),
        _ => message.items.iter().map(item_tree).collect(),
    };
    map([("role", json!(message.role)), ("content", content)])
}

fn item_tree(item: &Item) -> Value {
    let payload_entry = |payload: &Payload, base64_key| match payload {
        Payload::Text(text) => ("text", json!(text)),
        Payload::Base64(data) => (base64_key, json!(data)),
        Payload::File(file) => ("file", json!(file)),
    };
    let mut entries = vec![("type", item.content.kind().into())];
    match &item.content {
        Content::Text(text) => entries.push(("text", json!(text))),
        Content::Image { payload, mime_type } | Content::Audio { payload, mime_type } => {
            entries.push(payload_entry(payload, "data"));
            entries.push(("mimeType", json!(mime_type)));
        }
        Content::Resource {
            uri,
            payload,
            mime_type,
        } => {
            let (uri, mime_type) = (("uri", json!(uri)), ("mimeType", json!(mime_type)));
            let resource = map([uri, mime_type, payload_entry(payload, "blob")]);
            entries.push(("resource", resource));
        }
        Content::Link {
            uri,
            name,
            title,
            description,
            mime_type,
            size,
        } => entries.extend([
            ("uri", json!(uri)),
            ("name", json!(name)),
            ("title", json!(title)),
            ("description", json!(description)),
            ("mimeType", json!(mime_type)),
            ("size", json!(size)),
        ]),
    }
    entries.push(("annotations", json!(item.annotations)));
    map(entries)
}
