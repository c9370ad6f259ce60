//! Prompts as tools, for clients that have no prompt support.

use rmcp::model::{ContentBlock, ErrorCode, Tool, ToolAnnotations};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::call::{Call, Stop};
use super::prompts::{render, write_content};
use super::skills;
use crate::clients::Route;
use crate::prompt::Argument;
use crate::registry::Entry;
use crate::registry::Refusal;
use crate::server::failure::Failure;
use crate::server::json::{ObjectWriter, argument_values, parse_object, string, write_array};
use crate::state::activity::Outcome;
use crate::template::Effort;

const LIST: &str = "list_prompts";
const GET: &str = "get_prompt";
const READ: &str = "read_skill_file";
/// Choices can come from a large collection, and they all go into the model's context.
const MAX_CHOICES: usize = 50;

fn definitions() -> Vec<Tool> {
    let tool = |name: &'static str, description: &'static str, schema: Value| {
        let schema = schema.as_object().cloned().unwrap_or_default();
        let read_only = ToolAnnotations::new().read_only(true).open_world(false);
        Tool::new(name, description, schema).annotate(read_only)
    };
    vec![
        tool(
            LIST,
            "Lists the prompts that you can get, with their descriptions and their arguments' types, defaults and choices.",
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
        tool(
            READ,
            "Reads one of a skill's files, such as a reference or a script that its prompt mentions.",
            json!({
                "type": "object",
                "properties": {
                    "name": {"type": "string", "description": "The skill's name"},
                    "path": {"type": "string", "description": "The file's path in the skill, such as references/guide.md"},
                },
                "required": ["name", "path"],
            }),
        ),
    ]
}

/// With tools off the list is empty. Some clients always ask, and drop a server that gives an error.
pub fn list(call: &mut Call) -> Result<(), Stop> {
    call.begin_list()?;
    let tools = call.context.tools.then(definitions).unwrap_or_default();
    call.result.value("tools", &tools);
    Ok(())
}

pub fn call(call: &mut Call) -> Result<(), Stop> {
    if !call.context.tools {
        let why = "this server's tools are off; `--tools` or `server.tools` turns them on";
        return Err(Failure::invalid(ErrorCode::METHOD_NOT_FOUND, why).into());
    }
    let message = call.message;
    let input = message.params.arguments.map_or("{}", RawValue::get);
    if !input.starts_with('{') {
        return Err(message
            .invalid_params("`arguments` must be an object")
            .into());
    }
    let output = match string(message.params.name).as_deref() {
        Some(LIST) => list_prompts(call),
        Some(GET) => get_prompt(call, input),
        Some(READ) => skills::read_for_tool(call, input),
        _ => {
            let why = format!("unknown tool; there are {LIST}, {GET} and {READ}");
            return Err(Failure::invalid_params(why).into());
        }
    };
    let content = match output {
        // Sent as a result and not as a protocol error, so that the model reads it and can try again.
        Err(Stop::Failed(failure)) => {
            call.outcome = failure.outcome;
            vec![ContentBlock::text(failure.error.message)]
        }
        output => output?,
    };
    write_array(&content, call.result.member("content"), write_content);
    call.result.value("isError", &!call.outcome.is_ok());
    Ok(())
}

/// Shows more than `prompts/list` does, because a model can't ask for completions.
fn list_prompts(call: &Call) -> Result<Vec<ContentBlock>, Stop> {
    let open = call.snapshot.open_to(call.caller());
    let listings: Vec<_> = open.filter(|it| it.prompt().invocation.by_model).collect();
    let mut arguments = listings
        .iter()
        .flat_map(|listing| &listing.prompt().arguments);
    if call.effort == Effort::Quick && arguments.any(|argument| !argument.sources.is_empty()) {
        return Err(Stop::NeedsFullEffort);
    }
    let mut json = Vec::new();
    let mut list = ObjectWriter::new(&mut json);
    write_array(listings, list.member("prompts"), |listing, out| {
        let (prompt, mut object) = (listing.prompt(), ObjectWriter::new(out));
        object.string("name", Some(listing.name()));
        object.string("title", prompt.title.as_deref());
        object.string("description", prompt.description.as_deref());
        write_array(
            &prompt.arguments,
            object.member("arguments"),
            |argument, out| {
                write_argument(call, listing.entry(), argument, out);
            },
        );
        object.end();
    });
    list.end();
    let text = String::from_utf8(json).map_err(|_| Failure::internal())?;
    Ok(vec![ContentBlock::text(text)])
}

fn write_argument(call: &Call, entry: &Entry, argument: &Argument, out: &mut Vec<u8>) {
    let mut object = ObjectWriter::new(out);
    object.string("name", Some(&argument.name));
    object.string("title", argument.label.as_deref());
    object.string("description", argument.description.as_deref());
    object.value("required", &argument.required);
    object.value("type", &argument.kind);
    object.string("default", argument.given_default());
    if let Some(choices) = call.snapshot.folder(entry).choices(call.caller(), argument) {
        let (shown, rest) = choices.split_at(choices.len().min(MAX_CHOICES));
        object.value("choices", &shown);
        if !rest.is_empty() {
            object.value("moreChoices", &rest.len());
        }
    }
    object.end();
}

fn get_prompt(call: &mut Call, input: &str) -> Result<Vec<ContentBlock>, Stop> {
    #[derive(Deserialize)]
    struct Input<'a> {
        name: String,
        #[serde(borrow)]
        arguments: Option<&'a RawValue>,
    }
    let invalid = |error| {
        Failure::invalid_params(format!(
            "{GET} takes a `name` and an object of `arguments`: {error}"
        ))
    };
    let Input { name, arguments } = parse_object(input).map_err(invalid)?;
    call.log_prompt(&name);
    let entry = (call.snapshot.entry(&name)).or_else(|| call.snapshot.skill_named(&name));
    let prompt = entry.and_then(|it| it.prompt.as_ref());
    if prompt.is_some_and(|it| !it.invocation.by_model) {
        return Err(Failure::from(Refusal::unknown())
            .with_outcome(Outcome::Hidden)
            .into());
    }
    let values = argument_values(arguments).map_err(invalid)?;
    let messages = render(call, &name, &values, Route::Tool)?.messages;
    Ok(messages.into_iter().map(|it| it.content).collect())
}
