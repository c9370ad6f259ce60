//! A model's server on loopback that speaks one of the four APIs, and records its requests.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

pub const APIS: [&str; 4] = ["openai", "anthropic", "gemini", "ollama"];

#[derive(Clone)]
pub struct Seen {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

impl Seen {
    /// The role and the text of each message.
    pub fn messages(&self) -> Vec<(String, String)> {
        let list = self.body.get("messages").or(self.body.get("contents"));
        let read = |message: &Value| {
            let places = ["/content", "/content/0/text", "/parts/0/text"];
            let text = places.iter().find_map(|it| message.pointer(it)?.as_str());
            let role = message["role"].as_str().expect("a role");
            (
                role.replace("model", "assistant"),
                text.unwrap_or_default().to_owned(),
            )
        };
        list.and_then(Value::as_array)
            .expect("messages")
            .iter()
            .map(read)
            .collect()
    }

    pub fn text(&self) -> String {
        self.messages().pop().expect("a message").1
    }
}

/// The server's end of one request.
pub struct Reply {
    api: &'static str,
    stream: TcpStream,
}

impl Reply {
    pub fn raw(&mut self, head: &str, body: &str) -> io::Result<()> {
        write!(
            self.stream,
            "HTTP/1.1 {head}\r\nconnection: close\r\n\r\n{body}"
        )
    }

    pub fn error(&mut self, head: &str, message: &str) -> io::Result<()> {
        self.raw(head, &json!({"error": {"message": message}}).to_string())
    }

    fn event(&mut self, event: Value) -> io::Result<()> {
        let text = match (self.api, event["type"].as_str()) {
            ("ollama", _) => format!("{event}\n"),
            (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
            (_, None) => format!("data: {event}\n\n"),
        };
        self.stream.write_all(text.as_bytes())
    }

    pub fn start(&mut self) -> io::Result<()> {
        self.raw("200 OK\r\ncontent-type: text/event-stream", "")?;
        if self.api == "anthropic" {
            self.event(
                json!({"type": "message_start", "message": {"usage": {"input_tokens": 11}}}),
            )?;
            let block = json!({"type": "text", "text": ""});
            self.event(json!({"type": "content_block_start", "index": 0, "content_block": block}))?;
        }
        Ok(())
    }

    pub fn piece(&mut self, text: &str) -> io::Result<()> {
        self.event(match self.api {
            "openai" => json!({"choices": [{"delta": {"content": text}}]}),
            "anthropic" => json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}),
            "gemini" => json!({"candidates": [{"content": {"parts": [{"text": text}]}}]}),
            _ => json!({"message": {"content": text}, "done": false}),
        })
    }

    pub fn end(&mut self, reason: &str) -> io::Result<()> {
        match self.api {
            "openai" => {
                self.event(json!({"choices": [{"delta": {}, "finish_reason": reason}]}))?;
                self.event(json!({"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}))?;
                self.stream.write_all(b"data: [DONE]\n\n")
            }
            "anthropic" => {
                self.event(json!({"type": "content_block_stop", "index": 0}))?;
                self.event(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}}))?;
                self.event(json!({"type": "message_stop"}))
            }
            "gemini" => self.event(json!({
                "candidates": [{"content": {"parts": [{"text": ""}]}, "finishReason": reason}],
                "usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 7},
            })),
            _ => self.event(json!({"done": true, "done_reason": reason, "prompt_eval_count": 11, "eval_count": 7})),
        }
    }

    /// A complete answer, in pieces of five characters.
    pub fn answer(&mut self, text: &str) -> io::Result<()> {
        self.start()?;
        for piece in Vec::from_iter(text.chars()).chunks(5) {
            self.piece(&String::from_iter(piece))?;
        }
        self.end("stop")
    }

    /// Sends nothing more, until the client gives up.
    pub fn stall(&mut self) -> io::Result<()> {
        self.stream.read(&mut [0]).map(drop)
    }
}

pub struct Mock {
    api: &'static str,
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    /// `respond` is also told how many requests came before.
    pub fn new(
        api: &'static str,
        respond: impl Fn(&Seen, usize, &mut Reply) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let (seen, respond) = (Arc::new(Mutex::new(Vec::new())), Arc::new(respond));
        let mock = Self {
            api,
            url,
            seen: seen.clone(),
        };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (seen, respond) = (seen.clone(), respond.clone());
                thread::spawn(move || {
                    let request = read_request(&stream)?;
                    let before = {
                        let mut seen = seen.lock().expect("the lock");
                        seen.push(request.clone());
                        seen.len() - 1
                    };
                    respond(&request, before, &mut Reply { api, stream }).ok()
                });
            }
        });
        mock
    }

    /// Answers with the last message.
    pub fn echo(api: &'static str) -> Self {
        Self::new(api, |seen, _, reply| reply.answer(&seen.text()))
    }

    /// This server's table for `models.toml`.
    pub fn entry(&self, name: &str, more: &str) -> String {
        let Self { api, url, .. } = self;
        format!(
            "[models.{name}]\napi = '{api}'\nurl = '{url}'\nmodel = 'qwen3-max'\nkey_env = 'MOCK_KEY'\n{more}\n"
        )
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().expect("the lock").clone()
    }
}

fn read_request(stream: &TcpStream) -> Option<Seen> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let headers = head.iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> = headers
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let mut body = vec![0; headers.get("content-length")?.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some(Seen {
        path: head[0].split(' ').nth(1)?.to_owned(),
        headers,
        body: serde_json::from_slice(&body).ok()?,
    })
}
