//! Parses a JSON-RPC message. One pass finds its parts, which are decoded only when they are used.

use std::borrow::Cow;

use rmcp::model::{ErrorCode, ErrorData, ProtocolVersion, RequestId};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::failure::Failure;
use super::json::{self, decode, object_or_null, present, string};

/// A request or, if it has no id, a notification.
pub struct Message<'a> {
    pub id: Option<RequestId>,
    pub method: Cow<'a, str>,
    /// The whole message, as it was sent.
    pub text: &'a str,
    pub params: Params<'a>,
    /// Whether `params` or its `_meta` is not an object, in which case `params` above is empty.
    pub has_malformed_params: bool,
}

#[derive(Deserialize)]
struct Envelope<'a, P: Default> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
    method: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "present")]
    result: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
    #[serde(default)]
    params: P,
}

/// The members of `params` that frequent requests use. [`Message::parse_params`] reads any others.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params<'a> {
    #[serde(borrow)]
    pub name: Option<&'a RawValue>,
    pub uri: Option<&'a RawValue>,
    pub arguments: Option<&'a RawValue>,
    pub cursor: Option<&'a RawValue>,
    pub request_id: Option<&'a RawValue>,
    pub protocol_version: Option<&'a RawValue>,
    client_info: Option<&'a RawValue>,
    #[serde(rename = "_meta", default, deserialize_with = "object_or_null")]
    meta: Meta<'a>,
}

#[derive(Default, Deserialize)]
struct ParamsObject<'a>(#[serde(borrow, deserialize_with = "object_or_null")] Params<'a>);

#[derive(Default, Deserialize)]
struct Meta<'a> {
    #[serde(borrow, rename = "io.modelcontextprotocol/protocolVersion")]
    revision: Option<&'a RawValue>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Option<&'a RawValue>,
    #[serde(rename = "io.modelcontextprotocol/clientInfo")]
    client_info: Option<&'a RawValue>,
}

/// A failure, with as much as is known of the message that it answers.
pub struct Rejection {
    pub id: Option<RequestId>,
    pub method: Option<String>,
    pub failure: Failure,
}

impl From<Failure> for Rejection {
    fn from(failure: Failure) -> Self {
        let (id, method) = (None, None);
        Self {
            id,
            method,
            failure,
        }
    }
}

impl<'a> Message<'a> {
    /// Returns `None` for a response, since this server sends no requests.
    pub fn parse(bytes: &'a [u8]) -> Result<Option<Self>, Rejection> {
        let text = str::from_utf8(bytes).map_err(not_json)?;
        if let Ok(envelope) = json::parse_object::<Envelope<ParamsObject>>(text) {
            return envelope.validate(text, |params| Some(params.0));
        }
        // The error for malformed params needs the request's id, so parse again without them.
        serde_json::from_str::<IgnoredAny>(text).map_err(not_json)?;
        let envelope = json::parse_object::<Envelope<IgnoredAny>>(text).map_err(|_| {
            Failure::invalid_request("a message is one JSON object, with no repeated key")
        })?;
        envelope.validate(text, |_| None)
    }

    pub fn reject(&self, failure: Failure) -> Rejection {
        let (id, method) = (self.id.clone(), Some(self.method.to_string()));
        Rejection {
            id,
            method,
            failure,
        }
    }

    /// Parses all of `params` into one of rmcp's types.
    pub fn parse_params<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        let parsed = serde_json::from_str::<Value>(self.text).and_then(|mut message| {
            let params = Some(message["params"].take()).filter(|params| !params.is_null());
            serde_json::from_value(params.unwrap_or_else(|| json!({})))
        });
        parsed.map_err(|error| self.invalid_params(error))
    }

    pub fn invalid_params(&self, why: impl std::fmt::Display) -> Failure {
        Failure::invalid_params(format!("invalid params for {}: {why}", self.method))
    }

    /// The name that the client gives itself in this message, if any.
    pub fn client_name(&self) -> Option<Cow<'a, str>> {
        #[derive(Deserialize)]
        struct ClientInfo<'a> {
            #[serde(borrow)]
            name: Cow<'a, str>,
        }
        let info = self.params.client_info.or(self.params.meta.client_info);
        decode::<ClientInfo>(info).map(|info| info.name)
    }

    /// The protocol revision in `_meta`, which may be one that the server does not know.
    pub fn declared_revision(&self) -> Option<Cow<'a, str>> {
        string(self.params.meta.revision)
    }

    /// The revision to answer in: the one in `_meta`, or else the one from the `handshake`.
    pub fn revision(&self, handshake: Option<ProtocolVersion>) -> Result<ProtocolVersion, Failure> {
        let missing = |key| {
            let why = format!("`_meta` needs a valid io.modelcontextprotocol/{key}");
            Failure::invalid_params(why)
        };
        if self.has_malformed_params {
            return Err(self.invalid_params("`params` and its `_meta` must be objects"));
        }
        let Some(declared) = self.declared_revision() else {
            return handshake.ok_or_else(|| missing("protocolVersion"));
        };
        let revision = supported_revision(&declared)?;
        let capabilities = self.params.meta.capabilities;
        let has_capabilities = capabilities.is_some_and(|json| json.get().starts_with('{'));
        if has_capabilities || (handshake.is_some() && revision.has_initialize()) {
            Ok(revision)
        } else {
            Err(missing("clientCapabilities"))
        }
    }
}

impl<'a, P: Default> Envelope<'a, P> {
    fn validate(
        self,
        text: &'a str,
        read_params: impl FnOnce(P) -> Option<Params<'a>>,
    ) -> Result<Option<Message<'a>>, Rejection> {
        let id = decode(self.id);
        let why = match string(self.method) {
            None if self.method.is_none() && self.result.or(self.error).is_some() => {
                return Ok(None);
            }
            None => "a request needs a `method`, as a string",
            Some(_) if string(self.jsonrpc).as_deref() != Some("2.0") => {
                "`jsonrpc` must be \"2.0\""
            }
            Some(_) if self.id.is_some() && id.is_none() => "`id` must be a string or an integer",
            Some(method) => {
                let params = read_params(self.params);
                return Ok(Some(Message {
                    id,
                    method,
                    text,
                    has_malformed_params: params.is_none(),
                    params: params.unwrap_or_default(),
                }));
            }
        };
        let (method, failure) = (None, Failure::invalid_request(why));
        Err(Rejection {
            id,
            method,
            failure,
        })
    }
}

pub fn not_json(error: impl std::fmt::Display) -> Failure {
    Failure::invalid(ErrorCode::PARSE_ERROR, format!("this is not JSON: {error}"))
}

pub fn supported_revision(name: &str) -> Result<ProtocolVersion, Failure> {
    let supported = ProtocolVersion::KNOWN_VERSIONS;
    let found = supported.iter().rfind(|revision| revision.as_str() == name);
    found.cloned().ok_or_else(|| {
        let requested = serde_json::from_value(name.into()).unwrap_or_default();
        ErrorData::unsupported_protocol_version(requested, supported).into()
    })
}

/// Appends an error response to `out`. MCP leaves out an unreadable id, where JSON-RPC has `null`.
pub fn write_error(id: Option<&RequestId>, error: &ErrorData, out: &mut Vec<u8>) {
    let mut response = json::ObjectWriter::new(out);
    response.raw("jsonrpc", r#""2.0""#);
    if let Some(id) = id {
        response.value("id", id);
    }
    response.value("error", error);
    response.end();
}
