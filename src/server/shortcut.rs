//! Answers the common requests without rmcp's service loop, which costs many times what a render does.
//!
//! It takes only a plain `prompts/get` or `prompts/list`, and gives only a success. Anything else
//! goes on to rmcp untouched, so every refusal has one source.

use std::borrow::Cow;
use std::time::Instant;

use rmcp::model::{
    ClientCapabilities, ContentBlock, Implementation, ProgressToken, PromptMessage,
    ProtocolVersion, RequestId, TextContent,
};
use serde::Deserialize;
use serde_json::Value;

use super::Server;
use super::call::{Sender, Subject};
use super::json::{object, some_object, write_text};
use super::message::method;
use super::prompts::{Get, write_list};
use crate::registry::Values;
use crate::state::activity::Outcome;
use crate::template::Effort;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope<'a> {
    jsonrpc: &'a str,
    id: RequestId,
    #[serde(borrow)]
    method: Cow<'a, str>,
    #[serde(borrow, default, deserialize_with = "object")]
    params: Params<'a>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Params<'a> {
    name: Option<&'a str>,
    arguments: Option<Values>,
    #[serde(rename = "_meta", borrow, default, deserialize_with = "object")]
    meta: Meta<'a>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    revision: Option<&'a str>,
    #[serde(
        rename = "io.modelcontextprotocol/clientCapabilities",
        default,
        deserialize_with = "some_object"
    )]
    capabilities: Option<ClientCapabilities>,
    #[serde(
        rename = "io.modelcontextprotocol/clientInfo",
        default,
        deserialize_with = "some_object"
    )]
    client: Option<Implementation>,
    #[serde(rename = "progressToken")]
    _progress: Option<ProgressToken>,
}

/// A request that the short cut may answer.
pub struct Plain<'a> {
    id: RequestId,
    /// `None` for a list.
    name: Option<&'a str>,
    values: Values,
    client_name: Option<String>,
    /// Whether it carries all that the stateless revision asks for. If not, it names no revision.
    pub is_stateless: bool,
}

impl<'a> Plain<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut json = serde_json::Deserializer::from_str(str::from_utf8(bytes).ok()?);
        let Envelope {
            jsonrpc,
            id,
            method,
            params,
        } = object(&mut json).ok()?;
        json.end().ok()?;
        let is_stateless = match (params.meta.revision, &params.meta.capabilities) {
            (None, _) => false,
            (Some(revision), Some(_)) if revision == STATELESS.as_str() => true,
            (Some(_), _) => return None,
        };
        let plain = Self {
            id,
            name: params.name,
            values: params.arguments.unwrap_or_default(),
            client_name: params.meta.client.map(|client| client.name),
            is_stateless,
        };
        let is_plain = jsonrpc == "2.0"
            && method == plain.method()
            && plain.values.values().all(Value::is_string);
        is_plain.then_some(plain)
    }

    pub fn id(&self) -> &RequestId {
        &self.id
    }

    pub fn method(&self) -> &'static str {
        self.name.map_or(method::LIST, |_| method::GET)
    }

    pub fn name(&self) -> Option<&str> {
        self.name
    }

    pub fn client_name(&self) -> Option<&str> {
        self.client_name.as_deref()
    }

    /// Appends the reply to `out` and records the request, or else does neither and gives `None`.
    pub fn answer(
        self,
        server: &Server,
        sender: &Sender,
        revision: ProtocolVersion,
        started: Instant,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let (length, subject) = (
            out.len(),
            Subject::new(self.method().into(), self.name(), started),
        );
        let written = self.write(server, sender, revision, out);
        match written {
            Some(()) => server.record(sender.clone(), subject, Outcome::Ok),
            None => out.truncate(length),
        }
        written
    }

    fn write(
        self,
        server: &Server,
        sender: &Sender,
        revision: ProtocolVersion,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let snapshot = server.0.library.snapshot();
        out.extend_from_slice(br#"{"jsonrpc":"2.0","id":"#);
        serde_json::to_writer(&mut *out, &self.id).ok()?;
        out.extend_from_slice(br#","result":{"#);
        if self.is_stateless {
            out.extend_from_slice(br#""resultType":"complete","#);
        }
        if let Some(name) = self.name {
            let get = Get {
                name: name.to_owned(),
                values: self.values,
                revision,
            };
            let result = get
                .attempt(&snapshot, sender.caller(), Effort::Quick)?
                .ok()?;
            if let Some(description) = &result.description {
                out.extend_from_slice(br#""description":"#);
                write_text(description, out);
                out.push(b',');
            }
            out.extend_from_slice(br#""messages":["#);
            for message in &result.messages {
                write_message(message, out).ok()?;
                out.push(b',');
            }
            out.pop_if(|last| *last == b',');
            out.push(b']');
        } else {
            if self.is_stateless {
                out.extend_from_slice(br#""ttlMs":0,"#);
            }
            out.extend_from_slice(br#""cacheScope":"private","prompts":"#);
            write_list(&snapshot, sender.caller(), out);
        }
        out.extend_from_slice(b"}}");
        Some(())
    }
}

/// The one revision without a handshake whose replies this file knows.
pub const STATELESS: ProtocolVersion = ProtocolVersion::V_2026_07_28;

/// Plain text, which most messages are, is written here, and other content by serde.
fn write_message(message: &PromptMessage, out: &mut Vec<u8>) -> serde_json::Result<()> {
    let ContentBlock::Text(TextContent {
        text,
        meta: None,
        annotations: None,
        ..
    }) = &message.content
    else {
        return serde_json::to_writer(out, message);
    };
    out.extend_from_slice(br#"{"role":"#);
    serde_json::to_writer(&mut *out, &message.role)?;
    out.extend_from_slice(br#","content":{"type":"text","text":"#);
    write_text(text, out);
    out.extend_from_slice(b"}}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_plain(method: &str, params: &str) -> bool {
        let request =
            format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#);
        Plain::read(request.as_bytes()).is_some()
    }

    #[test]
    fn the_common_requests_are_plain() {
        assert!(is_plain("prompts/list", "{}"));
        assert!(is_plain(
            "prompts/get",
            r#"{"name":"a","arguments":{"b":"c"}}"#
        ));
        assert!(is_plain(
            "prompts/get",
            r#"{"name":"a","_meta":{"progressToken":1}}"#
        ));
    }

    /// The differential test counts on the last of these to reach rmcp.
    #[test]
    fn anything_unusual_is_left_to_rmcp() {
        assert!(!is_plain("prompts/get", "{}"));
        assert!(!is_plain("prompts/get", r#"["a",{},{}]"#));
        assert!(!is_plain(
            "prompts/get",
            r#"{"name":"a","arguments":{"b":1.10}}"#
        ));
        assert!(!is_plain("prompts/list", r#"{"cursor":"2"}"#));
        assert!(!is_plain("tools/call", r#"{"name":"a"}"#));
        assert!(!is_plain("prompts/get", r#"{"name":"a","x-unused":0}"#));
    }
}
