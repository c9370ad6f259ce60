//! A first reading of a JSON-RPC message: the right error for junk, and what the transports need to know.

use std::collections::HashMap;
use std::time::Instant;

use rmcp::ErrorData;
use rmcp::model::{ErrorCode, RequestId};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::call::{Subject, clip};
use super::tools;

pub mod method {
    pub const CALL_TOOL: &str = "tools/call";
    pub const CANCELLED: &str = "notifications/cancelled";
    pub const COMPLETE: &str = "completion/complete";
    pub const GET: &str = "prompts/get";
    pub const INITIALIZE: &str = "initialize";
    pub const LIST: &str = "prompts/list";
    pub const LISTEN: &str = "subscriptions/listen";
}

/// A request, or with no id a notification.
pub struct Message {
    pub id: Option<RequestId>,
    pub method: String,
    pub json: Value,
}

/// A message that goes no further, and the answer to it.
pub struct Rejection {
    pub id: Option<RequestId>,
    pub method: Option<String>,
    pub error: ErrorData,
}

impl Rejection {
    pub fn new(id: Option<RequestId>, error: ErrorData) -> Self {
        Self {
            id,
            method: None,
            error,
        }
    }

    pub fn subject(&self, started: Instant) -> Subject {
        let method = self.method.clone().map_or("-".into(), Into::into);
        Subject::new(method, None, started)
    }

    /// JSON-RPC wants a null id where none could be read.
    pub fn reply(&self) -> String {
        json!({"jsonrpc": "2.0", "id": self.id, "error": self.error}).to_string()
    }
}

impl Message {
    /// `None` for a response: this server asks nothing, so one needs no answer.
    pub fn read(bytes: &[u8]) -> Result<Option<Self>, Box<Rejection>> {
        let json: Value = serde_json::from_slice(bytes).map_err(|error| {
            Rejection::new(
                None,
                ErrorData::parse_error(format!("this is not JSON: {error}"), None),
            )
        })?;
        let id = json
            .get("id")
            .and_then(|id| RequestId::deserialize(id).ok());
        let invalid = |why: &'static str| {
            Box::new(Rejection::new(
                id.clone(),
                ErrorData::invalid_request(why, None),
            ))
        };
        let Some(members) = json.as_object() else {
            return Err(invalid(
                "a message is one JSON object; batches are not supported",
            ));
        };
        let has = |member| members.contains_key(member);
        let method = match json["method"].as_str() {
            None if !has("method") && (has("result") || has("error")) => return Ok(None),
            None => return Err(invalid("a request needs a `method`, as a string")),
            Some(_) if json["jsonrpc"] != "2.0" => {
                return Err(invalid("`jsonrpc` must be \"2.0\""));
            }
            Some(_) if has("id") && id.is_none() => {
                return Err(invalid("`id` must be a string or an integer"));
            }
            Some(method) => method.to_owned(),
        };
        let mut message = Self { id, method, json };
        if let (Some(_), Some(why)) = (&message.id, message.misshapen_params()) {
            return Err(Box::new(
                message.reject(ErrorData::invalid_params(why, None)),
            ));
        }
        message.keep_numbers_as_written(bytes);
        Ok(Some(message))
    }

    pub fn reject(&self, error: ErrorData) -> Rejection {
        Rejection {
            id: self.id.clone(),
            method: Some(self.method.clone()),
            error,
        }
    }

    pub fn params(&self) -> &Value {
        &self.json["params"]
    }

    /// What the client calls itself, where this message says.
    pub fn client_name(&self) -> Option<&str> {
        match &*self.method {
            method::INITIALIZE => self.params()["clientInfo"]["name"].as_str(),
            _ => self.params()["_meta"]["io.modelcontextprotocol/clientInfo"]["name"].as_str(),
        }
    }

    pub fn subject(&self, started: Instant) -> Subject {
        let prompt = match (&*self.method, self.get_request()) {
            (method::COMPLETE, _) => self.params()["ref"]["name"].as_str(),
            (_, path) => path.and_then(|path| {
                let request = path.iter().fold(&self.json, |json, &key| &json[key]);
                request["name"].as_str()
            }),
        };
        Subject::new(self.method.clone().into(), prompt, started)
    }

    /// The faults that rmcp would pass over, or answer with another code.
    fn misshapen_params(&self) -> Option<&'static str> {
        let is_optional_object = |value: &Value| value.is_null() || value.is_object();
        let cursor = &self.params()["cursor"];
        if !is_optional_object(self.params()) {
            Some("`params` must be an object")
        } else if !is_optional_object(&self.params()["_meta"]) {
            Some("`_meta` must be an object")
        } else if self.method == method::LIST && !cursor.is_null() && cursor != "" {
            Some("the list is one page, so no cursor is valid")
        } else {
            None
        }
    }

    /// The path to the object that holds a prompt's `name` and `arguments`.
    fn get_request(&self) -> Option<&'static [&'static str]> {
        match &*self.method {
            method::GET => Some(&["params"]),
            method::CALL_TOOL if self.params()["name"] == tools::GET => {
                Some(&["params", "arguments"])
            }
            _ => None,
        }
    }

    /// A number is taken as its text, and parsing made `1.10` into `1.1`.
    fn keep_numbers_as_written(&mut self, bytes: &[u8]) -> Option<()> {
        let members = |json| serde_json::from_slice::<HashMap<String, &RawValue>>(json).ok();
        let path = self.get_request()?.iter().copied().chain(["arguments"]);
        let arguments = (path.clone()).try_fold(&mut self.json, |json, key| json.get_mut(key))?;
        let mut numbers = (arguments.as_object_mut()?.iter_mut())
            .filter(|(_, value)| value.is_number())
            .peekable();
        numbers.peek()?;
        let mut written = members(bytes)?;
        for key in path {
            written = members(written.get(key).copied()?.get().as_bytes())?;
        }
        for (name, value) in numbers {
            *value = written.get(name)?.get().into();
        }
        Some(())
    }
}

pub fn unknown_method(method: &str) -> ErrorData {
    let message = format!("unknown method {:?}", clip(method));
    ErrorData::new(ErrorCode::METHOD_NOT_FOUND, message, None)
}

/// Says why `params` are not those of `method`.
pub fn misfit<Params: DeserializeOwned>(method: &str, params: Option<Value>) -> ErrorData {
    let params = params.unwrap_or_else(|| json!({}));
    let why = serde_json::from_value::<Params>(params).err().map_or_else(
        || "they have the wrong shape".to_owned(),
        |error| error.to_string(),
    );
    ErrorData::invalid_params(format!("invalid params for {method}: {why}"), None)
}

/// A list or an error from rmcp, if it needs mending. rmcp takes `cacheScope` off an older
/// revision's list, and refuses a method that it knows and we lack with the bare name.
pub fn amended(reply: &[u8]) -> Option<Vec<u8>> {
    let mut reply: Value = serde_json::from_slice(reply).ok()?;
    if let Some(list) = reply.get_mut("result") {
        list.as_object_mut()?
            .entry("cacheScope")
            .or_insert("private".into());
    } else {
        let error = &reply["error"];
        let is_bare =
            |text: &&str| error["code"] == ErrorCode::METHOD_NOT_FOUND.0 && !text.contains(' ');
        reply["error"] = json!(unknown_method(error["message"].as_str().filter(is_bare)?));
    }
    serde_json::to_vec(&reply).ok()
}
