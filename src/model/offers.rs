//! Setting up a first model: what is installed or has a key, and adding it to `models.toml`.

use std::{env, fs, io};

use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::answer::Error;
use super::config::{Models, read_text};
use super::providers::{OLLAMA, PROVIDERS, Provider};

/// Programs that read a prompt on stdin and print an answer.
const COMMANDS: &[&[&str]] = &[
    &["claude", "-p"],
    &["codex", "exec", "--skip-git-repo-check", "-"],
    &["gemini"],
    &["llm"],
];

/// A model that can be used as soon as the user agrees, with no further setup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    pub name: &'static str,
    /// Why it is offered.
    pub reason: String,
    /// Where prompts would go.
    pub destination: String,
    /// `None` for a provider, for which the user names one of its models.
    pub command: Option<&'static [&'static str]>,
}

impl Models {
    /// The programs on `PATH`, and the providers whose key is set. This asks no server.
    pub fn offers(&self) -> Vec<Offer> {
        let installed = COMMANDS.iter().filter(|it| self.is_on_path(it[0]));
        let commands = installed.map(|&command| Offer {
            name: command[0],
            reason: "is installed".to_owned(),
            destination: format!("`{}` and its provider", command.join(" ")),
            command: Some(command),
        });
        let providers = PROVIDERS.iter().filter_map(|it| self.provider_offer(it));
        commands.chain(providers).collect()
    }

    fn provider_offer(&self, provider: &Provider) -> Option<Offer> {
        let mut variables = provider.key_variables.iter();
        let reason = match variables.find(|name| self.variable(name).is_some()) {
            Some(variable) => format!("has a key in {variable}"),
            None if provider.name == OLLAMA.name && self.is_on_path(OLLAMA.name) => {
                "is installed".to_owned()
            }
            None => return None,
        };
        Some(Offer {
            name: provider.name,
            reason,
            destination: self.url_of(provider).ok()?.origin().ascii_serialization(),
            command: None,
        })
    }

    fn is_on_path(&self, program: &str) -> bool {
        let file = format!("{program}{}", env::consts::EXE_SUFFIX);
        // Windows spells it `Path`.
        let path = self.variable("PATH").or(self.variable("Path"));
        path.is_some_and(|path| env::split_paths(path).any(|it| it.join(&file).is_file()))
    }

    /// The error for a run that names no model when there is no default.
    pub fn how_to_set_up(&self) -> Error {
        let (path, names) = (self.path.display(), self.names());
        if !names.is_empty() {
            return Error(format!(
                "no model is chosen; pass --model, or set `default` in {path} to one of: {}",
                names.join(", ")
            ));
        }
        let mut text = format!(
            "no model is set up\nPass --model PROVIDER:MODEL, set CUEDECK_MODEL, or write {path}:\n\n    \
             [models.local]\n    api = \"openai\"\n    url = \"http://127.0.0.1:8080/v1\"\n    model = \"MODEL\""
        );
        for offer in self.offers() {
            let Offer { name, reason, .. } = &offer;
            text += &match offer.command {
                Some(command) => format!(
                    "\n\n{name} {reason}. To use it, write:\n\n    [models.{name}]\n    command = {command:?}"
                ),
                None => format!("\n\n{name} {reason}. To use it, pass --model {name}:MODEL"),
            };
        }
        Error(text)
    }

    /// Writes a model's command, if it has one, to the file. The first model becomes the default.
    pub fn add(&self, name: &str, command: Option<&[&str]>) -> Result<(), Error> {
        let failed = |why: String| Error(format!("{} can't be saved: {why}", self.path.display()));
        let document = read_text(&self.path)?.parse::<DocumentMut>();
        let mut document = document.map_err(|error| failed(error.message().to_owned()))?;
        let default = self.default_in_file().unwrap_or(name);
        document.entry("default").or_insert(value(default));
        if let Some(command) = command {
            let mut models = Table::new();
            models.set_implicit(true);
            let models = document.entry("models").or_insert(Item::Table(models));
            let entry = [("command", value(Array::from_iter(command.iter().copied())))];
            models[name].or_insert(Item::Table(Table::from_iter(entry)));
        }
        let write = || -> io::Result<()> {
            fs::create_dir_all(self.path.with_file_name(""))?;
            fs::write(&self.path, document.to_string())
        };
        write().map_err(|error| failed(error.to_string()))
    }
}
