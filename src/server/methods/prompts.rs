//! The methods that list prompts, get one, and complete an argument.

use std::borrow::Cow;

use rmcp::model::{CompleteRequestParams, CompletionInfo, ContentBlock, Reference, TextContent};

use super::call::{Call, Stop};
use crate::clients::Route;
use crate::registry::{Rendered, Values};
use crate::server::failure::Failure;
use crate::server::json::{self, ObjectWriter, write_array, write_string};
use crate::state::activity::Outcome;
use crate::template::Effort;

pub fn list(call: &mut Call) -> Result<(), Stop> {
    call.begin_list()?;
    let listings = call.snapshot.list(call.caller());
    let client = call.recipient(Route::Prompt).client;
    let listings: Vec<Cow<str>> = listings
        .map(
            |listing| match client.and_then(|it| it.adapted_listing(listing)) {
                Some(adapted) => serde_json::to_string(&adapted).unwrap_or_default().into(),
                None => listing.json().into(),
            },
        )
        .collect();
    let out = call.result.member("prompts");
    out.reserve(listings.iter().map(|json| json.len() + 1).sum::<usize>() + 8);
    write_array(listings, out, |json, out| {
        out.extend_from_slice(json.as_bytes())
    });
    Ok(())
}

pub fn get(call: &mut Call) -> Result<(), Stop> {
    let message = call.message;
    let name = json::string(message.params.name)
        .ok_or_else(|| message.invalid_params("`name` must be a string"))?;
    call.log_prompt(&name);
    let values = json::argument_values(message.params.arguments)
        .map_err(|error| message.invalid_params(error))?;
    let rendered = render(call, &name, &values, Route::Prompt)?;

    call.result
        .string("description", rendered.description.as_deref());
    write_array(
        &rendered.messages,
        call.result.member("messages"),
        |message, out| {
            let mut object = ObjectWriter::new(out);
            object.value("role", &message.role);
            write_content(&message.content, object.member("content"));
            object.end();
        },
    );
    Ok(())
}

pub fn complete(call: &mut Call) -> Result<(), Stop> {
    let params: CompleteRequestParams = call.message.parse_params()?;
    let Reference::Prompt(prompt) = params.r#ref else {
        let why = "this server has no resource templates; it completes the arguments of prompts";
        return Err(Failure::invalid_params(why).into());
    };
    call.log_prompt(&prompt.name);
    // A completion may scan a whole collection, or call the embedding program.
    if call.effort == Effort::Quick {
        return Err(Stop::NeedsFullEffort);
    }
    let (argument, typed) = (&params.argument.name, &params.argument.value);
    let found = call
        .snapshot
        .complete(call.caller(), &prompt.name, argument, typed)?;
    let mut completion = CompletionInfo::default();
    completion.has_more = Some(found.total > found.values.len());
    completion.total = u32::try_from(found.total).ok();
    completion.values = found.values;
    call.result.value("completion", &completion);
    Ok(())
}

/// Renders a prompt for this caller and client. Both `prompts/get` and the tool use it.
pub fn render(
    call: &mut Call,
    name: &str,
    values: &Values,
    route: Route,
) -> Result<Rendered, Stop> {
    let recipient = call.recipient(route);
    let reply = recipient.get(call.snapshot, call.caller(), name, values, call.effort);
    let is_hidden = reply.trace.decision.is_some_and(|it| !it.allowed);
    reply
        .result
        .or_else(|refusal| match recipient.in_place_of(&refusal) {
            Some(message) => {
                call.outcome = Failure::from(refusal).outcome;
                Ok(message)
            }
            None if is_hidden => Err(Failure::from(refusal).with_outcome(Outcome::Hidden).into()),
            None => Err(refusal.into()),
        })
}

/// Most content is plain text, which [`write_string`] writes faster than serde does.
pub fn write_content(content: &ContentBlock, out: &mut Vec<u8>) {
    let ContentBlock::Text(TextContent {
        text,
        meta: None,
        annotations: None,
        ..
    }) = content
    else {
        return json::write_value(content, out);
    };
    let mut object = ObjectWriter::new(out);
    object.raw("type", r#""text""#);
    write_string(text, object.member("text"));
    object.end();
}
