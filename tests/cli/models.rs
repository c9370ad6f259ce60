//! `run` and `eval`, against mock servers on loopback and against commands.

mod apis;
#[cfg(unix)]
mod commands;
mod configuration;
mod evaluating;
mod example_files;
mod faults;
mod mock;

use std::process::Command;

use self::mock::Mock;
use crate::folder::{Folder, Run};

const KEY: &str = "made-up-key-0123456789";

/// A prompt that sends its argument as it is, with one example for each of `cases`.
fn say(cases: &[(&str, &str)]) -> String {
    let example = |(text, answer): &(&str, &str)| {
        format!("\n  - {{name: {text}, args: {{text: {text}}}, answer: {answer}}}")
    };
    let examples: String = cases.iter().map(example).collect();
    format!(
        "args: [{{name: text, default: hi}}]\nbody: '{{{{ args.text }}}}'\nexamples:{examples}\n"
    )
}

/// A library with the prompt `say`, and a user who has set up models.
struct User(Folder);

impl User {
    fn new(prompt: &str, models: &str) -> Self {
        let folder = Folder::new(&[("say.yaml", prompt)]);
        folder.write("config/cuedeck/models.toml", models);
        Self(folder)
    }

    /// The only model is `mock`, with `more` among its settings.
    fn of(mock: &Mock, prompt: &str, more: &str) -> Self {
        Self::new(prompt, &mock.entry("mock", more))
    }

    fn command(&self, words: &str) -> Command {
        let mut command = self.0.command(words);
        let config = self.0.path("config");
        // The developer's own keys and proxies must play no part.
        let is_foreign = |name: &String| {
            let endings = ["_KEY", "_URL", "_HOST", "_PROXY", "_MODEL"];
            endings.iter().any(|it| name.to_uppercase().ends_with(it))
        };
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        for name in names.filter(is_foreign) {
            command.env_remove(name);
        }
        command
            .env("XDG_CONFIG_HOME", &config)
            .env("APPDATA", &config);
        command.env("MOCK_KEY", KEY);
        command
    }

    fn run(&self, words: &str) -> Run {
        self.command(words).output().expect("the program").into()
    }

    /// Each result's field, from `eval --json`.
    fn results(&self, flags: &str, field: &str) -> Vec<String> {
        let report = self.run(&format!("eval --json {flags}")).json();
        let results = report["results"].as_array().expect("results").iter();
        let text = |it: &serde_json::Value| it.as_str().map_or(it.to_string(), str::to_owned);
        results.map(|result| text(&result[field])).collect()
    }
}

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no `{wanted}` in:\n{text}");
}
