//! Prompts as two tools, for clients that have no prompt support.

use rmcp::model::{
    CallToolResult, ContentBlock, JsonObject, PromptMessage, ProtocolVersion, Role, Tool,
    ToolAnnotations,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use super::call::Sender;
use super::prompts::{Failure, Get, write_list};
use crate::registry::Values;
use crate::state::activity::Outcome;

pub const LIST: &str = "list_prompts";
pub const GET: &str = "get_prompt";

pub fn all() -> Vec<Tool> {
    let tool = |name: &'static str, description: &'static str, schema: Value| {
        let schema = schema.as_object().cloned().unwrap_or_default();
        let harmless = ToolAnnotations::new().read_only(true).open_world(false);
        Tool::new(name, description, schema).annotate(harmless)
    };
    vec![
        tool(
            LIST,
            "Lists the prompts that you can get, with their descriptions and arguments.",
            json!({"type": "object", "properties": {}}),
        ),
        tool(
            GET,
            "Gets a prompt, filled in with your arguments. list_prompts gives the names and arguments.",
            json!({
                "type": "object",
                "properties": {
                    "name": {"type": "string", "description": "The prompt's name"},
                    "arguments": {
                        "type": "object",
                        "description": "A value for each of the prompt's arguments, by name",
                        "additionalProperties": {"type": "string"},
                    },
                },
                "required": ["name"],
            }),
        ),
    ]
}

pub fn list(server: &Server, sender: &Sender) -> CallToolResult {
    let mut list = Vec::new();
    write_list(&server.0.library.snapshot(), sender.caller(), &mut list);
    let text = format!(r#"{{"prompts":{}}}"#, String::from_utf8_lossy(&list));
    CallToolResult::success(vec![ContentBlock::text(text)])
}

pub async fn get(
    server: &Server,
    sender: &Sender,
    input: JsonObject,
    revision: ProtocolVersion,
) -> Result<CallToolResult, Failure> {
    #[derive(Deserialize)]
    struct Input {
        name: String,
        arguments: Option<Values>,
    }
    let Input { name, arguments } = serde_json::from_value(input.into()).map_err(|error| {
        let message = format!("{GET} takes a `name` and an object of `arguments`: {error}");
        Failure::new(Outcome::Invalid, message)
    })?;
    let values = arguments.unwrap_or_default();
    let result = server
        .get(
            sender,
            Get {
                name,
                values,
                revision,
            },
        )
        .await?;
    Ok(CallToolResult::success(without_roles(result.messages)))
}

/// A tool's result has no roles, so in a dialogue each turn gets a heading.
fn without_roles(messages: Vec<PromptMessage>) -> Vec<ContentBlock> {
    let is_dialogue = messages.iter().any(|message| message.role != Role::User);
    let (mut blocks, mut speaker) = (Vec::new(), None);
    for message in messages {
        let heading = match message.role {
            Role::User => "[user]",
            Role::Assistant => "[assistant]",
        };
        if is_dialogue && speaker.replace(heading) != Some(heading) {
            blocks.push(ContentBlock::text(heading));
        }
        blocks.push(message.content);
    }
    blocks
}
