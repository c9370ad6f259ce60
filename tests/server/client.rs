//! Bare MCP clients. They hide nothing and retry nothing, so a test sees what was on the wire.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;

use bytes::{Buf, Bytes};
use http::HeaderMap;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::site::{Process, TIMEOUT};

pub const OLD: &str = "2025-11-25";
pub const NEW: &str = "2026-07-28";
pub const ERAS: [&str; 2] = [OLD, NEW];
pub const CHANGED: &str = "notifications/prompts/list_changed";
pub const RESOURCES_CHANGED: &str = "notifications/resources/list_changed";
pub const INVALID_PARAMS: i64 = -32602;

pub fn request(revision: &str, method: &str, mut params: Value) -> Value {
    if revision == NEW && params.is_object() {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": NEW,
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "tester", "version": "1"},
        });
    }
    json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params})
}

pub fn handshake(revision: &str) -> Value {
    let client = json!({"name": "tester", "version": "1"});
    let params = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client});
    request(revision, "initialize", params)
}

pub fn subscription() -> Value {
    let params =
        json!({"notifications": {"promptsListChanged": true, "resourcesListChanged": true}});
    let mut request = request(NEW, "subscriptions/listen", params);
    request["id"] = "subscription".into();
    request
}

/// The message of a reply that must be an error with this code.
#[track_caller]
pub fn refusal(reply: &Value, code: i64) -> &str {
    assert_eq!(reply["error"]["code"], code, "{reply}");
    reply["error"]["message"].as_str().unwrap()
}

#[track_caller]
pub fn text_of(reply: &Value) -> &str {
    let text = reply["result"]["messages"][0]["content"]["text"].as_str();
    text.unwrap_or_else(|| panic!("no text in {reply}"))
}

pub trait Client {
    fn revision(&self) -> &'static str;

    /// Sends `message` as it is, and gives the whole reply.
    fn exchange(&mut self, message: &str) -> Value;

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.exchange(&request(self.revision(), method, params).to_string())
    }

    fn get(&mut self, name: &str, arguments: Value) -> Value {
        self.call("prompts/get", json!({"name": name, "arguments": arguments}))
    }

    fn text(&mut self, name: &str) -> String {
        text_of(&self.get(name, json!({}))).to_owned()
    }

    fn names(&mut self) -> Vec<String> {
        let reply = self.call("prompts/list", json!({}));
        let prompts = reply["result"]["prompts"].as_array().unwrap().iter();
        prompts
            .map(|prompt| prompt["name"].as_str().unwrap().to_owned())
            .collect()
    }

    fn complete(&mut self, name: &str, argument: &str, typed: &str) -> Value {
        let (prompt, argument) = (
            json!({"type": "ref/prompt", "name": name}),
            json!({"name": argument, "value": typed}),
        );
        self.call(
            "completion/complete",
            json!({"ref": prompt, "argument": argument}),
        )
    }
}

/// The messages on a pipe or an event stream.
pub struct Messages(Receiver<String>);

impl Messages {
    pub fn from_lines(source: impl Read + Send + 'static) -> Self {
        Self::after_prefix("", source)
    }

    fn after_prefix(prefix: &'static str, source: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        let lines = BufReader::new(source).lines().map_while(Result::ok);
        let mut messages =
            lines.filter_map(move |line| Some(line.strip_prefix(prefix)?.to_owned()));
        thread::spawn(move || messages.try_for_each(|message| sender.send(message)));
        Self(receiver)
    }
}

impl Iterator for Messages {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        match self.0.recv_timeout(TIMEOUT) {
            Ok(line) => {
                Some(serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line}")))
            }
            Err(RecvTimeoutError::Disconnected) => None,
            Err(RecvTimeoutError::Timeout) => panic!("neither a message nor the end came"),
        }
    }
}

/// A client that has started its own server.
pub struct Piped {
    pub server: Process,
    pub input: Option<ChildStdin>,
    pub output: Messages,
    /// How many changes it has heard of, up to its last reply.
    pub notices: usize,
    revision: &'static str,
}

impl Piped {
    pub fn start(mut command: Command, revision: &'static str) -> Self {
        let mut server = Process::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let output = Messages::from_lines(server.child.stdout.take().unwrap());
        let mut client = Self {
            input: server.child.stdin.take(),
            server,
            output,
            notices: 0,
            revision,
        };
        if revision == NEW {
            client.send(&subscription().to_string());
            assert_eq!(
                client.output.next().unwrap()["method"],
                "notifications/subscriptions/acknowledged"
            );
        } else {
            let reply = client.exchange(&handshake(revision).to_string());
            assert_eq!(reply["result"]["protocolVersion"], revision);
            client.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        }
        client
    }

