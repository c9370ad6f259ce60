//! Comparing with git's HEAD, restoring from the history, and the question before widening access.

use std::process::Command;

use super::{Bench, write};
use crate::diff::Kind;

impl Bench {
    fn git(&mut self, arguments: &[&str]) -> &mut Self {
        let mut command = Command::new("git");
        command.current_dir(self.library.root()).env_clear();
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.args(["-c", "user.name=Test", "-c", "user.email=test@example.org"]);
        let output = command.args(arguments).output().expect("git");
        assert!(output.status.success(), "{output:?}");
        self
    }

    fn commit(&mut self, message: &str, files: &[(&str, &str)]) -> &mut Self {
        for (path, text) in files {
            write(&self.library.root().join(path), text);
        }
        self.git(&["add", "--all"])
            .git(&["commit", "--message", message]);
        self.library.reload();
        let snapshot = self.library.snapshot();
        self.send(super::Event::Library(snapshot))
    }

    fn in_git() -> Self {
        let mut bench = Self::site();
        bench.git(&["init"]).commit("Start", &[]);
        bench
    }

    fn mark(&self, path: &str) -> Option<Kind> {
        self.app.workspace.changes.kind(path.as_ref())
    }
}

#[test]
fn a_saved_partial_marks_its_prompts_and_compares_with_head() {
    let mut bench = Bench::in_git();
    bench.open("voice").keys("eVery <ctrl+s><esc>");
    assert_eq!(bench.mark("site_audit.yaml"), Some(Kind::Text));
    assert_eq!(bench.mark("_partials"), Some(Kind::Text));
    assert_eq!(bench.mark("greet.yaml"), None);
    bench.keys("=").sees("site_audit").sees("+ Very Be brief.");
}

#[test]
fn the_review_covers_drafts_and_copies_as_markdown() {
    let mut bench = Bench::in_git();
    bench
        .keys("V")
        .sees("Nothing has changed for callers since HEAD");
    bench
        .keys("<esc>")
        .open("greet")
        .keys("oV")
        .sees("Breaking")
        .sees("it is disabled");
    bench.keys("y");
    assert!(bench.copied.expect("a copy").contains("### Breaking"));
}

#[test]
fn history_lists_partials_commits_and_restores_both_files_as_drafts() {
    let mut bench = Bench::in_git();
    let audit = "body: |\n  {% include \"voice.jinja\" %}\n  Audit every page.\n";
    bench.commit(
        "Soften the voice",
        &[("_partials/voice.jinja", "Be gentle.\n")],
    );
    bench.commit("Touch another", &[("news.yaml", "body: News\n")]);
    bench.commit("Reword the audit", &[("site_audit.yaml", audit)]);
    bench
        .open("site_audit")
        .keys("H")
        .sees("Reword the audit")
        .sees("Soften the voice");
    bench.lacks("Touch another");
    bench.keys("j").sees("Be gentle.").sees("Audit the site.");
    bench
        .keys("j")
        .sees("Be brief.")
        .keys("=")
        .sees("- Be gentle.");
    bench
        .keys("<enter>")
        .sees("Restored site_audit, voice.jinja");
    assert_eq!(bench.file("site_audit.yaml"), audit);
    bench.keys("S");
    assert!(bench.file("site_audit.yaml").contains("Audit the site."));
    assert_eq!(bench.file("_partials/voice.jinja"), "Be brief.\n");
}

#[test]
fn history_follows_a_rename_and_restoring_keeps_the_new_name() {
    let mut bench = Bench::in_git();
    bench
        .open("greet")
        .keys("rwelcome<enter>")
        .commit("Rename it", &[]);
    let reworded = bench.file("welcome.yaml").replace("hello", "goodbye");
    bench.commit("Reword it", &[("welcome.yaml", &reworded)]);
    bench
        .keys("Hjj")
        .sees("Start")
        .sees("hello to Ada")
        .keys("<enter><ctrl+s>");
    let file = bench.file("welcome.yaml");
    assert!(
        file.contains("hello") && file.contains("aliases") && !file.contains("name: greet"),
        "{file}"
    );
}

#[test]
fn outside_git_each_command_says_why_it_cannot_run() {
    for key in ["=", "H", "V"] {
        let mut bench = Bench::site();
        bench
            .resize(200, 30)
            .keys(key)
            .sees("is not in a git repository");
        assert!(bench.app.popup.is_none());
    }
}

#[test]
fn a_save_that_widens_access_asks_first() {
    let mut bench = Bench::with(&[("pay.yaml", "access: admin\nbody: Pay\n")]);
    bench.keys("f<ctrl+a>").paste("access: public\nbody: Pay\n");
    bench
        .keys("<esc><ctrl+s>")
        .sees("would widen access")
        .sees("now open to public");
    assert!(bench.keys("<esc>").file("pay.yaml").contains("admin"));
    assert!(bench.keys("<ctrl+s>y").file("pay.yaml").contains("public"));
}
