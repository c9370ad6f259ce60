//! Answers the common requests without rmcp's service loop, which costs many times what a render does.
//!
//! It takes only a plain `prompts/get` or `prompts/list`, and gives only a success. Anything else
//! goes on to rmcp untouched, so every refusal has one source.

use std::borrow::Cow;
use std::time::Instant;

use rmcp::model::{ProtocolVersion, RequestId, RequestMetaObject};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Server;
use super::call::{Sender, Subject};
use super::message::{self, method};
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
    params: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Params {
    name: Option<String>,
    arguments: Option<Values>,
    #[serde(rename = "_meta")]
    meta: Option<RequestMetaObject>,
}

/// A request that the short cut may answer.
pub struct Plain {
    id: RequestId,
    /// `None` for a list.
    name: Option<String>,
    values: Values,
    meta: RequestMetaObject,
    /// Whether it carries all that the stateless revision asks for. If not, it names no revision.
    pub is_stateless: bool,
}

impl Plain {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let envelope: Envelope = object(str::from_utf8(bytes).ok()?)?;
        let params: Params = envelope
            .params
            .map_or_else(|| Some(Params::default()), |raw| object(raw.get()))?;
        let (values, meta) = (
            params.arguments.unwrap_or_default(),
            params.meta.unwrap_or_default(),
        );
        let is_stateless = match meta.protocol_version() {
            None => false,
            Some(revision) if revision == STATELESS && meta.client_capabilities().is_some() => true,
            Some(_) => return None,
        };
        let plain = Self {
            id: envelope.id,
            name: params.name,
            values,
            meta,
            is_stateless,
        };
        let is_plain = envelope.jsonrpc == "2.0"
            && envelope.method == plain.method()
            && plain.values.values().all(Value::is_string);
        is_plain.then_some(plain)
    }

    pub fn method(&self) -> &'static str {
        self.name.as_ref().map_or(method::LIST, |_| method::GET)
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn client_name(&self) -> Option<&str> {
        message::client_name(&self.meta)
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
        out.extend_from_slice(br#","result":"#);
        if let Some(name) = self.name {
            let get = Get {
                name,
                values: self.values,
                revision,
            };
            let mut result = get
                .attempt(&snapshot, sender.caller(), Effort::Quick)?
                .ok()?;
            result.result_type.take_if(|_| !self.is_stateless);
            serde_json::to_writer(&mut *out, &result).ok()?;
        } else {
            out.push(b'{');
            if self.is_stateless {
                out.extend_from_slice(
                    br#""resultType":"complete","ttlMs":0,"cacheScope":"private","#,
                );
            }
            out.extend_from_slice(br#""prompts":"#);
            write_list(&snapshot, sender.caller(), out);
            out.push(b'}');
        }
        out.push(b'}');
        Some(())
    }
}

/// The one revision without a handshake whose replies this file knows.
pub const STATELESS: ProtocolVersion = ProtocolVersion::V_2026_07_28;

/// serde would also fill a struct from an array.
fn object<'a, T: Deserialize<'a>>(json: &'a str) -> Option<T> {
    json.starts_with('{')
        .then(|| serde_json::from_str(json).ok())?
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
