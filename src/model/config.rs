//! The user's own `models.toml` and environment: the only places that can name a URL, a key or a command.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use indexmap::IndexMap;
use serde::Deserialize;
use url::Url;

use super::answer::Error;
use super::definition::{Api, Backend, Endpoint, Key, Model};
use super::providers::{PROVIDERS, Provider};
use super::secrets::{Secret, Secrets};
use crate::diagnostic::Position;
use crate::format::encoding::{LastLine, decode};
use crate::spelling;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ModelsFile {
    default: Option<String>,
    judge: Option<String>,
    models: IndexMap<String, ModelEntry>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ModelEntry {
    api: Option<Api>,
    url: Option<String>,
    model: Option<String>,
    key_env: Option<String>,
    temperature: Option<f64>,
    max_tokens: Option<u32>,
    /// In seconds.
    timeout: Option<f64>,
    command: Option<Vec<String>>,
}

/// The models that the user has set up.
#[derive(Clone)]
pub struct Models {
    pub(super) path: PathBuf,
    file: ModelsFile,
    environment: HashMap<String, String>,
}

impl Models {
    /// Reads `models.toml` in the user's configuration folder. The file may be missing.
    pub fn load(folder: Option<&Path>) -> Result<Self, Error> {
        let folder =
            folder.ok_or_else(|| Error("there is no home folder for models.toml".into()))?;
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Self::read(folder.join("models.toml"), variables.collect())
    }

    pub fn read(path: PathBuf, environment: HashMap<String, String>) -> Result<Self, Error> {
        let text = read_text(&path)?;
        let file = toml_edit::de::from_str(&text).map_err(|error| {
            let line = error
                .span()
                .map_or(1, |span| Position::new(&text, span).line);
            // Neither the line nor a quoted value is shown, since either may be a pasted key.
            let parts = error.message().trim_end().split('"').step_by(2);
            let message = Vec::from_iter(parts).join("\"…\"");
            Error(format!("{}:{line}: {message}", path.display()))
        })?;
        Ok(Self {
            path,
            file,
            environment,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The names in the file, after the default if that is not one of them.
    pub fn names(&self) -> Vec<&str> {
        let unlisted = self.default_name();
        let unlisted = unlisted.filter(|name| !self.file.models.contains_key(*name));
        let listed = self.file.models.keys().map(String::as_str);
        unlisted.into_iter().chain(listed).collect()
    }

    /// The model to use when none is named.
    pub fn default_name(&self) -> Option<&str> {
        self.variable("CUEDECK_MODEL").or(self.default_in_file())
    }

    pub(super) fn default_in_file(&self) -> Option<&str> {
        let only = (self.file.models.keys().next()).filter(|_| self.file.models.len() == 1);
        self.file.default.as_ref().or(only).map(String::as_str)
    }

    /// The model that grades answers, if the file names one.
    pub fn judge(&self) -> Result<Option<Model>, Error> {
        let name = self.file.judge.as_deref();
        name.map(|name| self.get(name)).transpose()
    }

    /// The model for a name from the file, or for `PROVIDER:MODEL`.
    pub fn get(&self, name: &str) -> Result<Model, Error> {
        let of_provider = name.split_once(':').and_then(|(provider, model)| {
            Some((PROVIDERS.iter().find(|it| it.name == provider)?, model))
        });
        let resolved = match (self.file.models.get(name), of_provider) {
            (Some(entry), _) => (self.backend(entry))
                .and_then(|backend| Ok((backend, timeout(entry)?)))
                .map_err(|why| format!("the model `{name}` in {}: {why}", self.path.display())),
            (None, Some((provider, model))) => {
                let entry = ModelEntry {
                    model: Some(model.to_owned()),
                    ..ModelEntry::default()
                };
                (self.endpoint(provider, &entry))
                    .map(|backend| (backend, DEFAULT_TIMEOUT))
                    .map_err(|why| format!("the model `{name}`: {why}"))
            }
            (None, None) => Err(self.unknown(name)),
        };
        let (backend, timeout) = resolved.map_err(Error)?;
        Ok(Model {
            name: name.to_owned(),
            backend,
            timeout,
            secrets: self.secrets(),
        })
    }

    fn unknown(&self, name: &str) -> String {
        let names = Vec::from_iter(self.file.models.keys().map(String::as_str));
        let near = spelling::suggestion(name, names.iter().copied());
        format!(
            "unknown model `{name}`{}\n{} has [{}]. PROVIDER:MODEL works for {}.",
            near.map_or_else(String::new, |near| format!("; did you mean `{near}`?")),
            self.path.display(),
            names.join(", "),
            Vec::from_iter(PROVIDERS.iter().map(|it| it.name)).join(", "),
        )
    }

    fn backend(&self, entry: &ModelEntry) -> Result<Backend, String> {
        let has_api_keys = entry.api.is_some()
            || entry.url.is_some()
            || entry.model.is_some()
            || entry.key_env.is_some()
            || entry.temperature.is_some()
            || entry.max_tokens.is_some();
        match (entry.command.as_deref(), entry.api) {
            (Some(_), _) if has_api_keys => Err("only `timeout` can go with `command`".into()),
            (Some([]), _) => Err("`command` needs a program".into()),
            (Some([program, arguments @ ..]), _) => Ok(Backend::Command {
                program: program.clone(),
                arguments: arguments.to_vec(),
            }),
            (None, Some(api)) => self.endpoint(api.provider(), entry),
            (None, None) => {
                Err("it needs `command`, or `api`: openai, anthropic, gemini or ollama".into())
            }
        }
    }

    fn endpoint(&self, provider: &Provider, entry: &ModelEntry) -> Result<Backend, String> {
        let model = entry.model.clone().filter(|it| !it.trim().is_empty());
        let model = model.ok_or("it needs `model`, the provider's name for the model")?;
        let key_variables = match (&entry.key_env, &entry.url) {
            (Some(variable), _) => vec![variable.as_str()],
            // A provider's key never goes to another address unless `key_env` asks for that.
            (None, Some(_)) => Vec::new(),
            (None, None) => provider.key_variables.to_vec(),
        };
        let url = match &entry.url {
            Some(url) => web_url(url).ok_or("`url` must start with http:// or https://")?,
            None => self.url_of(provider)?,
        };
        Ok(Backend::Http(Box::new(Endpoint {
            api: provider.api,
            url,
            model,
            temperature: entry.temperature,
            max_tokens: entry.max_tokens,
            key: self.key(&key_variables)?,
        })))
    }

    pub(super) fn url_of(&self, provider: &Provider) -> Result<Url, String> {
        let variable = provider.url_variable.unwrap_or_default();
        let url = match self.variable(variable).unwrap_or(provider.url) {
            // Ollama's variable is usually a bare host, with or without a port.
            host if provider.api == Api::Ollama && !host.contains("://") => {
                let port = if host.contains(':') { "" } else { ":11434" };
                web_url(&format!("http://{host}{port}"))
            }
            url => web_url(url),
        };
        url.ok_or_else(|| format!("{variable} must start with http:// or https://"))
    }

    fn key(&self, variables: &[&str]) -> Result<Option<Key>, String> {
        let found = (variables.iter()).find_map(|name| Some((*name, self.variable(name)?)));
        match (found, variables.first()) {
            (Some((name, value)), _) if !value.chars().all(|c| c.is_ascii_graphic()) => Err(
                format!("{} holds characters that no key has", shown_variable(name)),
            ),
            (Some((name, value)), _) => Ok(Some(Key {
                variable: shown_variable(name).to_owned(),
                value: Secret(value.to_owned()),
            })),
            (None, Some(name)) => Err(format!(
                "it needs a key, and {} is not set",
                shown_variable(name)
            )),
            (None, None) => Ok(None),
        }
    }

    fn secrets(&self) -> Secrets {
        let usual = PROVIDERS.iter().flat_map(|it| it.key_variables).copied();
        let named = (self.file.models.values()).filter_map(|entry| entry.key_env.as_deref());
        let keys = usual.filter_map(|name| self.variable(name));
        Secrets::new(keys.chain(named.filter_map(|name| self.variable(name))))
    }

    /// An environment variable that is not blank.
    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        let value = self.environment.get(name)?.trim();
        (!value.is_empty()).then_some(value)
    }
}

/// The file's text, which is empty if the file is missing.
pub(super) fn read_text(path: &Path) -> Result<String, Error> {
    let unreadable = |why: String| Error(format!("{} can't be read: {why}", path.display()));
    match fs::read(path).map(|bytes| decode(&bytes, LastLine::Ended)) {
        Ok((text, None)) => Ok(text),
        Ok((_, Some(problem))) => Err(unreadable(problem.message)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(unreadable(error.to_string())),
    }
}

fn web_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    matches!(url.scheme(), "http" | "https").then_some(url)
}

fn timeout(entry: &ModelEntry) -> Result<Duration, String> {
    match entry.timeout {
        None => Ok(DEFAULT_TIMEOUT),
        Some(seconds) if seconds > 0.0 && seconds <= 86_400.0 => {
            Ok(Duration::from_secs_f64(seconds))
        }
        Some(_) => Err("`timeout` must be a number of seconds above 0, and at most a day".into()),
    }
}

/// People sometimes paste the key itself into `key_env`, so the value is shown only if it looks
/// like a variable's name.
fn shown_variable(name: &str) -> &str {
    let is_usual = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    match name.chars().all(is_usual) {
        true => name,
        false => "the environment variable that `key_env` names",
    }
}
