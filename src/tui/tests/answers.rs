//! Running prompts: the answer pane, the grid, the picker, the first run, and the example's form.

use std::collections::HashMap;
use std::fs;
use std::sync::Arc;

use super::{Bench, write};
use crate::model::Models;
use crate::state::StateDir;
use crate::tui::event::{Effect, Event, Input};
use crate::tui::work::ModelAccess;

const SHOUT: &str = "\
arguments: [{name: who, required: true}]
body: |
  Hello, {{ args.who }}. {% include \"end.jinja\" %}
examples:
  - name: ada
    args: {who: Ada}
    answer: {contains: [ADA], not_contains: [SORRY]}
  - name: from a file
    files: {who: grace.txt}
";

const MODELS: &str = r#"
default = "loud"
[models.loud]
command = ["tr", "a-z", "A-Z"]
[models.echo]
command = ["cat"]
"#;

/// A workbench whose user has these models, with `bin` as the only folder on `PATH`.
fn with_models(models: &str) -> Bench {
    let mut bench = Bench::with(&[
        ("shout.yaml", SHOUT),
        ("_partials/end.jinja", "Bye."),
        ("_examples/grace.txt", "Grace"),
    ]);
    let home = bench.home.path().to_owned();
    write(&home.join("models.toml"), models);
    let environment = HashMap::from([("PATH".to_owned(), home.join("bin").display().to_string())]);
    bench.app.workspace.answers.access = Some(ModelAccess {
        state: StateDir::new(Some(home.join("state")), bench.library.root()),
        load: Arc::new(move || Models::read(home.join("models.toml"), environment.clone())),
    });
    bench.open("shout");
    bench
}

#[test]
fn a_draft_s_answer_stands_beside_the_saved_one_with_its_faults_marked() {
    let mut bench = with_models(MODELS);
    bench
        .keys("R")
        .sees("HELLO, ADA. BYE.")
        .sees("✓ contains \"ADA\"")
        .lacks("saved ·");
    bench.keys("e").paste("Sorry. ").sees("stale");
    bench.keys("<ctrl+g>").lacks("stale");
    bench
        .sees("saved · loud ✓ pass")
        .sees("draft · loud ✗ fail, worse")
        .sees("cached");
    assert_ne!(bench.style_of("SORRY."), bench.style_of("HELLO"));
    assert!(bench.app.is_typing());
}

#[test]
fn an_answer_is_stale_only_while_other_messages_would_be_sent() {
    let mut bench = with_models(MODELS);
    bench.keys("R").keys("mxx<esc>").lacks("stale");
    bench.outside("_partials/end.jinja", "Later.").sees("stale");
    bench.outside("_partials/end.jinja", "Bye.").lacks("stale");
}

#[test]
fn several_models_fill_a_grid_of_all_examples() {
    let mut bench = with_models(MODELS);
    bench.resize(80, 24).keys("O<down> <enter>X");
    bench.sees("ada          ✓ pass  HELLO, ADA. BYE.       ✗ fail  Hello, Ada. Bye.");
    bench
        .sees("from a file  HELLO, GRACE. BYE.")
        .sees("✗ does not contain \"ADA\"");
    bench.keys("<down>y");
    assert_eq!(bench.copied.as_deref(), Some("Hello, Grace. Bye."));
}

#[test]
fn nothing_is_sent_for_a_caller_who_does_not_get_the_prompt() {
    let mut bench = with_models(MODELS);
    bench
        .keys("pR")
        .sees("Nothing was sent: public does not get the prompt");
}

#[test]
fn escape_stops_a_run_and_then_closes_it() {
    let mut bench = with_models("[models.slow]\ncommand = ['sleep', '600']");
    let effects = bench
        .app
        .update(Event::Input(Input::Key("R".parse().expect("a key"))));
    let spawned = effects.into_iter().find_map(|effect| match effect {
        Effect::Spawn(work) => Some(work),
        _ => None,
    });
    let (work, (wake, woken)) = (spawned.expect("a job"), std::sync::mpsc::channel());
    let thread = std::thread::spawn(move || work(Box::new(move || _ = wake.send(()))));
    woken.recv().expect("the start");
    bench
        .send(Event::Wake)
        .sees("Waiting for the program `sleep`");
    bench.keys("<esc>").sees("stopped");
    thread.join().expect("the job ends");
    bench.keys("<esc><esc>").lacks("stopped");
}

#[test]
fn the_first_run_explains_itself_and_saves_the_choice() {
    let mut bench = with_models("# Mine.\n");
    bench
        .keys("R")
        .sees("No model is set up")
        .sees("[models.local]")
        .lacks("choose one");
    write(&bench.home.path().join("bin/llm"), "");
    bench
        .keys("<esc>R")
        .sees("llm is installed; prompts go to `llm`");
    // As this caller the run is refused, so that no real `llm` is ever started.
    bench.keys("<esc>pRc<enter>").sees("Nothing was sent");
    let saved = fs::read_to_string(bench.home.path().join("models.toml")).expect("the file");
    for part in [
        "# Mine.",
        "default = \"llm\"",
        "[models.llm]\ncommand = [\"llm\"]",
    ] {
        assert!(saved.contains(part), "{saved}");
    }
}

#[test]
fn another_machine_is_named_before_anything_is_sent() {
    let mut bench =
        with_models("[models.far]\napi = 'ollama'\nurl = 'http://far.invalid'\nmodel = 'm'");
    bench
        .keys("R")
        .sees("Send it to another machine?")
        .sees("http://far.invalid");
    bench.keys("<esc>");
    assert!(bench.app.workspace.run().is_none());
}

#[test]
fn the_example_s_form_writes_files_and_expectations() {
    let mut bench = with_models(MODELS);
    bench
        .keys("xamine<tab><tab>grace<enter>")
        .sees("Hello, Grace.");
    bench
        .keys("<tab>GRACE<ctrl+j>BYE<tab><tab>(<enter>")
        .sees("is not a regular expression");
    bench.keys(")<tab>Greets her<tab>9<ctrl+s>");
    let entry = bench
        .library
        .snapshot()
        .entry("shout")
        .cloned()
        .expect("the prompt");
    assert_eq!(
        serde_json::json!(entry.prompt.as_ref().expect("a prompt").examples[2]),
        serde_json::json!({"name": "mine", "files": {"who": "grace.txt"}, "answer": {
            "contains": ["GRACE", "BYE"], "matches": ["()"], "max_words": 9, "judge": ["Greets her"],
        }})
    );
    assert!(bench.file("shout.yaml").starts_with(SHOUT));
    bench.keys("x<home>e").sees("Example: ada").sees("SORRY");
}
