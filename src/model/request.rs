//! What is sent to a model, in the form that each kind of model takes.

use genai::chat::{ChatMessage, ChatRequest, ContentPart};
use rmcp::model::{ContentBlock, PromptMessage, ResourceContents, Role};
use serde::Serialize;

use super::definition::Api;
use crate::registry::Rendered;

#[derive(Clone, Copy, Serialize)]
pub struct Request<'a> {
    /// The system prompt, which only a judge has. A prompt under test is sent with nothing added.
    pub instructions: Option<&'a str>,
    pub messages: &'a [PromptMessage],
}

impl<'a> Request<'a> {
    pub fn new(messages: &'a [PromptMessage]) -> Self {
        Self {
            instructions: None,
            messages,
        }
    }

    /// What a command reads: the text that `cuedeck render` prints.
    pub(super) fn to_text(self) -> Result<String, String> {
        if let Some((media_type, _)) = self.messages.iter().find_map(|it| binary(&it.content)) {
            return Err(format!(
                "the prompt holds {media_type} data, and a command takes only text"
            ));
        }
        let transcript = transcript(self.messages);
        Ok(match self.instructions {
            Some(instructions) => format!("{instructions}\n\n{transcript}"),
            None => transcript,
        })
    }

    /// genai drops what an API can't carry, so that is refused here.
    pub(super) fn to_chat(self, api: Api) -> Result<ChatRequest, String> {
        let convert = |message: &PromptMessage| {
            let part = match binary(&message.content) {
                None => ContentPart::from_text(Rendered::text_of(&message.content)),
                Some((media_type, _)) if message.role == Role::Assistant => {
                    return Err(format!(
                        "an assistant's message holds {media_type} data, which can't be sent"
                    ));
                }
                Some((media_type, _)) if !takes(api, media_type) => {
                    let api = api.provider().name;
                    return Err(format!(
                        "the prompt holds {media_type} data, which the {api} API does not take"
                    ));
                }
                Some((media_type, data)) => {
                    ContentPart::from_binary_base64(media_type, data, Some("attachment".into()))
                }
            };
            Ok(match message.role {
                Role::User => ChatMessage::user(part),
                Role::Assistant => ChatMessage::assistant(part),
            })
        };
        let messages = self.messages.iter().map(convert);
        let mut chat = ChatRequest::new(messages.collect::<Result<_, _>>()?);
        chat.system = self.instructions.map(str::to_owned);
        Ok(chat)
    }
}

/// The messages as text. A single user text is unchanged; otherwise each message follows a line
/// with its role.
pub fn transcript(messages: &[PromptMessage]) -> String {
    if let [
        PromptMessage {
            role: Role::User,
            content: ContentBlock::Text(only),
            ..
        },
    ] = messages
    {
        return only.text.clone();
    }
    let shown = |message: &PromptMessage| {
        let role = match message.role {
            Role::User => "user",
            Role::Assistant => "assistant",
        };
        let text = Rendered::text_of(&message.content);
        format!(
            "[{role}]\n{text}{}",
            if text.ends_with('\n') { "" } else { "\n" }
        )
    };
    let messages: Vec<_> = messages.iter().map(shown).collect();
    messages.join("\n")
}

/// The media type and the Base64 data of content that is not text.
fn binary(content: &ContentBlock) -> Option<(&str, &str)> {
    match content {
        ContentBlock::Image(it) => Some((&it.mime_type, &it.data)),
        ContentBlock::Audio(it) => Some((&it.mime_type, &it.data)),
        ContentBlock::Resource(it) => match &it.resource {
            ResourceContents::BlobResourceContents {
                mime_type, blob, ..
            } => Some((
                mime_type.as_deref().unwrap_or("application/octet-stream"),
                blob,
            )),
            _ => None,
        },
        _ => None,
    }
}

fn takes(api: Api, media_type: &str) -> bool {
    match api {
        Api::OpenAi | Api::Gemini => true,
        Api::Anthropic => media_type.starts_with("image/") || media_type == "application/pdf",
        Api::Ollama => media_type.starts_with("image/"),
    }
}
