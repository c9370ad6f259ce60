//! `cuedeck diff`, in real git repositories.

mod kinds;
mod output;
mod repositories;

use std::collections::BTreeMap;
use std::process::Command;

use crate::folder::Folder;

/// A scratch folder that is a git repository.
struct Repository(Folder);

impl std::ops::Deref for Repository {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.0
    }
}

impl Repository {
    /// The library's files are committed.
    fn new(files: &[(&str, &str)]) -> Self {
        let repository = Self(Folder::new(files));
        repository.git("init --initial-branch main");
        repository.commit();
        repository
    }

    #[track_caller]
    fn git(&self, words: &str) {
        let mut command = Command::new("git");
        command.current_dir(self.path("")).env_clear();
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        command.args(["-c", "user.name=Test", "-c", "user.email=test@example.org"]);
        command.args(shlex::split(words).expect("closed quotes"));
        let output = command.output().expect("git");
        assert!(output.status.success(), "{output:?}");
    }

    fn commit(&self) {
        self.git("add --all");
        self.git("commit --allow-empty --message Change");
    }

    fn edit(&self, path: &str, old: &str, new: &str) {
        let path = format!("prompts/{path}");
        let text = self.read(&path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.write(&path, &text.replace(old, new));
    }

    /// Each change as "NAME: KIND KIND", joined by "; ".
    #[track_caller]
    fn changes_with(&self, flags: &str) -> String {
        let report = self.run(&format!("diff --json {flags}")).json();
        let mut changes = BTreeMap::new();
        for change in report["changes"].as_array().expect("a list") {
            let name = ["prompt", "collection", "view"].map(|key| change[key].as_str());
            let kinds = change["kinds"].as_array().expect("a list").iter();
            let kinds: Vec<&str> = kinds.filter_map(|kind| kind.as_str()).collect();
            changes.insert(
                name.into_iter().flatten().collect::<String>(),
                kinds.join(" "),
            );
        }
        let changes = changes
            .iter()
            .map(|(name, kinds)| format!("{name}: {kinds}"));
        changes.collect::<Vec<_>>().join("; ")
    }

    #[track_caller]
    fn changes(&self) -> String {
        self.changes_with("")
    }
}
