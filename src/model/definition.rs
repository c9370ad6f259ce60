//! A model that is ready to be asked: where it is, and with which settings.

use std::time::Duration;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::secrets::{Secret, Secrets};

#[derive(Clone, Debug)]
pub struct Model {
    /// What the user calls it: a name from `models.toml`, or `PROVIDER:MODEL`.
    pub name: String,
    pub(super) backend: Backend,
    /// The limit on one whole answer.
    pub(super) timeout: Duration,
    pub(super) secrets: Secrets,
}

/// How a model is reached. The serialized fields identify the model in the cache.
#[derive(Clone, Debug, Serialize)]
pub(super) enum Backend {
    Http(Box<Endpoint>),
    Command {
        program: String,
        arguments: Vec<String>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Endpoint {
    pub api: Api,
    #[serde(serialize_with = "as_text")]
    pub url: Url,
    pub model: String,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
    #[serde(skip)]
    pub key: Option<Key>,
}

fn as_text<S: serde::Serializer>(url: &Url, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(url)
}

#[derive(Clone, Debug)]
pub(super) struct Key {
    /// The environment variable that holds it, as messages may name it.
    pub variable: String,
    pub value: Secret,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Api {
    OpenAi,
    Anthropic,
    Gemini,
    Ollama,
}

impl Endpoint {
    pub fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    /// The scheme, host and port. The rest of a URL may hold a password.
    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }
}

impl Model {
    /// Where a prompt goes: a server's address, or a program.
    pub fn destination(&self) -> String {
        match &self.backend {
            Backend::Http(endpoint) => endpoint.origin(),
            Backend::Command { program, .. } => format!("the program `{program}`"),
        }
    }

    /// The other machines that cuedeck itself would send a prompt to, each once.
    pub fn remote_destinations<'a>(models: impl IntoIterator<Item = &'a Self>) -> Vec<String> {
        let origins = models.into_iter().filter_map(|model| match &model.backend {
            Backend::Http(endpoint) if !endpoint.is_loopback() => Some(endpoint.origin()),
            _ => None,
        });
        Vec::from_iter(origins.collect::<IndexSet<_>>())
    }
}
