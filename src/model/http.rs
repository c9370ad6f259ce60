//! One request to a model's API, made through genai.
//!
//! By default, genai guesses the host from a model's name, rewrites names, follows redirects with
//! the key, and treats a truncated stream as complete. This file prevents each of those.

use std::time::Duration;

use futures_util::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatRequest, ChatStreamEvent, StopReason, StreamEnd};
use genai::resolver::{self, AuthData};
use genai::{ModelIden, ServiceTarget};
use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::{Value, json};

use super::answer::{Answer, excerpt};
use super::definition::{Api, Endpoint};
use super::secrets::Secrets;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Failure {
    pub message: String,
    pub retry: Retry,
}

#[derive(Clone, Copy)]
pub(super) enum Retry {
    Never,
    Soon,
    After(Duration),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self {
            message,
            retry: Retry::Never,
        }
    }
}

/// A client for one server. It keeps its connections open between requests.
pub(super) fn client_for(endpoint: &Endpoint) -> Result<genai::Client, String> {
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("cuedeck/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    if endpoint.is_loopback() {
        builder = builder.no_proxy();
        // Loading the system's certificates would take longer than a whole local request.
        if endpoint.url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
    }
    let http = builder.build().map_err(|error| root_cause(&error))?;
    let client = genai::Client::builder().with_reqwest(http).build();
    client.map_err(|error| error.to_string())
}

/// Passes each piece of text to `on_text`, and returns the rest of the answer.
pub(super) async fn stream(
    client: &genai::Client,
    (endpoint, secrets): (&Endpoint, &Secrets),
    chat: ChatRequest,
    on_text: &mut dyn FnMut(&str) -> Result<(), String>,
) -> Result<Answer, Failure> {
    let failure = |error| explain(endpoint, secrets, &error);
    let options = options(endpoint);
    let response = client.exec_chat_stream(target(endpoint), chat, Some(&options));
    let mut stream = response.await.map_err(failure)?.stream;
    let mut has_text = false;
    while let Some(event) = stream.next().await {
        match event.map_err(failure)? {
            ChatStreamEvent::Chunk(chunk) => {
                has_text = true;
                on_text(&chunk.content)?;
            }
            ChatStreamEvent::End(end) if end.captured_stop_reason.is_some() => {
                return Ok(finish(endpoint, end)?);
            }
            _ => {}
        }
    }
    let origin = endpoint.origin();
    Err(Failure::from(match has_text {
        true => format!("the stream from {origin} was cut off before the answer ended"),
        false => format!(
            "{origin} sent no answer: the stream was cut off, or the URL is not for the {} API",
            endpoint.api.provider().name
        ),
    }))
}

fn target(endpoint: &Endpoint) -> ServiceTarget {
    let Endpoint { api, model, .. } = endpoint;
    let (adapter, version, path, key_header, key_prefix) = match api {
        Api::OpenAi => (
            AdapterKind::OpenAI,
            "",
            "chat/completions".into(),
            "authorization",
            "Bearer ",
        ),
        Api::Anthropic => (
            AdapterKind::Anthropic,
            "/v1",
            "messages".into(),
            "x-api-key",
            "",
        ),
        Api::Ollama => (
            AdapterKind::Ollama,
            "",
            "api/chat".into(),
            "authorization",
            "Bearer ",
        ),
        Api::Gemini => {
            let model = model.trim_start_matches("models/");
            let path = format!("models/{model}:streamGenerateContent");
            (AdapterKind::Gemini, "/v1beta", path, "x-goog-api-key", "")
        }
    };
    let mut url = endpoint.url.clone();
    let base = endpoint.url.path().trim_end_matches('/');
    let version = if base.contains("/v1") { "" } else { version };
    url.set_path(&format!("{base}{version}/{path}"));
    let key = endpoint.key.iter();
    let mut headers: Vec<_> = key
        .map(|key| (key_header, format!("{key_prefix}{}", key.value.0)))
        .collect();
    match api {
        Api::Anthropic => headers.push(("anthropic-version", "2023-06-01".to_owned())),
        Api::Gemini => drop(url.query_pairs_mut().append_pair("alt", "sse")),
        Api::OpenAi | Api::Ollama => {}
    }
    // genai reads a suffix such as `-max` as a reasoning effort. A final `-` stops that, and the
    // real name goes in the URL or in `options`.
    let name = match api {
        Api::Ollama => model.clone(),
        _ => format!("{model}-"),
    };
    ServiceTarget {
        endpoint: resolver::Endpoint::from_owned(endpoint.url.as_str()),
        model: ModelIden::new(adapter, name),
        auth: AuthData::RequestOverride {
            url: url.into(),
            headers: headers.into(),
        },
    }
}