    pub fn send(&mut self, line: &str) {
        let input = self.input.as_mut().unwrap();
        input.write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}

impl Client for Piped {
    fn revision(&self) -> &'static str {
        self.revision
    }

    fn exchange(&mut self, message: &str) -> Value {
        self.send(message);
        loop {
            let message = self.output.next().unwrap();
            match message["method"].as_str() {
                Some(CHANGED) => self.notices += 1,
                Some(RESOURCES_CHANGED) => {}
                _ => return message,
            }
        }
    }
}

#[derive(Clone)]
pub struct Http {
    agent: reqwest::Client,
    url: String,
    revision: &'static str,
    /// These replace the usual ones, and an empty value leaves one out.
    headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

/// Drives the HTTP client, so that tests can stay synchronous.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// A response whose body is read as it arrives.
pub struct Response {
    response: reqwest::Response,
    unread: Bytes,
}

impl Response {
    pub fn status(&self) -> u16 {
        self.response.status().as_u16()
    }
}

impl Read for Response {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if self.unread.is_empty() {
            let chunk = RUNTIME.block_on(self.response.chunk());
            self.unread = chunk.map_err(std::io::Error::other)?.unwrap_or_default();
        }
        (&mut self.unread).reader().read(buffer)
    }
}

impl From<Response> for Reply {
    fn from(response: Response) -> Self {
        Self {
            status: response.status(),
            headers: response.response.headers().clone(),
            text: std::io::read_to_string(response).unwrap(),
        }
    }
}

impl Http {
    pub fn new(url: &str, revision: &'static str) -> Self {
        let builder = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        Self {
            agent: builder.timeout(2 * TIMEOUT).build().unwrap(),
            url: url.to_owned(),
            revision,
            headers: Vec::new(),
        }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name, value.to_owned()));
        client
    }

    pub fn bearing(&self, secret: &str) -> Self {
        self.with("authorization", &format!("Bearer {secret}"))
    }

    /// The same client, at another path of the server.
    pub fn at(&self, path: &str) -> Self {
        Self {
            url: self.url.replace("/mcp", path),
            ..self.clone()
        }
    }

    pub fn send(&self, verb: &str, body: &str) -> Response {
        let message: Value = serde_json::from_str(body).unwrap_or_default();
        let mut usual = vec![
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
            ("mcp-protocol-version", self.revision),
        ];
        if self.revision == NEW {
            usual.extend(
                message["method"]
                    .as_str()
                    .map(|method| ("mcp-method", method)),
            );
            usual.extend(
                (message["params"]["name"].as_str())
                    .or(message["params"]["uri"].as_str())
                    .map(|name| ("mcp-name", name)),
            );
        }
        usual.retain(|(name, _)| self.headers.iter().all(|(own, _)| own != name));
        let own = self
            .headers
            .iter()
            .map(|(name, value)| (*name, value.as_str()));
        let headers = own.chain(usual).filter(|(_, value)| !value.is_empty());
        let request = self.agent.request(verb.parse().unwrap(), &self.url);
        let request = headers.fold(request, |request, (name, value)| {
            request.header(name, value)
        });
        let response = RUNTIME.block_on(async { request.body(body.to_owned()).send().await });
        Response {
            response: response.unwrap(),
            unread: Bytes::new(),
        }
    }

    pub fn post(&self, body: &str) -> Reply {
        self.send("POST", body).into()
    }

    pub fn fetch(&self) -> Reply {
        self.send("GET", "").into()
    }

    pub fn list(&self) -> Reply {
        self.post(&request(self.revision, "prompts/list", json!({})).to_string())
    }

    /// Opens this era's stream of change notices.
    pub fn listen(&self) -> Result<Messages, Box<Reply>> {
        let response = match self.revision {
            NEW => self.send("POST", &subscription().to_string()),
            _ => self.send("GET", ""),
        };
        if response.status() != 200 {
            return Err(Box::new(response.into()));
        }
        let mut messages = Messages::after_prefix("data: ", response);
        if self.revision == NEW {
            assert_eq!(
                messages.next().unwrap()["method"],
                "notifications/subscriptions/acknowledged"
            );
        }
        Ok(messages)
    }

    /// `host:port`.
    pub fn address(&self) -> &str {
        self.url.split('/').nth(2).unwrap()
    }
}

impl Client for Http {
    fn revision(&self) -> &'static str {
        self.revision
    }

    fn exchange(&mut self, message: &str) -> Value {
        self.post(message).json()
    }
}
