//! A scratch folder to run the built program in. Its library is `prompts`.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Folder(TempDir);

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
        Self {
            code: output.status.code().expect("an exit code"),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|_| panic!("not JSON: {}{}", self.out, self.err))
    }
}

impl Folder {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().expect("a scratch folder"));
        files
            .iter()
            .for_each(|(path, text)| folder.write(&format!("prompts/{path}"), text));
        folder
    }

    pub fn starter() -> Self {
        let folder = Self::new(&[]);
        folder.run("init").ok();
        folder
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().expect("a parent")).expect("a folder");
        fs::write(self.path(path), text).expect("a file");
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).expect("a file")
    }

    /// `words` are split as a shell would split them.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cuedeck"));
        command
            .args(shlex::split(words).expect("closed quotes"))
            .current_dir(self.0.path());
        command
            .env_remove("CUEDECK_DIR")
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR")
            .env("CUEDECK_STATE_DIR", self.path("state"));
        command
    }

    pub fn run(&self, words: &str) -> Run {
        self.command(words).output().expect("the program").into()
    }

    pub fn names(&self, flags: &str) -> Vec<String> {
        let list = self.run(&format!("list --json {flags}")).json();
        list["prompts"]
            .as_array()
            .expect("a list")
            .iter()
            .map(|it| it["name"].as_str().expect("a name").to_owned())
            .collect()
    }
}