fn options(endpoint: &Endpoint) -> ChatOptions {
    let mut options = ChatOptions::default().with_capture_usage(true);
    options.temperature = endpoint.temperature;
    options.max_tokens = endpoint.max_tokens;
    match endpoint.api {
        Api::OpenAi | Api::Anthropic => options.with_extra_body(json!({"model": endpoint.model})),
        Api::Gemini | Api::Ollama => options,
    }
}

fn finish(endpoint: &Endpoint, end: StreamEnd) -> Result<Answer, String> {
    let reached_max_tokens = match end.captured_stop_reason {
        Some(StopReason::MaxTokens(_)) if endpoint.max_tokens.is_some() => true,
        Some(StopReason::MaxTokens(_)) => {
            return Err(
                "the answer was cut off at the server's limit on tokens; set `max_tokens`".into(),
            );
        }
        Some(StopReason::Completed(_) | StopReason::StopSequence(_)) | None => false,
        // Some OpenAI-compatible servers name the end-of-sequence token.
        Some(StopReason::Other(reason)) if reason.starts_with("eos") => false,
        Some(reason) => {
            let reason = excerpt(reason.raw());
            return Err(format!(
                "the model stopped before the answer ended: {reason}"
            ));
        }
    };
    let usage = end.captured_usage.unwrap_or_default();
    let count = |tokens: Option<i32>| tokens.and_then(|it| u32::try_from(it).ok());
    Ok(Answer {
        input_tokens: count(usage.prompt_tokens),
        output_tokens: count(usage.completion_tokens),
        reached_max_tokens,
        ..Answer::default()
    })
}

fn explain(endpoint: &Endpoint, secrets: &Secrets, error: &genai::Error) -> Failure {
    let origin = endpoint.origin();
    // Keys are masked first, so that shortening can't leave half of one.
    let quote = |body: &str| excerpt(&secrets.mask_error(&error_text(body)));
    Failure::from(match error {
        genai::Error::WebStream { error, .. } => {
            match (
                error.downcast_ref::<genai::Error>(),
                error.downcast_ref::<reqwest::Error>(),
            ) {
                (Some(inner), _) => return explain(endpoint, secrets, inner),
                (_, Some(error)) if error.is_connect() => {
                    format!("can't connect to {origin}: {}", root_cause(error))
                }
                _ => format!(
                    "the stream from {origin} was cut off: {}",
                    root_cause(&**error)
                ),
            }
        }
        genai::Error::HttpError {
            status,
            body,
            headers,
            ..
        } => {
            let said = Some(quote(body)).filter(|it| !it.is_empty());
            let said = said.map_or_else(String::new, |it| format!(": {it}"));
            return Failure {
                message: format!(
                    "{origin} answered {status}{said}{}",
                    hint(endpoint, *status)
                ),
                retry: retry(*status, headers),
            };
        }
        genai::Error::ChatResponse { body, .. } => {
            format!("{origin} sent an error: {}", quote(&body.to_string()))
        }
        genai::Error::StreamParse { .. } => format!(
            "{origin} sent something that is not part of an answer: the stream was cut off, or `api` or `url` is wrong"
        ),
        other => format!(
            "the request to {origin} failed: {}",
            quote(&other.to_string())
        ),
    })
}

fn hint(endpoint: &Endpoint, status: StatusCode) -> String {
    match (status.as_u16(), &endpoint.key) {
        (401 | 403, Some(key)) => format!(" (check the key in {})", key.variable),
        (401 | 403, None) => " (no key was sent; set `key_env`)".to_owned(),
        (404, _) => format!(
            " (check the URL and the model's name, `{}`)",
            endpoint.model
        ),
        (300..=399, _) => " (redirects are not followed; set `url` to the new address)".to_owned(),
        _ => String::new(),
    }
}

fn retry(status: StatusCode, headers: &HeaderMap) -> Retry {
    if status != StatusCode::TOO_MANY_REQUESTS && !status.is_server_error() {
        return Retry::Never;
    }
    let header = headers.get(RETRY_AFTER).and_then(|it| it.to_str().ok());
    let seconds = header.and_then(|text| {
        let date = jiff::fmt::rfc2822::parse(text).map(|it| it.timestamp());
        let until = date.map(|date| date.duration_since(jiff::Timestamp::now()).as_secs_f64());
        text.trim().parse::<f64>().ok().or(until.ok())
    });
    let wait = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok());
    wait.map_or(Retry::Soon, Retry::After)
}

/// The message within an API's error, or else the whole body.
fn error_text(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let places = ["/error/message", "/0/error/message", "/error", "/message"];
    let message = places.iter().find_map(|it| json.pointer(it)?.as_str());
    message.unwrap_or(body).to_owned()
}

/// The outer errors add only the URL, which may hold a password.
fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
