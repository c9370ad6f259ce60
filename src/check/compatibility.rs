//! Reports which parts of a prompt a client would drop, and how replies are adapted for that
//! client.

use rayon::prelude::*;
use rmcp::model::{PromptMessage, Role as Speaker};

use super::placement::place;
use crate::access::Caller;
use crate::clients::{Arguments, Client, NOT_FOR_MODELS, Recipient, Route, Turns};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::registry::{Entry, Snapshot, Values};
use crate::template::Effort;

const TOOLS_ADVICE: &str = "`cuedeck connect` adds --tools for stdio; for HTTP, serve with --tools or set `server: {tools: true}` in cuedeck.yaml";

/// The findings for every served prompt. One that concerns the whole library is reported once.
pub fn client_findings(snapshot: &Snapshot, client: &Client) -> Vec<Diagnostic> {
    let file = snapshot
        .server_folder()
        .settings_file()
        .unwrap_or("cuedeck.yaml".as_ref());
    let entries = snapshot.entries().par_iter();
    let mut found: Vec<_> = entries
        .filter(|entry| snapshot.gate(entry).level().is_some())
        .flat_map_iter(|entry| client_findings_for(snapshot, entry, client))
        .collect();
    if client.route == Route::Tool && !snapshot.settings().server.tools {
        let what = "has no prompt support, and reaches prompts only as tools";
        found.push(warning(client, FieldPath::default(), what, TOOLS_ADVICE).in_file(file));
    }
    found
}

/// A warning for what the client loses, and a note for each adaptation. This renders the prompt.
pub fn client_findings_for(snapshot: &Snapshot, entry: &Entry, client: &Client) -> Vec<Diagnostic> {
    let found = match adapt(snapshot, entry, client) {
        Ok((plain, adapted)) => changes(snapshot, entry, client, &plain, &adapted),
        Err(loss) => vec![*loss],
    };
    place(snapshot, entry, found)
}

/// How much of a prompt reaches a client's model.
pub struct Reach {
    pub arrives: bool,
    pub needs_tools: bool,
    /// Whether the client drops part of the prompt, which `check --client` warns about.
    pub has_loss: bool,
}

pub fn reach(snapshot: &Snapshot, entry: &Entry, client: &Client) -> Reach {
    let adapted = adapt(snapshot, entry, client);
    let is_listed = entry
        .prompt
        .as_ref()
        .is_some_and(|it| it.invocation.by_user);
    Reach {
        arrives: adapted.is_ok() && (is_listed || client.route == Route::Tool),
        needs_tools: Recipient::of(Some(client)).needs_tool(snapshot, entry),
        has_loss: adapted.map_or(true, |(plain, _)| drops_roles(client, &plain)),
    }
}

fn drops_roles(client: &Client, messages: &[PromptMessage]) -> bool {
    client.turns == Turns::RolesDropped && messages.iter().any(|it| it.role == Speaker::Assistant)
}

/// The prompt's messages before and after adapting, or why the client can't get them.
fn adapt(
    snapshot: &Snapshot,
    entry: &Entry,
    client: &Client,
) -> Result<(Vec<PromptMessage>, Vec<PromptMessage>), Box<Diagnostic>> {
    let (name, count) = (
        &entry.name,
        entry.prompt.as_ref().map_or(0, |it| it.arguments.len()),
    );
    if client.arguments == Arguments::AtMostOne && count > 1 {
        let what = format!("hides `{name}`, which has {count} arguments");
        return Err(warning(
            client,
            "arguments",
            &what,
            "it lists prompts with at most 1",
        )
        .into());
    }
    let recipient = Recipient::of(Some(client));
    let is_for_models = entry
        .prompt
        .as_ref()
        .is_none_or(|it| it.invocation.by_model);
    if !is_for_models && recipient.needs_tool(snapshot, entry) {
        let what = format!("can't get `{name}`: it {NOT_FOR_MODELS}");
        let advice = "remove that key, or give the client a skill with `cuedeck sync`";
        return Err(warning(client, FieldPath::default(), &what, advice).into());
    }
    let reply = snapshot.preview(&Caller::admin(), &entry.path, &Values::new(), Effort::Full);
    let plain = reply.result.map(|it| it.messages).unwrap_or_default();
    match recipient.fit(plain.clone()) {
        Ok(adapted) => Ok((plain, adapted)),
        Err(why) => {
            let what = format!("can't get `{name}`: it {why}");
            Err(warning(client, "messages", &what, "use text, or a link to the file").into())
        }
    }
}

fn changes(
    snapshot: &Snapshot,
    entry: &Entry,
    client: &Client,
    plain: &[PromptMessage],
    adapted: &[PromptMessage],
) -> Vec<Diagnostic> {
    let note = |what: &str| Diagnostic::new(Code::Adapted, format!("{} {what}", client.name));
    let mut found = Vec::new();
    if drops_roles(client, plain) {
        let advice = "see that the assistant's turns read well as the user's";
        found.push(warning(
            client,
            "messages",
            "drops the messages' roles",
            advice,
        ));
    }
    if client.route == Route::Prompt && Recipient::of(Some(client)).needs_tool(snapshot, entry) {
        let what =
            "does not send the typed values, so its model is asked to call get_prompt with them";
        found.push(note(what).at("arguments").hint(TOOLS_ADVICE));
    }
    if plain != adapted {
        let what = match plain {
            [only] if only.content.as_text().is_some() && only.role == Speaker::User => {
                "would act on a command, @file or $1 in this text, so an invisible U+2060 breaks each up"
            }
            _ => "gets these messages joined or rewritten as text",
        };
        let hint = format!(
            "`cuedeck render {} --client {}` shows the result",
            entry.name, client.id
        );
        found.push(note(what).hint(hint));
    }
    found
}

fn warning(client: &Client, field: impl Into<FieldPath>, what: &str, advice: &str) -> Diagnostic {
    let source = match client.version {
        Some(version) => format!("as of version {version}"),
        None => "by its documentation".to_owned(),
    };
    Diagnostic::new(Code::Client, format!("{} {what}", client.name))
        .at(field)
        .hint(format!("{advice} ({source})"))
}
