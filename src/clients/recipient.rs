//! Adapts a reply to the client that gets it. The server, `render` and the preview all use this.

use std::borrow::Cow;

use rmcp::model::{ContentBlock, PromptMessage, ProtocolVersion, Role};

use super::client::{Arguments, Client, Kind, Route, Turns};
use super::escaping::escape_directives;
use super::messages::{as_text, join_texts, roles_alternate, without_roles};
use super::placeholders::{
    marked_values, markers_to_placeholders, placeholder_values, tool_request,
};
use super::table::identify;
use crate::access::Caller;
use crate::registry::{Entry, Refusal, RefusalKind, Rendered, Reply, Snapshot, Trace, Values};
use crate::template::Effort;

/// Finishes the sentence "prompt NAME …".
pub const NOT_FOR_MODELS: &str =
    "has disable-model-invocation, and this client could get it only through its model";

/// The program that a reply goes to, and how it asked.
pub struct Recipient<'a> {
    pub client: Option<&'a Client>,
    revision: ProtocolVersion,
    route: Route,
}

impl<'a> Recipient<'a> {
    /// For a request, given the name that its client sent.
    pub fn named(name: &str, revision: &ProtocolVersion, route: Route) -> Self {
        Self {
            client: identify(name),
            revision: revision.clone(),
            route,
        }
    }

    /// The recipient for a client that uses its usual route. With no client, nothing is adapted.
    pub fn of(client: Option<&'a Client>) -> Self {
        Self {
            client,
            revision: ProtocolVersion::LATEST,
            route: client.map_or(Route::Prompt, |client| client.route),
        }
    }

    /// [`Snapshot::get`], with the reply adapted for this recipient.
    pub fn get(
        &self,
        snapshot: &Snapshot,
        caller: &Caller,
        name: &str,
        values: &Values,
        effort: Effort,
    ) -> Reply {
        let get = |values| snapshot.get(caller, name, values, effort);
        let open = (self.on_own_route().filter(|it| it.needs_tools()))
            .and_then(|_| snapshot.entry(name))
            .and_then(|entry| {
                Some((
                    entry,
                    entry.prompt.as_ref()?,
                    snapshot.decide(entry, caller),
                ))
            })
            .filter(|(_, _, decision)| decision.allowed);
        let Some((entry, prompt, decision)) = open else {
            return self.adapt(name, get(values));
        };
        let unrendered = |result| Reply {
            result,
            trace: Trace {
                decision: Some(decision),
                ..Trace::default()
            },
        };
        let has_placeholders = self.sends_placeholders()
            && !values.is_empty()
            && *values == placeholder_values(prompt);
        let reply = match has_placeholders.then(|| marked_values(snapshot, entry)) {
            Some(Some(marks)) => snapshot.get(caller, name, &marks, effort),
            Some(None) if prompt.invocation.by_model => {
                let text = tool_request(name, prompt);
                unrendered(Ok(user_text(prompt.description.clone(), text)))
            }
            None if prompt.invocation.by_model || self.route == Route::Prompt => {
                return self.adapt(name, get(values));
            }
            _ => unrendered(Err(unsupported(name, NOT_FOR_MODELS))),
        };
        let mut reply = self.adapt(name, reply);
        if let Ok(rendered) = &mut reply.result {
            rewrite_texts(&mut rendered.messages, |text| {
                markers_to_placeholders(text).into()
            });
        }
        reply
    }

    /// Adapts the reply to a request that had real values.
    pub fn adapt(&self, name: &str, mut reply: Reply) -> Reply {
        reply.result = reply.result.and_then(|mut rendered| {
            rendered.messages =
                (self.fit(rendered.messages)).map_err(|why| unsupported(name, &why))?;
            Ok(rendered)
        });
        reply
    }

    /// The message to send in place of an error that this client would hide.
    pub fn in_place_of(&self, refusal: &Refusal) -> Option<Rendered> {
        let is_hidden = self.on_own_route().is_some_and(|it| it.hides_errors)
            && matches!(refusal.kind, RefusalKind::Failed | RefusalKind::Unsupported);
        is_hidden.then(|| {
            let text = format!(
                "Tell me that cuedeck gave this error, and do nothing else: {}\n",
                escape_directives(&refusal.message)
            );
            user_text(None, text)
        })
    }

    /// Whether this prompt arrives only if the model fetches it with the tool.
    pub fn needs_tool(&self, snapshot: &Snapshot, entry: &Entry) -> bool {
        self.route == Route::Tool
            || self.sends_placeholders() && marked_values(snapshot, entry).is_none()
    }

    pub fn sends_placeholders(&self) -> bool {
        (self.on_own_route()).is_some_and(|it| it.arguments == Arguments::Placeholders)
    }

    /// The client, unless it has prompt support and its model called the tool instead.
    fn on_own_route(&self) -> Option<&'a Client> {
        self.client.filter(|client| client.route == self.route)
    }

    /// Adapts the messages to the client. An error is worded to follow "prompt NAME".
    pub fn fit(&self, mut messages: Vec<PromptMessage>) -> Result<Vec<PromptMessage>, String> {
        for message in &mut messages {
            self.fit_content(&mut message.content)?;
        }
        if self.route == Route::Tool {
            messages = without_roles(messages);
        }
        let Some(client) = self.client else {
            return Ok(messages);
        };
        match (client.turns, self.route) {
            (Turns::Joined, _) => messages = join_texts(without_roles(messages)),
            (Turns::Alternating, Route::Prompt) => {
                messages = join_texts(messages);
                if !roles_alternate(&messages) {
                    messages = join_texts(without_roles(messages));
                }
                if !roles_alternate(&messages) {
                    let name = client.name;
                    return Err(format!(
                        "has image content beside other content in one turn, which {name} can't take"
                    ));
                }
            }
            _ => {}
        }
        // Escape a tool's result too, so that the client gets the same text by either route.
        if client.expands_text {
            rewrite_texts(&mut messages, escape_directives);
        }
        Ok(messages)
    }

    fn fit_content(&self, content: &mut ContentBlock) -> Result<(), String> {
        let Some(kind) = Kind::of(content) else {
            return Ok(());
        };
        let lacking = self.client.filter(|client| client.lacks.contains(&kind));
        let is_too_new = self.revision < kind.since();
        if lacking.is_none() && !is_too_new {
            return Ok(());
        }
        let holds = || format!("holds {} content, which", kind.name());
        match (as_text(content), lacking) {
            (Some(text), _) => *content = ContentBlock::text(text),
            _ if is_too_new => {
                return Err(format!(
                    "{} needs MCP protocol revision {} or later; this client speaks {}",
                    holds(),
                    kind.since(),
                    self.revision
                ));
            }
            (None, Some(client)) if client.route == self.route => {
                return Err(format!("{} {} can't take", holds(), client.name));
            }
            _ => {}
        }
        Ok(())
    }
}

fn unsupported(name: &str, why: &str) -> Refusal {
    Refusal {
        kind: RefusalKind::Unsupported,
        message: format!("prompt {name} {why}"),
    }
}

fn user_text(description: Option<String>, text: String) -> Rendered {
    Rendered {
        description,
        messages: vec![PromptMessage::new(Role::User, ContentBlock::text(text))],
    }
}

fn rewrite_texts(messages: &mut [PromptMessage], rewrite: impl Fn(&str) -> Cow<str>) {
    for message in messages {
        if let ContentBlock::Text(content) = &mut message.content
            && let Cow::Owned(text) = rewrite(&content.text)
        {
            content.text = text;
        }
    }
}
